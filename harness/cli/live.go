package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
	"github.com/gridsweep/gridsweep/results"
)

// findSweep opens the warehouse, and returns its sweep of that name.
func (a *app) findSweep(name string) (*results.Warehouse, sweep.Folder, error) {
	warehouse, err := a.openWarehouse()
	if err != nil {
		return nil, sweep.Folder{}, err
	}
	all, err := sweep.List(warehouse.Dir(), "")
	if err != nil {
		return nil, sweep.Folder{}, err
	}
	folder, err := sweep.Find(all, name)
	return warehouse, folder, err
}

// internalCommand is what a sweep asks of its own copy of the program. It is not for users, and may change.
func (a *app) internalCommand() *cobra.Command {
	of := func(use string, count int, run func(context.Context, executor.Host, sweep.Folder, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Args: cobra.ExactArgs(count), RunE: a.action(func(ctx context.Context, args []string) error {
			defer a.finishFirst()()
			warehouse, folder, err := a.findSweep(args[0])
			if err != nil {
				return err
			}
			return run(ctx, a.runner(warehouse).Host(), folder, args[1:])
		})}
	}
	internal := &cobra.Command{Use: "internal", Hidden: true}
	internal.AddCommand(
		of("task SWEEP ARRAY INDEX", 3, func(ctx context.Context, host executor.Host, folder sweep.Folder, args []string) error {
			index, err := strconv.Atoi(args[1])
			if err != nil {
				return badInput(err)
			}
			return executor.RunMember(ctx, host, folder, args[0], index)
		}),
		of("watch SWEEP", 1, func(ctx context.Context, host executor.Host, folder sweep.Folder, _ []string) error {
			watcher := executor.Join(host, folder)
			watcher.Watcher = true
			_, err := watcher.Run(ctx)
			return err
		}),
	)
	return internal
}

func (a *app) completeSweeps(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	all, _ := sweep.List(a.warehouseDir, "") // With none, nothing is offered.
	for _, folder := range watch.Current(all) {
		names = append(names, folder.Name())
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
