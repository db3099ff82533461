package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/outside"
	"github.com/gridsweep/gridsweep/harness/internal/python"
	"github.com/gridsweep/gridsweep/harness/internal/runner"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

func (a *app) pythonCommand() *cobra.Command {
	return &cobra.Command{
		Use: "python", Short: "Print the module for policies and learning agents in Python",
		Example: "  gridsweep python > gridsweep.py",
		Args:    needs(0, 0, "no arguments"),
		RunE: a.action(func(context.Context, []string) error {
			_, err := io.WriteString(a.stdout, python.Module)
			return err
		}),
	}
}

// episodesCommand is what the Python module's Env starts.
func (a *app) episodesCommand() *cobra.Command {
	command := &cobra.Command{Use: "episodes [SPEC]", Hidden: true, Args: needs(0, 1, "at most one spec")}
	settings := command.Flags().StringArray("set", nil, "fix a parameter, as `key=value`")
	reward := command.Flags().String("reward", "", "the `metric` that is an episode's reward")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		trainer := outside.NewTrainer(a.stdin, a.stdout)
		err := a.serveEpisodes(ctx, trainer, args, *settings, *reward)
		if err != nil {
			err = errors.Join(badInput(err), trainer.Refuse(err))
		}
		return err
	})
	return command
}

func (a *app) serveEpisodes(ctx context.Context, trainer *outside.Trainer, paths, settings []string, reward string) error {
	s, err := a.episodeSpec(trainer, paths, settings)
	if err != nil {
		return err
	}
	metric, err := rewardMetric(s.Description.Metrics, reward)
	if err != nil {
		return err
	}
	// Building it refuses whatever run would.
	shared := new(simcore.Shared)
	e, err := experiment.Build(ctx, s, shared)
	if err != nil {
		return err
	}
	if len(e.Plan.Scenarios) > 1 || e.Plan.Question != "" {
		return fmt.Errorf("%s has several scenarios, and episodes need one; give a value to each parameter that it varies", s.Source)
	}
	a.warn(e.Warnings...)
	params := simcore.Params{}
	for i, param := range e.Plan.Params {
		params[param.Name] = e.Plan.Scenarios[0].Values[i]
	}
	model, err := s.Study.Prepare(ctx, params, shared)
	if err != nil {
		return err
	}
	return trainer.Serve(ctx, model, params, metric)
}

// episodeSpec reads a spec of the study replay, if there is one, and makes the trainer its policy.
func (a *app) episodeSpec(trainer *outside.Trainer, paths, settings []string) (*spec.Spec, error) {
	assignments, err := runner.ParseAssignments(append(settings, "policy="+trainer.Name()))
	if err != nil {
		return nil, err
	}
	r := &runner.Runner{Stdin: strings.NewReader(`study = "replay"`)}
	for _, study := range a.studies {
		if replaying, ok := study.(replay.Study); ok {
			replaying.Policies = append(slices.Clip(replaying.Policies), trainer)
			r.Studies = append(r.Studies, replaying)
		}
	}
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	specs, err := r.Load(paths, spec.Overrides{Set: assignments, Replications: 1})
	if err != nil {
		return nil, err
	}
	return specs[0], nil
}

func rewardMetric(metrics []simcore.Metric, name string) (simcore.Metric, error) {
	var names []string
	for _, metric := range metrics {
		if metric.Name == name && metric.Better == "" {
			return metric, fmt.Errorf("%s cannot be the reward, since neither lower nor higher is better", name)
		}
		if metric.Name == name {
			return metric, nil
		}
		names = append(names, metric.Name)
	}
	return simcore.Metric{}, suggest.Unknown("metric", name, names)
}
