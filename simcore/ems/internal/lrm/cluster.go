// Package lrm is a local resource manager for one cluster: a first-fit-first-served
// queue, first-fit allocation of processors and memory by node, and the estimate
// of a queue wait by replay. Memory is in whole KiB, so sums are exact.
//
// The nodes (nodes.go) give each width, or number of processors, its room: the most memory with which that many processes
// fit (places.go). A waiting request (queue.go) fits exactly when its memory is within the room of its width.
//
// A forecast (forecast.go) runs a copy of the cluster ahead of the clock, and keeps what was free at each instant for later
// questions. Where no two requests can share a node, it need only count the empty nodes (bycount.go), which is several times
// as fast as placing every process (bynode.go). The tests hold both to a twin that scans every node and replays the whole
// queue for each question.
//
// ems keeps this scheduler, and does not use package sched, because a run spends much of its time in forecasts.
// The core's nodes keep what backfilling and failures need, and can be neither copied nor taken back to an earlier instant.
package lrm

import (
	"context"
	"math"
	"slices"
	"sort"
)

// A Request asks for processes, each with one processor and some memory. It can be submitted again once it has left its cluster.
type Request struct {
	ID int
	// Width is the place of its number of processes among the cluster's widths.
	Width    int
	Memory   int
	Walltime float64

	// The rest is set when it starts.
	Shares []Share
	end    float64 // by its walltime
	// spare is as Shape.spare has it, or all of a node's memory if the request joined another on a node.
	spare int
	// place is its own among the running.
	place int
}

// A Cluster is the queue and nodes of one cluster.
type Cluster struct {
	shape   Shape
	widths  []int
	free    nodes
	waiting queue
	// running is in no order, and byEnd has the same requests with the first to end first.
	running, byEnd []*Request
	// copies are a snapshot's running requests, since the real ones are reused.
	copies []Request
	// hasFreed says that a request has finished since the queue was last found stuck.
	hasFreed bool

	// future is nil while there is no forecast that holds. Otherwise it is one of the two that follow.
	future  forecast
	byCount countForecast
	byNode  nodeForecast
}

// New returns an idle cluster that takes requests for these rising numbers of processors.
func New(shape Shape, widths []int) *Cluster {
	c := &Cluster{shape: shape, widths: widths}
	c.Clear()
	return c
}

// Clear drops everything. It returns the requests that were running, and those that waited in order.
func (c *Cluster) Clear() (running, waiting []*Request) {
	running, waiting = c.running, c.waiting.all()
	c.free.reset(c.shape, c.widths)
	c.waiting = queue{}
	c.running, c.byEnd = nil, nil
	c.future = nil
	return running, waiting
}

// CopyFrom makes c a snapshot of another cluster of its shape, which only answers questions.
func (c *Cluster) CopyFrom(other *Cluster) {
	c.free.copyFrom(&other.free, other.free.floor)
	c.waiting.copyFrom(&other.waiting)
	c.copies = slices.Grow(c.copies[:0], len(other.running))[:len(other.running)]
	c.running, c.byEnd = c.running[:0], c.byEnd[:0]
	for i, r := range other.running {
		copied := &c.copies[i]
		shares := copied.Shares[:0]
		*copied = *r
		shares = append(shares, r.Shares...)
		copied.Shares = shares
		c.running = append(c.running, copied)
		c.byEnd = append(c.byEnd, &c.copies[other.byEnd[i].place])
	}
	c.future = nil
}

// BusyNodes counts the nodes that have a process.
func (c *Cluster) BusyNodes() int { return c.shape.Nodes - c.free.empty }

// Submit starts a request if it fits, and otherwise queues it. The cluster must be large enough for it,
// and StartNext must have returned nil since the last Finish.
func (c *Cluster) Submit(now float64, r *Request) (hasStarted bool) {
	k := c.kindOf(r.Width, r.Memory)
	if c.Fits(r.Width, r.Memory) {
		c.future = nil
		c.start(now, r, k.packing)
		return true
	}
	if c.future != nil && !c.future.admit(now, r, k) {
		c.future = nil
	}
	c.waiting.add(r, k)
	return false
}

func (c *Cluster) kindOf(width, memory int) kind {
	return kind{width, c.shape.pack(c.widths[width], memory)}
}

// StartNext starts the oldest request that fits, or returns nil.
func (c *Cluster) StartNext(now float64) *Request {
	if !c.hasFreed {
		return nil
	}
	at, fits := c.waiting.firstFit(&c.free)
	if !fits {
		c.hasFreed = false
		return nil
	}
	r, lane := c.waiting.remove(at).request, &c.waiting.lanes[at.lane]
	lane.forgetLeft()
	c.start(now, r, lane.packing)
	return r
}

func (c *Cluster) start(now float64, r *Request, p packing) {
	wereEmpty := c.free.empty
	r.Shares = c.free.take(r.Width, r.Memory, slices.Grow(r.Shares[:0], p.nodes))
	r.end = now + r.Walltime
	r.spare = c.shape.Memory
	if wereEmpty-c.free.empty == len(r.Shares) {
		r.spare = c.shape.spare(p, r.Memory)
	}
	r.place = len(c.running)
	c.running = append(c.running, r)
	later := sort.Search(len(c.byEnd), func(i int) bool { return c.byEnd[i].end > r.end })
	c.byEnd = slices.Insert(c.byEnd, later, r)
}

// Finish frees what a running request holds, at the end of its walltime or before.
func (c *Cluster) Finish(now float64, r *Request) {
	c.free.release(r.Memory, r.Shares)
	c.hasFreed = true
	if now != r.end {
		c.future = nil
	}
	last := c.running[len(c.running)-1]
	last.place = r.place
	c.running[r.place] = last
	c.running = c.running[:len(c.running)-1]
	// It is mostly the first to end, so those before it move.
	copy(c.byEnd[1:], c.byEnd[:slices.Index(c.byEnd, r)])
	c.byEnd = c.byEnd[1:]
}

// Fits reports whether a new request would start at once.
func (c *Cluster) Fits(width, memory int) bool {
	return memory <= c.free.roomByWidth()[width]
}

// Wait is how long a new request would wait if everything ran for its whole walltime
// and nothing else came. It may be +Inf in place of a wait longer than limit, or once ctx is cancelled.
func (c *Cluster) Wait(ctx context.Context, now float64, width, memory int, limit float64) float64 {
	if c.Fits(width, memory) {
		return 0
	}
	if len(c.byEnd) == 0 || c.byEnd[0].end > now+limit {
		return math.Inf(1)
	}
	if c.future == nil || !c.future.answers(now, memory) {
		c.future = c.newForecast(now, memory)
	}
	return c.future.start(ctx, c.kindOf(width, memory), memory, now+limit) - now
}

// newForecast begins the cheaper replay that can answer for requests of that memory.
func (c *Cluster) newForecast(now float64, memory int) forecast {
	least := c.waiting.leastMemory()
	if spare := c.mostSpare(); spare < min(memory, least) {
		c.byCount.restart(now, c, spare, least)
		return &c.byCount
	}
	// The next questions may be about a little less.
	c.byNode.restart(now, c, min(memory-memory/8, least))
	return &c.byNode
}

// mostSpare is the most that any request leaves spare on its nodes, or will if it starts on empty ones.
func (c *Cluster) mostSpare() (spare int) {
	for _, r := range c.running {
		spare = max(spare, r.spare)
	}
	for i := range c.waiting.lanes {
		if l := &c.waiting.lanes[i]; !l.isEmpty() {
			spare = max(spare, c.shape.spare(l.packing, l.least))
		}
	}
	return spare
}

// Backlog is the time in which the whole cluster would do the work that it holds.
func (c *Cluster) Backlog(now float64) (seconds float64) {
	for _, r := range c.running {
		seconds += c.shape.part(c.widths[r.Width], r.Memory) * (r.end - now)
	}
	for _, l := range c.waiting.lanes {
		for _, e := range l.entries[l.head:] {
			seconds += c.shape.part(c.widths[l.width], e.memory) * e.walltime
		}
	}
	return seconds
}
