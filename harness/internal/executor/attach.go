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

// StartWatcher leaves a conductor of a frozen sweep in the background, where a logout does not reach it.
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

// A Coverage is this user's sweeps of an experiment that outlive their first process, and have runs of its plan.
type Coverage struct {
	Open []sweep.Folder
	plan *results.Plan
	runs map[string]*experiment.Run // by run id, those that they have done or will do
}

// UnderWay must come before the warehouse is asked what is pending, or a sweep that ends in between would be missed by both.
func UnderWay(warehouse *results.Warehouse, plan *results.Plan) (*Coverage, error) {
	folders, err := sweep.List(warehouse.Dir(), plan.Experiment)
	if err != nil {
		return nil, err
	}
	c := &Coverage{plan: plan, runs: map[string]*experiment.Run{}}
	for _, folder := range folders {
		if !folder.Open() || !folder.Mine() {
			continue
		}
		theirs, err := runsOf(warehouse, folder)
		if err != nil && folder.Open() {
			return nil, fmt.Errorf("%s may still be running; to forget it, remove %s: %w", folder.Name(), folder.Path(), err)
		}
		before := len(c.runs)
		for _, scenario := range plan.Scenarios {
			for _, run := range scenario.Runs {
				if task := theirs[run.ID]; task != nil {
					c.runs[run.ID] = task
				}
			}
		}
		if len(c.runs) > before {
			c.Open = append(c.Open, folder)
		}
	}
	return c, nil
}

// Rest removes from pending the runs that the open sweeps have.
func (c *Coverage) Rest(pending []experiment.Run) []experiment.Run {
	if len(c.Open) == 0 {
		return pending
	}
	return slices.DeleteFunc(pending, func(run experiment.Run) bool {
		theirs := c.runs[c.plan.Scenarios[run.Scenario].Runs[run.Index].ID]
		return theirs != nil && experiment.HasRecords(theirs.Records, run.Records)
	})
}

func runsOf(warehouse *results.Warehouse, folder sweep.Folder) (map[string]*experiment.Run, error) {
	state, err := folder.Journal().Read()
	if err != nil || state.Outcome != "" || !state.Frozen {
		return nil, err
	}
	plan, err := folder.Plan(warehouse)
	if err != nil {
		return nil, err
	}
	byID := map[string]*experiment.Run{}
	for _, t := range state.Tasks {
		if t.Phase.Final() && t.Stored < t.Runs {
			continue
		}
		runs, err := folder.Work(plan, t.ID)
		if err != nil {
			return nil, err
		}
		for i, run := range runs {
			byID[plan.Scenarios[run.Scenario].Runs[run.Index].ID] = &runs[i]
		}
	}
	return byID, nil
}
