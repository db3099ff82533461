package sched

import (
	"sort"

	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// releases lists when the running jobs are expected to end, the latest first:
// jobs mostly leave near the end, where removal moves little.
type releases []release

// A release is all the jobs that are expected to end at one time.
type release struct {
	time  float64
	freed policy.Resources
	// first is one of the jobs, which link to the others. A guest's holding is no job.
	first int32
}

// nearEnd is how far from the end a plain walk is faster than a binary search.
const nearEnd = 64

// find returns the place of the first release at or before time.
func (r releases) find(time float64) int {
	if len(r) > nearEnd && r[len(r)-nearEnd].time <= time {
		return sort.Search(len(r), func(i int) bool { return r[i].time <= time })
	}
	i := len(r)
	for i > 0 && r[i-1].time <= time {
		i--
	}
	return i
}

// add expects resources back at a time, and returns the release that has them.
func (r *releases) add(time float64, freed policy.Resources) *release {
	list := *r
	i := list.find(time)
	if i < len(list) && list[i].time == time {
		list[i].freed = list[i].freed.Plus(freed)
		return &list[i]
	}
	list = append(list, release{})
	copy(list[i+1:], list[i:])
	list[i] = release{time, freed, none}
	*r = list
	return &list[i]
}

// remove undoes add. It returns the release, or nil if nothing is left of it.
func (r *releases) remove(time float64, freed policy.Resources) *release {
	list := *r
	i := list.find(time)
	if list[i].freed.Processors > freed.Processors {
		list[i].freed = list[i].freed.Minus(freed)
		return &list[i]
	}
	copy(list[i:], list[i+1:])
	*r = list[:len(list)-1]
	return nil
}

// isOutlived reports whether some running job was expected to end by a time.
func (r releases) isOutlived(time float64) bool { return len(r) > 0 && r[len(r)-1].time <= time }

// expect enters a running job at its expected end.
func (c *Cluster) expect(id int) {
	j := &c.jobs[id]
	at := c.running.add(j.expected, j.need)
	j.previous = none
	j.next = at.first
	if at.first != none {
		c.jobs[at.first].previous = int32(id)
	}
	at.first = int32(id)
}

// forget undoes expect.
func (c *Cluster) forget(id int) {
	j := &c.jobs[id]
	at := c.running.remove(j.expected, j.need)
	if at == nil {
		return
	}
	if j.previous == none {
		at.first = j.next
	} else {
		c.jobs[j.previous].next = j.next
	}
	if j.next != none {
		c.jobs[j.next].previous = j.previous
	}
}

// appendJobs appends the jobs of a release, in no order.
func (c *Cluster) appendJobs(ids []int, r *release) []int {
	for id := r.first; id != none; id = c.jobs[id].next {
		ids = append(ids, int(id))
	}
	return ids
}

// correct extends the predictions that running jobs have outlived, and reports whether
// there were any. Unless pastLimit is set, one that has reached the job's limit stays there.
func (c *Cluster) correct(pastLimit bool) (corrected bool) {
	if !c.running.isOutlived(c.now) {
		return false
	}
	c.outlived = c.outlived[:0]
	for i := len(c.running) - 1; i >= 0 && c.running[i].time <= c.now; i-- {
		c.outlived = c.appendJobs(c.outlived, &c.running[i])
	}
	for _, id := range c.outlived {
		j := &c.jobs[id]
		end := j.correctedEnd(c.now, pastLimit)
		if end != j.expected {
			c.forget(id)
			j.expected = end
			c.expect(id)
			corrected = true
		}
	}
	return corrected
}

func (j *job) correctedEnd(now float64, pastLimit bool) float64 {
	if !pastLimit && j.limit > 0 && j.start+j.limit <= now {
		return after(j.start, j.limit)
	}
	predicted := estimate.Corrected(j.predicted, now-j.start, j.limit)
	// Rounding can make now - start fall short of a prediction that ends now.
	for j.start+predicted <= now {
		predicted = estimate.Corrected(j.predicted, predicted, j.limit)
	}
	return j.start + predicted
}
