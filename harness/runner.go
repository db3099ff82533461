// Package harness runs experiments from a Go program, as the gridsweep command does from a shell.
//
// A [Runner] loads specs, runs them on this machine's cores, tells how far they have come, and answers SQL over the
// results. It stores them in an ordinary warehouse, which the command can read, watch and steer. Slurm and detached
// sweeps start the program again, so a program that wants those passes its studies to cli.Main instead.
package harness

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/runner"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Runner runs experiments into one warehouse. It prints nothing.
// An error that comes from a spec or a query wraps [invalid.Err].
type Runner struct {
	// Warehouse is the folder of results. It is made when it is first needed.
	Warehouse string
	// Studies are those that specs may name, besides the command study.
	Studies []simcore.Study
	// Workers is the runs at a time, or 0 for one on each core.
	Workers int
	// Progress, if not nil, is called as runs end. It and Note are called one at a time, from any goroutine.
	Progress func(Progress)
	// Note, if not nil, is given each line that the command would write to standard error, warnings among them.
	Note func(line string)
}

// Progress is how far a sweep has come. It counts only the runs that were not yet stored.
// Under a search or [precision], Runs changes as the plan grows.
type Progress struct {
	Experiment string
	// Ended counts the Failed runs too.
	Runs, Ended, Failed int
}

// An Experiment is a spec that has been checked and is ready to run.
type Experiment struct{ built *experiment.Experiment }

// Name is the experiment's, and so that of its view.
func (e Experiment) Name() string { return e.built.Plan.Experiment }

// Load reads a spec file, a built-in experiment or a group of those, and checks every input, figure and claim.
// Each setting is a key=value that fixes a parameter, as the flag --set does. It writes nothing.
func (r *Runner) Load(ctx context.Context, name string, settings ...string) ([]Experiment, error) {
	inner, err := r.open()
	if err != nil {
		return nil, err
	}
	assignments, err := runner.ParseAssignments(settings)
	if err != nil {
		return nil, err
	}
	built, err := inner.Build(ctx, []string{name}, spec.Overrides{Set: assignments})
	var experiments []Experiment
	for _, e := range built {
		experiments = append(experiments, Experiment{e})
	}
	return experiments, err
}

// Run does the runs that the warehouse lacks, then stores each experiment's summary and writes its figures, tables and report.
// A failed run makes an error once the others are done. If ctx ends, the finished runs are stored and it returns.
func (r *Runner) Run(ctx context.Context, experiments ...Experiment) error {
	if r.Warehouse != "" {
		results.Migrate(r.Warehouse, (&listener{runner: r}).Say)
	}
	inner, err := r.open()
	if err != nil {
		return err
	}
	if r.Workers < 0 {
		return invalid.Errorf("a Runner cannot have %d workers", r.Workers)
	}
	var built []*experiment.Experiment
	for _, e := range experiments {
		built = append(built, e.built)
	}
	draw := func(outcomes *results.Outcomes, summary *analysis.Summary) error {
		e, err := report.Present(outcomes, summary, inner.Studies)
		if err != nil {
			return err
		}
		section, err := report.Publish(ctx, e)
		if section == nil {
			return err
		}
		for _, warning := range section.Omissions {
			inner.Listener.Say("warning: " + warning)
		}
		return err
	}
	settings := sweep.Settings{Workers: r.Workers, Embedded: true}
	request := executor.Request{Settings: settings, Sites: []sweep.Site{{Name: sweep.Local}}}
	return inner.Run(ctx, built, runner.Options{Request: request, Analysed: draw})
}

// Query runs SQL over the warehouse's views, also while experiments run, and passes the rows to read.
func (r *Runner) Query(ctx context.Context, sql string, read func(*results.Rows) error) error {
	inner, err := r.open()
	if err != nil {
		return err
	}
	return inner.Warehouse.Query(ctx, results.Query{SQL: sql, Analyser: analysis.Analyser()}, read)
}

func (r *Runner) open() (*runner.Runner, error) {
	if r.Warehouse == "" {
		return nil, invalid.Errorf("a Runner needs the folder of a warehouse")
	}
	studies := append(slices.Clip(r.Studies), command.Study{})
	if err := runner.CheckStudies(studies); err != nil {
		return nil, err
	}
	warehouse, err := results.Open(r.Warehouse)
	if err != nil {
		return nil, err
	}
	return &runner.Runner{Warehouse: warehouse, Studies: studies, Stdin: strings.NewReader(""), Listener: &listener{runner: r}}, nil
}

// A listener passes on to a Runner's functions, one call at a time. It is also the meter of the sweep under way.
type listener struct {
	runner *Runner

	mu       sync.Mutex
	progress Progress
	start    time.Time
}

func (l *listener) Say(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.runner.Note != nil {
		l.runner.Note(line)
	}
}

func (l *listener) Protect() (release func()) { return func() {} }

func (l *listener) Follow(experiment string, runs int) runner.Meter {
	l.start = time.Now()
	l.update(func(p *Progress) { *p = Progress{Experiment: experiment, Runs: runs} })
	return l
}

func (l *listener) Add(failed bool) {
	l.update(func(p *Progress) {
		p.Ended++
		if failed {
			p.Failed++
		}
	})
}

func (l *listener) Set(ended, failed int, _ float64) {
	l.update(func(p *Progress) { p.Ended, p.Failed = ended, failed })
}

func (l *listener) Resize(runs int) { l.update(func(p *Progress) { p.Runs = runs }) }

func (l *listener) Println(line string) { l.Say(line) }

func (l *listener) Stop() time.Duration { return time.Since(l.start) }

func (l *listener) update(change func(*Progress)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.progress
	change(&l.progress)
	if l.runner.Progress != nil && l.progress != before {
		l.runner.Progress(l.progress)
	}
}
