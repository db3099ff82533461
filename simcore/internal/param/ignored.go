package param

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
)

// An Audit collects the parameters that a scenario sets to no effect.
type Audit struct {
	Declared []simcore.Param
	Given    simcore.Params
	Ignored  []simcore.Ignored
}

// Note lists the named parameters if ignored is true. because is the parameter whose value makes it so,
// and reason is for the user. One that is at its default asks for nothing, and is left out, as is one that is listed already.
func (a *Audit) Note(ignored bool, because, reason string, names ...string) {
	for _, declared := range a.Declared {
		if !ignored || !slices.Contains(names, declared.Name) || a.Given[declared.Name] == declared.Default {
			continue
		}
		if !slices.ContainsFunc(a.Ignored, func(listed simcore.Ignored) bool { return listed.Param == declared.Name }) {
			a.Ignored = append(a.Ignored, simcore.Ignored{Param: declared.Name, Because: []string{because}, Reason: reason})
		}
	}
}

// NoteLogOnly lists, unless the scenario reads a log, the parameters that say how to read one and any others that are named.
func (a *Audit) NoteLogOnly(readsLog bool, names ...string) {
	a.Note(!readsLog, "trace", "it is for a log, and the jobs are generated", append(names, "columns", "skip_malformed")...)
}
