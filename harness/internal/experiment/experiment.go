// Package experiment turns a spec into a plan of content-addressed runs, and executes one run at a time.
//
// Build expands a spec's axes into scenarios, has the study prepare a model for each, and names each run by a hash of
// all that its result depends on (identity.go). Pending compares those names with the warehouse, so a finished run is
// never repeated. Extend lets the plan grow by what the stored runs show, under [precision] or a search.
//
// Revive goes the other way, from a stored plan to models, for a Slurm task or a verification. It fails unless it arrives at
// the same run ids, which is how a changed program or input is caught before it can store a result under an old name.
//
// A plan names its files from the spec's folder (files.go). Recall revives one whose files may have moved, and Portable
// respells one for another machine.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// An Experiment is a plan with a prepared model for each scenario.
type Experiment struct {
	Plan *results.Plan
	// Warnings are the spec's and the models', each once.
	Warnings []string
	// Precision, if it has metrics, adds replications in stages.
	Precision spec.Precision

	// Origin is what the experiment was built from. It is empty in one that was revived.
	Origin spec.Origin
	// Snapshot has the files of the experiment's programs.
	Snapshot *command.Snapshot
	// Fingerprint is empty unless the plan grows in rounds. Two experiments with the same one ask for the same runs in every round.
	Fingerprint string

	shared      *simcore.Shared
	study       simcore.Study
	description simcore.Description
	scenarios   []scenario // in the order of Plan.Scenarios
	// longest has the limit on each scenario's length, which is 0 where it has none yet. It is nil if no run may be lengthened.
	longest []float64
	// designer is nil unless the experiment was built from a spec that asks a question.
	designer *designer
}

type scenario struct {
	model simcore.Model
	identity
}

// number is the Replication.Number of the run at a place among the scenario's.
func (s *scenario) number(run int) int {
	if s.model.Replications == 0 {
		return 0
	}
	return run + 1
}

// Build expands a spec and prepares every scenario. Any error but the context's is the user's input.
func Build(ctx context.Context, s *spec.Spec, shared *simcore.Shared) (*Experiment, error) {
	plan, err := newPlan(s)
	if err != nil {
		return nil, err
	}
	e := &Experiment{
		Plan: plan, Warnings: slices.Clone(s.Warnings), Precision: s.Precision,
		Origin: s.Origin, Snapshot: s.Snapshot, shared: shared, description: s.Description,
	}
	if plan.Question == "" {
		err = e.prepare(ctx, s.Study, shared)
	} else {
		err = e.design(ctx, s)
	}
	if err != nil {
		if blamed, ok := errors.AsType[*simcore.ParamError](err); ok && s.Places[blamed.Param] != "" {
			return nil, fmt.Errorf("%s: %w", s.Places[blamed.Param], err)
		}
		return nil, fmt.Errorf("%s: %w", s.Source, err)
	}
	e.forgetUnreadLength()
	e.collectWarnings()
	if err := e.checkIgnored(s); err != nil {
		return nil, err
	}
	if plan.Question == "" {
		if err := e.planReplications(s); err != nil {
			return nil, err
		}
	}
	plan.Warnings = e.Warnings[:min(len(e.Warnings), 100)]
	e.Fingerprint = fingerprint(s, plan)
	e.listProgramInputs()
	e.listFiles()
	e.listExtensions()
	detach(plan)
	return e, nil
}

func (e *Experiment) prepare(ctx context.Context, study simcore.Study, shared *simcore.Shared) error {
	e.study = study
	_, err := Interruptibly(ctx, func() (*Experiment, error) { return e, e.prepareScenarios(ctx, shared) })
	return err
}

func (e *Experiment) prepareScenarios(ctx context.Context, shared *simcore.Shared) (err error) {
	e.scenarios = make([]scenario, len(e.Plan.Scenarios))
	for i := range e.scenarios {
		e.scenarios[i], err = e.prepareOne(ctx, e.Plan.Scenarios[i].Values, shared)
		if err != nil {
			return err
		}
		e.Plan.Scenarios[i].SteadyState = e.scenarios[i].model.SteadyState
	}
	return nil
}

func (e *Experiment) prepareOne(ctx context.Context, values []simcore.Value, shared *simcore.Shared) (scenario, error) {
	params := e.params(values)
	model, err := prepareSafely(ctx, e.study, params, shared)
	err = errors.Join(err, ctx.Err())
	if err != nil {
		return scenario{}, err
	}
	identity, err := identify(e.description, params, model, e.Plan.Dir)
	return scenario{model, identity}, err
}

func prepareSafely(ctx context.Context, study simcore.Study, params simcore.Params, shared *simcore.Shared) (_ simcore.Model, err error) {
	defer catch(&err)
	return study.Prepare(ctx, params, shared)
}

// params names a scenario's values. A parameter that the plan lacks gets its default.
func (e *Experiment) params(values []simcore.Value) simcore.Params {
	params := make(simcore.Params, len(e.description.Params))
	for _, param := range e.description.Params {
		params[param.Name] = param.Default
	}
	for i, value := range values {
		params[e.Plan.Params[i].Name] = value
	}
	delete(params, e.Plan.Stage)
	return params
}

// Available is count, or the number of replications that a scenario has if that is less.
func (e *Experiment) Available(scenario, count int) int {
	if most := e.scenarios[scenario].model.Replications; most > 0 {
		return min(count, most)
	}
	return count
}

// Replicate plans that many replications of a scenario, or all that it has, or one if it has no randomness.
func (e *Experiment) Replicate(scenario, count int) {
	s := &e.scenarios[scenario]
	planned := &e.Plan.Scenarios[scenario]
	if s.model.Deterministic {
		planned.Runs = []results.PlannedRun{{ID: s.runID(0, 0)}}
		return
	}
	count = e.Available(scenario, count)
	added := max(0, count-len(planned.Runs))
	planned.Runs = slices.Grow(planned.Runs, added)
	// The ids share one block of memory, so that the garbage collector need not visit each.
	var ids strings.Builder
	ids.Grow(added * runIDLength)
	for len(planned.Runs) < count {
		seed := replicationSeed(e.Plan.Seed, len(planned.Runs)+1)
		ids.WriteString(s.runID(seed, s.number(len(planned.Runs))))
		planned.Runs = append(planned.Runs, results.PlannedRun{ID: ids.String()[ids.Len()-runIDLength:], Seed: seed})
	}
}

// Describe names a run for a message, with all that is needed to repeat it.
func (e *Experiment) Describe(run Run) string {
	seed := e.Plan.Scenarios[run.Scenario].Runs[run.Index].Seed
	return fmt.Sprintf("%s, replication %d, seed %d", analysis.ScenarioName(e.Plan, run.Scenario), run.Index+1, seed)
}
