package executor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
)

// An array is tasks that are submitted together.
type array struct {
	name, site string
	nice       int
	tasks      []int
}

// agent names the process of one member.
func (a *array) agent(index int) string { return a.name + "_" + strconv.Itoa(index) }

// optimise moves tasks between sites, and stops a sweep that no site can carry on.
func (d *decider) optimise() {
	s := d.state
	due := d.seen.read || !s.UsesSlurm() && (d.now.Sub(d.notes.optimised) >= time.Second || s.Obeyed < s.Orders)
	if !due {
		return
	}
	d.notes.optimised = d.now
	trouble := map[string]string{}
	exhausted := true
	barred := true
	for i := range s.Sites {
		site := &s.Sites[i]
		why := cmp.Or(d.notes.barred[site.Name], watch.Trouble(s, d.seen.survey.Cluster, site))
		if why != "" {
			d.warnings = append(d.warnings, fmt.Sprintf("warning: the site %s takes no work: %s", site.Name, why))
		} else if d.notes.backoffs[site.Name].refuses(d.now) {
			why = "sbatch refused the work"
		}
		trouble[site.Name] = why
		exhausted = exhausted && watch.Exhausted(s, site)
		barred = barred && (d.notes.barred[site.Name] != "" || watch.Exhausted(s, site))
	}
	forecast := watch.NewForecast(s, d.seen.survey, d.now)
	if len(s.Sites) > 1 {
		forecast.Optimise(trouble)
	}
	_, d.notes.left = forecast.Left()
	switch {
	case exhausted:
		stopAll(s, "every site's quota is used up")
	case barred:
		d.giveUpWaiting()
	}
}

// giveUpWaiting kills the tasks that have yet to start, since none ever will.
func (d *decider) giveUpWaiting() {
	for i := range d.state.Tasks {
		t := &d.state.Tasks[i]
		why := d.notes.barred[t.Site]
		if why != "" && !t.Killed && !t.Phase.Final() && (t.Agent == "" || t.Phase == sweep.Queued) {
			t.Killed = true
			d.state.Note = why
		}
	}
}

// place gives an agent to each task that needs one, as far as its site takes more.
func (d *decider) place() {
	placed := map[string]int{}
	for i := range d.state.Tasks {
		t := &d.state.Tasks[i]
		switch {
		case t.Agent != "" || t.Phase.Final() || t.Paused || t.Killed:
		case t.Site == sweep.Local:
			superseded := d.who.watcher && d.state.Executor != d.who.name
			if !d.who.launching && !superseded {
				d.beginTry(t, d.who.name)
			}
		case d.who.interrupted:
		case !d.state.Frozen:
			d.freeze = true
		case d.notes.backoffs[t.Site].takes(placed[t.Site]+1, d.now):
			placed[t.Site]++
			a := d.arrayFor(t)
			d.beginTry(t, a.agent(len(a.tasks)))
			a.tasks = append(a.tasks, t.ID)
		}
	}
	slices.SortStableFunc(d.submit, func(a, b array) int { return cmp.Compare(a.nice, b.nice) })
}

// arrayFor returns an array of this decision that the task can join.
func (d *decider) arrayFor(t *sweep.Task) *array {
	nice := d.nice(t)
	for i := range d.submit {
		if a := &d.submit[i]; a.site == t.Site && a.nice == nice && len(a.tasks) < d.seen.arrayLimit {
			return a
		}
	}
	// No other executor has this one's name.
	d.notes.arrays++
	d.submit = append(d.submit, array{name: d.who.name + strconv.Itoa(d.notes.arrays), site: t.Site, nice: nice})
	return &d.submit[len(d.submit)-1]
}

func (d *decider) beginTry(t *sweep.Task, agent string) {
	t.Tries++
	t.Agent = agent
	t.At = t.Site
	t.Job = ""
	t.Host = ""
	t.Try = sweep.Progress{}
	t.Agents = append(t.Agents, agent)
	t.Submitted = d.now
}
