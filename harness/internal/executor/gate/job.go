package gate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
	"github.com/gridsweep/gridsweep/simcore/admission"
)

// insideVariable has the id of the admitted job that a process is part of.
const insideVariable = "GRIDSWEEP_ADMITTED"

// passedOn are the signals that reach the command.
var passedOn = []os.Signal{
	os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGXCPU, syscall.SIGALRM,
}

// A Job is any command, gated against the other jobs of its host that share its state folder.
type Job struct {
	Name, State string
	// Budget is what the jobs may use together; 0 is the memory that is free.
	Budget int64
	Say    func(line string)
}

func (j *Job) profiles() string { return filepath.Join(j.State, "profiles") }

// Run waits until the command fits, runs it, and passes signals on to it. ctx ends only the wait.
// The error is the command's own if it could not start or did not succeed.
func (j *Job) Run(ctx context.Context, command *exec.Cmd) error {
	seat, err := takeSeat(j.State)
	if err != nil {
		return err
	}
	defer seat.leave()
	if err := j.wait(ctx, seat); err != nil {
		return err
	}
	signals := make(chan os.Signal, 8)
	for _, passed := range passedOn {
		// One that is ignored, as under nohup, stays so for the command.
		if !signal.Ignored(passed) {
			signal.Notify(signals, passed)
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	command.Env = append(command.Environ(), insideVariable+"="+seat.ID)
	command.SysProcAttr = diesWithParent()
	// The signal on a parent's death comes when the starting thread ends, so keep that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := command.Start(); err != nil {
		return err
	}
	record, err := j.watch(seat, command, signals)
	// The history is saved before the share is freed, so that a waiting twin knows it.
	h := loadHistory(j.profiles(), j.Name)
	h.add(record.profile(peakOf(command.ProcessState)), err == nil)
	if err := h.save(j.profiles()); err != nil {
		j.Say("warning: the job's memory profile could not be kept: " + err.Error())
	}
	return err
}

func (j *Job) wait(ctx context.Context, seat *seat) error {
	for start, said := time.Now(), false; ; {
		free, total, err := usage.Memory()
		if err != nil {
			return err
		}
		seat.History = loadHistory(j.profiles(), j.Name).profile()
		peak := int64(seat.History.Peak())
		if limit := cmp.Or(j.Budget, total); peak > limit {
			return fmt.Errorf("%s is refused: %w; to measure it anew, remove %s",
				j.Name, &TooLarge{peak, limit}, historyPath(j.profiles(), j.Name))
		}
		err = seat.visit(func(entries []*entry) { j.ask(seat, entries, free) })
		if err != nil || seat.Admitted {
			return err
		}
		if !said {
			need := "has no history, and so runs alone"
			said = true
			if len(seat.History) > 0 {
				need = "has needed " + Size(peak)
			}
			j.Say(fmt.Sprintf("%s waits for memory: it %s", j.Name, need))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(time.Since(start)/20, 50*time.Millisecond), 2*time.Second)):
		}
	}
}

func (j *Job) ask(seat *seat, entries []*entry, free int64) {
	// Part of a job that is admitted is within that job's share, and would wait for it for ever.
	if slices.ContainsFunc(entries, func(e *entry) bool { return e.Admitted && e.ID == os.Getenv(insideVariable) }) {
		seat.Admitted = true
		seat.History = admission.Flat(0, 0)
		seat.inside = true
		return
	}
	var claims []*claim
	for _, e := range entries {
		claims = append(claims, &e.claim)
		free += e.Now.Memory
	}
	if verdicts(claims, cmp.Or(j.Budget, free))[&seat.claim] == admission.Start {
		admit(claims, &seat.claim)
	}
}

// watch samples the command until it ends, and keeps the ledger told.
func (j *Job) watch(seat *seat, command *exec.Cmd, signals <-chan os.Signal) (*recording, error) {
	record := &recording{started: time.Now()}
	pid := command.Process.Pid
	ended, sampled, stop := make(chan error, 1), make(chan struct{}), make(chan struct{})
	go func() { ended <- command.Wait() }()
	// Sampling may wait for the ledger's lock, which must not hold up a signal.
	go func() {
		defer close(sampled)
		for told := time.Now(); ; {
			select {
			case <-stop:
				return
			case <-time.After(record.pause()):
			}
			sample, alive := usage.Trees(pid)[pid]
			if !alive {
				continue
			}
			record.add(sample)
			if !seat.inside && time.Since(told) > 200*time.Millisecond {
				seat.Now = sample
				told = time.Now()
				_ = seat.visit(func([]*entry) {}) // The others then go by its history.
			}
		}
	}()
	for {
		select {
		case received := <-signals:
			_ = command.Process.Signal(received) // It may have just ended.
		case err := <-ended:
			close(stop)
			<-sampled
			return record, err
		}
	}
}

// peakOf is the kernel's count of the largest process's resident bytes. A child's count
// starts at its parent's size, so up to that it says nothing.
func peakOf(state *os.ProcessState) int64 {
	var own syscall.Rusage
	if state != nil && syscall.Getrusage(syscall.RUSAGE_SELF, &own) == nil {
		if child, ok := state.SysUsage().(*syscall.Rusage); ok && child.Maxrss > own.Maxrss {
			return child.Maxrss << 10
		}
	}
	return unseen
}
