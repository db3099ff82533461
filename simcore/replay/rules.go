package replay

import (
	"context"
	"regexp"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/batch"
	"github.com/gridsweep/gridsweep/simcore/internal/dispatch"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

var builtinPolicies = []struct {
	name string
	rule func() dispatch.Rule
}{
	{"fcfs", dispatch.FCFS},
	{"easy", dispatch.EASY},
	{"easy-sjbf", dispatch.EASYShortestFirst},
	{"conservative", dispatch.Conservative},
}

// plainPolicies have a faster scheduler for the queue in arrival order, fixed estimates and no memory.
var plainPolicies = map[string]batch.Policy{"fcfs": batch.FCFS, "easy": batch.EASY}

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
	newRule    func() dispatch.Rule
	order      dispatch.Order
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
	r := rules{
		policy: params["policy"].String(), estimator: joblog.Estimator(params["estimator"].String()),
		order: dispatch.Order(max(0, slices.Index(dispatch.OrderNames, params["order"].String()))),
	}
	switch i := slices.Index(names, r.policy); {
	case i < 0:
		return rules{}, simcore.Errorf("policy", "there is no policy named %q", r.policy)
	case i < len(builtinPolicies):
		r.newRule = builtinPolicies[i].rule
	default:
		own := st.Policies[i-len(builtinPolicies)]
		r.newRule, r.extensions = func() dispatch.Rule { return dispatch.Custom(own) }, []string{""}
		if versioned, ok := own.(policy.Versioned); ok {
			r.extensions[0] = versioned.Version()
		}
	}
	return r, nil
}

func (r *rules) usesEstimates() bool { return r.policy != "fcfs" || r.order != dispatch.Arrival }

func (s *scenario) schedule(ctx context.Context, fast *batch.Scheduler, drawn sample) (dispatch.Schedule, error) {
	if plain, ok := plainPolicies[s.policy]; ok && s.order == dispatch.Arrival && s.memory == 0 && !s.estimator.Learns() {
		schedule, err := fast.Run(ctx, drawn.jobs, s.original.Processors, plain)
		return dispatch.Schedule{Schedule: schedule}, err
	}
	setup := dispatch.Setup{
		Jobs: drawn.jobs, Records: drawn.records, Order: s.order,
		Capacity: policy.Resources{Processors: s.original.Processors, Memory: s.memory},
	}
	if s.estimator.Learns() {
		setup.Estimator = s.estimator.New()
	}
	return dispatch.Run(ctx, setup, s.newRule())
}
