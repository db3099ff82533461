// Package command is the study that sweeps any program. docs/command.md describes
// what the program is given and what it must print.
//
// Preparing a scenario fills in the placeholders, and finds and hashes the program and its files, so that they count in
// the runs' ids (resolve.go). A run then waits for a Supervisor's admission, starts the program in a new folder, and reads
// metrics from its last line (output.go) and files from the folder (keep.go).
//
// Each program has a process group of its own, so that a timeout can kill all of it. That puts it out of reach of the
// signals that this process gets, so guard.go passes on a pause, and sees that nothing outlives a kill.
package command

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/simcore"
)

// Name is the study's name in a spec.
const Name = "command"

// Study is a program with the parameters that its spec gives it.
type Study struct {
	Config
	Params []simcore.Param
}

// Config is a spec's keys for the study. Plans store it as JSON.
type Config struct {
	// Argv may hold placeholders, and so may Inputs.
	Argv   []string `json:"argv"`
	Inputs []string `json:"inputs,omitempty"`
	// Keep has the patterns of the files that a run leaves in its folder and that are stored with it.
	Keep []string `json:"keep,omitempty"`
	// Dir is the spec's folder, as an absolute path.
	Dir     string            `json:"dir"`
	Timeout time.Duration     `json:"timeout"`
	Retries int               `json:"retries,omitempty"`
	Units   map[string]string `json:"units,omitempty"` // by metric
}

// Describe implements simcore.Study.
func (s Study) Describe() simcore.Description {
	const doc = "Any program that prints its metrics as a JSON object on its last line."
	d := simcore.Description{Name: Name, Version: "1", Params: s.Params, Doc: doc}
	for _, name := range slices.Sorted(maps.Keys(s.Units)) {
		d.Metrics = append(d.Metrics, simcore.Metric{Name: name, Unit: s.Units[name], Headline: true})
	}
	return d
}

// Setup is the configuration as a plan stores it.
func (s Study) Setup() json.RawMessage { return json.RawMessage(simcore.Data(s.Config).String()) }

// WithSetup returns the study of a stored plan.
func (Study) WithSetup(setup json.RawMessage, params []simcore.Param) (simcore.Study, error) {
	made := Study{Params: params}
	err := json.Unmarshal(setup, &made.Config)
	return made, err
}

// AsksAdmission marks the study as one whose runs obey a Supervisor.
func (Study) AsksAdmission() {}

// Prepare implements simcore.Study.
func (s Study) Prepare(_ context.Context, params simcore.Params, shared *simcore.Shared) (simcore.Model, error) {
	p, err := s.resolve(params, shared)
	if err != nil {
		return simcore.Model{}, simcore.Errorf(Name, "%w", err)
	}
	model := simcore.Model{Run: p.run, SteadyState: true, Extensions: []string{p.identity}, Inputs: p.files()}
	used := Placeholders(slices.Concat(s.Argv, s.Inputs))
	if !slices.Contains(used, seedName) {
		model.Warnings = append(model.Warnings,
			"the command has no {seed}; unless it reads GRIDSWEEP_SEED, its runs cannot be repeated or paired")
	}
	for _, param := range s.Params {
		if !slices.Contains(used, param.Name) {
			model.Warnings = append(model.Warnings,
				fmt.Sprintf("the command has no {%s}; it can find that parameter only in GRIDSWEEP_PARAMS", param.Name))
		}
	}
	return model, nil
}
