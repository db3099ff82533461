package executor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
)

const hookLimit = 10 * time.Minute

func failFast(s *sweep.State) {
	if _, _, failed := s.Counts(); s.Settings.FailFast && failed > 0 {
		stopAll(s, "stopped at the first failed run")
	}
}

// stopIfHopeless stops a sweep whose probes have all failed, unless some other run has succeeded.
func stopIfHopeless(s *sweep.State) {
	failedProbes := 0
	for i := range s.Tasks {
		failedProbes += s.Tasks[i].Try.FailedProbes
	}
	if _, ended, failed := s.Counts(); s.Probes > 0 && failedProbes >= s.Probes && failed == ended {
		stopAll(s, fmt.Sprintf("stopped, since its first %d runs, spread over its scenarios, all failed", s.Probes))
	}
}

// stopAll kills what is left of a sweep that has failed.
func stopAll(s *sweep.State, why string) {
	if s.Rounds.Open {
		s.Note = why
	}
	for i := range s.Tasks {
		if t := &s.Tasks[i]; !t.Phase.Final() {
			t.Killed = true
			s.Note = why
		}
	}
}

// abandon ends the tasks of a sweep that no process will carry on.
func abandon(s *sweep.State, fault error, now time.Time) {
	if fault != nil {
		s.Note, _, _ = strings.Cut(fault.Error(), "\n")
	}
	if s.Rounds.Open {
		s.Rounds.Next.Phase = sweep.Interrupted
	}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		if t.Phase.Final() {
			continue
		}
		t.Agent, t.Phase, t.Ended = "", sweep.Interrupted, now
		if t.Killed {
			t.Phase = sweep.Killed
		}
	}
}

// conclude gives the sweep its outcome if all its tasks have ended, and no round is to follow.
func conclude(s *sweep.State, now time.Time) bool {
	var phases []sweep.Phase
	for i := range s.Tasks {
		if !s.Tasks[i].Phase.Final() {
			return false
		}
		phases = append(phases, s.Tasks[i].Phase)
	}
	switch {
	case s.AwaitsRound():
		return false
	case s.Note != "":
		phases = []sweep.Phase{sweep.Failed}
	case s.Rounds.Next.Killed:
		phases = []sweep.Phase{sweep.Killed}
	case s.Rounds.Open:
		phases = append(phases, s.Rounds.Next.Phase)
	}
	s.Rounds.Open, s.Rounds.RunsToCome = false, 0
	gravest := []sweep.Phase{sweep.Interrupted, sweep.Killed, sweep.Failed, sweep.Done}
	first := slices.IndexFunc(gravest, func(p sweep.Phase) bool { return slices.Contains(phases, p) })
	s.Outcome, s.Ended = gravest[first], now
	return true
}

// finish is called by the one executor that recorded the sweep's end.
func (x *Executor) finish(ctx context.Context, s *sweep.State) {
	err := x.Folder().Thaw()
	if s.Frozen {
		// Slurm tasks never compact.
		err = cmp.Or(err, x.Warehouse.Compact(ctx))
	}
	if err != nil && ctx.Err() == nil {
		x.Say("warning: tidying up failed, which harms no result: " + err.Error())
	}
	if s.Settings.Hook == "" || s.Outcome == sweep.Interrupted {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, hookLimit)
	defer cancel()
	runs, ended, failed := s.Counts()
	hook := exec.CommandContext(ctx, "/bin/sh", "-c", s.Settings.Hook)
	hook.Dir = s.Dir
	hook.WaitDelay = time.Second
	hook.Env = append(os.Environ(),
		"GRIDSWEEP_SWEEP="+x.Folder().Name(), "GRIDSWEEP_EXPERIMENT="+x.Folder().Experiment, "GRIDSWEEP_WAREHOUSE="+x.Folder().Warehouse,
		"GRIDSWEEP_STATE="+string(s.Outcome), fmt.Sprint("GRIDSWEEP_RUNS=", runs),
		fmt.Sprint("GRIDSWEEP_FINISHED=", ended-failed), fmt.Sprint("GRIDSWEEP_FAILED=", failed))
	output, err := hook.CombinedOutput()
	if text := strings.TrimRight(string(output), "\n"); text != "" {
		x.Say(text)
	}
	if err != nil {
		x.Say("warning: the hook failed: " + err.Error())
	}
}
