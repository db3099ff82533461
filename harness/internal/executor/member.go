package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
	"github.com/gridsweep/gridsweep/harness/internal/pool"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

var errRevoked = errors.New("this try has been called off")

// RunMember is what one member of a Slurm job array does: one try of one task.
func RunMember(ctx context.Context, host Host, folder sweep.Folder, arrayName string, index int) error {
	members, err := folder.LoadArray(arrayName)
	if err != nil {
		return err
	}
	if index < 0 || index >= len(members.Tasks) || index >= len(members.Tries) {
		return fmt.Errorf("the array has no member %d", index)
	}
	agent := arrayName + "_" + strconv.Itoa(index)
	// Slurm starts a requeued job again under the same name.
	restarted := folder.Report(agent) != nil
	if restarted && folder.Revoked(agent) {
		return errRevoked
	}
	m := member{Host: host, folder: folder, agent: agent, round: members.Round, task: members.Tasks[index], settings: members.Settings}
	// A partition that gives whole nodes, or whole cores of several threads, grants more than was asked for.
	granted, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE")) // Without it, what was asked for stands.
	m.progress = sweep.Progress{Number: members.Tries[index], Started: time.Now(), Pausable: true}
	m.progress.Cores = max(granted, m.settings.TaskWorkers)
	m.pauses = make(chan os.Signal, 8)
	signal.Notify(m.pauses, syscall.SIGTSTP, syscall.SIGCONT)
	defer signal.Stop(m.pauses)
	if err := m.publish(); err != nil {
		return err
	}
	err = errRevoked
	if !folder.Revoked(agent) {
		err = m.run(ctx, restarted || m.progress.Number > 1)
	}
	m.progress.Over = true
	if err != nil && ctx.Err() == nil && !errors.Is(err, errRevoked) {
		m.progress.Error = err.Error()
	}
	return cmp.Or(m.publish(), err)
}

type member struct {
	Host
	folder   sweep.Folder
	agent    string
	round    string
	task     int
	settings sweep.Settings
	group    *pool.Group // nil until the runs are ready
	progress sweep.Progress
	// pauses gets the signals that stop and continue the programs that its runs have started.
	pauses chan os.Signal
}

func (m *member) run(ctx context.Context, again bool) error {
	e, runs, err := reviveTask(ctx, m.Host, m.folder, m.round, m.task)
	if err != nil {
		return err
	}
	if again {
		left, err := unstored(m.Warehouse, e.Plan, runs)
		if err != nil {
			return err
		}
		m.progress.Skipped = len(runs) - len(left[0])
		runs = left[0]
	}
	m.Say(fmt.Sprintf("%s: task %d, try %d: %s to do", m.folder.Name(), m.task, m.progress.Number, plural.Count(len(runs), "run")))
	supervised, unsupervise := supervise(ctx, m.Host, e, m.settings)
	defer unsupervise()
	workers := pool.Start(supervised, m.Warehouse, e.Producer(), pool.Options{
		Workers: m.settings.WorkersOn(m.progress.Cores), FailFast: m.settings.FailFast,
		CommitEvery: 2 * time.Minute, NoCompaction: true,
	})
	m.group = workers.Add(e, runs, 0, logFailures(e, m.Say))
	revoked := m.await(ctx, workers)
	if err := workers.Close(); err != nil || m.group.Progress().Stored == len(runs) {
		return err
	}
	return cmp.Or(revoked, ctx.Err(), errors.New("stopped at the first failed run"))
}

// await reports until the group is over or the try is revoked. Reports slow
// to two a minute, since thousands of tasks may share the file system.
func (m *member) await(ctx context.Context, workers *pool.Pool) error {
	for published := time.Now(); !m.group.Progress().Over && !workers.Stopped(); {
		select {
		case <-ctx.Done():
		case <-workers.Changed():
		case <-time.After(time.Second):
		case received := <-m.pauses:
			m.progress.Held = received == syscall.SIGTSTP
			command.SetPaused(m.progress.Held)
			published = time.Time{}
		}
		// A node that Slurm has given up for dead cannot be signalled, but may still be running this.
		if m.folder.Revoked(m.agent) {
			return errRevoked
		}
		if time.Since(published) > min(time.Since(m.progress.Started)/20, 30*time.Second) {
			published = time.Now()
			_ = m.publish() // Only the last report matters.
		}
	}
	return nil
}

// publish counts the whole process's time and use as the task's.
func (m *member) publish() error {
	p := &m.progress
	if m.group != nil {
		now := m.group.Progress()
		p.Ran, p.Failed, p.Stored, p.Busy = now.Ended, now.Failed, now.Stored, now.Busy.Seconds()
		p.FailedProbes = now.FailedProbes
	}
	p.Elapsed = time.Since(p.Started).Seconds()
	p.Used = usage.Self().Plus(usage.Sample{Memory: p.Used.Memory})
	report := sweep.Report{Environment: sweep.Redact(os.Environ()), Tasks: map[int]sweep.Progress{m.task: *p}, Gone: p.Over}
	return m.folder.Publish(m.agent, report)
}
