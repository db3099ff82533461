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
func (x *Executor) observe(ctx context.Context, s *sweep.State, now time.Time) observation {
	seen := observation{answers: x.answers, pools: map[string]*sweep.Report{x.name: x.local.tries.report()}}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		if _, read := seen.pools[t.Agent]; t.Agent != "" && t.At == sweep.Local && !read {
			seen.pools[t.Agent] = x.Folder().Report(t.Agent)
		}
	}
	// Until sbatch's answers are in the state, it is not known which cluster to ask.
	if len(x.answers) == 0 && !x.leaving {
		seen.asked, seen.read = x.notes.due(s, now)
	}
	cluster := x.survey.Cluster
	if seen.asked {
		cluster = x.poller.Cluster(ctx, questionFor(s), 0)
	}
	if s.UsesSlurm() && x.arrayLimit == 0 && !x.leaving {
		x.arrayLimit = slurm.Client{Cluster: s.Cluster}.MaxArraySize(ctx)
	}
	switch {
	case ctx.Err() != nil:
		seen.asked, seen.read = false, false
	case seen.read:
		x.survey = watch.TakeSurvey(x.Folder(), s, cluster)
	}
	if seen.asked && cluster.Err != nil {
		x.sayOnce("warning: Slurm cannot be asked about the tasks, which may well be running: " + cluster.Err.Error())
	}
	seen.survey, seen.arrayLimit = x.survey, x.arrayLimit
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
func (x *Executor) carryOut(ctx context.Context, d *decision) error {
	for _, line := range d.warnings {
		x.sayOnce(line)
	}
	for _, line := range d.news {
		x.sayOnce(x.Folder().Experiment + ": " + line)
	}
	for _, agent := range d.revoke {
		if err := x.Folder().Revoke(agent); err != nil {
			return err
		}
	}
	client := slurm.Client{Cluster: d.state.Cluster}
	for action, jobs := range d.actions {
		// A job may have ended since it was listed. What is still amiss is seen when Slurm is next asked.
		err := client.Apply(ctx, action, jobs)
		if err != nil && !strings.Contains(err.Error(), "Invalid job id") && !strings.Contains(err.Error(), "already") {
			x.sayOnce("warning: " + err.Error())
		}
	}
	if err := x.submitAll(ctx, client, d); err != nil || !d.freeze {
		return err
	}
	_, err := x.journal.Update(x.freeze)
	return err
}

// submitAll keeps sbatch's answers for the next decision. After a refusal it tries no more at that site.
func (x *Executor) submitAll(ctx context.Context, client slurm.Client, d *decision) error {
	accepted, refused := map[string][]string{}, map[string]error{}
	for _, a := range d.submit {
		answered := answer{array: a, refusal: refused[a.site], untried: refused[a.site] != nil}
		if !answered.untried {
			answered.Submission, answered.refusal = x.submit(ctx, client, d.state, a, accepted[a.site])
		}
		x.answers = append(x.answers, answered)
		if answered.refusal == nil {
			accepted[a.site] = append(accepted[a.site], answered.ID)
			// The sweep stays on the cluster that took its first array.
			client.Cluster = answered.Cluster
			continue
		}
		// Should the job have been queued all the same, it now finds nothing to do.
		refused[a.site] = answered.refusal
		if err := x.Folder().DropArray(a.name); err != nil {
			return err
		}
	}
	return nil
}

func (x *Executor) submit(ctx context.Context, client slurm.Client, s *sweep.State, a array, earlier []string) (slurm.Submission, error) {
	folder, settings := x.Folder(), s.Settings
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
func (x *Executor) freeze(s *sweep.State) (err error) {
	if s.Frozen {
		return nil
	}
	if x.planner == nil {
		return fmt.Errorf("%s can be carried on only by the process that began it", x.Folder().Name())
	}
	s.Payload, s.Bandwidth, err = x.Folder().Freeze(x.Warehouse, x.planner.Origin, x.work.round)
	s.Frozen = err == nil
	return err
}
