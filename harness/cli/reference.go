package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/simcore"
)

// writeReference describes a study as a page of Markdown, as docs/reference has it.
func writeReference(w io.Writer, study simcore.Description, subjects [][]simcore.Param) (err error) {
	section := func(heading string, rows [][]any, columns ...string) {
		fmt.Fprintf(w, "\n%s\n\n", heading)
		out := table.NewWriter(w, table.Markdown, columns...)
		for _, row := range rows {
			out.Row(row...)
		}
		err = cmp.Or(err, out.Close())
	}
	fmt.Fprintf(w, "# The study %s\n\n%s\n", study.Name, study.Doc)
	for _, params := range subjects {
		heading := "## Parameters"
		if len(subjects) > 1 {
			heading += ": " + cmp.Or(params[0].Subject, "others")
		}
		var rows [][]any
		for _, p := range params {
			rows = append(rows, []any{p.Name, string(p.Kind), p.Unit, defaultOf(p), docOf(p)})
		}
		section(heading, rows, "Name", "Type", "Unit", "Default", "Meaning")
	}
	var rows [][]any
	for _, m := range study.Metrics {
		if m.ChecksumOf == "" {
			rows = append(rows, []any{m.Name, m.Unit, string(m.Better), m.Weight, m.Doc})
		}
	}
	section("## Metrics", rows, "Name", "Unit", "Better", "Series weighted by", "Meaning")
	for _, record := range study.Records {
		var rows [][]any
		for _, c := range record.Columns {
			rows = append(rows, []any{c.Name, string(c.Kind), c.Unit, c.Doc})
		}
		section("## The record "+record.Name+"\n\n"+record.Doc, rows, "Column", "Type", "Unit", "Meaning")
	}
	return err
}
