package conduct

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/live/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/live/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/live/watch"
)

// A refusal keeps work from a site for a while: 15 s at first, and twice as long each time.
type refusal struct {
	until time.Time
	count int
}

func (c *Conductor) refuses(site string) bool { return time.Now().Before(c.refusals[site].until) }

// act does on Slurm what the journal now says.
func (c *Conductor) act(ctx context.Context, s *sweep.State, next *moves) error {
	for action, jobs := range next.actions {
		// A job may have ended since it was listed. What is still amiss is seen at the next look.
		if err := action.Apply(ctx, jobs); err != nil && !strings.Contains(err.Error(), "Invalid job id") && !strings.Contains(err.Error(), "already") {
			c.sayOnce("warning: " + err.Error())
		}
		c.stirred = time.Now()
	}
	accepted, refused := map[string][]string{}, map[string]error{}
	for _, a := range next.arrays {
		c.surveyed, c.stirred = time.Time{}, time.Now()
		if refused[a.site] == nil {
			var id string
			if id, refused[a.site] = c.submit(ctx, s, a, accepted[a.site]); refused[a.site] == nil {
				accepted[a.site] = append(accepted[a.site], id)
				delete(c.refusals, a.site)
				c.say("%d task(s) submitted to %s as job %s", len(a.tasks), a.site, id)
				continue
			}
			c.sayOnce(refused[a.site].Error())
			count := c.refusals[a.site].count
			c.refusals[a.site] = refusal{time.Now().Add(15 * time.Second << min(count, 5)), count + 1}
		}
		if err := c.withdraw(a, refused[a.site], len(accepted[a.site]) > 0); err != nil {
			return err
		}
	}
	return nil
}

func (c *Conductor) submit(ctx context.Context, s *sweep.State, a array, earlier []string) (id string, err error) {
	folder, settings := c.Folder(), s.Settings
	members := sweep.Array{Settings: settings, Tasks: a.tasks}
	for _, id := range a.tasks {
		members.Tries = append(members.Tries, s.Tasks[id-1].Tries)
	}
	if err := folder.SaveArray(a.name, members); err != nil {
		return "", err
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
	return job.Submit(ctx)
}

// arraysAt returns the ids of the sweep's arrays at a site that still have a task.
func arraysAt(s *sweep.State, site string) (ids []string) {
	for i := range s.Tasks {
		if t := &s.Tasks[i]; t.Runner != "" && t.At == site && t.Job != "" {
			if id, _, _ := strings.Cut(t.Job, "_"); !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// withdraw takes back an array that sbatch refused. While the site has others of the
// sweep's tasks, the cause is taken for a limit on queued jobs, and these wait their turn.
func (c *Conductor) withdraw(a array, cause error, someAccepted bool) error {
	if err := c.Folder().DropArray(a.name); err != nil {
		return err
	}
	_, err := c.journal.Update(func(s *sweep.State) error {
		waitTurn := someAccepted || len(arraysAt(s, a.site)) > 0
		elsewhere := slices.ContainsFunc(s.Sites, func(site sweep.Site) bool { return c.refusals[site.Name].count == 0 })
		everRan := slices.ContainsFunc(s.Tasks, func(t sweep.Task) bool { return !t.Started.IsZero() })
		for _, id := range a.tasks {
			t := &s.Tasks[id-1]
			if !strings.HasPrefix(t.Runner, a.name) {
				continue
			}
			t.Runner, t.Recalled, t.Tries, t.Runners = "", false, t.Tries-1, t.Runners[:len(t.Runners)-1]
			if t.Note = strings.ReplaceAll(cause.Error(), "\n", "; "); waitTurn || elsewhere {
				continue
			}
			if t.Losses++; !everRan || t.Losses > s.Settings.Retries {
				t.Phase, t.Ended, s.Note = sweep.Failed, time.Now(), "sbatch refused the work"
			}
		}
		return nil
	})
	return err
}
