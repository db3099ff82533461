package memoir

import (
	"sort"

	"github.com/gridsweep/gridsweep/simcore"
)

// A window is the time over which swap_rate is taken, as the paper's Table 1 takes it between two readings of vmstat.
// The zero window asks for no rate.
type window struct{ from, until float64 }

func readWindow(params simcore.Params) (window, error) {
	w := window{from: params["rate_from"].Float(), until: params["rate_until"].Float()}
	if w != (window{}) && w.until <= w.from {
		return w, simcore.Errorf("rate_until", "it must be later than rate_from, which is %v s", w.from)
	}
	return w, nil
}

// swapRate is the pages that all hosts swap in a second of the window. The hosts must have been sampled.
func (w window) swapRate(hosts []*host) float64 {
	var pages float64
	for _, h := range hosts {
		pages += (h.stalledBy(w.until) - h.stalledBy(w.from)) * h.pagingRate
	}
	return pages / (w.until - w.from)
}

// stalledBy is the time that a host had lost to paging by then. It is straight between samples.
func (h *host) stalledBy(time float64) float64 {
	next := sort.Search(len(h.samples), func(i int) bool { return h.samples[i].time > time })
	if next == 0 {
		return 0
	}
	before := h.samples[next-1]
	if next == len(h.samples) {
		return before.stalled
	}
	after := h.samples[next]
	return before.stalled + (after.stalled-before.stalled)*(time-before.time)/(after.time-before.time)
}
