// Package command is the study that sweeps any program. docs/guides/command.md describes
// what the program is given and what it must print.
//
// Preparing a scenario fills in the placeholders, and finds and hashes the program and its files, so that they count in
// the runs' ids (resolve.go). Those include the modules that its scripts load (modules.go). A Snapshot keeps them as they
// were then. A run waits for a Supervisor's admission, starts the program from the snapshot in a new folder, and reads
// metrics from its last line (output.go) and files from the folder (keep.go).
//
// Each program has a process group of its own, so that a timeout can kill all of it. That puts it out of reach of the
// signals that this process gets, so guard.go passes on a pause, and sees that nothing outlives a kill.
package command

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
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
	// Dir is the spec's folder, as an absolute path. Only the plans of earlier releases store it.
	Dir     string        `json:"dir,omitempty"`
	Timeout time.Duration `json:"timeout"`
	Retries int           `json:"retries,omitempty"`
	// Units has an entry, which may be empty, for each metric that the spec declares.
	Units map[string]string `json:"units,omitempty"`
	// Better says which way each metric improves, and Length names the parameter that sets how long a run is.
	Better map[string]simcore.Direction `json:"better,omitempty"`
	Length string                       `json:"length,omitempty"`

	// Snapshot is shared by all the programs of one experiment.
	Snapshot *Snapshot `json:"-"`
}

// Describe implements simcore.Study.
func (s Study) Describe() simcore.Description {
	const doc = "Any program that prints its metrics as a JSON object on its last line."
	d := simcore.Description{Name: Name, Version: "1", Params: s.Params, Doc: doc, Length: s.Length}
	for _, name := range slices.Sorted(maps.Keys(s.Units)) {
		d.Metrics = append(d.Metrics, simcore.Metric{Name: name, Unit: s.Units[name], Better: s.Better[name], Headline: true})
	}
	return d
}

// Prepare implements simcore.Study.
func (s Study) Prepare(_ context.Context, params simcore.Params, _ *simcore.Shared) (simcore.Model, error) {
	p, err := s.resolve(params)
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

// settingsExtensions are those of files that say how a program is to behave, as opposed to what it works on.
var settingsExtensions = []string{".toml", ".yaml", ".yml", ".conf", ".ini", ".cfg"}

// DataFile finds the file of data that a parameter's value selects among a scenario's inputs, as "{data}" or "logs/{site}.swf" do.
// A script or a file of settings is not data.
func (s Study) DataFile(param string, value simcore.Value, inputs []simcore.File) (simcore.File, bool) {
	for _, template := range slices.Concat(s.Argv[1:], s.Inputs) {
		if !slices.Contains(Placeholders([]string{template}), param) {
			continue
		}
		text := Expand(template, func(string) string { return value.String() })
		_, afterKey, _ := strings.Cut(text, "=")
		for _, file := range inputs[1:] {
			isNamed := file.Path == absolute(s.Dir, text) || file.Path == absolute(s.Dir, afterKey) ||
				filepath.Dir(file.Path) == absolute(s.Dir, text)
			if isNamed && !isSource(file.Path) && !slices.Contains(settingsExtensions, filepath.Ext(file.Path)) {
				return file, true
			}
		}
	}
	return simcore.File{}, false
}
