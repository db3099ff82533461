package steering

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

const hour = 3600

type siteSpec struct {
	name            string
	slots           int
	load, bandwidth float64
	price           float64 // per CPU-second
	quota           float64 // CPU-seconds
}

// A siteTable is a site as a spec writes it.
type siteTable struct {
	Name                          string
	Slots                         *int
	Load, Price, Quota, Bandwidth *float64
}

// defaultSites are the paper's loaded A and free B, and a cheap C to give the other objective a choice.
func defaultSites() []siteTable {
	return []siteTable{{Name: "A", Price: new(2.0)}, {Name: "B", Price: new(3.0)}, {Name: "C", Load: new(1.0), Price: new(1.0)}}
}

func valueOr[T int | float64](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

func readSites(params simcore.Params) ([]siteSpec, error) {
	tables := defaultSites()
	if params["sites"].IsSet() {
		tables = nil
		if err := params.Decode("sites", &tables); err != nil {
			return nil, err
		}
	}
	if len(tables) == 0 || len(tables) > 1000 {
		return nil, simcore.Errorf("sites", "there must be from 1 to 1000, not %d", len(tables))
	}
	var sites []siteSpec
	for i, table := range tables {
		s := siteSpec{
			name: cmp.Or(table.Name, fmt.Sprint("site ", i+1)), slots: valueOr(table.Slots, 8),
			load: valueOr(table.Load, 0), bandwidth: valueOr(table.Bandwidth, params["bandwidth"].Float()),
			price: valueOr(table.Price, 1) / hour, quota: valueOr(table.Quota, math.Inf(1)) * hour,
		}
		if i == 0 {
			s.load = valueOr(table.Load, params["load"].Float())
		}
		if fault := s.fault(sites); fault != "" {
			return nil, simcore.Errorf("sites", "%s: %s", s.name, fault)
		}
		sites = append(sites, s)
	}
	return sites, nil
}

func (s siteSpec) fault(earlier []siteSpec) string {
	switch {
	case slices.ContainsFunc(earlier, func(other siteSpec) bool { return other.name == s.name }):
		return "two sites have this name"
	case s.slots < 1:
		return "slots must be at least 1"
	case s.load < 0 || s.load > 1000:
		return "load must be from 0 to 1000"
	case s.price < 0:
		return "price must not be negative"
	case s.quota < 0:
		return "quota must not be negative"
	case s.bandwidth <= 0:
		return "bandwidth must be above 0"
	}
	return ""
}

// speed is the share of a CPU that a job gets beside that many other processes.
func speed(load float64) float64 { return 1 / (1 + load) }

// A site runs one task in each slot, by priority and then first come first served. It preempts none.
type site struct {
	siteSpec
	speed, used                float64
	down                       bool
	fetching, waiting, running []*task
	// machine is its scheduler, and isChanged says that it has begun the present instant.
	machine   sched.Simulation
	isChanged bool
	// turns counts the tasks that have joined its queue.
	turns int
	// proposed are the tasks that the optimiser has in mind for it, while it makes a job's new plan.
	proposed []*task

	// What the monitor saw at its last poll.
	seenSpeed float64
	seenDown  bool

	// When the load next changes, the site fails as planned or by chance, and it is repaired.
	nextLoad, plannedFailure, nextFailure, repair float64
	loads, failures                               *rand.Rand
}

// exponential draws the time to a random event whose mean may be unset, for never.
func exponential(mean simcore.Value, rng *rand.Rand) float64 {
	if !mean.IsSet() {
		return math.Inf(1)
	}
	return mean.Float() * rng.ExpFloat64()
}

func (s *site) tasks() []*task { return slices.Concat(s.running, s.waiting, s.fetching) }

// quotaEnd is when the running tasks will have used the quota up.
func (s *site) quotaEnd(now float64) float64 {
	if len(s.running) == 0 {
		return math.Inf(1)
	}
	return now + max(0, s.quota-s.used)/(s.speed*float64(len(s.running)))
}
