package experiment

import (
	"encoding/json"

	"github.com/gridsweep/gridsweep/simcore"
)

// These interfaces are all that the harness knows of the command study.

// A madeBySpec is a study whose parameters come from the spec, and whose runs name their own metrics.
type madeBySpec interface {
	// Setup is what a plan must store for WithSetup to make the study again.
	Setup() json.RawMessage
	WithSetup(setup json.RawMessage, params []simcore.Param) (simcore.Study, error)
}

// A detacher is a study whose results carry texts and files.
type detacher interface {
	Detach(*simcore.Result) (texts map[string]string, files map[string][]byte)
}

// An admitted is a study whose runs ask a supervisor in their context before they start a program.
type admitted interface{ AsksAdmission() }

// AsksAdmission reports whether the experiment's runs can be made to wait for memory.
func (e *Experiment) AsksAdmission() bool {
	_, asks := e.study.(admitted)
	return asks
}
