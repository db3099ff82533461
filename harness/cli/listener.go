package cli

import (
	"github.com/gridsweep/gridsweep/harness/internal/progress"
	"github.com/gridsweep/gridsweep/harness/internal/runner"
	"github.com/gridsweep/gridsweep/results"
)

// runner returns one that tells its news on standard error.
func (a *app) runner(warehouse *results.Warehouse) *runner.Runner {
	return &runner.Runner{Warehouse: warehouse, Studies: a.studies, Stdin: a.stdin, Listener: listener{a}}
}

type listener struct{ app *app }

func (l listener) Say(line string) { l.app.say("%s", line) }

func (l listener) Follow(experiment string, runs int) runner.Meter {
	return progress.Start(l.app.stderr, experiment, runs)
}

func (l listener) Protect() (release func()) { return l.app.finishFirst() }
