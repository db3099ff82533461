package sched

import (
	"math/bits"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
)

// An index holds waiting jobs in some order. Jobs are added in the order of arrival, and removed once they wait no more.
// All but the arrivalIndex also take a job that returns.
type index interface {
	add(c *Cluster, id int)
	remove(c *Cluster, id int)
	// first returns the rank of the first job that the window admits and confirms. Its job may be none.
	first(c *Cluster, w *window) rank
}

// newIndex returns an index for any order. That of arrival has the arrivalIndex too, which is faster.
func newIndex(order *formula.Formula, shortestFirst bool) index {
	if order.IsArrival() {
		order = nil
	}
	if order.IsFixed() {
		return newRankTree(order, shortestFirst)
	}
	return newCohorts(order, shortestFirst)
}

// lengthened gives a slice an entry for each job, and some for those to come.
func lengthened[E any](entries []E, c *Cluster) []E {
	if len(entries) >= len(c.jobs) {
		return entries
	}
	return append(entries, make([]E, min(cap(c.jobs), 8*len(c.jobs))-len(entries))...)
}

// A rank is a job's place in an order.
type rank struct {
	// length is the job's predicted runtime if the shortest go first, and otherwise 0.
	length   float64
	priority float64
	job      int
}

func (r rank) before(other rank) bool {
	if r.length != other.length {
		return r.length < other.length
	}
	if r.priority != other.priority {
		return r.priority > other.priority
	}
	return r.job < other.job
}

// The trees split jobs into lanes by size, a power of two to each. Within a lane sizes are alike,
// so the least demand under a node nearly always tells whether some job there fits a window.
const laneCount = 33

// laneOf puts size 1 in lane 0, 2 in lane 1, 3 and 4 in lane 2, and so on.
func laneOf(processors uint32) int { return bits.Len32(processors - 1) }

// A laneSet has a bit for each lane.
type laneSet uint64

// admittedBy keeps the lanes that may have a job of a size that the window takes.
func (s laneSet) admittedBy(w *window) laneSet {
	return s & (2<<laneOf(w.free.processors) - 1<<laneOf(w.refused+1))
}

func (s laneSet) lowest() int { return bits.TrailingZeros64(uint64(s)) }

func (s laneSet) withoutLowest() laneSet { return s & (s - 1) }
