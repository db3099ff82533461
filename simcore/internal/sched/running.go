package sched

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// releases lists when the running jobs are expected to end, the latest first.
type releases []release

// A release is all the jobs that are expected to end at one time.
type release struct {
	time  float64
	freed policy.Resources
	// first heads the list of those jobs. It is none if the release has only withheld processors.
	first int32
}

const (
	// nearEnd is how far from the end a plain walk is faster than a binary search.
	nearEnd = 32
	// shortList is how many releases are moved in less time than a mispredicted choice of which to move.
	shortList = 64
)

// find returns the place of the first release at or before time.
func (r releases) find(time float64) int {
	if len(r) > nearEnd && r[len(r)-nearEnd].time <= time {
		return r.bisect(time)
	}
	i := len(r)
	for i > 0 && r[i-1].time <= time {
		i--
	}
	return i
}

// bisect is find by halving, with no branch on the times, whose bits are in the same order as they are.
func (r releases) bisect(time float64) int {
	bits := math.Float64bits(time)
	before := -1
	for span := len(r) + 1; span > 1; span -= span / 2 {
		isLater := int64(bits-math.Float64bits(r[before+span/2].time)) >> 63
		before += span / 2 & int(isLater)
	}
	return before + 1
}

// placeOf is find on the list of running jobs. On a long list it first tries the
// place that it gave last, since jobs that start together often end together too.
func (c *Cluster) placeOf(time float64) int {
	isSame := len(c.running) > shortList && c.lastPlace < len(c.running) && c.running[c.lastPlace].time == time
	if !isSame {
		c.lastPlace = c.running.find(time)
	}
	return c.lastPlace
}

// addRelease expects resources back at a time, and returns the release that has them.
func (c *Cluster) addRelease(time float64, freed policy.Resources) *release {
	i := c.placeOf(time)
	if i < len(c.running) && c.running[i].time == time {
		c.running[i].freed = c.running[i].freed.Plus(freed)
		return &c.running[i]
	}
	count := len(c.running)
	front := cap(c.store) - cap(c.running)
	if front == 0 || count == cap(c.running) {
		front = c.recentre()
	}
	// On a long list, whichever side is shorter makes way.
	if count > shortList && i < count/2 {
		c.running = c.store[front-1 : front+count]
		copy(c.running[:i], c.running[1:])
	} else {
		c.running = c.running[:count+1]
		copy(c.running[i+1:], c.running[i:])
	}
	added := &c.running[i]
	added.time = time
	added.freed = freed
	added.first = none
	return added
}

// recentre leaves room on both sides of the list, and returns where in the store it then begins.
func (c *Cluster) recentre() int {
	count := len(c.running)
	if len(c.store) < 2*count+64 {
		c.store = make([]release, 4*count+256)
	}
	front := (len(c.store) - count) / 2
	copy(c.store[front:], c.running)
	c.running = c.store[front : front+count]
	return front
}

// removeRelease undoes addRelease. It returns the release, or nil if nothing is left of it.
func (c *Cluster) removeRelease(time float64, freed policy.Resources) *release {
	list := c.running
	i := c.placeOf(time)
	switch {
	case list[i].freed.Processors > freed.Processors:
		list[i].freed = list[i].freed.Minus(freed)
		return &list[i]
	case len(list) > shortList && i < len(list)/2:
		copy(list[1:], list[:i])
		c.running = list[1:]
	default:
		copy(list[i:], list[i+1:])
		c.running = list[:len(list)-1]
	}
	return nil
}

// unlisted is the value of job.previous for a job in Cluster.unlistedJobs. Its job.next is then its index there.
const unlisted = -2

// expect notes that a job runs until its expected end. Half of all jobs end before any
// reservation is computed, so it is put in the sorted list only when settle is called.
func (c *Cluster) expect(id int) {
	j := &c.jobs[id]
	j.previous = unlisted
	j.next = int32(len(c.unlistedJobs))
	c.unlistedJobs = append(c.unlistedJobs, int32(id))
	c.soonest = min(c.soonest, math.Float64bits(j.expected))
}

// settle brings the list of running jobs up to date, and returns it. Whatever reads the list must call it first.
func (c *Cluster) settle() releases {
	for _, id := range c.unlistedJobs {
		c.list(int(id))
	}
	c.unlistedJobs = c.unlistedJobs[:0]
	return c.running
}

func (c *Cluster) list(id int) {
	j := &c.jobs[id]
	at := c.addRelease(j.expected, j.need)
	j.previous = none
	j.next = at.first
	if at.first != none {
		c.jobs[at.first].previous = int32(id)
	}
	at.first = int32(id)
}

// forgetUnlisted undoes expect.
func (c *Cluster) forgetUnlisted(j *job) {
	last := c.unlistedJobs[len(c.unlistedJobs)-1]
	c.unlistedJobs[j.next] = last
	c.jobs[last].next = j.next
	c.unlistedJobs = c.unlistedJobs[:len(c.unlistedJobs)-1]
}

// forget takes a job out of the list.
func (c *Cluster) forget(id int) {
	j := &c.jobs[id]
	at := c.removeRelease(j.expected, j.need)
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

// appendRunning appends all running jobs, by expected end.
func (c *Cluster) appendRunning(ids []int) []int {
	running := c.settle()
	for i := len(running) - 1; i >= 0; i-- {
		ids = c.appendJobs(ids, &running[i])
	}
	return ids
}

// correct extends the predictions that running jobs have outlived, and reports whether
// there were any. Unless pastLimit is set, one that has reached the job's limit stays there.
func (c *Cluster) correct(pastLimit bool) (corrected bool) {
	return (pastLimit || c.anyBelowLimit) && c.soonest <= math.Float64bits(c.now) && c.correctOutlived(pastLimit)
}

// findSoonest makes soonest exact.
func (c *Cluster) findSoonest() {
	c.soonest = math.MaxUint64
	if len(c.running) > 0 {
		c.soonest = math.Float64bits(c.running[len(c.running)-1].time)
	}
	for _, id := range c.unlistedJobs {
		c.soonest = min(c.soonest, math.Float64bits(c.jobs[id].expected))
	}
}

func (c *Cluster) correctOutlived(pastLimit bool) (corrected bool) {
	c.findSoonest()
	if c.soonest > math.Float64bits(c.now) {
		return false
	}
	c.settle()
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
