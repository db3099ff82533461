package executor

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
)

// StartWatcher leaves an executor of a frozen sweep in the background, where a logout does not reach it.
func StartWatcher(folder sweep.Folder) error {
	log, err := os.OpenFile(folder.Path("watcher.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer log.Close()
	watcher := exec.Command(folder.Program(), "internal", "watch", "--warehouse", folder.Warehouse, folder.Name())
	watcher.Stdout = log
	watcher.Stderr = log
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := watcher.Start(); err != nil {
		return err
	}
	go func() { _ = watcher.Wait() }() // It has its own log.
	return nil
}

// A Coverage is this user's sweeps of an experiment that outlive their first process, and do some of its runs.
type Coverage struct {
	Open       []sweep.Folder
	experiment *experiment.Experiment
	runs       map[string]*experiment.Run // by run id, those that they have done or will do
}

// UnderWay must come before the warehouse is asked what is pending, or a sweep that ends in between would be missed by both.
func UnderWay(warehouse *results.Warehouse, e *experiment.Experiment) (*Coverage, error) {
	folders, err := sweep.List(warehouse.Dir(), e.Plan.Experiment)
	if err != nil {
		return nil, err
	}
	c := &Coverage{experiment: e, runs: map[string]*experiment.Run{}}
	for _, folder := range folders {
		if !folder.Open() || !folder.Mine() {
			continue
		}
		if err := c.add(warehouse, folder); err != nil && folder.Open() {
			return nil, fmt.Errorf("%s may still be running; to forget it, remove %s: %w", folder.Name(), folder.Path(), err)
		}
	}
	return c, nil
}

// add lists a sweep as open if it does some of the experiment's runs. A sweep in rounds does all of them or none.
func (c *Coverage) add(warehouse *results.Warehouse, folder sweep.Folder) error {
	state, err := folder.Journal().Read()
	if err != nil || state.Outcome != "" || !state.Frozen || state.Rounds.Fingerprint != c.experiment.Fingerprint {
		return err
	}
	if c.experiment.Fingerprint != "" {
		c.Open = append(c.Open, folder)
		return nil
	}
	theirs, err := runsOf(warehouse, folder, state)
	before := len(c.runs)
	for _, scenario := range c.experiment.Plan.Scenarios {
		for _, run := range scenario.Runs {
			if task := theirs[run.ID]; task != nil {
				c.runs[run.ID] = task
			}
		}
	}
	if len(c.runs) > before {
		c.Open = append(c.Open, folder)
	}
	return err
}

// Complete reports whether an open sweep will take the experiment through all its rounds.
func (c *Coverage) Complete() bool { return len(c.Open) > 0 && c.experiment.Fingerprint != "" }

// Rest removes from pending the runs that the open sweeps have.
func (c *Coverage) Rest(pending []experiment.Run) []experiment.Run {
	if len(c.Open) == 0 {
		return pending
	}
	return slices.DeleteFunc(pending, func(run experiment.Run) bool {
		theirs := c.runs[c.experiment.Plan.Scenarios[run.Scenario].Runs[run.Index].ID]
		return c.Complete() || theirs != nil && experiment.HasRecords(theirs.Records, run.Records)
	})
}

// runsOf returns, by id, the runs that a sweep of one round has done or will do.
func runsOf(warehouse *results.Warehouse, folder sweep.Folder, state *sweep.State) (map[string]*experiment.Run, error) {
	var tasks []int
	for _, t := range state.Tasks {
		if givenUp := t.Phase.Final() && t.Stored < t.Runs; !givenUp {
			tasks = append(tasks, t.ID)
		}
	}
	round, err := folder.LoadRound(warehouse, "", tasks...)
	if err != nil {
		return nil, err
	}
	byID := map[string]*experiment.Run{}
	for _, runs := range round.Runs {
		for i, run := range runs {
			byID[round.Plan.Scenarios[run.Scenario].Runs[run.Index].ID] = &runs[i]
		}
	}
	return byID, nil
}
