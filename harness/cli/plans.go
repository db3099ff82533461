package cli

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

func (a *app) plansCommand() *cobra.Command {
	var restore int
	command := &cobra.Command{
		Use:   "plans [EXPERIMENT]",
		Short: "List the warehouse's experiments, or the plans that one has had",
		Args:  needs(0, 1, "at most one experiment"), ValidArgsFunction: a.completeExperiments,
	}
	format := formatFlag(command)
	countFlag(command, &restore, "restore", math.MaxInt32, "make the plan of this number the experiment's current one again")
	command.RunE = a.action(func(_ context.Context, args []string) error {
		warehouse, err := a.openWarehouse()
		if err != nil {
			return err
		}
		if restore != 0 && len(args) == 0 {
			return invalid.Errorf("--restore needs the name of an experiment")
		}
		var versions []*results.PlanVersion
		if len(args) == 0 {
			// A damaged plan does not hide the others.
			versions, err = warehouse.Experiments()
		} else {
			versions, err = history(warehouse, args[0], restore)
		}
		if err != nil && len(versions) == 0 {
			return err
		}
		out := table.NewWriter(a.stdout, *format, "experiment", "plan", "study", "scenarios", "runs", "saved_at")
		for _, v := range versions {
			out.Row(v.Plan.Experiment, v.Number, v.Plan.Study, v.Scenarios, v.Runs, v.SavedAt)
		}
		return errors.Join(out.Close(), err)
	})
	return command
}

// history returns an experiment's plans, after restoring the one of that number if it is not 0.
func history(warehouse *results.Warehouse, name string, restore int) ([]*results.PlanVersion, error) {
	current, err := experimentsNamed(warehouse, name)
	if err != nil {
		return nil, err
	}
	name = current[0].Plan.Experiment
	versions, err := warehouse.History(name)
	if err != nil || restore == 0 {
		return versions, err
	}
	i := slices.IndexFunc(versions, func(v *results.PlanVersion) bool { return v.Number == restore })
	if i < 0 {
		return nil, invalid.Errorf("%s has no plan %d; its latest is %d", name, restore, current[0].Number)
	}
	plan, err := warehouse.LoadPlan(versions[i])
	if err != nil {
		return nil, err
	}
	_, err = warehouse.SavePlan(plan)
	if err != nil {
		return nil, err
	}
	return warehouse.History(name)
}
