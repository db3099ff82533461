package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/builtin"
	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/simcore"
)

const commandSpec = `study = "command"
replications = 10

# Each {name} is a parameter below, or the seed. The program's last line of output
# is a JSON object, such as {"mean_wait": 3.2}; a list of numbers in it is a series.
command = ["python3", "sim.py", "--rate", "{rate}", "--seed", "{seed}"]
inputs = []       # other files or folders that it reads
timeout = "24h"
retries = 0

[fixed]

[sweep]
rate = [0.5, 0.7, 0.9]
`

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init NAME", Short: "Print a spec to edit, for a study or a built-in experiment",
		Example: "  gridsweep init replay > mine.toml",
		Args:    needs(1, 1, "the name of a study or built-in experiment"), ValidArgs: a.describableNames(),
		RunE: a.action(func(_ context.Context, args []string) error {
			name, study, err := a.describable(args[0])
			if err != nil {
				return err
			}
			text, ok := builtin.Text(name)
			if name == command.Name {
				text = commandSpec
			} else if !ok {
				text = fmt.Sprintf("study = %q\nreplications = 10\n\n[fixed]\n\n[sweep]\n", study.Name)
			}
			// Without its name the copy is named after its file, and leaves the built-in experiment alone.
			text = strings.TrimPrefix(text, fmt.Sprintf("name = %q\n", name))
			_, err = io.WriteString(a.stdout, text+paramGuide(study))
			return err
		}),
	}
}

// paramGuide lists a study's parameters and their defaults, as comments for the end of a spec.
func paramGuide(study simcore.Description) string {
	if len(study.Params) == 0 {
		return ""
	}
	var guide strings.Builder
	guide.WriteString("\n# Parameters and their defaults. Give one value under [fixed], or a list under [sweep].\n")
	for _, p := range study.Params {
		doc := p.Doc
		if notes := strings.Trim(p.Unit+"; "+allowedValues(p), "; "); notes != "" {
			doc += " (" + notes + ")"
		}
		fmt.Fprintf(&guide, "#\n# %s\n# %s = %s\n", strings.Join(strings.Fields(doc), " "), p.Name,
			strings.ReplaceAll(inTOML(p.Default, p.Unset), "\n", "\n# "))
	}
	return guide.String()
}

// inTOML writes a parameter's value as a spec would.
func inTOML(value simcore.Value, unset string) string {
	switch value.Kind() {
	case "":
		return strconv.Quote(unset)
	case simcore.KindText, simcore.KindFile:
		return strconv.Quote(value.String())
	case simcore.KindData:
		var data any
		_ = json.Unmarshal([]byte(value.String()), &data) // Data is always JSON.
		return inlineTOML(data)
	default:
		return value.String()
	}
}

// inlineTOML writes decoded JSON as a TOML value. A list of tables has a line for each.
func inlineTOML(data any) string {
	var parts []string
	switch v := data.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, inlineTOML(item))
		}
		if len(parts) > 0 && strings.HasPrefix(parts[0], "{") {
			return "[\n  " + strings.Join(parts, ",\n  ") + ",\n]"
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+" = "+inlineTOML(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	text, _ := json.Marshal(data) // It came from JSON.
	return string(text)
}
