package sched

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
)

// A ranking is a formula's table with the job that each row stands for.
type ranking struct {
	table                 *formula.Table
	readsUsers, readsWait bool
	// hasRunning says that the jobs may be running, so that their work changes too.
	hasRunning bool
	// ofMoment lists those of formula.OfMoment that the order reads.
	ofMoment []formula.Variable
	jobs     []int
	// since has each job's waitingSince.
	since []float64
}

// whileRunning are the variables that change while a job waits or runs.
var whileRunning = slices.Concat(formula.WhileWaiting, []formula.Variable{formula.Attained, formula.Remaining})

func newRanking(order *formula.Formula, hasRunning bool) ranking {
	changing := formula.WhileWaiting
	if hasRunning {
		changing = whileRunning
	}
	return ranking{
		table: order.NewTable(changing...), hasRunning: hasRunning,
		ofMoment:   slices.DeleteFunc(slices.Clone(formula.OfMoment), func(v formula.Variable) bool { return !order.Reads(v) }),
		readsUsers: order.Reads(formula.Usage, formula.RunningJobs), readsWait: order.Reads(formula.Wait),
	}
}

func (r *ranking) append(c *Cluster, id int) {
	values := c.fixedValues(id)
	r.table.Append(&values)
	r.jobs = append(r.jobs, id)
	r.since = append(r.since, c.waitingSince(id))
}

// replace lets a row stand for another job, in which the formula sees no difference but the wait.
func (r *ranking) replace(c *Cluster, row, id int) {
	r.jobs[row] = id
	r.since[row] = c.waitingSince(id)
}

// remove drops a row, and moves the last one into its place.
func (r *ranking) remove(row int) {
	last := len(r.jobs) - 1
	r.table.Remove(row)
	r.jobs[row] = r.jobs[last]
	r.jobs = r.jobs[:last]
	r.since[row] = r.since[last]
	r.since = r.since[:last]
}

// rank computes the present priorities of the rows from one up to, but not including, another.
func (r *ranking) rank(c *Cluster, from, to int) {
	now := c.now
	waits := r.table.Column(formula.Wait)[from:to]
	if r.hasRunning {
		r.fillWork(c, from, to)
	} else {
		for i, since := range r.since[from:to] {
			waits[i] = later(0, now-since)
		}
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
	for _, variable := range r.ofMoment {
		column := r.table.Column(variable)[from:to]
		for i := range column {
			column[i] = c.moment[variable]
		}
	}
	r.table.Compute(from, to)
}

// fillWork gives some rows the variables that change while a job runs.
func (r *ranking) fillWork(c *Cluster, from, to int) {
	jobs := r.jobs[from:to]
	if r.readsWait {
		waits := r.table.Column(formula.Wait)[from:to]
		for i, id := range jobs {
			waits[i] = c.waited(id)
		}
	}
	attained := r.table.Column(formula.Attained)[from:to]
	remaining := r.table.Column(formula.Remaining)[from:to]
	now, costs, all := c.now, c.config.Costs, c.progress
	for i, id := range jobs {
		p := &all[id]
		// This is Cluster.attained, which is too long to be inlined.
		working, _ := costs.divide(later(0, now-p.workingFrom))
		work := p.attained + working*p.rate
		attained[i] = work
		remaining[i] = later(0, p.predicted-work)
	}
}
