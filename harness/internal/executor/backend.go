package executor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
)

// observe finds what the next decision needs. It must come after the state was read, so that a job which the state
// knows of and Slurm does not list is surely gone.
func (c *Conductor) observe(ctx context.Context, s *sweep.State, now time.Time) observation {
	seen := observation{answers: c.answers, pools: map[string]*sweep.Report{c.name: c.local.tries.report()}}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		if _, read := seen.pools[t.Runner]; t.Runner != "" && t.At == sweep.Local && !read {
			seen.pools[t.Runner] = c.Folder().Report(t.Runner)
		}
	}
	// Until sbatch's answers are in the state, it is not known which cluster to ask.
	if len(c.answers) == 0 && !c.leaving {
		seen.asked, seen.read = c.memory.due(s, now)
	}
	cluster := c.survey.Cluster
	if seen.asked {
		cluster = c.poller.Cluster(ctx, questionFor(s), 0)
	}
	if s.UsesSlurm() && c.arrayLimit == 0 && !c.leaving {
		c.arrayLimit = slurm.Client{Cluster: s.Cluster}.MaxArraySize(ctx)
	}
	switch {
	case ctx.Err() != nil:
		seen.asked, seen.read = false, false
	case seen.read:
		c.survey = watch.Look(c.Folder(), s, cluster)
	}
	if seen.asked && cluster.Err != nil {
		c.sayOnce("warning: Slurm cannot be asked about the tasks, which may well be running: " + cluster.Err.Error())
	}
	seen.survey, seen.arrayLimit = c.survey, c.arrayLimit
	return seen
}

// questionFor asks for no more than the decisions need. Only an optimiser, which weighs queues, needs others' jobs.
func questionFor(s *sweep.State) watch.Question {
	question := watch.Question{Cluster: s.Cluster, Own: s.Settings.Objective == ""}
	if len(s.Sites) == 1 {
		question.PartitionsAge = 5 * time.Minute
	}
	return question
}

// carryOut does what a decision that is now in the journal asks of the file system and of Slurm.
func (c *Conductor) carryOut(ctx context.Context, d *decision) error {
	for _, line := range d.warnings {
		c.sayOnce(line)
	}
	for _, line := range d.news {
		c.sayOnce(c.Folder().Experiment + ": " + line)
	}
	for _, runner := range d.revoke {
		if err := c.Folder().Revoke(runner); err != nil {
			return err
		}
	}
	client := slurm.Client{Cluster: d.state.Cluster}
	for action, jobs := range d.actions {
		// A job may have ended since it was listed. What is still amiss is seen at the next look.
		err := client.Apply(ctx, action, jobs)
		if err != nil && !strings.Contains(err.Error(), "Invalid job id") && !strings.Contains(err.Error(), "already") {
			c.sayOnce("warning: " + err.Error())
		}
	}
	if err := c.submitAll(ctx, client, d); err != nil || !d.freeze {
		return err
	}
	_, err := c.journal.Update(c.freeze)
	return err
}

// submitAll keeps sbatch's answers for the next decision. After a refusal it tries no more at that site.
func (c *Conductor) submitAll(ctx context.Context, client slurm.Client, d *decision) error {
	accepted, refused := map[string][]string{}, map[string]error{}
	for _, a := range d.submit {
		answered := answer{array: a, refusal: refused[a.site], untried: refused[a.site] != nil}
		if !answered.untried {
			answered.Submission, answered.refusal = c.submit(ctx, client, d.state, a, accepted[a.site])
		}
		c.answers = append(c.answers, answered)
		if answered.refusal == nil {
			accepted[a.site] = append(accepted[a.site], answered.ID)
			// The sweep stays on the cluster that took its first array.
			client.Cluster = answered.Cluster
			continue
		}
		// Should the job have been queued all the same, it now finds nothing to do.
		refused[a.site] = answered.refusal
		if err := c.Folder().DropArray(a.name); err != nil {
			return err
		}
	}
	return nil
}

func (c *Conductor) submit(ctx context.Context, client slurm.Client, s *sweep.State, a array, earlier []string) (slurm.Submission, error) {
	folder, settings := c.Folder(), s.Settings
	members := sweep.Array{Settings: settings, Round: s.Tasks[a.tasks[0]-1].Round, Tasks: a.tasks}
	for _, id := range a.tasks {
		members.Tries = append(members.Tries, s.Tasks[id-1].Tries)
	}
	if err := folder.SaveArray(a.name, members); err != nil {
		return slurm.Submission{}, err
	}
	job := slurm.Array{
		Name: watch.JobName(folder, a.name), Size: len(a.tasks), Dir: s.Dir, Output: folder.Path("output", a.name+"_"),
		Command: []string{folder.Program(), "internal", "task", "--warehouse", folder.Warehouse, folder.Name(), a.name},
		Account: settings.Account, CPUs: settings.TaskWorkers, Throttle: settings.Throttle, Nice: a.nice,
		TimeLimit: settings.TimeLimit, Memory: settings.Memory,
	}
	if !s.Site(a.site).Default {
		job.Partition = a.site
	}
	// Slurm throttles each array by itself, so a throttled sweep's arrays take turns.
	if settings.Throttle > 0 {
		job.After = append(arraysAt(s, a.site), earlier...)
	}
	return client.Submit(ctx, &job)
}

// freeze makes the sweep independent of this process. An ordinary local sweep never pays for that.
func (c *Conductor) freeze(s *sweep.State) (err error) {
	if s.Frozen {
		return nil
	}
	if c.planner == nil {
		return fmt.Errorf("%s can be carried on only by the process that began it", c.Folder().Name())
	}
	s.Payload, s.Bandwidth, err = c.Folder().Freeze(c.Warehouse, c.planner.Origin, c.work.round)
	s.Frozen = err == nil
	return err
}
