// Package replay is the study that runs a job log, or generated jobs, through a batch scheduler or a grid of them.
// docs/reference/scheduling.md, docs/reference/grid.md and docs/reference/workloads.md state its rules.
//
// A scenario has one machine or several sites (members.go, local.go, package site), each with its rules (rules.go, orders.go).
// A run draws its jobs from a source (source.go, windows.go, generated.go), adjusts them (adjust.go) and drops those that
// cannot run (machine.go). Package sched or grid schedules them (schedule.go, routing.go). The outcome is measured by
// jobs (measure.go, census.go) and by stints (stints.go), written as records (records.go), and held against the log's own waits (logged.go).
// A user's metrics (own_metrics.go) are formulas of the finished jobs, and can be broken down (breakdown.go).
package replay

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/grid"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

// Study is trace replay.
type Study struct {
	// Policies are a user's own, which become further choices of the parameter policy.
	Policies []policy.Policy
	// Metrics are a user's own, and those that are to be broken down.
	Metrics []Metric
}

// Prepare implements simcore.Study.
func (st Study) Prepare(ctx context.Context, params simcore.Params, shared *simcore.Shared) (simcore.Model, error) {
	s, err := st.newScenario(ctx, params, shared)
	if err != nil {
		return simcore.Model{}, err
	}
	ignored, canonical := s.ignored(params), s.canonical(params)
	added, err := s.configurePolicies(withoutIgnored(params, ignored))
	if err != nil {
		return simcore.Model{}, err
	}
	added.versions = append(added.versions, s.original.Versions()...)
	added.versions = append(added.versions, s.own.versions()...)
	for _, m := range s.members {
		if m.cluster != nil {
			added.inputs = append(added.inputs, m.cluster.Inputs...)
		}
		if m.local.isLog() {
			added.inputs = append(added.inputs, m.local.file)
			added.versions = append(added.versions, m.local.log.Versions()...)
		}
	}
	warnings, err := s.warnings(params)
	return simcore.Model{
		Run: s.run, Warnings: warnings, Ignored: ignored, Canonical: canonical, Deterministic: !s.isRandom(), SteadyState: s.steady,
		Replications: s.replications, Extensions: added.versions, Inputs: added.inputs,
	}, err
}

func (st Study) newScenario(ctx context.Context, params simcore.Params, shared *simcore.Shared) (*scenario, error) {
	if err := st.checkPolicies(); err != nil {
		return nil, err
	}
	ms, sites, err := st.readMembers(params, shared)
	if err != nil {
		return nil, err
	}
	s := &scenario{
		adjustments: newAdjustments(params), yardstick: newYardstick(params), losses: newLosses(params), sites: sites,
		estimator: joblog.Estimator(params["estimator"].String()), maxRuntime: params["max_runtime"].Float(),
		failures: sched.Failures{MTBF: params["node_mtbf"].Float(), RepairTime: params["repair_time"].Float()},
	}
	s.own, err = st.readOwnMetrics(params)
	if err != nil {
		return nil, err
	}
	s.routing, err = st.readRouting(params)
	if err != nil {
		return nil, err
	}
	s.source, err = prepareSource(ctx, params, ms, shared)
	if err != nil {
		return nil, err
	}
	s.comparison = s.newComparison(params, shared)
	return s, cmp.Or(s.checkFailures(), s.prepareLocal(ctx, shared), s.readPower(params, shared))
}

// maxFailures is how many a run may expect while its jobs arrive.
const maxFailures = 1e8

func (s *scenario) checkFailures() error {
	if s.failures.MTBF == 0 {
		return nil
	}
	nodes := 0
	for _, fit := range s.fit.each {
		each := fit.processors
		if fit.nodes != nil {
			each = len(fit.nodes.Machine.Nodes)
		}
		nodes += len(fit.names) * each
	}
	if expected := float64(nodes) * (s.end - s.start) / s.failures.MTBF; expected > maxFailures {
		const form = "%d nodes would fail %.3g times while the jobs arrive, past the limit of %.3g, and long jobs could practically never finish"
		return simcore.Errorf("node_mtbf", form, nodes, expected, maxFailures)
	}
	return nil
}

// configurePolicies gives the users' policies among the rules and the routing the scenario's parameters.
func (s *scenario) configurePolicies(params simcore.Params) (added extensions, err error) {
	params["sites"] = s.sites
	for _, m := range s.members {
		m.config.Policy, err = added.configure(m.config.Policy, m.sees(params))
		if err != nil {
			return added, err
		}
	}
	s.routing.own, err = added.configure(s.routing.own, params)
	return added, err
}

func (s *scenario) isRandom() bool {
	anyMemberIs := s.members.any(func(m *member) bool { return m.isSlurm() || isRandom(m.config.Policy) || m.local.isGenerated() })
	return s.random || s.areRandom() || s.failures.MTBF > 0 || s.routing.isRandom() || anyMemberIs
}

type scenario struct {
	source
	adjustments
	yardstick
	comparison
	losses
	estimator  joblog.Estimator
	maxRuntime float64
	// failures lacks the random source.
	failures sched.Failures
	routing  routing
	own      ownMetrics
	power    power
	// sites is that parameter with no path in it.
	sites simcore.Value

	unshuffledMu sync.Mutex
	// unshuffled has the metrics of the log with its weeks in order, once a run has asked for them.
	unshuffled map[string]float64
}

// scratch is the memory of one run, which the next one reuses.
type scratch struct {
	jobs             []workloads.Job
	records          []workloads.Record
	simulation       sched.Simulation
	grid             grid.Grid
	waits, slowdowns []float64
	// isLent says that a result's deferred rows still read it.
	isLent bool
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (memory *scratch) release() {
	if !memory.isLent {
		scratches.Put(memory)
	}
}

func (s *scenario) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	memory := scratches.Get().(*scratch)
	defer memory.release()

	drawn, err := s.draw(ctx, memory.jobs[:0], replication)
	if err != nil {
		return simcore.Result{}, err
	}
	result, err := s.simulate(ctx, memory, drawn, replication)
	if err == nil && s.isShuffled {
		err = s.addUnshuffled(ctx, result.Metrics)
	}
	return result, err
}

func (s *scenario) simulate(ctx context.Context, memory *scratch, drawn sample, replication simcore.Replication) (simcore.Result, error) {
	if !drawn.isShared {
		memory.jobs = drawn.jobs
	}
	s.adjust(memory, &drawn, replication)
	if len(drawn.jobs) == 0 {
		return simcore.Result{}, errors.New("no job that was drawn can run on the machine")
	}
	var given joblog.Checksums
	for i := range drawn.jobs {
		job := &drawn.jobs[i]
		given.Add(job.Submit, job.Runtime, float64(job.Size))
	}
	o, err := s.scheduleDelayed(ctx, memory, drawn, replication)
	if err != nil {
		return simcore.Result{}, err
	}
	drawn.jobs = o.Jobs
	result := s.measure(ctx, memory, drawn, &o)
	if ctx.Err() != nil {
		return simcore.Result{}, ctx.Err()
	}
	time := s.clockOf(drawn)
	if err := checkCovered(&time, o.Jobs[0].Submit, o.Jobs[0].Submit+result.Metrics["makespan"]); err != nil {
		return simcore.Result{}, err
	}
	given.Report(result.Metrics)
	s.compare(memory, &result, drawn, &o.Schedule)
	accounts := newAccounts(&o)
	accounts.report(result.Metrics, &o)
	partitions := s.measureResources(result.Metrics, drawn, &o)
	result.Records = map[string]*simcore.Rows{}
	for _, name := range replication.Records {
		switch name {
		case "jobs":
			result.Records[name] = memory.lend(s.jobRows(drawn, &o))
		case "stints":
			result.Records[name] = memory.lend(stintRows(drawn, &o))
		case "sites":
			result.Records[name] = accounts.rows(&o)
		case "partitions":
			result.Records[name] = partitions
		}
	}
	err = s.measureOwn(ctx, &result, drawn, &o, replication.Records)
	return result, cmp.Or(ctx.Err(), err)
}

// addUnshuffled puts the means of simulating the log in its own order beside those of a resampling, whose intervals describe
// only the resampled model. The first replication computes them for all, so any randomness has a seed of its own.
func (s *scenario) addUnshuffled(ctx context.Context, metrics map[string]float64) error {
	s.unshuffledMu.Lock()
	defer s.unshuffledMu.Unlock()
	if s.unshuffled == nil {
		memory := scratches.Get().(*scratch)
		defer memory.release()
		result, err := s.simulate(ctx, memory, s.whole(), simcore.Replication{Seed: 1})
		if err != nil {
			return err
		}
		s.unshuffled = result.Metrics
	}
	for _, name := range []string{"mean_wait", "mean_bounded_slowdown", "mean_turnaround"} {
		metrics["unshuffled_"+name] = s.unshuffled[name]
	}
	return nil
}
