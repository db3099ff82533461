package warehouse

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

// An Attempt is one execution of a run, finished or failed.
type Attempt struct {
	RunID string
	// Generation is that of the run's stored attempt, or one more to supersede it.
	Generation  int
	Seed        uint64
	Params      string // JSON
	InputHashes string // JSON
	// Error is empty if the run succeeded.
	Error      string
	Result     simcore.Result
	FinishedAt time.Time
	Wall       time.Duration
	// Texts are results that are no numbers, and Files the contents of what the run keeps, each by name.
	// Views show them where the plan has OpenMetrics.
	Texts map[string]string
	Files map[string][]byte
}

// A Producer says what made some attempts, and where.
type Producer struct {
	Study         string
	ModelVersion  string
	Host          string
	Architecture  string
	BuildRevision string
	// Experiment, if not empty, keeps the attempts in other files than those of other experiments.
	Experiment string
}

// Commit stores attempts, durably: all of them or, on an error, none. Of several at one run it stores the first.
func (w *Warehouse) Commit(producer Producer, attempts []Attempt) error {
	if err := w.create(); err != nil {
		return err
	}
	generations := map[int][]string{}
	seen := make(map[string]bool, len(attempts))
	distinct := make([]*Attempt, 0, len(attempts))
	for i, attempt := range attempts {
		if !seen[attempt.RunID] {
			seen[attempt.RunID] = true
			distinct = append(distinct, &attempts[i])
			generations[attempt.Generation] = append(generations[attempt.Generation], attempt.RunID)
		}
	}
	manifest := &store.Manifest{Study: producer.Study, Experiment: producer.Experiment}
	manifest.SetRuns(generations)
	return w.Store.Commit(manifest, func(batch *store.Batch) error {
		c := commit{batch, producer, distinct}
		if err := c.writeResults(); err != nil {
			return err
		}
		return w.keepFiles(c)
	})
}

// A commit writes one batch. A run is in it once, so the batch's id also serves as the attempt's.
type commit struct {
	batch    *store.Batch
	producer Producer
	attempts []*Attempt
}

func (c commit) write(name string, fields []columnar.Field, add func(columnar.Table, *Attempt)) error {
	return c.batch.Table(name, fields, inGroups(fields, len(c.attempts), func(table columnar.Table, i int) error {
		add(table, c.attempts[i])
		return nil
	}))
}

// writeResults writes the runs, and the other tables for which any has rows.
func (c commit) writeResults() error {
	metrics, texts := map[string]bool{}, map[string]bool{}
	records := map[string][]columnar.Field{}
	hasSeries := false
	for i := range c.attempts {
		result := &c.attempts[i].Result
		for name := range result.Metrics {
			metrics[name] = true
		}
		for name := range c.attempts[i].Texts {
			texts[name] = true
		}
		for name, rows := range result.Records {
			records[name] = columnar.Union(records[name], rowsTable(rows.Piece(0, 0)).Fields())
		}
		hasSeries = hasSeries || len(result.Series) > 0
	}
	if err := c.writeRuns(slices.Sorted(maps.Keys(metrics)), slices.Sorted(maps.Keys(texts))); err != nil {
		return err
	}
	if hasSeries {
		if err := c.writeSeries(); err != nil {
			return err
		}
	}
	for name, fields := range records {
		if err := c.writeRecord(name, fields); err != nil {
			return err
		}
	}
	return nil
}

func (c commit) writeRuns(metrics, texts []string) error {
	fields := slices.Clone(schema.RunFields)
	for _, name := range metrics {
		fields = append(fields, schema.Real(schema.MetricPrefix+name))
	}
	for _, name := range texts {
		fields = append(fields, schema.Text(schema.TextPrefix+name))
	}
	return c.write(schema.RunsTable, fields, func(table columnar.Table, a *Attempt) {
		status := schema.StatusOK
		if a.Error != "" {
			status = schema.StatusFailed
		}
		row := addRow(table).texts(a.RunID, c.batch.ID(), c.batch.ID()).
			numbers(float64(a.Generation)).
			texts(status, strings.Join(slices.Sorted(maps.Keys(a.Result.Records)), ",")).
			numbers(float64(len(a.Result.Records))).
			texts(c.producer.Study, c.producer.ModelVersion).
			numbers(float64(a.Seed)).
			texts(a.Params, a.InputHashes, a.Error).
			numbers(float64(a.FinishedAt.UnixMicro()), a.Wall.Seconds()).
			texts(c.producer.Host, c.producer.Architecture, cmp.Or(c.producer.BuildRevision, "unknown"))
		for _, name := range metrics {
			row.numbers(storedMetric(a.Result, name))
		}
		for _, name := range texts {
			row.texts(a.Texts[name])
		}
	})
}

// storedMetric is a metric as a cell, which keeps one that is absent apart from one that is NaN.
func storedMetric(result simcore.Result, name string) float64 {
	value, given := result.Metrics[name]
	switch {
	case !given:
		return math.NaN()
	case math.IsNaN(value):
		return columnar.NotANumber
	}
	return value
}

func (c commit) writeSeries() error {
	return c.write(schema.SeriesTable, schema.SeriesFields, func(table columnar.Table, a *Attempt) {
		for _, name := range slices.Sorted(maps.Keys(a.Result.Series)) {
			series := a.Result.Series[name]
			addRow(table).texts(a.RunID, c.batch.ID(), c.batch.ID(), name).lists(series.Time, series.Value, series.Weight)
		}
	})
}

// pieceRows is how many rows of a record are computed and copied at a time.
const pieceRows = 1 << 12

func (c commit) writeRecord(name string, fields []columnar.Field) error {
	type piece struct {
		attempt  *Attempt
		from, to int
	}
	var pieces []piece
	for _, a := range c.attempts {
		rows := a.Result.Records[name]
		for from := 0; rows != nil && from < rows.Len(); from += pieceRows {
			pieces = append(pieces, piece{a, from, min(from+pieceRows, rows.Len())})
		}
	}
	fields = columnar.Union(schema.KeyFields, fields)
	return c.batch.Table(name, fields, inGroups(fields, len(pieces), func(table columnar.Table, i int) error {
		p := pieces[i]
		rows := p.attempt.Result.Records[name].Piece(p.from, p.to)
		all := make([]int, rows.Len())
		for row := range all {
			all[row] = row
			addRow(table).texts(p.attempt.RunID, c.batch.ID(), c.batch.ID())
		}
		table[len(schema.KeyFields):].AppendRows(rowsTable(rows), all)
		return nil
	}))
}

func rowsTable(rows *simcore.Rows) columnar.Table {
	var table columnar.Table
	for i, column := range rows.Columns() {
		table = append(table, &columnar.Column{
			Field: schema.Of(column.Name, column.Kind), Numbers: rows.Numbers(i), Texts: rows.Texts(i),
		})
	}
	return table
}
