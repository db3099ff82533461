package estimate

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// Best returns the most accurate estimator here. Each recent job suggests a runtime, and
// Best answers the one with the highest expected Accuracy. How far to trust a suggestion,
// by its age and likeness, is learnt from the outcomes, so it adapts to each site.
// About half of all jobs outlive the answer, so it is no time limit.
func Best() Runtime { return &best{users: map[Label][]precedent{}, trust: newTrust()} }

type best struct {
	users  map[Label][]precedent // in the order that they ended
	anyone []precedent
	trust  trust

	suggestions []suggestion
	votes       []vote
}

const (
	// The user's last ownJobs make suggestions, and so do anyone's last otherJobs.
	ownJobs, otherJobs = 64, 8
	// keptJobs is far more, so that a job that waited long still finds those that came before it.
	keptJobs = 1 << 14
)

func (b *best) Predict(job Job) float64 {
	if len(b.anyone) == 0 {
		return uninformed(job)
	}
	b.suggest(job, b.users[job.User], b.anyone)
	b.trust.weigh(b.suggestions)
	b.votes = b.votes[:0]
	for i := range b.suggestions {
		// Sorting is most of the cost, and most suggestions have next to no weight.
		if s := &b.suggestions[i]; s.weight > 1e-4 {
			b.votes = append(b.votes, vote{runtime: s.runtime, weight: s.weight})
		}
	}
	return mostAccurate(b.votes)
}

func (b *best) Observe(outcome Outcome) {
	outcome.Runtime = max(outcome.Runtime, shortest)
	// To learn from what Predict saw, leave out whatever ended after the submission.
	known := func(past []precedent) []precedent {
		return past[:sort.Search(len(past), func(i int) bool { return past[i].End > outcome.Submit })]
	}
	own := b.users[outcome.User]
	if b.suggest(outcome.Job, known(own), known(b.anyone)); len(b.suggestions) > 1 {
		b.trust.learn(b.suggestions, outcome.Runtime)
	}
	latest := newPrecedent(outcome, known(own))
	keep := func(past []precedent) []precedent { return append(past[max(0, len(past)-keptJobs):], latest) }
	b.users[outcome.User], b.anyone = keep(own), keep(b.anyone)
}

type vote struct {
	runtime, weight float64
	above           float64 // the sum of weight / runtime from this vote up
}

// mostAccurate returns the p that maximises the sum of weight · min(p, r) / max(p, r). Between
// two runtimes that sum is below/p + above·p, which is convex, so p is one of them.
func mostAccurate(votes []vote) float64 {
	slices.SortFunc(votes, func(a, b vote) int { return cmp.Compare(a.runtime, b.runtime) })
	for i, above := len(votes)-1, 0.0; i >= 0; i-- {
		above += votes[i].weight / votes[i].runtime
		votes[i].above = above
	}
	below, answer, highest := 0.0, 0.0, math.Inf(-1)
	for _, v := range votes {
		if expected := below/v.runtime + v.above*v.runtime; expected > highest {
			answer, highest = v.runtime, expected
		}
		below += v.weight * v.runtime
	}
	return answer
}
