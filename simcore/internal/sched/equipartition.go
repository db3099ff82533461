package sched

import "context"

// equipartition gives the first jobs in the order, as many as there are processors and memory for, equal shares of the processors.
// Those that are left over go one each to the first.
type equipartition struct {
	jobs line
	// shareOf has the share that each job was last given. On nodes the job may have had to take another number.
	shareOf []int
	// members is a buffer for the jobs that get a share.
	members []int
}

func newEquipartition(c *Cluster) *equipartition {
	return &equipartition{jobs: newLine(c.config.Order, true)}
}

func (r *equipartition) pass(ctx context.Context, c *Cluster) {
	r.jobs.admitAndDismiss(c)
	r.jobs.sort(c)
	r.shareOf = lengthened(r.shareOf, c)
	r.chooseMembers(c)
	processors := c.usable().Processors
	for i, id := range r.members {
		share := processors / len(r.members)
		if i < processors%len(r.members) {
			share++
		}
		if c.isRunning(id) && share != r.shareOf[id] {
			c.stop(id, Stopped)
		}
		r.shareOf[id] = share
	}
	for _, id := range r.members {
		if c.isWaiting(id) && !c.mustQuit(ctx) && r.fit(c, id) {
			c.start(id)
		}
	}
}

// chooseMembers also stops the running jobs that are none.
func (r *equipartition) chooseMembers(c *Cluster) {
	r.members = r.members[:0]
	left := c.usable()
	for _, w := range r.jobs.waiters {
		w.need.Processors = 1
		if w.need.Within(left) {
			left = left.Minus(w.need)
			r.members = append(r.members, w.job)
		} else if c.isRunning(w.job) {
			c.stop(w.job, Stopped)
		}
	}
}

// fit resizes a job to its share, and reports whether it can then start. Where the nodes that it may use do not
// have that many to give, it tries fewer, and at last its own size, which fits at least the empty machine.
func (r *equipartition) fit(c *Cluster, id int) bool {
	most := min(r.shareOf[id], c.free.Processors)
	if c.nodes != nil {
		partition := &c.config.Machine.Partitions[c.nodeJob(id).Partition]
		most = min(most, int(partition.Has.Cores))
	}
	for size := most; size > 0; size -= 1 + size/16 {
		if c.resize(id, size) && c.fits(id) {
			return true
		}
	}
	return c.resize(id, int(c.progress[id].size)) && c.fits(id)
}
