package warehouse

import (
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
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
	store *store.Store
	// metrics has the place of each of the plan's.
	metrics map[string]int
	// budget is cachedBins, but for tests.
	budget int

	cached     []*seriesGroup // oldest first
	cachedSize int
	spill      seriesSpill
	// decoded counts the decodings of groups, for tests.
	decoded int
}

// A seriesGroup is a group of rows that has series of the plan's runs. Each row is one metric of one run.
type seriesGroup struct {
	batch *batchRuns
	index int
	// runs are the rows of the batch's runs table that the plan shows and that have series here.
	runs []int32
	// earlier links each row to the one before it of the same run, or is noRow.
	earlier []int32
	// table is nil unless the group is cached.
	table columnar.Table
	// spilled is in the order of runs, and is nil unless the group went to the spill file.
	spilled []spillPlace
}

const noRow = -1

// A seriesPlace is where a run's series are. A run with none has no group.
type seriesPlace struct {
	group   *seriesGroup
	lastRow int32
	// read says that it has been read since the group was last decoded.
	read bool
}

func newSeriesReader(files *store.Store, plan *plans.Plan) *seriesReader {
	r := &seriesReader{store: files, metrics: map[string]int{}, budget: cachedBins}
	for i, metric := range plan.Metrics {
		r.metrics[metric.Name] = i
	}
	return r
}

func (r *seriesReader) read(attempt storedAttempt) ([]simcore.Series, error) {
	batch := attempt.batch
	if batch == nil || batch.manifest.Tables[schema.SeriesTable].Rows == 0 {
		return make([]simcore.Series, len(r.metrics)), nil
	}
	if batch.series == nil {
		var err error
		if batch.series, err = r.index(batch); err != nil {
			return nil, err
		}
	}
	place := &batch.series[attempt.row]
	group := place.group
	if group == nil {
		return make([]simcore.Series, len(r.metrics)), nil
	}
	if group.spilled != nil {
		run, _ := slices.BinarySearch(group.runs, int32(attempt.row))
		if group.spilled[run].bytes > 0 {
			return r.spill.read(group.spilled[run], len(r.metrics))
		}
	}
	if group.table == nil {
		if err := r.decode(group); err != nil {
			return nil, err
		}
	}
	place.read = true
	return r.cachedSeries(place), nil
}

func (r *seriesReader) cachedSeries(place *seriesPlace) []simcore.Series {
	series := make([]simcore.Series, len(r.metrics))
	table := place.group.table
	names, times, values, weights := table.Column("metric"), table.Column("time"), table.Column("value"), table.Column("weight")
	for row := place.lastRow; row != noRow; row = place.group.earlier[row] {
		if metric, declared := r.metrics[names.Texts[row]]; declared {
			series[metric] = simcore.Series{Time: times.Lists[row], Value: values.Lists[row], Weight: weights.Lists[row]}
		}
	}
	return series
}

// index verifies a batch's file of series, and finds where those of each shown run lie.
func (r *seriesReader) index(batch *batchRuns) ([]seriesPlace, error) {
	shown, err := r.shownRuns(batch)
	if err != nil {
		return nil, err
	}
	file, err := r.store.Open(batch.manifest, schema.SeriesTable)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	places := make([]seriesPlace, len(batch.ranks))
	for index := range file.Groups() {
		table, err := file.Group(index, "run_id")
		if err != nil {
			return nil, err
		}
		group := &seriesGroup{batch: batch, index: index, earlier: make([]int32, table.Len())}
		for row, id := range table[0].Texts {
			run, isShown := shown[id]
			if !isShown {
				continue
			}
			place := &places[run]
			if place.group != group {
				*place = seriesPlace{group: group, lastRow: noRow}
				group.runs = append(group.runs, run)
			}
			group.earlier[row] = place.lastRow
			place.lastRow = int32(row)
		}
		slices.Sort(group.runs)
	}
	return places, nil
}

// shownRuns has, by run id, the rows of a batch's runs table that the plan shows.
func (r *seriesReader) shownRuns(batch *batchRuns) (map[string]int32, error) {
	table, err := r.store.ReadTable(batch.manifest, schema.RunsTable, "run_id")
	if err != nil {
		return nil, err
	}
	shown := make(map[string]int32, table.Len())
	for row, id := range table[0].Texts {
		if batch.isShown[row] {
			shown[id] = int32(row)
		}
	}
	return shown, nil
}

func (r *seriesReader) decode(group *seriesGroup) error {
	file, err := r.store.Reopen(group.batch.manifest, schema.SeriesTable)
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
	places := group.batch.series
	isEarly := slices.ContainsFunc(group.runs, func(run int32) bool { return !places[run].read })
	group.spilled = nil
	for _, run := range group.runs {
		places[run].read = false
		if isEarly {
			group.spilled = append(group.spilled, r.spill.add(r.cachedSeries(&places[run])))
		}
	}
	r.cachedSize -= sizeInBins(group.table, 0)
	group.table = nil
}

// sizeInBins measures a table of series from that row on. A row itself takes as much memory as four bins.
func sizeInBins(table columnar.Table, from int) int { return table.Bins(from) + 4*(table.Len()-from) }
