package executor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/pool"
)

// maxLogged bounds the failed runs that one try's output describes. The runs view has them all.
const maxLogged = 20

// A localSite is an executor's own pool. Its report is also the executor's heartbeat.
type localSite struct {
	host   Host
	folder sweep.Folder
	tries  *tries
	pool   *pool.Pool // nil until a task needs it
	// unsupervise follows the pool's Close.
	unsupervise func()
	closing     chan struct{}
	publisher   sync.WaitGroup
}

func openLocalSite(host Host, folder sweep.Folder, name string) *localSite {
	l := &localSite{host: host, folder: folder, tries: newTries(folder, name), closing: make(chan struct{})}
	// A report that cannot be written leaves status behind, and harms no result.
	_ = l.tries.publish(false)
	l.publisher.Go(func() {
		for start := time.Now(); ; {
			select {
			case <-l.closing:
				return
			case <-time.After(min(max(time.Since(start)/20, 500*time.Millisecond), sweep.Patience/5)):
				_ = l.tries.publish(false)
			}
		}
	})
	return l
}

func (l *localSite) changed() <-chan struct{} {
	if l.pool == nil {
		return nil
	}
	return l.pool.Changed()
}

func (l *localSite) stopped() bool { return l.pool != nil && l.pool.Stopped() }

func (l *localSite) idle() bool { return len(l.tries.ids()) == 0 }

func (l *localSite) close() (err error) {
	if l.pool != nil {
		err = l.pool.Close()
		l.unsupervise()
	}
	close(l.closing)
	l.publisher.Wait()
	_ = l.tries.publish(true) // The journal gets the same.
	return err
}

// obey makes the pool run just the tries that the journal gives it.
func (l *localSite) obey(ctx context.Context, work *workload, s *sweep.State) error {
	for _, id := range l.tries.ids() {
		if t := &s.Tasks[id-1]; t.Agent != l.tries.agent || t.Tries != l.tries.get(id).number {
			l.tries.drop(id)
		}
	}
	var starting []*sweep.Task
	// From the last, so that a worker that is freed finds no task that is about to be stopped too.
	for i := range slices.Backward(s.Tasks) {
		switch t, try := &s.Tasks[i], l.tries.get(i+1); {
		case t.Agent != l.tries.agent:
		case try == nil:
			starting = append(starting, t)
		case t.Killed || t.Recalled:
			try.group.Stop()
		default:
			try.group.Steer(rank(t), t.Paused)
		}
	}
	if len(starting) == 0 {
		return nil
	}
	slices.SortFunc(starting, func(a, b *sweep.Task) int { return rank(a) - rank(b) })
	if err := l.start(ctx, work, s, starting); ctx.Err() == nil {
		return err
	}
	return nil
}

// rank orders tasks by priority, and then by id.
func rank(t *sweep.Task) int { return t.ID - t.Priority*(sweep.MaxTaskID+1) }

func (l *localSite) start(ctx context.Context, work *workload, s *sweep.State, tasks []*sweep.Task) error {
	err := work.load(ctx, s, tasks[0].Round)
	if err != nil {
		return err
	}
	e := work.experiment
	again := false
	lists := make([][]experiment.Run, len(tasks))
	for i, t := range tasks {
		lists[i] = work.round.Runs[t.ID]
		again = again || t.Tries > 1
	}
	if again {
		lists, err = unstored(l.host.Warehouse, e.Plan, lists...)
		if err != nil {
			return err
		}
	}
	if l.pool == nil {
		options := pool.Options{
			// A sweep with other sites must outlive its pool, to stop them.
			Workers: s.Settings.Workers, FailFast: s.Settings.FailFast && !s.Frozen,
			Warn:      func(err error) { l.host.Say("warning: compaction failed, which harms no result: " + err.Error()) },
			Finished:  l.host.Finished,
			Committed: func() { _ = l.tries.publish(false) },
		}
		ctx, l.unsupervise = supervise(ctx, l.host, e, s.Settings)
		l.pool = pool.Start(ctx, l.host.Warehouse, e.Producer(), options)
	}
	for i, t := range tasks {
		path := l.folder.Path(sweep.OutputName(l.tries.agent, t.ID, true))
		group := l.pool.Add(e, lists[i], rank(t), logFailures(e, func(line string) {
			// The warehouse has the error too, so nothing is lost if this fails.
			if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
				fmt.Fprintln(file, line)
				_ = file.Close()
			}
		}))
		l.tries.add(t.ID, &try{group: group, number: t.Tries, skipped: t.Runs - len(lists[i])})
	}
	return nil
}

// logFailures returns a function that describes a try's first failed runs.
func logFailures(e *experiment.Experiment, log func(line string)) func(experiment.Run, string) {
	var mu sync.Mutex
	logged := 0
	return func(run experiment.Run, cause string) {
		mu.Lock()
		defer mu.Unlock()
		logged++
		if logged <= maxLogged {
			log(fmt.Sprintf("failed: %s: %s", e.Describe(run), cause))
		}
	}
}
