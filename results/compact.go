package results

import (
	"cmp"
	"context"
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

const (
	// A tier spans a factor of eight in size, so merging fanIn of its batches about reaches the next.
	fanIn = 8
	// maxMerge keeps one merge short when thousands of batches are waiting.
	maxMerge = 64
	// From this size, or this many runs, more merging would not speed a query.
	largeBatch = 16 << 20
	manyRuns   = 1 << 14
	// grace is how long replaced and unfinished files stay for those still using them.
	grace = 10 * time.Minute
)

// Compact merges small batches of like size, then removes files that have been
// out of use for ten minutes. It changes no view, whether it ends, fails or is killed.
func (w *Warehouse) Compact(ctx context.Context) error {
	for merged := true; merged; {
		err := w.withListing(func(live []*store.Manifest) error {
			inputs := fullTier(live)
			if merged = inputs != nil; !merged {
				return nil
			}
			return w.merge(ctx, inputs, nil)
		})
		if err != nil {
			// On a full disk, removing what is out of use is what lets the next try succeed.
			return errors.Join(err, w.store.Collect(grace))
		}
	}
	return w.store.Collect(grace)
}

// fullTier returns batches of one study and size that are enough to merge, or nil.
func fullTier(live []*store.Manifest) []*store.Manifest {
	type tier struct {
		study string
		size  int
	}
	tiers := map[tier][]*store.Manifest{}
	var full *tier
	for _, batch := range live {
		if batch.Bytes() >= largeBatch || batch.Tables[runsTable].Rows >= manyRuns {
			continue
		}
		key := tier{batch.Study, (bits.Len64(uint64(batch.Bytes())>>18) + 2) / 3}
		if tiers[key] = append(tiers[key], batch); len(tiers[key]) == fanIn {
			full = cmp.Or(full, &key)
		}
	}
	if full == nil {
		return nil
	}
	return tiers[*full][:min(len(tiers[*full]), maxMerge)]
}

// merge replaces inputs with one batch. Of a run's attempts it keeps the one that views would show, unless the run is dropped.
func (w *Warehouse) merge(ctx context.Context, inputs []*store.Manifest, dropped map[string]bool) error {
	best := map[string]storedAttempt{}
	tables := map[string][]columnar.Field{}
	var replaces []string
	for _, input := range inputs {
		runs, err := w.readRuns(input, nil)
		if err != nil {
			return err
		}
		for row, id := range runs.ids {
			if attempt := (storedAttempt{runs, row}); attempt.beats(best[id]) && !dropped[id] {
				best[id] = attempt
			}
		}
		for name, table := range input.Tables {
			tables[name] = columnar.Union(tables[name], table.Fields)
		}
		replaces = append(replaces, input.ID)
	}
	return w.store.Commit(inputs[0].Study, replaces, func(batch *store.Batch) error {
		for name, fields := range tables {
			if err := w.mergeTable(ctx, batch, name, fields, inputs, best); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *Warehouse) mergeTable(ctx context.Context, batch *store.Batch, name string, fields []columnar.Field, inputs []*store.Manifest, best map[string]storedAttempt) error {
	type source struct {
		input *store.Manifest
		file  *columnar.Reader
		group int
	}
	var sources []source
	for _, input := range inputs {
		if _, ok := input.Tables[name]; !ok {
			continue
		}
		file, err := columnar.Open(w.store.TablePath(input.ID, name))
		if err != nil {
			return err
		}
		defer file.Close()
		for group := range file.Groups() {
			sources = append(sources, source{input, file, group})
		}
	}
	return batch.Table(name, fields, inGroups(fields, len(sources), func(merged columnar.Table, i int) error {
		table, err := sources[i].file.Group(sources[i].group)
		if err != nil {
			return err
		}
		var kept []int
		for row, id := range table.Column("run_id").Texts {
			if winner := best[id].batch; winner != nil && winner.manifest == sources[i].input {
				kept = append(kept, row)
			}
		}
		table.Column("batch_id").Texts = slices.Repeat([]string{batch.ID()}, table.Len())
		merged.AppendRows(table, kept)
		return ctx.Err()
	}))
}
