package steering

import (
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

const maxTasks = 1000

// A job is a plan of tasks, as in the paper's section 4.2.1. The tasks run independently, and the job ends with the last.
type job struct {
	id       int
	known    estimate.Job
	priority int
	tasks    []task
	// unfinished counts its tasks, and replans the times that the optimiser has changed its plan.
	unfinished, replans int
	// broken says that a site has lost one of its tasks since the last poll.
	broken bool
}

// A task needs one slot. Its amounts of work are in CPU-seconds.
type task struct {
	job    *job
	number int // in its job, from 1
	// scheduled is what the sites' schedulers know it as.
	scheduled *sched.Task
	// planned is the index of the site at which the paper's workload finds it.
	planned         int
	work, predicted float64
	// done is its progress; saved is that at its last checkpoint, and furthest the most that a poll has seen.
	done, saved, furthest float64
	moves                 int

	// Its visit to a site. Among equal priorities the lower turn is served first.
	site                      *site
	turn                      int
	sent, fetched, start, cpu float64
	expectedWait              float64
}

// end is when a running task will finish, if its site keeps its speed.
func (t *task) end(now float64) float64 { return now + max(0, t.work-t.done)/t.site.speed }

func (t *task) started() bool { return !math.IsNaN(t.start) }
func newJob(id int, tasks []task) *job {
	j := &job{id: id, tasks: tasks, unfinished: len(tasks)}
	for i := range tasks {
		tasks[i].job = j
		tasks[i].number = i + 1
	}
	return j
}

// placed returns the job's tasks that are at a site.
func (j *job) placed() []*task {
	var tasks []*task
	for i := range j.tasks {
		if j.tasks[i].site != nil {
			tasks = append(tasks, &j.tasks[i])
		}
	}
	return tasks
}

// readPlan returns the tasks of the paper's job.
func readPlan(params simcore.Params, sites []siteSpec) ([]task, error) {
	work := params["work"].Float()
	if !params["plan"].IsSet() {
		return []task{{work: work}}, nil
	}
	var tables []struct {
		Site string
		Work *float64
	}
	err := params.Decode("plan", &tables)
	if err != nil {
		return nil, err
	}
	if len(tables) == 0 || len(tables) > maxTasks {
		return nil, simcore.Errorf("plan", "there must be from 1 to %d tasks, not %d", maxTasks, len(tables))
	}
	tasks := make([]task, len(tables))
	for i, table := range tables {
		t := &tasks[i]
		t.work = valueOr(table.Work, work)
		t.planned = slices.IndexFunc(sites, func(s siteSpec) bool { return s.name == table.Site })
		if t.planned < 0 {
			return nil, simcore.Errorf("plan", "task %d is at %q, and no site has that name", i+1, table.Site)
		}
		if !workRange.Contains(t.work) {
			return nil, simcore.Errorf("plan", "the work of task %d must be %s", i+1, workRange)
		}
	}
	return tasks, nil
}

// drawJobs takes consecutive jobs from a random place in the log. Each gets a task
// for each of its processors, up to max_tasks, with the recorded runtime as its work.
func (s *scenario) drawJobs(ctx context.Context, replication simcore.Replication) ([]*job, error) {
	if s.source == nil {
		return []*job{newJob(1, slices.Clone(s.plan))}, nil
	}
	log, err := s.source.Log(ctx, replication)
	if err != nil {
		return nil, err
	}
	first := replication.Stream("first job").IntN(len(log.Jobs) - s.jobCount + 1)
	jobs := make([]*job, s.jobCount)
	var work float64
	for i := range jobs {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		drawn, record := &log.Jobs[first+i], log.Record(first+i)
		tasks := slices.Repeat([]task{{work: drawn.Runtime}}, min(drawn.Size, s.maxTasks))
		jobs[i] = newJob(i+1, tasks)
		jobs[i].known = joblog.Submitted(drawn, record)
		jobs[i].priority = s.priorities[record.Queue]
		work += drawn.Runtime * float64(len(tasks))
	}
	s.scaleSubmits(jobs, work)
	return jobs, nil
}

// scaleSubmits starts the jobs at 0 and spreads them so that their work reaches the utilization.
func (s *scenario) scaleSubmits(jobs []*job, work float64) {
	var capacity float64
	for _, site := range s.sites {
		capacity += float64(site.slots) * speed(site.load)
	}
	origin, factor := jobs[0].known.Submit, 0.0
	if span := jobs[len(jobs)-1].known.Submit - origin; span > 0 {
		factor = work / (capacity * s.utilization * span)
	}
	for _, j := range jobs {
		j.known.Submit = (j.known.Submit - origin) * factor
	}
}
