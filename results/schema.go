package results

import (
	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/simcore"
)

// The stored tables and columns. A release may add to them, and may change none.

const (
	runsTable   = "runs"
	seriesTable = "series"
	// filesTable lists the files that runs keep. No record can have its name.
	filesTable = "_files"
	filesView  = "files"

	// Prefixes keep a study's names apart from the fixed columns, present and future.
	metricPrefix = "metric_"
	textPrefix   = "text_"
	paramPrefix  = "param_"

	statusOK     = "ok"
	statusFailed = "failed"
)

func field(name string, sqlType columnar.Type) columnar.Field {
	return columnar.Field{Name: name, Type: sqlType}
}

// keyFields lead every table of a batch. Compaction keeps a row's attempt and gives it a new batch.
var keyFields = []columnar.Field{
	field("run_id", columnar.Varchar), field("attempt_id", columnar.Varchar), field("batch_id", columnar.Varchar),
}

// runFields are followed by a DOUBLE for each metric and a VARCHAR for each text.
var runFields = columnar.Union(keyFields, []columnar.Field{
	field("generation", columnar.Bigint),
	field("status", columnar.Varchar),
	field("records", columnar.Varchar),
	field("record_count", columnar.Bigint),
	field("study", columnar.Varchar),
	field("model_version", columnar.Varchar),
	field("seed", columnar.Bigint),
	field("params", columnar.Varchar),
	field("input_hashes", columnar.Varchar),
	field("error", columnar.Varchar),
	field("finished_at", columnar.Timestamp),
	field("wall_seconds", columnar.Double),
	field("host", columnar.Varchar),
	field("architecture", columnar.Varchar),
	field("build_revision", columnar.Varchar),
})

// seriesFields hold a whole series in each row.
var seriesFields = columnar.Union(keyFields, []columnar.Field{
	field("metric", columnar.Varchar),
	field("time", columnar.Doubles), field("value", columnar.Doubles), field("weight", columnar.Doubles),
})

// fileFields describe a kept file. The last is its path under the warehouse's folder of files.
var fileFields = columnar.Union(keyFields, []columnar.Field{
	field("name", columnar.Varchar), field("bytes", columnar.Bigint),
	field("sha256", columnar.Varchar), field("stored_as", columnar.Varchar),
})

// jobFields are in the jobs view even before any job is stored.
var jobFields = []columnar.Field{
	field("job_id", columnar.Bigint), field("submit", columnar.Double), field("start", columnar.Double),
	field("finish", columnar.Double), field("processors", columnar.Bigint),
}

// slotFields are followed, in a plan's file, by a column for each parameter.
var slotFields = []columnar.Field{
	field("run_id", columnar.Varchar), field("scenario", columnar.Bigint),
	field("replication", columnar.Bigint), field("seed", columnar.Bigint), field("steady_state", columnar.Boolean),
}

func sqlType(kind simcore.Kind) columnar.Type {
	switch kind {
	case simcore.KindInt:
		return columnar.Bigint
	case simcore.KindFloat:
		return columnar.Double
	case simcore.KindBool:
		return columnar.Boolean
	default:
		return columnar.Varchar
	}
}
