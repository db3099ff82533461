package watch

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// A Forecast applies the three estimators to a sweep. It is for one goroutine.
type Forecast struct {
	state  *sweep.State
	survey Survey
	now    time.Time
	// pace learns the seconds that a unit of weight takes.
	pace estimate.Runtime
	// Informed is false while no run has ended and there is no history, so that run times are guesses.
	Informed bool
	queues   map[string]*queue
	// granted has the most cores that a try has had at each site.
	granted map[string]int
}

// NewForecast learns from every try that has ended a run.
func NewForecast(state *sweep.State, survey Survey, now time.Time) *Forecast {
	f := &Forecast{state: state, survey: survey, now: now, pace: estimate.GAEMean()}
	f.queues = map[string]*queue{}
	f.granted = map[string]int{}
	for i := range state.Tasks {
		t := &state.Tasks[i]
		f.granted[t.At] = max(f.granted[t.At], t.Try.Cores)
		if t.Try.Ran > 0 && t.Weight > 0 {
			f.Informed = true
			weightDone := t.Weight * float64(t.Try.Ran) / float64(t.Runs)
			f.pace.Observe(estimate.Outcome{Job: similar(t, t.At), Runtime: t.Try.Busy / weightDone})
		}
	}
	if !f.Informed && state.Informed {
		f.Informed = true
		f.pace.Observe(estimate.Outcome{Runtime: 1})
	}
	return f
}

// similar makes the estimator's templates fall back from this task at this site, to any task there, to any site.
func similar(t *sweep.Task, site string) estimate.Job {
	return estimate.Job{User: estimate.Name(site), Queue: estimate.Number(t.ID)}
}

// work is the seconds that the task's remaining runs would take at a site, one after another.
func (f *Forecast) work(t *sweep.Task, site string) float64 {
	return f.pace.Predict(similar(t, site)) * t.Weight * float64(t.Runs-t.Finished()) / float64(t.Runs)
}

// cores is what a task holds at a site, and is charged for.
func (f *Forecast) cores(site string) int {
	if site == sweep.Local {
		return f.state.Settings.Workers
	}
	cores := max(f.state.Settings.TaskWorkers, f.granted[site])
	if partition := f.survey.Cluster.Partition(site); partition != nil && partition.Exclusive {
		cores = max(cores, partition.NodeCPUs)
	}
	return cores
}

// workers is how many of those cores a task uses.
func (f *Forecast) workers(site string) int {
	if site == sweep.Local {
		return f.cores(site)
	}
	return f.state.Settings.WorkersOn(f.cores(site))
}

func underWay(t *sweep.Task, site string) bool {
	return t.Agent != "" && t.At == site && !t.Recalled && !t.Try.Started.IsZero()
}

// runTime gives credit for the runs that are under way, where the task stays.
func (f *Forecast) runTime(t *sweep.Task, site string) float64 {
	left := max(1, t.Runs-t.Finished())
	work := f.work(t, site)
	width := float64(min(f.workers(site), left))
	if !underWay(t, site) {
		return work / width
	}
	each := work / float64(left)
	return work/width - min(max(0, t.Try.Elapsed-t.Try.Busy/width), 0.9*each)
}

// Offer is what the rest of a task would take at a site, behind the tasks that are booked so far.
func (f *Forecast) Offer(t *sweep.Task, site *sweep.Site) estimate.Offer {
	offer := estimate.Offer{Run: f.runTime(t, site.Name)}
	offer.Cost = site.Price * f.charge(t, site.Name) / 3600
	if underWay(t, site.Name) {
		return offer
	}
	offer.Queue = f.queue(site.Name).wait()
	if site.Name != sweep.Local && f.state.Bandwidth > 0 {
		offer.Transfer = estimate.Transfer(float64(f.state.Payload), f.state.Bandwidth)
	}
	return offer
}

// charge is the core-seconds that the rest of a task would be charged at a site.
func (f *Forecast) charge(t *sweep.Task, site string) float64 {
	if site == sweep.Local {
		return f.work(t, site)
	}
	return f.runTime(t, site) * float64(f.cores(site))
}

// book puts a task in a site's queue, ahead of those that are asked about later.
func (f *Forecast) book(t *sweep.Task, site string) {
	q := f.queue(site)
	q.spent += f.charge(t, site)
	switch {
	case site == sweep.Local:
		q.occupy(min(f.runTime(t, site), f.work(t, site)/float64(f.cores(site))))
	case !underWay(t, site):
		q.occupy(f.runTime(t, site))
	}
}

// inOrder returns the tasks that want to run, in the order that they will.
func (f *Forecast) inOrder() []*sweep.Task {
	var tasks []*sweep.Task
	for i := range f.state.Tasks {
		if t := &f.state.Tasks[i]; !t.Phase.Final() && !t.Killed && !t.Paused {
			tasks = append(tasks, t)
		}
	}
	slices.SortStableFunc(tasks, func(a, b *sweep.Task) int { return cmp.Compare(b.Priority, a.Priority) })
	return tasks
}

// Outlook returns what each task that wants to run would take at each site, by task id and in the order of the sites.
func (f *Forecast) Outlook() map[int][]estimate.Offer {
	clear(f.queues)
	outlook := map[int][]estimate.Offer{}
	for _, t := range f.inOrder() {
		for i := range f.state.Sites {
			outlook[t.ID] = append(outlook[t.ID], f.Offer(t, &f.state.Sites[i]))
		}
		f.book(t, t.Site)
	}
	return outlook
}

// Left returns the seconds until each task ends where it is, and until all have.
// What cannot be told, as for a paused task, is absent or NaN.
func (f *Forecast) Left() (tasks map[int]float64, all float64) {
	clear(f.queues)
	tasks = map[int]float64{}
	for _, t := range f.inOrder() {
		if left := f.Offer(t, f.state.Site(t.Site)).Time(); f.Informed && left < (100*365*24*time.Hour).Seconds() {
			tasks[t.ID] = left
		}
		f.book(t, t.Site)
	}
	for i := range f.state.Tasks {
		t := &f.state.Tasks[i]
		left, known := tasks[t.ID]
		if !known && !t.Phase.Final() && !t.Killed {
			return tasks, math.NaN()
		}
		all = max(all, left)
	}
	return tasks, all
}
