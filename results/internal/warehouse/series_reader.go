package warehouse

import (
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/simcore"
)

// cachedBins bounds the decoded series in memory, at 24 bytes a bin.
const cachedBins = 2 << 20

// A seriesReader finds each run's series, in bounded memory and in time that does not depend on their order on disk.
//
// A file is decoded a group of runs at a time, and the groups that were last decoded are kept. That is enough where runs
// are read much as they were written. In a sweep that was grown in steps, or whose axes were swapped, a group is
// pushed out while most of its runs are still to be read. Such a group goes to a spill file, from which one run can
// be read alone, so that it is not decoded over and over.
type seriesReader struct {
	outcomes *Outcomes
	// budget is cachedBins, but for tests.
	budget  int
	places  []seriesPlace // by slot; nil until the first read
	metrics map[string]int

	cached     []*seriesGroup // oldest first
	cachedSize int
	spill      seriesSpill
	// decoded counts the decodings of groups, for tests.
	decoded int
}

// A seriesGroup is a group of rows that has series of the plan's runs.
type seriesGroup struct {
	batch *batchRuns
	index int
	slots []int32
	// table is nil unless the group is cached.
	table columnar.Table
}

// A seriesPlace is where a run's series are. A run with none has no group.
type seriesPlace struct {
	group *seriesGroup
	// rows are its rows there.
	rows []int32
	// read says that it has been read since the group was last decoded.
	read    bool
	spilled spillPlace
}

func (r *seriesReader) read(slot int) ([]simcore.Series, error) {
	if r.places == nil {
		if err := r.index(); err != nil {
			r.places = nil
			return nil, err
		}
	}
	place := &r.places[slot]
	count := len(r.outcomes.plan.Metrics)
	switch {
	case place.group == nil:
		return make([]simcore.Series, count), nil
	case place.spilled.bytes > 0:
		return r.spill.read(place.spilled, count)
	case place.group.table == nil:
		if err := r.decode(place.group); err != nil {
			return nil, err
		}
	}
	place.read = true
	return r.cachedSeries(place), nil
}

func (r *seriesReader) cachedSeries(place *seriesPlace) []simcore.Series {
	series := make([]simcore.Series, len(r.outcomes.plan.Metrics))
	table := place.group.table
	names, times, values, weights := table.Column("metric"), table.Column("time"), table.Column("value"), table.Column("weight")
	for _, row := range place.rows {
		if metric, declared := r.metrics[names.Texts[row]]; declared {
			series[metric] = simcore.Series{Time: times.Lists[row], Value: values.Lists[row], Weight: weights.Lists[row]}
		}
	}
	return series
}

// index finds where the series of every run of the plan lie, and verifies those files.
func (r *seriesReader) index() error {
	r.places = make([]seriesPlace, len(r.outcomes.attempts))
	r.metrics = map[string]int{}
	for i, metric := range r.outcomes.plan.Metrics {
		r.metrics[metric.Name] = i
	}
	indexed := map[*batchRuns]bool{nil: true}
	for _, attempt := range r.outcomes.attempts {
		if indexed[attempt.batch] || attempt.batch.manifest.Tables[schema.SeriesTable].Rows == 0 {
			continue
		}
		indexed[attempt.batch] = true
		if err := r.indexBatch(attempt.batch); err != nil {
			return err
		}
	}
	return nil
}

func (r *seriesReader) indexBatch(batch *batchRuns) error {
	file, err := r.outcomes.warehouse.Store.Open(batch.manifest, schema.SeriesTable)
	if err != nil {
		return err
	}
	defer file.Close()
	for index := range file.Groups() {
		table, err := file.Group(index, "run_id")
		if err != nil {
			return err
		}
		group := &seriesGroup{batch: batch, index: index}
		for row, id := range table[0].Texts {
			slot, planned := r.outcomes.slots[id]
			if !planned || r.outcomes.attempts[slot].batch != batch {
				continue
			}
			place := &r.places[slot]
			if place.group != group {
				*place = seriesPlace{group: group}
				group.slots = append(group.slots, int32(slot))
			}
			place.rows = append(place.rows, int32(row))
		}
	}
	return nil
}

func (r *seriesReader) decode(group *seriesGroup) error {
	file, err := r.outcomes.warehouse.Store.Reopen(group.batch.manifest, schema.SeriesTable)
	if err != nil {
		return err
	}
	defer file.Close()
	for r.cachedSize > r.budget {
		r.evict(r.cached[0])
		r.cached = r.cached[1:]
	}
	group.table, err = file.Group(group.index, "metric", "time", "value", "weight")
	if err != nil {
		return err
	}
	r.cached = append(r.cached, group)
	r.cachedSize += sizeInBins(group.table, 0)
	r.decoded++
	return nil
}

func (r *seriesReader) evict(group *seriesGroup) {
	early := slices.ContainsFunc(group.slots, func(slot int32) bool { return !r.places[slot].read })
	for _, slot := range group.slots {
		place := &r.places[slot]
		place.read = false
		if early {
			place.spilled = r.spill.add(r.cachedSeries(place))
		}
	}
	r.cachedSize -= sizeInBins(group.table, 0)
	group.table = nil
}

// sizeInBins measures a table of series from that row on. A row itself takes as much memory as four bins.
func sizeInBins(table columnar.Table, from int) int { return table.Bins(from) + 4*(table.Len()-from) }
