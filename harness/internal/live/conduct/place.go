package conduct

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/live/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/live/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/live/watch"
)

// moves are what a step has decided to ask of Slurm.
type moves struct {
	actions map[slurm.Action][]string
	arrays  []array
	top     *int // the sweep's highest priority
}

// An array is tasks that are submitted together.
type array struct {
	name, site string
	nice       int
	tasks      []int
}

func (m *moves) add(action slurm.Action, job *slurm.Job) {
	if m.actions == nil {
		m.actions = map[slurm.Action][]string{}
	}
	m.actions[action] = append(m.actions[action], job.ID)
}

// nice is how far a task is behind the sweep's foremost. Ordinary users can only lower a job's priority.
func (m *moves) nice(s *sweep.State, t *sweep.Task) int {
	if m.top == nil {
		m.top = new(int)
		for i := range s.Tasks {
			if !s.Tasks[i].Phase.Final() {
				*m.top = max(*m.top, s.Tasks[i].Priority)
			}
		}
	}
	return *m.top - t.Priority
}

// steer closes any gap between a job and what is wanted of its task.
func (m *moves) steer(s *sweep.State, t *sweep.Task, job *slurm.Job) {
	switch {
	case job == nil:
		return
	case t.Paused && job.Pending() && !job.Held():
		m.add(slurm.Hold, job)
	case t.Paused && job.State == "RUNNING":
		m.add(slurm.Stop, job)
	case !t.Paused && job.Held():
		m.add(slurm.Release, job)
	case !t.Paused && job.State == "STOPPED":
		m.add(slurm.Continue, job)
	}
	if nice := m.nice(s, t); job.Pending() && job.Nice != nice && (nice > 0 || s.Obeyed < s.Orders || t.Priority != 0) {
		m.add(slurm.Renice(nice), job)
	}
}

// optimise moves tasks between sites, and stops a sweep for which no site has quota.
func (c *Conductor) optimise(s *sweep.State, fresh bool) {
	if !fresh && (s.UsesSlurm() || time.Since(c.optimised) < time.Second) {
		return
	}
	c.optimised = time.Now()
	trouble, exhausted := map[string]string{}, true
	for i := range s.Sites {
		site := &s.Sites[i]
		if trouble[site.Name] = watch.Trouble(s, c.survey.Cluster, site); trouble[site.Name] != "" {
			c.sayOnce(fmt.Sprintf("warning: the site %s takes no work: %s", site.Name, trouble[site.Name]))
		} else if c.refuses(site.Name) {
			trouble[site.Name] = "sbatch refused the work"
		}
		exhausted = exhausted && watch.Exhausted(s, site)
	}
	forecast := watch.NewForecast(s, c.survey)
	if len(s.Sites) > 1 {
		forecast.Optimise(trouble)
	}
	if _, c.left = forecast.Left(); exhausted {
		stopAll(s, "every site's quota is used up")
	}
}

// place gives a runner to each task that needs one.
func (c *Conductor) place(ctx context.Context, s *sweep.State, next *moves) error {
	limit := 0
	for i := range s.Tasks {
		t := &s.Tasks[i]
		if t.Runner != "" || t.Phase.Final() || t.Paused || t.Killed || c.refuses(t.Site) {
			continue
		}
		if t.Site == sweep.Local {
			if !c.launching && (!c.Watcher || s.Conductor == c.name) {
				beginTry(t, c.name)
			}
			continue
		}
		if limit == 0 {
			if limit = slurm.MaxArraySize(ctx); ctx.Err() != nil {
				return nil
			}
			if err := c.freeze(s); err != nil {
				return err
			}
		}
		nice := next.nice(s, t)
		at := slices.IndexFunc(next.arrays, func(a array) bool { return a.site == t.Site && a.nice == nice && len(a.tasks) < limit })
		if at < 0 {
			at, next.arrays = len(next.arrays), append(next.arrays, array{name: sweep.NewName(), site: t.Site, nice: nice})
		}
		a := &next.arrays[at]
		beginTry(t, a.name+"_"+strconv.Itoa(len(a.tasks)))
		a.tasks = append(a.tasks, t.ID)
	}
	slices.SortStableFunc(next.arrays, func(a, b array) int { return cmp.Compare(a.nice, b.nice) })
	return nil
}

func beginTry(t *sweep.Task, runner string) {
	t.Tries++
	t.Runner, t.At, t.Job, t.Host, t.Try = runner, t.Site, "", "", sweep.Progress{}
	t.Runners, t.Submitted = append(t.Runners, runner), time.Now()
}

// freeze makes the sweep independent of this process. An ordinary local sweep never pays for that.
func (c *Conductor) freeze(s *sweep.State) (err error) {
	if s.Frozen {
		return nil
	}
	if c.work.experiment == nil {
		return fmt.Errorf("%s can be carried on only by the process that began it", c.Folder().Name())
	}
	s.Payload, s.Bandwidth, err = c.Folder().Freeze(c.Warehouse, c.work.experiment.Plan, c.work.tasks)
	s.Frozen = err == nil
	return err
}
