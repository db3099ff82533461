// Package runner takes specs to results. It is all that the command line and harness.Runner have in common.
//
// Load reads specs, and Build expands them into experiments and checks all that can be checked before a run.
// Run then takes each experiment through three steps: it stores the plan, has an executor sweep the missing runs,
// and derives the summary and presents it.
//
// It reads no flag, prints nothing and never exits: what it has to say goes to its Listener.
package runner

import (
	"fmt"
	"io"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// MaxListed bounds every list of warnings, failures or scenarios in a message.
const MaxListed = 30

// A Runner works on one warehouse.
type Runner struct {
	Warehouse *results.Warehouse
	Studies   []simcore.Study
	// Stdin is the spec that is named "-".
	Stdin    io.Reader
	Listener Listener
}

// A Listener is told what a runner does.
type Listener interface {
	// Say takes a note or a warning for the user. It is not called while a meter is open.
	Say(line string)
	// Follow opens a meter for a sweep of that many runs.
	Follow(experiment string, runs int) Meter
	// Protect says that, until release is called, an interruption leaves finished runs to store or jobs to hand over.
	// The process should then not exit before the runner returns.
	Protect() (release func())
}

// A Meter shows how far a sweep has come. Its methods are called from many goroutines.
type Meter interface {
	// Add counts a run that has ended in this process.
	Add(failed bool)
	// Set counts all the runs of a sweep that is followed from afar, and gives the seconds left or NaN.
	Set(ended, failed int, left float64)
	// Resize changes the number of runs in all.
	Resize(runs int)
	Println(line string)
	// Stop returns how long the meter was open.
	Stop() time.Duration
}

// Host describes this process to an executor.
func (r *Runner) Host() executor.Host {
	return executor.Host{Warehouse: r.Warehouse, Studies: r.Studies, Say: r.Listener.Say}
}

func (r *Runner) say(format string, args ...any) { r.Listener.Say(fmt.Sprintf(format, args...)) }

func (r *Runner) warn(warnings ...string) {
	for _, warning := range warnings {
		r.say("warning: %s", warning)
	}
}
