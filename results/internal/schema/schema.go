// Package schema names the stored tables and their columns. To change one takes a new format and a migration.
package schema

import (
	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/simcore"
)

// The tables of a batch, besides one for each record. No record's name can begin as that of the kept files does.
const (
	RunsTable   = "runs"
	SeriesTable = "series"
	FilesTable  = "_files"
)

// Prefixes keep a study's names apart from the fixed columns, present and future.
const (
	MetricPrefix = "metric_"
	TextPrefix   = "text_"
	ParamPrefix  = "param_"
)

// The statuses of an attempt.
const (
	StatusOK     = "ok"
	StatusFailed = "failed"
)

// KeyFields lead every table of a batch. Compaction keeps a row's attempt and gives it a new batch.
var KeyFields = []columnar.Field{Text("run_id"), Text("attempt_id"), Text("batch_id")}

// RunFields are followed by a DOUBLE for each metric and a VARCHAR for each text.
var RunFields = columnar.Union(KeyFields, []columnar.Field{
	Int("generation"), Text("status"), Text("records"), Int("record_count"),
	Text("study"), Text("model_version"), Int("seed"), Text("params"), Text("input_hashes"), Text("error"),
	{Name: "finished_at", Type: columnar.Timestamp}, Real("wall_seconds"),
	Text("host"), Text("architecture"), Text("build_revision"),
})

// SeriesFields hold a whole series in each row.
var SeriesFields = columnar.Union(KeyFields, []columnar.Field{
	Text("metric"), {Name: "time", Type: columnar.Doubles}, {Name: "value", Type: columnar.Doubles}, {Name: "weight", Type: columnar.Doubles},
})

// FileFields describe a kept file. The last is its path under the warehouse's folder of files.
var FileFields = columnar.Union(KeyFields, []columnar.Field{Text("name"), Int("bytes"), Text("sha256"), Text("stored_as")})

// JobFields are in the jobs view even before any job is stored.
var JobFields = []columnar.Field{Int("job_id"), Real("submit"), Real("start"), Real("finish"), Int("processors")}

// SlotFields are followed, in a plan's file, by a column for each parameter. A slot is one replication of one scenario.
var SlotFields = []columnar.Field{Text("run_id"), Int("scenario"), Int("replication"), Int("seed"), Bool("steady_state")}

// Text is a column of text.
func Text(name string) columnar.Field { return columnar.Field{Name: name, Type: columnar.Varchar} }

// Int is a column of integers.
func Int(name string) columnar.Field { return columnar.Field{Name: name, Type: columnar.Bigint} }

// Real is a column of doubles.
func Real(name string) columnar.Field { return columnar.Field{Name: name, Type: columnar.Double} }

// Bool is a column of booleans.
func Bool(name string) columnar.Field { return columnar.Field{Name: name, Type: columnar.Boolean} }

// Of is the column that stores values of a kind.
func Of(name string, kind simcore.Kind) columnar.Field {
	switch kind {
	case simcore.KindInt:
		return Int(name)
	case simcore.KindFloat:
		return Real(name)
	case simcore.KindBool:
		return Bool(name)
	default:
		return Text(name)
	}
}
