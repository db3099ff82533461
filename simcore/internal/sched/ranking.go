package sched

import "github.com/gridsweep/gridsweep/simcore/internal/formula"

// A ranking is a formula's table with the job that each row stands for.
type ranking struct {
	table      *formula.Table
	readsUsers bool
	jobs       []int
	submits    []float64
}

func newRanking(order *formula.Formula) ranking {
	return ranking{table: order.NewTable(), readsUsers: order.Reads(formula.Usage, formula.RunningJobs)}
}

func (r *ranking) append(c *Cluster, id int) {
	values := c.fixedValues(id)
	r.table.Append(&values)
	r.jobs = append(r.jobs, id)
	r.submits = append(r.submits, c.jobs[id].submit)
}

// replace lets a row stand for another job, in which the formula sees no difference but the wait.
func (r *ranking) replace(c *Cluster, row, id int) {
	r.jobs[row] = id
	r.submits[row] = c.jobs[id].submit
}

// remove drops a row, and moves the last one into its place.
func (r *ranking) remove(row int) {
	last := len(r.jobs) - 1
	r.table.Remove(row)
	r.jobs[row] = r.jobs[last]
	r.jobs = r.jobs[:last]
	r.submits[row] = r.submits[last]
	r.submits = r.submits[:last]
}

// rank computes the present priorities of the rows from one up to, but not including, another.
func (r *ranking) rank(c *Cluster, from, to int) {
	now := c.now
	waits := r.table.Column(formula.Wait)[from:to]
	for i, submit := range r.submits[from:to] {
		waits[i] = now - submit
	}
	if r.readsUsers {
		usages := r.table.Column(formula.Usage)
		running := r.table.Column(formula.RunningJobs)
		for row := from; row < to; row++ {
			account := c.users.of(r.jobs[row])
			usages[row] = account.usageAt(now, c.users.halfLife)
			running[row] = float64(account.running)
		}
	}
	r.table.Compute(from, to)
}
