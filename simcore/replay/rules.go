package replay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/slurm"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

var builtinPolicies = []struct {
	name   string
	config sched.Config
}{
	{"fcfs", sched.Config{Rule: sched.FCFS}},
	{"easy", sched.Config{Rule: sched.EASY}},
	{"easy-sjbf", sched.Config{Rule: sched.EASY, ShortestFirst: true}},
	{"conservative", sched.Config{Rule: sched.Conservative}},
	{"slurm", sched.Config{Rule: sched.Slurm, PolicyName: "slurm"}},
}

var policyName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

func (st Study) policyNames() []string {
	var names []string
	for _, builtin := range builtinPolicies {
		names = append(names, builtin.name)
	}
	for _, own := range st.Policies {
		names = append(names, own.Name())
	}
	return names
}

// paramsOf lists the parameters that a user's policy declares.
func paramsOf(own policy.Policy) []simcore.Param {
	if configurable, ok := own.(policy.Configurable); ok {
		return configurable.Params()
	}
	return nil
}

// rules are how a scenario schedules.
type rules struct {
	policy string
	// config lacks the machine, which comes with the jobs.
	config    sched.Config
	estimator joblog.Estimator
	// queueParam is the parameter that orders the queue: order or priority.
	queueParam string
	// These are what a user's policy adds to the runs' ids.
	extensions []string
	inputs     []simcore.File
}

func (st Study) rules(params simcore.Params) (rules, error) {
	names := st.policyNames()
	for i, name := range names {
		if !policyName.MatchString(name) {
			return rules{}, simcore.Errorf("policy", "this program has a policy named %q, which does not match [a-z][a-z0-9_-]*", name)
		}
		if slices.Index(names, name) < i {
			return rules{}, simcore.Errorf("policy", "this program has two policies named %s; rename yours", name)
		}
	}
	r := rules{policy: params["policy"].String(), estimator: joblog.Estimator(params["estimator"].String())}
	switch i := slices.Index(names, r.policy); {
	case i < 0:
		return rules{}, simcore.Errorf("policy", "there is no policy named %q", r.policy)
	case i < len(builtinPolicies):
		r.config = builtinPolicies[i].config
	default:
		own := st.Policies[i-len(builtinPolicies)]
		// Such a policy would compile, and its runs would share their state.
		if _, ok := own.(interface{ NewRun() policy.Policy }); ok {
			return rules{}, simcore.Errorf("policy", "%s has a method NewRun, which is never called; make it policy.Seeded", r.policy)
		}
		r.config = sched.Config{Rule: sched.Custom, Policy: own, PolicyName: r.policy}
	}
	err := r.readOrders(params)
	return r, err
}

// configurePolicy gives a user's policy, if that is the rule, the scenario's parameters.
func (r *rules) configurePolicy(params simcore.Params) error {
	own := r.config.Policy
	if own == nil {
		return nil
	}
	r.extensions = []string{versionOf(own)}
	if configurable, ok := own.(policy.Configurable); ok {
		configured, err := configurable.Configure(params)
		if err != nil {
			return err
		}
		own = configured
		r.extensions[0] = cmp.Or(versionOf(own), r.extensions[0])
	}
	if reader, ok := own.(policy.Reader); ok {
		r.inputs = reader.Inputs()
	}
	r.config.Policy = own
	return nil
}

// versionOf is empty for a policy that declares none.
func versionOf(own policy.Policy) string {
	if versioned, ok := own.(policy.Versioned); ok {
		return versioned.Version()
	}
	return ""
}

func (r *rules) areRandom() bool {
	if own, ok := r.config.Policy.(policy.Deterministic); ok && own.Deterministic() {
		return false
	}
	_, isSeeded := r.config.Policy.(policy.Seeded)
	return isSeeded || r.config.Rule == sched.Slurm
}

func (r *rules) usesEstimates() bool {
	return r.config.Rule != sched.FCFS || r.config.Order.Reads(formula.Predicted)
}

// setup describes one run to the scheduler.
func (s *scenario) setup(drawn sample, replication simcore.Replication) sched.Setup {
	setup := sched.Setup{Config: s.config, Jobs: drawn.jobs, Records: drawn.records, Links: drawn.links, NodeNeeds: drawn.needs}
	setup.Capacity = policy.Resources{Processors: s.processors, Memory: s.memory}
	if drawn.fit.nodes != nil {
		setup.Machine = drawn.fit.nodes.Machine
	}
	if s.config.Rule == sched.Slurm {
		phases := slurm.DrawPhases(replication.Stream("slurm timers"))
		setup.Slurm = &slurm.Config{Settings: s.site.Settings, Accounts: drawn.fit.nodes.Accounts, Phases: phases}
	}
	if s.estimator.Learns() {
		setup.Estimator = &sched.Estimator{Runtime: s.estimator.New(), Known: joblog.Submitted}
	}
	return setup
}

// schedule gives a schedule that is good until the simulation's next run.
func (s *scenario) schedule(
	ctx context.Context, simulation *sched.Simulation, setup sched.Setup, replication simcore.Replication,
) (schedule sched.Schedule, err error) {
	if own, ok := setup.Policy.(policy.Seeded); ok {
		setup.Policy, err = own.Begin(ctx, replication)
		if err != nil {
			return sched.Schedule{}, fmt.Errorf("the policy %s could not begin: %w", s.policy, err)
		}
		if closer, ok := setup.Policy.(io.Closer); ok {
			defer s.closePolicy(closer, &err)
		}
	}
	return simulation.Run(ctx, setup)
}

// closePolicy keeps the run's error if it has one.
func (r *rules) closePolicy(closer io.Closer, runErr *error) {
	err := closer.Close()
	if err != nil && *runErr == nil {
		*runErr = fmt.Errorf("at the end of the run the policy %s failed: %w", r.policy, err)
	}
}
