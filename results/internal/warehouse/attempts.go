package warehouse

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// AttemptOrder puts first the attempt that every view shows. Of two failures, the later has the error and the files
// that the user wants to see. The batch comes last because two compactions at once can each keep a copy of one
// attempt. storedAttempt.beats is the same order in Go.
const AttemptOrder = "generation DESC, status = 'ok' DESC, record_count DESC, " +
	"if(status = 'ok', NULL, finished_at) DESC, attempt_id, batch_id"

// attemptColumns are what it takes to choose between attempts.
var attemptColumns = []string{"run_id", "attempt_id", "status", "records", "generation", "record_count", "finished_at"}

// A batchRuns is the columns of a batch's runs table that choose between attempts, and some metrics.
type batchRuns struct {
	manifest                 *store.Manifest
	ids, attempts            []string
	statuses, records        []string
	generations, recordCount []float64
	finishedAt               []float64
	metrics                  []*columnar.Column // nil where the batch lacks one
}

// A storedAttempt is a row of a batch's runs table. The zero value is no attempt.
type storedAttempt struct {
	batch *batchRuns
	row   int
}

func (a storedAttempt) ok() bool { return a.batch != nil && a.batch.statuses[a.row] == schema.StatusOK }

func (a storedAttempt) generation() int { return int(a.batch.generations[a.row]) }

func (a storedAttempt) isIn(batch *store.Manifest) bool {
	return a.batch != nil && a.batch.manifest == batch
}

// records names the optional rows that a finished attempt has.
func (a storedAttempt) records() []string {
	if !a.ok() || a.batch.records[a.row] == "" {
		return nil
	}
	return strings.Split(a.batch.records[a.row], ",")
}

func (a storedAttempt) beats(b storedAttempt) bool {
	if b.batch == nil {
		return true
	}
	finished := 0
	if !a.ok() {
		finished = cmp.Compare(b.batch.finishedAt[b.row], a.batch.finishedAt[a.row])
	}
	return cmp.Or(
		cmp.Compare(b.batch.generations[b.row], a.batch.generations[a.row]),
		cmp.Compare(b.batch.statuses[b.row], a.batch.statuses[a.row]), // "ok" sorts after "failed".
		cmp.Compare(b.batch.recordCount[b.row], a.batch.recordCount[a.row]),
		finished,
		cmp.Compare(a.batch.attempts[a.row], b.batch.attempts[b.row]),
		cmp.Compare(a.batch.manifest.ID, b.batch.manifest.ID),
	) < 0
}

// shownAttempts has, by run id, the attempt that views show among those of some batches.
type shownAttempts map[string]storedAttempt

// add takes in a batch's attempts at the wanted runs.
func (shown shownAttempts) add(w *Warehouse, batch *store.Manifest, wanted func(id string) bool) error {
	runs, err := w.readRuns(batch, nil)
	if err != nil {
		return err
	}
	for row, id := range runs.ids {
		if attempt := (storedAttempt{runs, row}); attempt.beats(shown[id]) && wanted(id) {
			shown[id] = attempt
		}
	}
	return nil
}

// byBatch lists the runs whose attempt is in each batch.
func (shown shownAttempts) byBatch() map[*store.Manifest][]string {
	runs := map[*store.Manifest][]string{}
	for id, attempt := range shown {
		runs[attempt.batch.manifest] = append(runs[attempt.batch.manifest], id)
	}
	return runs
}

func (w *Warehouse) readRuns(manifest *store.Manifest, metrics []columnar.Field) (*batchRuns, error) {
	names := slices.Clone(attemptColumns)
	for _, metric := range metrics {
		names = append(names, metric.Name)
	}
	table, err := w.Store.ReadTable(manifest, schema.RunsTable, names...)
	if err != nil {
		return nil, err
	}
	if len(table) < len(attemptColumns) {
		return nil, store.Damaged(w.Store.TablePath(manifest.ID, schema.RunsTable), errors.New("it lacks a column"))
	}
	runs := &batchRuns{
		manifest:    manifest,
		ids:         table.Column("run_id").Texts,
		attempts:    table.Column("attempt_id").Texts,
		statuses:    table.Column("status").Texts,
		records:     table.Column("records").Texts,
		generations: table.Column("generation").Numbers,
		recordCount: table.Column("record_count").Numbers,
		finishedAt:  table.Column("finished_at").Numbers,
	}
	for _, metric := range metrics {
		runs.metrics = append(runs.metrics, table.Column(metric.Name))
	}
	return runs, nil
}

// Holding returns the batches that have any of these runs of a study, and those whose damage hides whether they do.
func Holding(live []*store.Manifest, study string, runs store.RunSet) []*store.Manifest {
	return slices.DeleteFunc(slices.Clone(live), func(batch *store.Manifest) bool {
		otherStudy := batch.Study != study && batch.Damage == nil
		return otherStudy || !batch.MayHold(runs)
	})
}
