package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/runner"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

// runFlags are the options of run.
type runFlags struct {
	overrides                                       spec.Overrides
	set                                             []string
	workers                                         int
	rerun, dryRun, noPlots, failFast, skipMalformed bool
	format                                          *table.Format
	formatGiven                                     bool
	placement                                       placement
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	var seed int64
	command := &cobra.Command{
		Use:   "run SPEC...",
		Short: "Run spec files or built-in experiments, then analyse and draw",
		Long:  "Run spec files or built-in experiments, then analyse and draw.\nRuns that the warehouse already holds are not repeated.",
		Example: `  gridsweep run replay
  gridsweep run replay --name kth --set trace=KTH-SP2.swf.gz --set resample=weeks
  gridsweep run mine.toml --replications 100 --dry-run
  gridsweep run mine.toml --backend slurm --time 2h --detach`,
		Args: needs(1, math.MaxInt, "a spec file or the name of a built-in experiment; gridsweep list shows those"),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return runnableNames(), cobra.ShellCompDirectiveDefault
		},
	}
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		f.formatGiven = command.Flags().Changed("format")
		if command.Flags().Changed("seed") {
			f.overrides.Seed = &seed
		}
		err := f.placement.settle(f.dryRun)
		if err != nil {
			return badInput(err)
		}
		return a.run(ctx, args, &f)
	})
	flags := command.Flags()
	countFlag(command, &f.workers, "workers", 100_000, "runs at a time (default: one for each core, which in a Slurm task are those granted)")
	countFlag(command, &f.overrides.Replications, "replications", spec.MaxRuns, "replications of each scenario, in place of the spec's")
	flags.StringArrayVar(&f.set, "set", nil, "fix a parameter, even a swept one, as `key=value`; may be repeated")
	flags.Int64Var(&seed, "seed", 0, "the seed, in place of the spec's")
	flags.StringVar(&f.overrides.Name, "name", "", "the experiment's name, in place of the spec's")
	confidenceFlag(command, &f.overrides.Confidence, "the spec's")
	flags.BoolVar(&f.rerun, "rerun", false, "repeat finished runs too; the new results supersede the old")
	flags.BoolVar(&f.dryRun, "dry-run", false, "count the runs planned, done and to do, and write nothing")
	flags.BoolVar(&f.noPlots, "no-plots", false, "draw no figures, and write no report")
	flags.BoolVar(&f.failFast, "fail-fast", false, "stop at the first failed run")
	flags.BoolVar(&f.skipMalformed, "skip-malformed", false, "skip and count a trace's malformed records instead of refusing it")
	f.placement.addFlags(command)
	f.format = formatFlag(command)
	return command
}

func (a *app) run(ctx context.Context, args []string, f *runFlags) error {
	warehouse, err := a.openWarehouseFor(f.dryRun)
	if err != nil {
		return err
	}
	assignments, err := runner.ParseAssignments(f.set)
	if err != nil {
		return err
	}
	if f.skipMalformed {
		f.overrides.Set = []spec.Assignment{{Key: "skip_malformed", Value: "true", Optional: true}}
	}
	f.overrides.Set = append(f.overrides.Set, assignments...)
	r := a.runner(warehouse)
	experiments, err := r.Build(ctx, args, f.overrides)
	if err != nil {
		return err
	}
	if f.dryRun {
		return a.dryRun(ctx, r, experiments, f)
	}
	var plans []*results.Plan
	for _, e := range experiments {
		plans = append(plans, e.Plan)
	}
	screen := a.newClosing(plans, *f.format, f.formatGiven)
	options := runner.Options{
		Request: f.placement.Request, Rerun: f.rerun, Detach: f.placement.detach, Analysed: a.showing(ctx, screen, !f.noPlots),
	}
	options.Request.Settings.Workers = f.workers
	options.Request.Settings.FailFast = f.failFast
	err = r.Run(ctx, experiments, options)
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(err, screen.close())
}

func (a *app) dryRun(ctx context.Context, r *runner.Runner, experiments []*experiment.Experiment, f *runFlags) error {
	out := table.NewWriter(a.stdout, *f.format, "experiment", "scenarios", "planned", "done", "to_do")
	var failures []error
	for _, e := range experiments {
		count, err := r.Count(ctx, e, f.rerun)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", e.Plan.Experiment, err))
			continue
		}
		out.Row(e.Plan.Experiment, count.Scenarios, count.Planned, count.Done, count.ToDo)
	}
	return errors.Join(append(failures, out.Close())...)
}

// runnableNames are the built-in names and the spec files in this folder.
func runnableNames() []string {
	files, _ := filepath.Glob("*.toml") // The pattern is well formed.
	return append(runner.BuiltinNames(), files...)
}
