package simcore

import "math"

// A Series is a time-varying metric in bins, so that any window can be averaged
// later. The three slices have one entry for each bin.
type Series struct {
	Time   []float64 // the start of the bin, rising
	Value  []float64 // the mean in the bin; NaN at zero weight
	Weight []float64
}

// MeanFrom is sum(value·weight) / sum(weight) over the bins that start at time
// or later, and NaN if they have no weight.
func (s Series) MeanFrom(time float64) float64 {
	var sum, weight float64
	for i, start := range s.Time {
		if start >= time && s.Weight[i] > 0 {
			sum += s.Value[i] * s.Weight[i]
			weight += s.Weight[i]
		}
	}
	return ratio(sum, weight)
}

// A Tally builds a Series of equal bins. The first bin also takes whatever comes
// before it, and the last whatever comes after.
type Tally struct {
	start, width float64
	sum, weight  []float64
	// recent is the bin last used, from and to its edges: the next time is mostly in it too.
	recent   int
	from, to float64
}

// NewTally divides the time from start to end into bins. An empty time makes one bin.
func NewTally(start, end float64, bins int) *Tally {
	width := (end - start) / float64(bins)
	if bins < 1 || !(start+width > start) {
		bins, width = 1, 1
	}
	return &Tally{start: start, width: width, sum: make([]float64, bins), weight: make([]float64, bins)}
}

func (t *Tally) edge(bin int) float64 { return t.start + float64(bin)*t.width }

// seek makes the bin that holds time the recent one.
func (t *Tally) seek(time float64) {
	last := len(t.sum) - 1
	bin := last
	if position := (time - t.start) / t.width; position < float64(last) {
		bin = int(max(0, position))
	}
	// Division can land one bin off at an edge; the stored edges decide.
	if bin > 0 && time < t.edge(bin) {
		bin--
	} else if bin < last && time >= t.edge(bin+1) {
		bin++
	}
	t.recent, t.from, t.to = bin, t.edge(bin), t.edge(bin+1)
	if bin == last {
		t.to = math.Inf(1)
	}
}

// Observe counts one observation of value at an instant, with weight 1.
func (t *Tally) Observe(time, value float64) { t.Add(time, value, 1) }

// Add adds to the numerator and the weight of the bin that holds time.
func (t *Tally) Add(time, sum, weight float64) {
	if !(t.from <= time && time < t.to) {
		t.seek(time)
	}
	t.sum[t.recent] += sum
	t.weight[t.recent] += weight
}

// Spread adds to the numerator and the weight, at those rates per second, over
// the time between from and to. A level held for a while is Spread(from, to, level, 1).
func (t *Tally) Spread(from, to, sumRate, weightRate float64) {
	if !(to > from) {
		return
	}
	if !(t.from <= from && from < t.to) {
		t.seek(from)
	}
	if to <= t.to {
		t.sum[t.recent] += sumRate * (to - from)
		t.weight[t.recent] += weightRate * (to - from)
		return
	}
	for bin := t.recent; from < to; bin++ {
		end := to
		if next := t.edge(bin + 1); bin < len(t.sum)-1 && next < to {
			end = next
		}
		t.sum[bin] += sumRate * (end - from)
		t.weight[bin] += weightRate * (end - from)
		from = end
	}
}

// Mean is the weighted mean over all bins, and NaN if they have no weight.
func (t *Tally) Mean() float64 {
	var sum, weight float64
	for i := range t.sum {
		sum += t.sum[i]
		weight += t.weight[i]
	}
	return ratio(sum, weight)
}

// Series returns the bins as they stand.
func (t *Tally) Series() Series {
	n := len(t.sum)
	s := Series{Time: make([]float64, n), Value: make([]float64, n), Weight: make([]float64, n)}
	for i := range n {
		s.Time[i] = t.edge(i)
		s.Value[i] = ratio(t.sum[i], t.weight[i])
		s.Weight[i] = t.weight[i]
	}
	return s
}

func ratio(sum, weight float64) float64 {
	if weight == 0 {
		return math.NaN()
	}
	return sum / weight
}
