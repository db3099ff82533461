package replay

import (
	"context"
	"regexp"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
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

// rules are how a scenario schedules.
type rules struct {
	policy     string
	config     sched.Config
	estimator  joblog.Estimator
	extensions []string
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
		r.config = sched.Config{Rule: sched.Custom, Policy: own, PolicyName: r.policy}
		r.extensions = []string{""}
		if versioned, ok := own.(policy.Versioned); ok {
			r.extensions[0] = versioned.Version()
		}
	}
	order, err := formula.Parse(params["order"].String(), nil)
	r.config.Order = order
	r.config.BackfillOrder = order
	return r, err
}

func (r *rules) usesEstimates() bool {
	return r.policy != "fcfs" || r.config.Order.Reads(formula.Predicted)
}

func (s *scenario) schedule(ctx context.Context, simulation *sched.Simulation, drawn sample) (sched.Schedule, error) {
	setup := sched.Setup{Config: s.config, Jobs: drawn.jobs, Records: drawn.records}
	setup.Capacity = policy.Resources{Processors: s.original.Processors, Memory: s.memory}
	if stateful, ok := setup.Policy.(policy.Stateful); ok {
		setup.Policy = stateful.NewRun()
	}
	if s.estimator.Learns() {
		setup.Estimator = &sched.Estimator{Runtime: s.estimator.New(), Known: joblog.Submitted}
	}
	return simulation.Run(ctx, setup)
}
