package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
	"github.com/gridsweep/gridsweep/harness/internal/table"
)

func (a *app) statusCommand() *cobra.Command {
	var all, tasks, sites bool
	var log int
	command := &cobra.Command{
		Use:   "status [SWEEP]",
		Short: "Show how sweeps and their tasks are doing",
		Long:  "Show how sweeps and their tasks are doing. A SWEEP is named as kth.2, or as kth for that experiment's newest.",
		Example: `  gridsweep status
  gridsweep status kth --tasks
  gridsweep status kth --log 7 > task7.txt`,
		Args: needs(0, 1, "at most one sweep"), ValidArgsFunction: a.completeSweeps,
	}
	flags := command.Flags()
	format := formatFlag(command)
	flags.BoolVar(&all, "all", false, "show earlier sweeps too")
	flags.BoolVar(&tasks, "tasks", false, "show a row for each task")
	flags.BoolVar(&sites, "sites", false, "show a row for each site, with its use and cost")
	countFlag(command, &log, "log", sweep.MaxTasks, "print the output of this task of the sweep")
	command.MarkFlagsMutuallyExclusive("tasks", "sites", "log")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		if log > 0 && len(args) == 0 {
			return badInput(errors.New("--log needs the sweep that the task is of"))
		}
		views, err := a.views(ctx, args, all)
		switch {
		case err != nil:
			return err
		case log > 0:
			text, err := views[0].Output(log)
			if err == nil {
				_, err = io.WriteString(a.stdout, text)
			}
			return err
		case sites:
			return a.printSites(views, *format)
		}
		return a.printStatus(views, *format, tasks)
	})
	return command
}

// views reads the sweep that is named, or else the warehouse's.
func (a *app) views(ctx context.Context, names []string, all bool) ([]*watch.View, error) {
	var monitor watch.Monitor
	if len(names) > 0 {
		_, folder, err := a.findSweep(names[0])
		if err != nil {
			return nil, err
		}
		view, err := monitor.View(ctx, folder, time.Minute)
		return []*watch.View{view}, err
	}
	warehouse, err := a.openWarehouse()
	if err != nil {
		return nil, err
	}
	folders, err := sweep.List(warehouse.Dir(), "")
	if err == nil && len(folders) == 0 {
		a.say("the warehouse %s has no sweep", warehouse.Dir())
	}
	if !all {
		folders = watch.Current(folders)
	}
	var views []*watch.View
	for _, folder := range folders {
		view, err := monitor.View(ctx, folder, time.Minute)
		if err != nil {
			a.warn(folder.Name() + " is left out: " + err.Error())
		} else {
			views = append(views, view)
		}
	}
	return views, err
}

func (a *app) printSites(views []*watch.View, format table.Format) error {
	out := table.NewWriter(a.stdout, format, "sweep", "site", "tasks", "price", "quota_core_hours", "used_core_hours", "cost", "trouble")
	for _, view := range views {
		for _, site := range view.Sites {
			out.Row(view.Sweep.Sweep, site.Site, site.Tasks, site.Price, orNil(site.Quota), site.Used, site.Cost, site.Trouble)
		}
	}
	return out.Close()
}

func orNil[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}
