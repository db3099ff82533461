package experiment

import (
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/simcore"
)

func (e *Experiment) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	if !slices.Contains(e.Warnings, warning) {
		e.Warnings = append(e.Warnings, warning)
	}
}

// checkIgnored refuses a parameter that the spec sets and every scenario ignores. It only warns where that is no slip
// of the user's: a flag has changed what the spec is about, or serves several specs.
func (e *Experiment) checkIgnored(s *spec.Spec) error {
	counts := map[string]int{}
	var firsts []simcore.Ignored
	for i := range e.scenarios {
		for _, ignored := range e.scenarios[i].model.Ignored {
			if counts[ignored.Param] == 0 && s.Places[ignored.Param] != "" {
				firsts = append(firsts, ignored)
			}
			counts[ignored.Param]++
		}
		e.scenarios[i].model.Ignored = nil
	}
	for _, ignored := range firsts {
		name := ignored.Param
		place := s.Places[ignored.Param]
		overtaken := !s.SetByFlag(name) && slices.ContainsFunc(ignored.Because, s.SetByFlag)
		switch {
		case counts[name] < len(e.scenarios):
			// The scenarios that ignore it share their runs.
		case overtaken || slices.Contains(s.Optional, name):
			e.warn("%s: %s has no effect on %s: %s", place, name, s.Name, ignored.Reason)
		case slices.Contains(s.Others, name):
			return fmt.Errorf("%s: %s would have no effect: %s; %w", place, name, ignored.Reason, s.Unknown(name))
		default:
			return fmt.Errorf("%s: %s would have no effect: %s", place, name, ignored.Reason)
		}
	}
	return nil
}

// planReplications gives each scenario the spec's count. One that has only so many takes them all, unless the spec says otherwise.
func (e *Experiment) planReplications(s *spec.Spec) error {
	runs := 0
	for i := range e.scenarios {
		count := s.Replications
		has := e.scenarios[i].model.Replications
		switch {
		case has == 0 || len(s.Precision.Metrics) > 0:
		case !s.HasReplications:
			count = has
			e.Plan.Replications = max(e.Plan.Replications, has)
		case has < count:
			e.warn("%s: the workload has only %d replications, not %d", s.Source, has, count)
		case has > count:
			e.warn("%s: these are the first %d of the workload's %d replications; to run all, leave replications out", s.Source, count, has)
		}
		runs += e.Available(i, count)
		if runs > spec.MaxRuns {
			return fmt.Errorf("%s: the plan is past the limit of %d runs; set replications", s.Source, spec.MaxRuns)
		}
		e.Replicate(i, count)
	}
	return nil
}
