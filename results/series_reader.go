package results

import (
	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/simcore"
)

const (
	// cachedBins bounds the decoded series in memory, at 24 bytes a bin.
	cachedBins = 2 << 20
	// openFiles stays well below the usual limit of a process.
	openFiles = 128
)

// A seriesReader finds each run's series, and keeps the row groups that it last decoded.
type seriesReader struct {
	outcomes *Outcomes
	places   []seriesPlace // by slot; nil until the first read
	metrics  map[string]int
	files    map[*batchRuns]*columnar.Reader

	cache      map[seriesGroup]columnar.Table
	cacheOrder []seriesGroup
	cacheSize  int
}

type seriesGroup struct {
	batch *batchRuns
	group int32
}

// A seriesPlace is the adjacent rows that hold a run's series.
type seriesPlace struct{ group, from, to int32 }

func (r *seriesReader) read(slot int) ([]simcore.Series, error) {
	if r.places == nil {
		if err := r.index(); err != nil {
			return nil, err
		}
	}
	series := make([]simcore.Series, len(r.outcomes.plan.Metrics))
	place := r.places[slot]
	if place.from == place.to {
		return series, nil
	}
	table, err := r.decode(seriesGroup{r.outcomes.attempts[slot].batch, place.group})
	if err != nil {
		return nil, err
	}
	names, times, values, weights := table.Column("metric"), table.Column("time"), table.Column("value"), table.Column("weight")
	for row := place.from; row < place.to; row++ {
		if metric, declared := r.metrics[names.Texts[row]]; declared {
			series[metric] = simcore.Series{Time: times.Lists[row], Value: values.Lists[row], Weight: weights.Lists[row]}
		}
	}
	return series, nil
}

func (r *seriesReader) index() error {
	r.places = make([]seriesPlace, len(r.outcomes.attempts))
	r.files, r.cache, r.metrics = map[*batchRuns]*columnar.Reader{}, map[seriesGroup]columnar.Table{}, map[string]int{}
	for i, metric := range r.outcomes.plan.Metrics {
		r.metrics[metric.Name] = i
	}
	indexed := map[*batchRuns]bool{nil: true}
	for _, attempt := range r.outcomes.attempts {
		if indexed[attempt.batch] {
			continue
		}
		indexed[attempt.batch] = true
		if _, ok := attempt.batch.manifest.Tables[seriesTable]; !ok {
			continue
		}
		if err := r.indexBatch(attempt.batch); err != nil {
			return err
		}
	}
	return nil
}

func (r *seriesReader) indexBatch(batch *batchRuns) error {
	file, err := r.open(batch)
	if err != nil {
		return err
	}
	for group := range file.Groups() {
		table, err := file.Group(group, "run_id")
		if err != nil {
			return err
		}
		for row, id := range table[0].Texts {
			slot, planned := r.outcomes.slots[id]
			if !planned || r.outcomes.attempts[slot].batch != batch {
				continue
			}
			if place := &r.places[slot]; place.to == 0 {
				*place = seriesPlace{int32(group), int32(row), int32(row + 1)}
			} else {
				place.to++
			}
		}
	}
	return nil
}

func (r *seriesReader) decode(key seriesGroup) (columnar.Table, error) {
	if table, ok := r.cache[key]; ok {
		return table, nil
	}
	file, err := r.open(key.batch)
	if err != nil {
		return nil, err
	}
	table, err := file.Group(int(key.group), "metric", "time", "value", "weight")
	if err != nil {
		return nil, err
	}
	for r.cacheSize > cachedBins {
		r.cacheSize -= binCount(r.cache[r.cacheOrder[0]].Column("time").Lists)
		delete(r.cache, r.cacheOrder[0])
		r.cacheOrder = r.cacheOrder[1:]
	}
	r.cache[key], r.cacheOrder, r.cacheSize = table, append(r.cacheOrder, key), r.cacheSize+binCount(table.Column("time").Lists)
	return table, nil
}

func binCount(lists [][]float64) (bins int) {
	for _, list := range lists {
		// A row itself takes as much memory as four bins.
		bins += 4 + len(list)
	}
	return bins
}

func (r *seriesReader) open(batch *batchRuns) (*columnar.Reader, error) {
	if file, ok := r.files[batch]; ok {
		return file, nil
	}
	if len(r.files) == openFiles {
		r.close()
	}
	file, err := columnar.Open(r.outcomes.warehouse.store.TablePath(batch.manifest.ID, seriesTable))
	if err == nil {
		r.files[batch] = file
	}
	return file, err
}

func (r *seriesReader) close() {
	for _, file := range r.files {
		_ = file.Close() // It was only read.
	}
	clear(r.files)
}
