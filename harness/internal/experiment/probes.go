package experiment

import (
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

const (
	// leastProbes is enough that a simulator which fails every second run stops a sweep once in a million times.
	leastProbes = 20
	// maxProbedLevels is the most levels of one parameter that each get a probe. One with more is a sample or a fine range.
	maxProbedLevels = 50
)

// putProbesFirst marks some of the runs as probes, and moves them to the front. The other runs keep their order.
//
// Probes are runs that have never been tried, if there are enough, so that a sweep which was stopped gets further the next time.
func putProbesFirst(runs []Run, outcomes *results.Outcomes) {
	isUntried := func(run Run) bool { return !outcomes.Run(run.Scenario, run.Index).Failed() }
	available := make([]int, len(outcomes.Plan().Scenarios))
	untried := 0
	for _, run := range runs {
		if isUntried(run) {
			available[run.Scenario]++
			untried++
		}
	}
	if untried < leastProbes {
		// All are tried again, to the end: the user has seen how they fail.
		return
	}
	quota := probesByScenario(outcomes.Plan(), available)
	var probes []Run
	rest := runs[:0]
	for _, run := range runs {
		if quota[run.Scenario] > 0 && isUntried(run) {
			quota[run.Scenario]--
			run.Probe = true
			probes = append(probes, run)
		} else {
			rest = append(rest, run)
		}
	}
	copy(runs[len(probes):], rest)
	copy(runs, probes)
}

// probesByScenario says how many probes each scenario gets, of the runs that it has available.
// Every level of every swept parameter gets one, so that a sweep never stops because a single level is broken.
func probesByScenario(plan *results.Plan, available []int) []int {
	// A fixed shuffle keeps the probes from falling in step with an axis.
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(available))
	order = slices.DeleteFunc(order, func(s int) bool { return available[s] == 0 })
	quota := make([]int, len(available))
	total := 0
	for _, p := range plan.Swept() {
		probed := map[simcore.Value]bool{}
		for _, s := range order {
			level := plan.Scenarios[s].Values[p]
			probed[level] = probed[level] || quota[s] > 0
		}
		for _, s := range order {
			if level := plan.Scenarios[s].Values[p]; !probed[level] && len(probed) <= maxProbedLevels {
				probed[level] = true
				quota[s]++
				total++
			}
		}
	}
	for most := 1; total < leastProbes; most++ {
		for _, s := range order {
			if total < leastProbes && quota[s] < min(most, available[s]) {
				quota[s]++
				total++
			}
		}
	}
	return quota
}
