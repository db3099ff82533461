package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

func (a *app) steerCommand() *cobra.Command {
	var verbs []string
	command := &cobra.Command{
		Use:   "steer",
		Short: "Pause, resume, kill, reprioritise or move a sweep's tasks",
		Long:  "Pause, resume, kill, reprioritise or move a sweep's tasks. No finished run is lost.",
		Example: `  gridsweep steer pause kth
  gridsweep steer priority kth --task 7,9-12 --to 10
  gridsweep steer move kth --to local`,
		Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("steer takes an order and a sweep; the orders are " + strings.Join(verbs, ", "))
			}
			return suggest.Unknown("order", args[0], verbs)
		},
	}
	for _, order := range []struct {
		verb      sweep.Verb
		short, to string
	}{
		{sweep.Pause, "Hold tasks where they are", ""},
		{sweep.Resume, "Let paused tasks go on", ""},
		{sweep.Kill, "Stop tasks for good, keeping their finished runs", ""},
		{sweep.Prioritise, "Change which tasks start first", "the `priority`, from -1000 to 1000; higher goes first"},
		{sweep.Move, "Send what is left of tasks to another site", "the `site`: local, or a Slurm partition"},
		{sweep.Optimise, "Let the optimiser move tasks between the sweep's sites", "the `objective`: fast, cheap or off"},
	} {
		verbs = append(verbs, string(order.verb))
		command.AddCommand(a.orderCommand(order.verb, order.short, order.to))
	}
	return command
}

// orderCommand is one order of steer. If it takes --to, to is the help for that flag.
func (a *app) orderCommand(verb sweep.Verb, short, to string) *cobra.Command {
	order := sweep.Order{Verb: verb}
	command := &cobra.Command{
		Use: string(verb) + " SWEEP", Short: short,
		Args: needs(1, 1, "one sweep, or its experiment's name"), ValidArgsFunction: a.completeSweeps,
		RunE: a.action(func(ctx context.Context, args []string) error {
			_, folder, err := a.findSweep(args[0])
			if err != nil {
				return err
			}
			steered, err := executor.Steer(ctx, folder, order)
			switch {
			case err != nil:
			case steered.Pending > 0:
				a.say("%s: %s is recorded for %s, and has yet to take effect on %d",
					steered.Sweep, verb, plural.Count(steered.Tasks, "task"), steered.Pending)
			default:
				a.say("%s: %s has taken effect on %s", steered.Sweep, verb, plural.Count(steered.Tasks, "task"))
			}
			return err
		}),
	}
	command.Flags().Func("task", "only these `tasks`, such as 3 or 1,5-8 (default: all)", func(text string) error {
		ids, err := sweep.ParseTasks(text)
		order.Tasks = append(order.Tasks, ids...)
		return err
	})
	if to != "" {
		command.Flags().StringVar(&order.To, "to", "", to)
		_ = command.MarkFlagRequired("to") // The flag exists.
	}
	return command
}
