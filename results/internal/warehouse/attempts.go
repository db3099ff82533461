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

// A batchRuns is what a batch's runs table says of each attempt's rank, and some metrics.
// It leaves out the run ids, which are most of the table's bytes.
type batchRuns struct {
	manifest *store.Manifest
	// ranks is by row. Neighbours share one where they can, as all the finished runs of a commit do.
	ranks   []*rank
	metrics []*columnar.Column // nil where the batch lacks one
	// isShown is by row, and marks the attempts that a plan's outcomes have.
	isShown []bool
	// series is by row, and is nil until a series is read.
	series []seriesPlace
}

// A rank is what chooses between the attempts at one run.
type rank struct {
	attemptID, status, records string
	generation, recordCount    int
	// failedAt is in microseconds, and is 0 for a run that finished.
	failedAt float64
}

// A storedAttempt is a row of a batch's runs table. The zero value is no attempt.
type storedAttempt struct {
	batch *batchRuns
	row   int
}

func (a storedAttempt) rank() *rank { return a.batch.ranks[a.row] }

func (a storedAttempt) ok() bool { return a.batch != nil && a.rank().status == schema.StatusOK }

func (a storedAttempt) generation() int { return a.rank().generation }

func (a storedAttempt) isIn(batch *store.Manifest) bool {
	return a.batch != nil && a.batch.manifest == batch
}

// records names the optional rows that a finished attempt has.
func (a storedAttempt) records() []string {
	if !a.ok() || a.rank().records == "" {
		return nil
	}
	return strings.Split(a.rank().records, ",")
}

func (a storedAttempt) beats(b storedAttempt) bool {
	if b.batch == nil {
		return true
	}
	ours, theirs := a.rank(), b.rank()
	return cmp.Or(
		cmp.Compare(theirs.generation, ours.generation),
		cmp.Compare(theirs.status, ours.status), // "ok" sorts after "failed".
		cmp.Compare(theirs.recordCount, ours.recordCount),
		cmp.Compare(theirs.failedAt, ours.failedAt),
		cmp.Compare(ours.attemptID, theirs.attemptID),
		cmp.Compare(a.batch.manifest.ID, b.batch.manifest.ID),
	) < 0
}

// shownAttempts has, by run id, the attempt that views show among those of some batches.
type shownAttempts map[string]storedAttempt

// add takes in a batch's attempts at the wanted runs.
func (shown shownAttempts) add(w *Warehouse, batch *store.Manifest, wanted func(id string) bool) error {
	runs, ids, err := w.readRuns(batch, nil)
	if err != nil {
		return err
	}
	for row, id := range ids {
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

// readRuns also returns the run id of each row.
func (w *Warehouse) readRuns(manifest *store.Manifest, metrics []columnar.Field) (_ *batchRuns, ids []string, _ error) {
	names := slices.Clone(attemptColumns)
	for _, metric := range metrics {
		names = append(names, metric.Name)
	}
	table, err := w.Store.ReadTable(manifest, schema.RunsTable, names...)
	if err != nil {
		return nil, nil, err
	}
	if len(table) < len(attemptColumns) {
		return nil, nil, store.Damaged(w.Store.TablePath(manifest.ID, schema.RunsTable), errors.New("it lacks a column"))
	}
	runs := &batchRuns{manifest: manifest, ranks: ranksOf(table), isShown: make([]bool, table.Len())}
	for _, metric := range metrics {
		runs.metrics = append(runs.metrics, table.Column(metric.Name))
	}
	return runs, table.Column("run_id").Texts, nil
}

func ranksOf(runs columnar.Table) []*rank {
	attempts, statuses, records := runs.Column("attempt_id").Texts, runs.Column("status").Texts, runs.Column("records").Texts
	generations, recordCounts := runs.Column("generation").Numbers, runs.Column("record_count").Numbers
	ends := runs.Column("finished_at").Numbers
	ranks := make([]*rank, runs.Len())
	for row := range ranks {
		next := rank{
			attemptID: attempts[row], status: statuses[row], records: records[row],
			generation: int(generations[row]), recordCount: int(recordCounts[row]),
		}
		if next.status != schema.StatusOK {
			next.failedAt = ends[row]
		}
		if row > 0 && next == *ranks[row-1] {
			ranks[row] = ranks[row-1]
		} else {
			ranks[row] = new(next)
		}
	}
	return ranks
}

// Holding returns the batches that have any of these runs of a study, and those whose damage hides whether they do.
func Holding(live []*store.Manifest, study string, runs store.RunSet) []*store.Manifest {
	return slices.DeleteFunc(slices.Clone(live), func(batch *store.Manifest) bool {
		otherStudy := batch.Study != study && batch.Damage == nil
		return otherStudy || !batch.MayHold(runs)
	})
}
