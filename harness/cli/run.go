package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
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
			return a.runnableNames(), cobra.ShellCompDirectiveDefault
		},
	}
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		f.formatGiven = command.Flags().Changed("format")
		if command.Flags().Changed("seed") {
			f.overrides.Seed = &seed
		}
		if err := f.placement.settle(f.dryRun); err != nil {
			return badInput(err)
		}
		return a.run(ctx, args, &f)
	})
	flags := command.Flags()
	countFlag(command, &f.workers, "workers", 100_000, "runs at a time (default: one for each core, and one in a Slurm task)")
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
	warehouse, err := a.openWarehouse()
	if err != nil {
		return err
	}
	experiments, err := a.buildAll(ctx, warehouse, args, f)
	if err != nil {
		return badInput(err)
	}
	if f.dryRun {
		return a.dryRun(ctx, warehouse, experiments, f)
	}
	var plans []*results.Plan
	for _, e := range experiments {
		plans = append(plans, e.Plan)
	}
	summaries := a.newClosing(plans, *f.format, f.formatGiven)
	failed := 0
	// What goes wrong with one experiment's files or analysis does not stop the next.
	var setbacks []error
	for _, e := range experiments {
		count, err := a.sweepInStages(ctx, warehouse, e, f)
		if errors.Is(err, errDetached) {
			continue
		}
		if err != nil && !errors.Is(err, results.ErrDamaged) {
			return errors.Join(append(setbacks, err)...)
		}
		failed += count
		if failed > 0 && f.failFast {
			break
		}
		if err == nil {
			err = a.analyse(ctx, warehouse, e.Plan, summaries, !f.noPlots)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			setbacks = append(setbacks, fmt.Errorf("%s: %w", e.Plan.Experiment, err))
		}
	}
	// A sweep leaves the files that it has just replaced, and one with nothing to do does not compact.
	if err := warehouse.Tidy(); err != nil {
		a.warn("tidying up failed, which harms no result: " + err.Error())
	}
	setbacks = append(setbacks, summaries.close())
	if failed > 0 {
		setbacks = append(setbacks, fmt.Errorf(
			`%d run(s) failed and will be tried again next time; see: gridsweep sql -w %s "select params, seed, error from runs where status = 'failed'"`,
			failed, shellWord(a.warehouseDir)))
	}
	return errors.Join(setbacks...)
}

// buildAll checks every spec and input before anything runs.
func (a *app) buildAll(ctx context.Context, warehouse *results.Warehouse, args []string, f *runFlags) ([]*experiment.Experiment, error) {
	if f.skipMalformed {
		f.overrides.Set = []spec.Assignment{{Key: "skip_malformed", Value: "true", Optional: true}}
	}
	for _, text := range f.set {
		key, value, ok := strings.Cut(text, "=")
		if !ok {
			return nil, fmt.Errorf("--set takes key=value, not %q", text)
		}
		f.overrides.Set = append(f.overrides.Set, spec.Assignment{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value)})
	}
	specs, err := a.loadSpecs(args, f.overrides)
	if err != nil {
		return nil, err
	}
	var shared simcore.Shared
	var experiments []*experiment.Experiment
	var warnings []string
	for _, s := range specs {
		e, err := experiment.Build(ctx, s, &shared)
		if err != nil {
			return nil, err
		}
		if err := warehouse.CheckPlan(e.Plan); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Source, err)
		}
		for _, warning := range e.Warnings {
			if len(warnings) < maxListed && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
		experiments = append(experiments, e)
	}
	a.warn(warnings...)
	return experiments, a.checkAnalyses(ctx, warehouse, specs, experiments)
}

// checkAnalyses tries each spec's figures and claims on the views that there will be once all have run.
func (a *app) checkAnalyses(ctx context.Context, warehouse *results.Warehouse, specs []*spec.Spec, experiments []*experiment.Experiment) error {
	for _, e := range experiments {
		warehouse = warehouse.Assuming(e.Plan)
	}
	var failures []error
	for i, e := range experiments {
		warnings, err := analysis.Check(ctx, warehouse, e.Plan)
		a.warn(warnings...)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", specs[i].Source, err))
		}
	}
	return errors.Join(failures...)
}

func (a *app) dryRun(ctx context.Context, warehouse *results.Warehouse, experiments []*experiment.Experiment, f *runFlags) error {
	out := table.NewWriter(a.stdout, *f.format, "experiment", "scenarios", "planned", "done", "to_do")
	var failures []error
	for _, e := range experiments {
		_, _, caughtUp := catchUp(ctx, warehouse, e)
		tasks, err := e.Pending(warehouse, f.rerun)
		if err := cmp.Or(caughtUp, err); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", e.Plan.Experiment, err))
			continue
		}
		planned, toCome := e.Plan.RunCount(), e.RunsToCome()
		out.Row(e.Plan.Experiment, len(e.Plan.Scenarios), planned+toCome, planned-len(tasks), len(tasks)+toCome)
	}
	return errors.Join(append(failures, out.Close())...)
}

// shellWord quotes text for a command that a message suggests.
func shellWord(text string) string {
	if text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-") == "" {
		return text
	}
	return slurm.Quote(text)
}
