package warehouse

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

const (
	// A tier spans a factor of eight in size, so merging fanIn of its batches about reaches the next.
	fanIn = 8
	// maxMerge keeps one merge short when thousands of batches are waiting.
	maxMerge = 64
	// From this size, or this many runs or bins, a merge would cost more than it saves in queries.
	// A sweep at full speed commits batches larger than that, and so writes each run once.
	largeBatch = 2 << 20
	manyRuns   = 1 << 13
	manyBins   = 1 << 18
	// Grace is how long replaced and unfinished files stay for those still using them.
	Grace = 10 * time.Minute
)

// Compact merges small batches of like size, then removes files that have been out of use for ten minutes.
// It changes no view, whether it ends, fails or is killed. It leaves damaged batches as they are.
func (w *Warehouse) Compact(ctx context.Context) error {
	var err error
	for merged := true; merged && err == nil; {
		err = w.WithListing(func(live []*store.Manifest) error {
			inputs := w.fullTier(live)
			merged = inputs != nil
			if !merged {
				return nil
			}
			_, err := w.Merge(ctx, inputs, nil, true)
			return err
		})
		if store.Vanished(err) {
			// A removal has taken an input or aborted the merge. The next compaction tries again.
			return nil
		}
	}
	// On a full disk, removing what is out of use is what lets the next try succeed.
	return errors.Join(err, w.Store.Collect(Grace, Grace))
}

// fullTier returns sound batches of one experiment and size that are enough to merge, or nil.
// Experiments are kept apart so that neither a query nor damage reaches from one into another's runs.
func (w *Warehouse) fullTier(live []*store.Manifest) []*store.Manifest {
	type tier struct {
		study, experiment string
		size              int
	}
	tiers := map[tier][]*store.Manifest{}
	for _, batch := range live {
		runs, bins := batch.Tables[schema.RunsTable].Rows, batch.Tables[schema.SeriesTable].Bins
		large := batch.Bytes() >= largeBatch || runs >= manyRuns || bins >= manyBins
		if large || batch.Damage != nil {
			continue
		}
		key := tier{batch.Study, batch.Experiment, sizeTier(batch.Bytes())}
		tiers[key] = append(tiers[key], batch)
	}
	for _, batches := range tiers {
		if len(batches) < fanIn {
			continue
		}
		// A batch that has been compacted elsewhere since the listing fails too, and is as well left out.
		sound := slices.DeleteFunc(batches[:min(len(batches), maxMerge)], w.Store.Unsound)
		if len(sound) >= fanIn {
			return sound
		}
	}
	return nil
}

// sizeTier is 0 below 256 KiB, and one more for each factor of eight from there.
func sizeTier(bytes int64) int { return (bits.Len64(uint64(bytes)>>18) + 2) / 3 }

// Merge commits the runs of inputs, less the dropped ones, as one batch. Of a run's attempts it keeps the one that
// views would show. With replace, the new batch hides the inputs; without, the caller must take them away.
func (w *Warehouse) Merge(ctx context.Context, inputs []*store.Manifest, dropped store.RunSet, replace bool) (*store.Manifest, error) {
	best := shownAttempts{}
	manifest := &store.Manifest{Study: inputs[0].Study, Experiment: inputs[0].Experiment}
	for _, input := range inputs {
		if err := best.add(w, input, func(id string) bool { return !dropped.Has(id) }); err != nil {
			return nil, err
		}
		if replace {
			manifest.Replaces = append(manifest.Replaces, input.ID)
		}
	}
	generations := map[int][]string{}
	for id, attempt := range best {
		generations[attempt.generation()] = append(generations[attempt.generation()], id)
	}
	manifest.SetRuns(generations)
	tables := map[string][]excerpt{}
	for _, input := range inputs {
		for name := range input.Tables {
			tables[name] = append(tables[name], w.excerptOf(input, name, func(id string) bool { return best[id].isIn(input) }))
		}
	}
	return manifest, w.Store.Merge(manifest, inputs, func(batch *store.Batch) error {
		if err := copyTables(ctx, batch, tables); err != nil || tables[schema.FilesTable] == nil {
			return err
		}
		// The new batch needs the kept files too, and may outlast its inputs.
		return w.Store.Revoke()
	})
}
