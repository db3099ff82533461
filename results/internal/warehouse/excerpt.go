package warehouse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// An excerpt is the rows that some runs have in one table of a batch, on their way to a new batch.
// Compaction, Import and Extract all copy by excerpts.
type excerpt struct {
	store  *store.Store
	batch  *store.Manifest
	table  string
	wanted func(id string) bool
	// fields are the columns to copy, under the names that they have after edit.
	fields []columnar.Field
	// edit, if not nil, changes each group of rows as it is read. The group has only the wanted runs.
	edit func(columnar.Table) columnar.Table
}

func (w *Warehouse) excerptOf(batch *store.Manifest, table string, wanted func(id string) bool) excerpt {
	return excerpt{store: w.Store, batch: batch, table: table, wanted: wanted, fields: batch.Tables[table].Fields}
}

// copyTables gives a batch some tables, by name, each with the rows of its excerpts.
func copyTables(ctx context.Context, batch *store.Batch, tables map[string][]excerpt) error {
	for name, excerpts := range tables {
		if err := copyTable(ctx, batch, name, excerpts); err != nil {
			return err
		}
	}
	return nil
}

func copyTable(ctx context.Context, batch *store.Batch, name string, excerpts []excerpt) error {
	type rowGroup struct {
		excerpt
		file  *store.Reader
		index int
	}
	var groups []rowGroup
	var fields []columnar.Field
	for _, e := range excerpts {
		file, err := e.store.Open(e.batch, e.table)
		if err != nil {
			return err
		}
		defer file.Close()
		fields = columnar.Union(fields, e.fields)
		for index := range file.Groups() {
			groups = append(groups, rowGroup{e, file, index})
		}
	}
	return batch.Table(name, fields, inGroups(fields, len(groups), func(copied columnar.Table, i int) error {
		group := groups[i]
		table, err := group.file.Group(group.index)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if group.edit != nil {
			table = group.edit(filtered(table, "run_id", group.wanted))
		}
		table.Column("batch_id").Texts = slices.Repeat([]string{batch.ID()}, table.Len())
		copied.AppendRows(table, rowsWhere(table, "run_id", group.wanted))
		return nil
	}))
}

// rowsWhere lists the rows whose text in a column passes a test.
func rowsWhere(table columnar.Table, column string, passes func(string) bool) (rows []int) {
	for row, text := range table.Column(column).Texts {
		if passes(text) {
			rows = append(rows, row)
		}
	}
	return rows
}

// filtered returns a table of those rows.
func filtered(table columnar.Table, column string, passes func(string) bool) columnar.Table {
	kept := columnar.NewTable(table.Fields())
	kept.AppendRows(table, rowsWhere(table, column, passes))
	return kept
}

// setRank changes the cells of a table of runs that rank a row among the attempts at its run.
func setRank(runs columnar.Table, row, generation int, records []string) {
	runs.Column("generation").Numbers[row] = float64(generation)
	runs.Column("records").Texts[row] = strings.Join(records, ",")
	runs.Column("record_count").Numbers[row] = float64(len(records))
}
