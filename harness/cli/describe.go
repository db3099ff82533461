package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/builtin"
	"github.com/gridsweep/gridsweep/harness/internal/runner"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/simcore"
)

func (a *app) listCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the studies and the built-in experiments", Args: needs(0, 0, "no argument")}
	format := formatFlag(command)
	command.RunE = a.action(func(context.Context, []string) error {
		out := table.NewWriter(a.stdout, *format, "kind", "name", "description")
		for _, study := range a.studies {
			out.Row("study", study.Describe().Name, study.Describe().Doc)
		}
		for _, name := range builtin.Names() {
			document, err := runner.BuiltinDocument(name)
			if err != nil {
				return err
			}
			out.Row("experiment", name, document.Summary())
		}
		for _, group := range builtin.Groups() {
			out.Row("group", group.Name, group.Doc)
		}
		return out.Close()
	})
	return command
}

func (a *app) studyNames() []string {
	names := make([]string, len(a.studies))
	for i, study := range a.studies {
		names[i] = study.Describe().Name
	}
	return names
}

func (a *app) describableNames() []string {
	names := slices.Concat(a.studyNames(), builtin.Names())
	slices.Sort(names)
	return slices.Compact(names)
}

// describable resolves the name of a study or of a built-in experiment, and finds its study.
func (a *app) describable(argument string) (name string, study simcore.Description, err error) {
	name, err = suggest.Choose("study or built-in experiment", argument, a.describableNames())
	if err != nil {
		return "", study, badInput(err)
	}
	study, err = a.studyOf(name)
	return name, study, err
}

// studyOf describes the study of that name, or else the one that the built-in experiment of that name runs.
func (a *app) studyOf(name string) (simcore.Description, error) {
	if !slices.Contains(a.studyNames(), name) && slices.Contains(builtin.Names(), name) {
		document, err := runner.BuiltinDocument(name)
		if err != nil {
			return simcore.Description{}, err
		}
		name = document.StudyName()
	}
	i := slices.Index(a.studyNames(), name)
	if i < 0 {
		return simcore.Description{}, badInput(suggest.Unknown("study", name, a.studyNames()))
	}
	return a.studies[i].Describe(), nil
}

func (a *app) describeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "describe NAME", Short: "Show a study's parameters, metrics and records",
		Args: needs(1, 1, "the name of a study or built-in experiment"), ValidArgs: a.describableNames(),
	}
	format := formatFlag(command)
	command.RunE = a.action(func(_ context.Context, args []string) error {
		_, study, err := a.describable(args[0])
		if err != nil {
			return err
		}
		a.say("%s: %s", study.Name, study.Doc)
		out := table.NewWriter(a.stdout, *format, "kind", "name", "type", "unit", "default", "weight", "better", "description")
		describeStudy(out, study)
		return out.Close()
	})
	return command
}

func describeStudy(out *table.Writer, study simcore.Description) {
	for _, p := range study.Params {
		fallback := cmp.Or(p.Default.String(), p.Unset)
		// Data would stretch the column; init prints it in full.
		if p.Kind == simcore.KindData && len(fallback) > 20 {
			fallback = "see init"
		} else if !p.Default.IsSet() && p.Unset == "" {
			fallback = "required"
		}
		doc := p.Doc
		if allowed := allowedValues(p); allowed != "" {
			doc += " (" + allowed + ")"
		}
		out.Row("parameter", p.Name, string(p.Kind), orNull(p.Unit), fallback, nil, nil, doc)
	}
	for _, m := range study.Metrics {
		if m.ChecksumOf != "" {
			continue
		}
		kind := simcore.KindFloat
		if m.Count {
			kind = simcore.KindInt
		}
		out.Row("metric", m.Name, string(kind), orNull(m.Unit), nil, orNull(m.Weight), orNull(string(m.Better)), m.Doc)
	}
	for _, record := range study.Records {
		out.Row("record", record.Name, nil, nil, nil, nil, nil, record.Doc)
		for _, c := range record.Columns {
			out.Row("column", record.Name+"."+c.Name, string(c.Kind), orNull(c.Unit), nil, nil, nil, orNull(c.Doc))
		}
	}
}

func allowedValues(p simcore.Param) string {
	if p.Kind == simcore.KindFile {
		return ""
	}
	return cmp.Or(strings.Join(p.Choices, ", "), p.Range.String())
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
