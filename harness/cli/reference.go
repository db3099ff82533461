package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/simcore"
)

// writeReference describes a study as a page of Markdown, as docs/reference has it.
// The page is for looking up a name. It leaves types, ranges and the meanings of records' columns to the other formats.
func writeReference(w io.Writer, study simcore.Description, subjects [][]simcore.Param) error {
	fmt.Fprintf(w, "# The study %s\n\n%s\n\n", study.Name, study.Doc)
	fmt.Fprintf(w, "`gridsweep describe %s` adds types, ranges and details of the records.\n", study.Name)
	for _, params := range subjects {
		heading := "Parameters"
		if len(subjects) > 1 {
			heading += ": " + cmp.Or(params[0].Subject, "others")
		}
		if err := paramRows(params).write(w, heading, "Default"); err != nil {
			return err
		}
	}
	if err := metricRows(study.Metrics).write(w, "Metrics", "Better"); err != nil {
		return err
	}
	writeSeriesNames(w, study.Metrics)
	writeRecords(w, study.Records)
	return nil
}

// A referenceRow is a family of parameters or metrics that differ only in name and unit.
type referenceRow struct {
	names []string
	// detail is a parameter's default, or the direction in which a metric is better.
	detail  string
	meaning string
}

type referenceRows []referenceRow

// with adds a name to the row that has the same detail and meaning, or else to a new row.
func (rows referenceRows) with(name, detail, meaning string) referenceRows {
	i := slices.IndexFunc(rows, func(row referenceRow) bool { return row.detail == detail && row.meaning == meaning })
	if i < 0 {
		return append(rows, referenceRow{[]string{name}, detail, meaning})
	}
	rows[i].names = append(rows[i].names, name)
	return rows
}

func (rows referenceRows) write(w io.Writer, heading, detailColumn string) error {
	fmt.Fprintf(w, "\n## %s\n\n", heading)
	out := table.NewWriter(w, table.Markdown, "Name", detailColumn, "Meaning")
	for _, row := range rows {
		out.Row(strings.Join(row.names, ", "), row.detail, row.meaning)
	}
	return out.Close()
}

func paramRows(params []simcore.Param) (rows referenceRows) {
	for _, p := range params {
		meaning := p.Doc
		if p.Kind == simcore.KindText {
			meaning = docOf(p)
		}
		rows = rows.with(withUnit(p.Name, p.Unit), defaultOf(p), meaning)
	}
	return rows
}

func metricRows(metrics []simcore.Metric) (rows referenceRows) {
	for _, m := range metrics {
		if m.ChecksumOf == "" {
			rows = rows.with(withUnit(m.Name, m.Unit), string(m.Better), m.Doc)
		}
	}
	return rows
}

func writeSeriesNames(w io.Writer, metrics []simcore.Metric) {
	var names []string
	for _, m := range metrics {
		if m.Weight != "" {
			names = append(names, m.Name)
		}
	}
	if len(names) > 0 {
		fmt.Fprintf(w, "\nThese also have a series over time: %s.\n", strings.Join(names, ", "))
	}
}

func writeRecords(w io.Writer, records []simcore.Record) {
	if len(records) > 0 {
		fmt.Fprint(w, "\n## Records\n\n")
	}
	for _, record := range records {
		var columns []string
		for _, c := range record.Columns {
			columns = append(columns, c.Name)
		}
		fmt.Fprintf(w, "- **%s.** %s Columns: %s.\n", record.Name, record.Doc, strings.Join(columns, ", "))
	}
}

func withUnit(name, unit string) string {
	if unit == "" {
		return name
	}
	return name + " (" + unit + ")"
}
