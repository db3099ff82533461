// Package lrm is a local resource manager for one cluster: a first-fit-first-served
// queue, first-fit allocation of processors and memory by node, and the estimate
// of a queue wait by replay. Memory is in whole KiB, so sums are exact.
//
// Requests wait in a lane for each number of processors (queue.go). The nodes (nodes.go) give each lane its room:
// the most memory with which that many processes fit (places.go). A request fits exactly when its memory is within
// the room, so starting jobs and answering questions both come down to comparing numbers. A forecast (forecast.go)
// runs a copy of both ahead of the clock, and keeps the rooms of each instant for later questions.
// The tests hold all this to a twin that scans every node and replays the whole queue for each question.
//
// ems keeps this scheduler, and does not use package sched, because a run spends much of its time in forecasts.
// The core's nodes keep what backfilling and failures need, and can be neither copied nor taken back to an earlier instant.
// Replaying the queues of the paper's scenarios on them takes about ten times as long.
package lrm

import (
	"context"
	"math"
	"slices"
)

// A Shape is a cluster of equal nodes.
type Shape struct{ Nodes, Processors, Memory int }

// Largest is the most memory that each of that many processes can have, or 0.
func (s Shape) Largest(processes int) int {
	if perNode := (processes + s.Nodes - 1) / s.Nodes; perNode <= s.Processors {
		return s.Memory / perNode
	}
	return 0
}

// A Request asks for processes, each with one processor and some memory.
type Request struct {
	ID         int
	Processors int
	Memory     int
	Walltime   float64
}

// An allocation is a running request.
type allocation struct {
	request *Request
	end     float64 // by its walltime
	shares  []Share
}

// A Cluster is the queue and nodes of one cluster.
type Cluster struct {
	shape   Shape
	counts  []int
	free    nodes
	waiting queue
	running []allocation
	future  forecast
}

// New returns an idle cluster that takes requests for these rising numbers of processors.
func New(shape Shape, counts []int) *Cluster {
	c := &Cluster{shape: shape, counts: counts}
	c.Clear()
	return c
}

// Clear drops everything. It returns the requests that were running, and those that waited in order.
func (c *Cluster) Clear() (running, waiting []*Request) {
	for _, a := range c.running {
		running = append(running, a.request)
	}
	waiting = c.waiting.all()
	c.free.reset(c.shape, c.counts)
	c.waiting.reset(len(c.counts))
	c.running = nil
	c.future.valid = false
	return running, waiting
}

// CopyFrom makes c a picture of another cluster of its shape.
func (c *Cluster) CopyFrom(other *Cluster) {
	c.free.copyFrom(&other.free, 1)
	c.waiting.copyFrom(&other.waiting)
	c.running = append(c.running[:0], other.running...)
	c.future.valid = false
}

// Waiting is the length of the queue.
func (c *Cluster) Waiting() int { return c.waiting.count }

// Submit queues a request that the cluster holds. StartNext must have returned nil since the last change.
func (c *Cluster) Submit(now float64, r *Request) {
	lane := c.laneOf(r.Processors)
	if c.Fits(r.Processors, r.Memory) {
		c.future.valid = false
	} else {
		c.future.admit(now, r, lane)
	}
	c.waiting.add(r, lane)
}

func (c *Cluster) laneOf(processors int) int { return slices.Index(c.counts, processors) }

// StartNext starts the oldest request that fits and says where, or returns nil.
func (c *Cluster) StartNext(now float64) (*Request, []Share) {
	left, fits := c.waiting.takeFirstFit(&c.free)
	if !fits {
		return nil, nil
	}
	c.waiting.lanes[left.lane].forgetLeft()
	r := left.request
	shares := c.free.take(r, make([]Share, 0, min(r.Processors, 16)))
	c.running = append(c.running, allocation{r, now + r.Walltime, shares})
	return r, shares
}

// Finish frees what a running request holds, at the end of its walltime or before.
func (c *Cluster) Finish(now float64, r *Request) {
	i := 0
	for c.running[i].request != r {
		i++
	}
	c.free.release(r.Memory, c.running[i].shares)
	c.future.valid = c.future.valid && now == c.running[i].end
	c.running[i] = c.running[len(c.running)-1]
	c.running = c.running[:len(c.running)-1]
}

// Fits reports whether a new request would start at once.
func (c *Cluster) Fits(processors, memory int) bool {
	return memory <= c.free.roomByLane()[c.laneOf(processors)]
}

// Wait is how long a new request would wait if everything ran for its whole walltime
// and nothing else came. It may be +Inf in place of a wait longer than limit, or once ctx is cancelled.
func (c *Cluster) Wait(ctx context.Context, now float64, processors, memory int, limit float64) float64 {
	if c.Fits(processors, memory) {
		return 0
	}
	if limit <= 0 || ctx.Err() != nil {
		return math.Inf(1)
	}
	if !c.future.answers(now, memory) {
		if !slices.ContainsFunc(c.running, func(a allocation) bool { return a.end <= now+limit }) {
			return math.Inf(1)
		}
		c.future.restart(now, c, memory)
	}
	return c.future.start(ctx, c.laneOf(processors), memory, now+limit) - now
}

// Backlog is the time in which the whole cluster would do the work that it holds, counting
// each request by its share of the processors or of the memory, whichever is larger.
func (c *Cluster) Backlog(now float64) (seconds float64) {
	share := func(r *Request) float64 {
		ofNode := max(1/float64(c.shape.Processors), float64(r.Memory)/float64(c.shape.Memory))
		return float64(r.Processors) * ofNode / float64(c.shape.Nodes)
	}
	for _, a := range c.running {
		seconds += share(a.request) * (a.end - now)
	}
	for _, l := range c.waiting.lanes {
		for _, e := range l.entries[l.head:] {
			seconds += share(e.request) * e.request.Walltime
		}
	}
	return seconds
}
