package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/google/renameio/v2"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
)

// A span is consecutive replications of one scenario.
type span struct {
	Scenario   int      `json:"scenario"`
	First      int      `json:"first"`
	Count      int      `json:"count"`
	Generation int      `json:"generation,omitempty"`
	Records    []string `json:"records,omitempty"`
	Probe      bool     `json:"probe,omitempty"`
}

// Program is the sweep's own copy of gridsweep, which exists from Freeze until the sweep ends.
func (f Folder) Program() string { return f.Path("gridsweep") }

// Open reports whether the sweep is frozen and has not ended, without reading its journal.
func (f Folder) Open() bool {
	_, err := os.Stat(f.Program())
	return err == nil
}

// Snapshot is the folder with the sweep's copy of the spec's programs. It exists from the sweep's start to its end.
func (f Folder) Snapshot() string { return f.Path("programs") }

// A Round is the runs that a sweep has planned at one time. Only a search and [precision] have more than one.
type Round struct {
	// Name is that of Task.Round.
	Name string
	Plan *results.Plan
	// Runs is by task id.
	Runs map[int][]experiment.Run
}

// SaveRound stores the version of a round's plan and each task's runs. It must come before the journal has the tasks.
func (f Folder) SaveRound(warehouse *results.Warehouse, round Round) error {
	version, err := versionOf(warehouse, round.Plan)
	if err != nil {
		return err
	}
	// The snapshot knows its files by the paths that the planner used, links and all.
	version.Dir = round.Plan.Dir
	if err := os.MkdirAll(f.Path("work", round.Name), 0o777); err != nil {
		return err
	}
	for task, runs := range round.Runs {
		if err := writeJSON(f.workPath(round.Name, task), spans(runs)); err != nil {
			return err
		}
	}
	return writeJSON(f.Path("work", round.Name, "plan.json"), version)
}

// LoadRound reads the plan of a saved round, and the runs of some of its tasks.
func (f Folder) LoadRound(warehouse *results.Warehouse, name string, tasks ...int) (round Round, err error) {
	refresh(f.Path("work"))
	version := &results.PlanVersion{Plan: &results.Plan{}}
	if err := readJSON(f.Path("work", name, "plan.json"), version); err != nil {
		return round, err
	}
	round = Round{Name: name, Runs: map[int][]experiment.Run{}}
	round.Plan, err = warehouse.LoadPlan(version)
	for _, task := range tasks {
		if err == nil {
			round.Runs[task], err = readRuns(f.workPath(name, task), round.Plan)
		}
	}
	return round, err
}

// Origin reads what the frozen sweep's experiment was built from.
func (f Folder) Origin() (origin spec.Origin, err error) {
	err = readJSON(f.Path("work", "origin.json"), &origin)
	return origin, err
}

// Freeze stores gridsweep itself, the spec and the present round, so that a later build or edit changes nothing in the sweep.
// It returns the bytes that a node must fetch, and the bytes a second at which the program was copied.
func (f Folder) Freeze(warehouse *results.Warehouse, origin spec.Origin, round Round) (payload int64, bandwidth float64, err error) {
	if err := f.SaveRound(warehouse, round); err != nil {
		return 0, 0, err
	}
	if err := writeJSON(f.Path("work", "origin.json"), origin); err != nil {
		return 0, 0, err
	}
	start := time.Now()
	payload, err = f.copyProgram()
	if err != nil {
		return 0, 0, fmt.Errorf("copy the program: %w", err)
	}
	bandwidth = float64(payload) / max(time.Since(start).Seconds(), 1e-3)
	for _, input := range round.Plan.Inputs {
		if info, err := os.Stat(experiment.Resolve(round.Plan.Dir, input.Path)); err == nil {
			payload += info.Size()
		}
	}
	return payload, bandwidth, nil
}

// versionOf finds the plan among the stored ones, of which another sweep may have added a newer.
func versionOf(warehouse *results.Warehouse, plan *results.Plan) (*results.PlanVersion, error) {
	versions, err := warehouse.History(plan.Experiment)
	if err != nil {
		return nil, err
	}
	for _, version := range slices.Backward(versions) {
		if version.Runs != plan.RunCount() {
			continue
		}
		stored, err := warehouse.LoadPlan(version)
		if err != nil {
			return nil, err
		}
		if slices.EqualFunc(stored.Scenarios, plan.Scenarios, func(a, b results.Scenario) bool { return slices.Equal(a.Runs, b.Runs) }) {
			return version, nil
		}
	}
	return nil, errors.New("the plan is no longer in the warehouse")
}

func (f Folder) copyProgram() (int64, error) {
	// This name still leads to the running program after a new build has taken its place.
	source, err := os.Open("/proc/self/exe")
	if err != nil {
		var path string
		path, err = os.Executable()
		if err == nil {
			source, err = os.Open(path)
		}
	}
	if err != nil {
		return 0, err
	}
	defer source.Close()
	target, err := renameio.NewPendingFile(f.Program(), renameio.WithTempDir(f.Path()), renameio.WithPermissions(0o755))
	if err != nil {
		return 0, err
	}
	defer func() { _ = target.Cleanup() }() // The error that matters is the first.
	size, err := io.Copy(target, source)
	if err != nil {
		return 0, err
	}
	return size, target.CloseAtomicallyReplace()
}

// Thaw removes what only an unfinished sweep needs.
func (f Folder) Thaw() error {
	return errors.Join(os.RemoveAll(f.Program()), os.RemoveAll(f.Path("work")), os.RemoveAll(f.Snapshot()))
}

func spans(runs []experiment.Run) []span {
	var all []span
	for _, run := range runs {
		if n := len(all); n > 0 {
			last := &all[n-1]
			follows := last.Scenario == run.Scenario && last.First+last.Count == run.Index
			if follows && last.Generation == run.Generation && last.Probe == run.Probe && slices.Equal(last.Records, run.Records) {
				last.Count++
				continue
			}
		}
		all = append(all, span{run.Scenario, run.Index, 1, run.Generation, run.Records, run.Probe})
	}
	return all
}

func (f Folder) workPath(round string, task int) string {
	return f.Path("work", round, strconv.Itoa(task)+".json")
}

// readRuns reads a task's runs, which are of that plan.
func readRuns(path string, plan *results.Plan) ([]experiment.Run, error) {
	var all []span
	if err := readJSON(path, &all); err != nil {
		return nil, err
	}
	var runs []experiment.Run
	for _, s := range all {
		if s.Scenario < 0 || s.Scenario >= len(plan.Scenarios) || s.First < 0 || s.Count > len(plan.Scenarios[s.Scenario].Runs)-s.First {
			return nil, fmt.Errorf("%s is damaged: it names runs that are not in the plan", path)
		}
		for i := range s.Count {
			runs = append(runs, experiment.Run{
				Scenario: s.Scenario, Index: s.First + i, Generation: s.Generation, Records: s.Records, Probe: s.Probe,
			})
		}
	}
	return runs, nil
}

// An Array tells the members of a Slurm job array what to do, so that they need not read the journal.
type Array struct {
	Settings Settings `json:"settings"`
	Round    string   `json:"round,omitempty"`
	// Tasks and Tries are by index in the array.
	Tasks []int `json:"tasks"`
	Tries []int `json:"tries"`
}

func (f Folder) arrayPath(name string) string { return f.Path("work", "array-"+name+".json") }

// SaveArray must come before the array is submitted.
func (f Folder) SaveArray(name string, array Array) error { return writeJSON(f.arrayPath(name), array) }

// DropArray makes sure that an array runs nothing, even if Slurm has it after all.
func (f Folder) DropArray(name string) error { return os.RemoveAll(f.arrayPath(name)) }

// LoadArray reads what SaveArray wrote.
func (f Folder) LoadArray(name string) (array Array, err error) {
	refresh(f.Path("work"))
	err = readJSON(f.arrayPath(name), &array)
	return array, err
}

// writeJSON is for a new file that nobody reads until the journal or Slurm tells them to.
func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}
