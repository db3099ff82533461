package executor

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
)

// A cluster is a model of Slurm, of the members that it runs, and of the files that they share with the executors.
type cluster struct {
	now time.Time
	// slots is how many jobs run at once, cores what each is granted, and runSeconds how long a run takes.
	slots, cores, runSeconds int
	// submitLimit, refusal, mute and name are how it answers; reasons keeps the jobs of a partition waiting.
	submitLimit int
	refusal     string
	mute        bool
	name        string
	reasons     map[string]string

	jobs    []*job
	arrays  int
	dropped map[string]bool
	reports map[string]*sweep.Report
	revoked map[string]bool
	// stored counts the commits of each run of each task, and excused marks the tasks that had an agent cut off.
	stored  [][]int
	excused map[int]bool
	// asked counts the calls of squeue, and charged the core-seconds that an accountant would.
	asked, charged int
}

// A job is a member of an array.
type job struct {
	slurm.Job
	array, agent string
	task, try    int
	// process is nil unless one is alive, which it may be after Slurm has given it up.
	process *process
	ended   time.Time
}

// A process follows RunMember.
type process struct {
	progress       sweep.Progress
	toDo, finished []int
	seconds        int
	// cutOff is the seconds for which it can neither be signalled nor reach a file.
	cutOff int
}

const (
	jobPrefix = "gridsweep-"
	// listedFor is Slurm's MinJobAge.
	listedFor = 5 * time.Minute
)

func newCluster(tasks []sweep.Task, now time.Time) *cluster {
	c := &cluster{
		now: now, slots: 4, cores: 1, runSeconds: 10, reasons: map[string]string{},
		dropped: map[string]bool{}, reports: map[string]*sweep.Report{}, revoked: map[string]bool{}, excused: map[int]bool{},
	}
	for _, t := range tasks {
		c.stored = append(c.stored, make([]int, t.Runs))
	}
	return c
}

func (c *cluster) count(test func(*job) bool) (n int) {
	for _, j := range c.jobs {
		if test(j) {
			n++
		}
	}
	return n
}

func (j *job) inSystem() bool { return !j.Ended() }

func (j *job) holdsNode() bool { return !j.Ended() && !j.Pending() }

func (c *cluster) sbatch(s *sweep.State, a array) (slurm.Submission, error) {
	switch {
	case c.refusal != "":
		return slurm.Submission{}, errors.New("sbatch: error: " + c.refusal)
	case c.submitLimit > 0 && c.count((*job).inSystem)+len(a.tasks) > c.submitLimit:
		return slurm.Submission{}, errors.New("sbatch: error: AssocMaxSubmitJobLimit")
	}
	c.arrays++
	for index, id := range a.tasks {
		c.jobs = append(c.jobs, &job{
			Job:   slurm.Job{ID: fmt.Sprintf("%d_%d", c.arrays, index), State: "PENDING", Partition: a.site, Name: jobPrefix + a.name, Nice: a.nice},
			array: a.name, agent: a.agent(index), task: id, try: s.Tasks[id-1].Tries,
		})
	}
	return slurm.Submission{ID: strconv.Itoa(c.arrays), Cluster: c.name}, nil
}

// squeue shows the jobs only to those who ask the right cluster.
func (c *cluster) squeue(question watch.Question) *watch.Cluster {
	c.asked++
	answer := &watch.Cluster{}
	if c.mute {
		answer.Err = errors.New("slurm_load_jobs error: Unable to contact slurm controller")
		return answer
	}
	for _, j := range c.jobs {
		if question.Cluster == c.name && (!j.Ended() || c.now.Sub(j.ended) < listedFor) {
			answer.Jobs = append(answer.Jobs, j.Job)
		}
	}
	return answer
}

func (c *cluster) apply(action slurm.Action, ids []string) {
	for _, j := range c.jobs {
		if !slices.Contains(ids, j.ID) || j.Ended() || c.mute {
			continue
		}
		switch nice, renices := strings.CutPrefix(action.String(), "scontrol update nice="); {
		case renices:
			j.Nice, _ = strconv.Atoi(nice)
		case action == slurm.Cancel:
			c.terminate(j, "CANCELLED")
		case action == slurm.Hold:
			j.Reason = "JobHeldUser"
		case action == slurm.Release:
			j.Reason = ""
		case j.process != nil && j.holdsNode():
			c.signal(j, action)
		}
	}
}

func (c *cluster) signal(j *job, action slurm.Action) {
	if action == slurm.Stop {
		j.State = "STOPPED"
		return
	}
	j.State, j.process.progress.Held = "RUNNING", action == slurm.Quieten
	c.publish(j)
}

// terminate ends a job with SIGTERM, on which its process stores what it has.
func (c *cluster) terminate(j *job, state string) {
	if j.process != nil && j.process.cutOff == 0 {
		c.exit(j)
	}
	j.State, j.ended = state, c.now
}

// crash ends a job whose process has no last word.
func (c *cluster) crash(j *job, state string) { j.process, j.State, j.ended = nil, state, c.now }

// requeue has Slurm start a job again under its name.
func (c *cluster) requeue(j *job, reason string) {
	c.terminate(j, "PENDING")
	j.Reason = reason
}

// cutOff has Slurm give up a node on which the process lives on.
func (c *cluster) cutOff(j *job, seconds int) {
	j.process.cutOff, c.excused[j.task] = seconds, true
	j.State, j.ended = "NODE_FAIL", c.now
}

// tick is one second.
func (c *cluster) tick() {
	c.now = c.now.Add(time.Second)
	for _, j := range c.jobs {
		if j.holdsNode() {
			c.charged += c.cores
		}
		if j.process != nil && j.State != "STOPPED" {
			c.work(j)
		}
	}
	free := c.slots - c.count((*job).holdsNode)
	for _, j := range c.jobs {
		if reason := c.reasons[j.Partition]; j.Pending() && reason != "" {
			j.Reason = reason
		}
		if j.Pending() && j.Reason == "" && free > 0 {
			free--
			c.start(j)
		}
	}
}

func (c *cluster) start(j *job) {
	j.State = "RUNNING"
	restarted := c.reports[j.agent] != nil
	if c.dropped[j.array] || restarted && c.revoked[j.agent] {
		c.crash(j, "FAILED")
		return
	}
	p := &process{progress: sweep.Progress{Number: j.try, Started: c.now, Cores: c.cores, Pausable: true}}
	j.process = p
	if c.revoked[j.agent] {
		c.terminate(j, "FAILED")
		return
	}
	for run, commits := range c.stored[j.task-1] {
		if commits > 0 && (restarted || j.try > 1) {
			p.progress.Skipped++
		} else {
			p.toDo = append(p.toDo, run)
		}
	}
	c.publish(j)
}

func (c *cluster) work(j *job) {
	p := j.process
	if !p.progress.Held {
		p.seconds++
	}
	if p.seconds >= c.runSeconds && len(p.toDo) > 0 {
		p.finished, p.toDo, p.seconds = append(p.finished, p.toDo[0]), p.toDo[1:], 0
		p.progress.Ran++
		p.progress.Busy += float64(c.runSeconds)
	}
	switch {
	case p.cutOff > 0:
		p.cutOff--
	case j.Ended() && (len(p.toDo) == 0 || c.revoked[j.agent]):
		c.exit(j)
	case len(p.toDo) == 0:
		c.terminate(j, "COMPLETED")
	case c.revoked[j.agent]:
		c.terminate(j, "FAILED")
	default:
		c.publish(j)
	}
}

func (c *cluster) exit(j *job) {
	p := j.process
	for _, run := range p.finished {
		c.stored[j.task-1][run]++
	}
	p.progress.Stored, p.progress.Over = len(p.finished), true
	c.publish(j)
	j.process = nil
}

func (c *cluster) publish(j *job) {
	progress := j.process.progress
	progress.Elapsed = c.now.Sub(progress.Started).Seconds()
	c.reports[j.agent] = &sweep.Report{Beat: c.now, Tasks: map[int]sweep.Progress{j.task: progress}}
}

// jobOf returns the latest job of a task.
func (c *cluster) jobOf(task int) *job {
	for _, j := range slices.Backward(c.jobs) {
		if j.task == task {
			return j
		}
	}
	return nil
}
