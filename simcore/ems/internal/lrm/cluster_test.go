package lrm

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

type allocation struct {
	request *Request
	end     float64
	shares  []Share
}

// A plainCluster scans every node and the whole queue, and remembers nothing between questions.
type plainCluster struct {
	widths  []int
	free    []node
	queue   []*Request
	running []allocation
}

func (p *plainCluster) place(r *Request) []Share {
	var shares []Share
	wanted := p.widths[r.Width]
	for i, free := range p.free {
		if n := min(wanted, free.processors, free.memory/r.Memory); n > 0 {
			shares, wanted = append(shares, Share{int32(i), int32(n)}), wanted-n
		}
	}
	if wanted > 0 {
		return nil
	}
	return shares
}

func (p *plainCluster) charge(a allocation, sign int) {
	for _, share := range a.shares {
		p.free[share.Node].processors -= sign * int(share.Processes)
		p.free[share.Node].memory -= sign * int(share.Processes) * a.request.Memory
	}
}

func (p *plainCluster) pass(now float64) (started []allocation) {
	p.queue = slices.DeleteFunc(p.queue, func(r *Request) bool {
		a := allocation{r, now + r.Walltime, p.place(r)}
		if a.shares != nil {
			p.charge(a, 1)
			p.running, started = append(p.running, a), append(started, a)
		}
		return a.shares != nil
	})
	return started
}

func (p *plainCluster) finish(ends func(allocation) bool) (ended []*Request) {
	p.running = slices.DeleteFunc(p.running, func(a allocation) bool {
		if ends(a) {
			p.charge(a, -1)
			ended = append(ended, a.request)
		}
		return ends(a)
	})
	return ended
}

func (p *plainCluster) nextEnd() float64 {
	next := math.Inf(1)
	for _, a := range p.running {
		next = min(next, a.end)
	}
	return next
}

// wait replays a copy with the request at the tail of its queue.
func (p *plainCluster) wait(now float64, r *Request) float64 {
	future := plainCluster{p.widths, slices.Clone(p.free), append(slices.Clone(p.queue), r), slices.Clone(p.running)}
	for time := now; ; time = future.nextEnd() {
		future.finish(func(a allocation) bool { return a.end <= time })
		future.pass(time)
		if !slices.Contains(future.queue, r) {
			return time - now
		}
	}
}

// twins drives both clusters through the same history.
type twins struct {
	*rapid.T
	fast  *Cluster
	plain plainCluster
	now   float64
	// spare is the shares of a request that has ended, for the next to reuse.
	spare []Share
}

func (w *twins) pass() {
	for _, want := range w.plain.pass(w.now) {
		if got := w.fast.StartNext(w.now); got != want.request || !slices.Equal(got.Shares, want.shares) {
			w.Fatalf("started %v, want %v on %v", got, want.request, want.shares)
		}
	}
	if extra := w.fast.StartNext(w.now); extra != nil {
		w.Fatalf("%v started too", extra)
	}
	if slices.ContainsFunc(w.fast.free.free, func(n node) bool { return n.processors < 0 || n.memory < 0 }) {
		w.Fatalf("a node is overcommitted: %v", w.fast.free.free)
	}
	busy := slices.DeleteFunc(slices.Clone(w.plain.free), func(n node) bool { return n == w.fast.free.whole })
	if w.fast.BusyNodes() != len(busy) {
		w.Fatalf("%d nodes are busy, want %d", w.fast.BusyNodes(), len(busy))
	}
}

func (w *twins) submit(r *Request) {
	r.Shares, w.spare = w.spare, nil
	w.plain.queue = append(w.plain.queue, r)
	want := w.plain.pass(w.now)
	if hasStarted := w.fast.Submit(w.now, r); hasStarted != (len(want) > 0) || hasStarted && !slices.Equal(r.Shares, want[0].shares) {
		w.Fatalf("%+v has started: %v, want %v", r, hasStarted, want)
	}
	w.pass()
}

func (w *twins) finish(ends func(allocation) bool) {
	for _, r := range w.plain.finish(ends) {
		w.fast.Finish(w.now, r)
		w.spare = r.Shares
	}
	w.pass()
}

func TestStartsAndEstimatesEqualThoseOfANaiveReplay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := Shape{Nodes: rapid.SampledFrom([]int{2, 3, 5, 70}).Draw(t, "nodes"), Processors: rapid.IntRange(2, 4).Draw(t, "processors"), Memory: 12}
		counts := []int{1, 2, max(3, shape.Nodes+rapid.IntRange(-1, 1).Draw(t, "beyond the nodes"))}
		w := &twins{T: t, fast: New(shape, counts), plain: plainCluster{widths: counts, free: slices.Repeat([]node{{shape.Processors, shape.Memory}}, shape.Nodes)}}
		// Large requests leave too little for another, so the forecast counts nodes until a small one comes.
		smallOneIn := rapid.SampledFrom([]int{1, 20, 1000}).Draw(t, "small one in")
		for i := range 150 {
			processors, least := rapid.SampledFrom(counts).Draw(t, "count"), 1
			if (i+1)%smallOneIn != 0 {
				least = min(7, shape.Largest(processors))
			}
			r := &Request{Width: slices.Index(counts, processors), Memory: rapid.IntRange(least, shape.Largest(processors)).Draw(t, "memory"), Walltime: float64(rapid.IntRange(1, 9).Draw(t, "walltime"))}
			limit := rapid.SampledFrom([]float64{math.Inf(1), 0, 3, 10}).Draw(t, "limit")
			if got, want := w.fast.Wait(t.Context(), w.now, r.Width, r.Memory, limit), w.plain.wait(w.now, r); got != want && (want <= limit || !math.IsInf(got, 1)) {
				t.Fatalf("%+v would wait %v, want %v", r, got, want)
			}
			switch action := rapid.IntRange(0, 9).Draw(t, "action"); {
			case action < 6:
				w.submit(r)
			case action < 9:
				w.now = min(w.now+float64(action-5), w.plain.nextEnd())
				w.finish(func(a allocation) bool { return a.end <= w.now })
			case len(w.plain.running) > 0:
				early := rapid.SampledFrom(w.plain.running).Draw(t, "fails").request
				w.finish(func(a allocation) bool { return a.request == early })
			}
		}
	})
}

// Both nodes have 3 of 10 to spare until time 5 and 8, and then 4 beside the request that waits.
func TestAForecastOnlyCountsNodesWhileNoneCanBeShared(t *testing.T) {
	c := New(Shape{Nodes: 2, Processors: 2, Memory: 10}, []int{1})
	for _, r := range []*Request{{Memory: 7, Walltime: 5}, {Memory: 7, Walltime: 8}, {Memory: 6, Walltime: 9}} {
		c.Submit(0, r)
	}
	if wait := c.Wait(t.Context(), 0, 0, 5, math.Inf(1)); wait != 8 || c.future != &c.byCount {
		t.Errorf("a request for 5 would wait %v by a %T", wait, c.future)
	}
	if wait := c.Wait(t.Context(), 0, 0, 4, math.Inf(1)); wait != 5 || c.future != &c.byNode {
		t.Errorf("a request for 4 would wait %v by a %T", wait, c.future)
	}
}

func TestASnapshotOutlastsTheRequestsThatItShows(t *testing.T) {
	shape, widths := Shape{Nodes: 2, Processors: 1, Memory: 10}, []int{1, 2}
	c, snapshot := New(shape, widths), New(shape, widths)
	long, short := &Request{Memory: 1, Walltime: 9}, &Request{Memory: 1, Walltime: 5}
	c.Submit(0, long)
	c.Submit(0, short)
	snapshot.CopyFrom(c)
	c.Finish(1, long)
	c.Finish(1, short)
	c.Submit(1, short)
	for width, want := range []float64{5, 9} {
		if wait := snapshot.Wait(t.Context(), 0, width, 1, math.Inf(1)); wait != want {
			t.Errorf("%d processes would wait %v, want %v", widths[width], wait, want)
		}
	}
}
