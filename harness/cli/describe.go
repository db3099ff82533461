package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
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
		shelves, err := a.shelves()
		if err != nil {
			return err
		}
		if *format == table.Text {
			return printShelves(a.stdout, shelves)
		}
		out := table.NewWriter(a.stdout, *format, "kind", "name", "description")
		for _, s := range shelves {
			for _, entry := range s.entries {
				out.Row(s.kind, entry.name, entry.description)
			}
		}
		return out.Close()
	})
	return command
}

// A shelf is what list shows under one heading.
type shelf struct {
	kind, heading string
	entries       []shelfEntry
}

type shelfEntry struct{ name, description string }

func (a *app) shelves() ([]shelf, error) {
	studies := shelf{kind: "study", heading: "Studies, for a spec of your own (gridsweep init NAME)"}
	for _, study := range a.studies {
		studies.entries = append(studies.entries, shelfEntry{study.Describe().Name, study.Describe().Doc})
	}
	shelves := []shelf{studies}
	for _, subject := range builtin.Subjects() {
		experiments := shelf{kind: "experiment", heading: subject.Doc}
		for _, name := range subject.Members {
			document, err := runner.BuiltinDocument(name)
			if err != nil {
				return nil, err
			}
			experiments.entries = append(experiments.entries, shelfEntry{name, document.Summary()})
		}
		shelves = append(shelves, experiments)
	}
	groups := shelf{kind: "group", heading: "Groups, which run several experiments"}
	for _, group := range builtin.Groups() {
		groups.entries = append(groups.entries, shelfEntry{group.Name, group.Doc})
	}
	return append(shelves, groups), nil
}

func printShelves(w io.Writer, shelves []shelf) error {
	const nameWidth = 20
	indent := strings.Repeat(" ", nameWidth+3)
	var sections []string
	for _, s := range shelves {
		section := s.heading + ":\n"
		for _, entry := range s.entries {
			section += table.Folded(fmt.Sprintf("  %-*s %s", nameWidth, entry.name, entry.description), indent) + "\n"
		}
		sections = append(sections, section)
	}
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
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
		subjects := bySubject(study.Params)
		if *format == table.Markdown {
			return writeReference(a.stdout, study, subjects)
		}
		if *format == table.Text && len(subjects) > 1 {
			return describeBySubject(a.stdout, study, subjects)
		}
		out := table.NewWriter(a.stdout, *format, describeColumns...)
		for _, p := range slices.Concat(subjects...) {
			out.Row("parameter", p.Name, string(p.Kind), orNull(p.Unit), defaultOf(p), nil, nil, docOf(p))
		}
		describeResults(out, study)
		return out.Close()
	})
	return command
}

var describeColumns = []string{"kind", "name", "type", "unit", "default", "weight", "better", "description"}

// bySubject groups parameters. The subjects are in the order in which they first appear.
func bySubject(params []simcore.Param) (subjects [][]simcore.Param) {
	for _, p := range params {
		i := slices.IndexFunc(subjects, func(group []simcore.Param) bool { return group[0].Subject == p.Subject })
		if i < 0 {
			i = len(subjects)
			subjects = append(subjects, nil)
		}
		subjects[i] = append(subjects[i], p)
	}
	return subjects
}

// describeBySubject gives each subject a heading and a table of its own.
func describeBySubject(w io.Writer, study simcore.Description, subjects [][]simcore.Param) error {
	for _, params := range subjects {
		fmt.Fprintf(w, "\nParameters: %s\n\n", cmp.Or(params[0].Subject, "others"))
		out := table.NewWriter(w, table.Text, "name", "type", "unit", "default", "description")
		for _, p := range params {
			out.Row(p.Name, string(p.Kind), orNull(p.Unit), defaultOf(p), docOf(p))
		}
		if err := out.Close(); err != nil {
			return err
		}
	}
	fmt.Fprint(w, "\nMetrics and records\n\n")
	out := table.NewWriter(w, table.Text, describeColumns...)
	describeResults(out, study)
	return out.Close()
}

func defaultOf(p simcore.Param) string {
	fallback := cmp.Or(p.Default.String(), p.Unset)
	switch {
	case p.Kind == simcore.KindData && len(fallback) > 20:
		return "see init" // Data would stretch the column; init prints it in full.
	case !p.Default.IsSet() && p.Unset == "":
		return "required"
	}
	return fallback
}

func docOf(p simcore.Param) string {
	if allowed := allowedValues(p); allowed != "" {
		return p.Doc + " (" + allowed + ")"
	}
	return p.Doc
}

func describeResults(out *table.Writer, study simcore.Description) {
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
