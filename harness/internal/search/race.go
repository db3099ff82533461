package search

import (
	"cmp"
	"math"
	"slices"
)

const (
	// growth is how many generations of the present size the runs spent so far would pay for.
	growth = 8
	// secondHeat is how many times the first heat's seeds the better half gets on top.
	secondHeat = 2
)

// generation races points, with the centre if there is one and the best of earlier generations, and crowns a champion.
// It returns the points from best to worst, or nil if outcomes are lacking or the budget ran out first.
func (s *searcher) generation(points [][]float64, centre *Candidate) [][]float64 {
	finalists := distinct([]*Candidate{s.result.Winner, centre, s.runnerUp})
	drawn := make([]*Candidate, len(points))
	for i, point := range points {
		drawn[i] = s.candidate(point)
	}
	field := distinct(slices.Concat(finalists, drawn))

	// A generation with both heats costs about twice the first heat.
	seeds := s.result.Runs / growth / (2 * len(field))
	first := s.takeSeeds(0, max(1, seeds))
	whole := s.heat(field, first)
	if s.waiting {
		return nil
	}
	field = slices.DeleteFunc(field, func(c *Candidate) bool { return !c.failed && !c.hasAll(first) })
	s.noise.observe(finalists)
	s.rank(field, first)
	contenders, all := slices.Clone(field), first
	if whole && seeds > 0 {
		contenders = distinct(slices.Concat(finalists, field[:(len(field)+1)/2]))
		all = slices.Concat(first, s.takeSeeds(len(first), secondHeat*seeds))
		whole = s.heat(contenders, all)
		if s.waiting {
			return nil
		}
		if !whole {
			contenders, all = slices.Clone(field), first
		}
		s.noise.observe(finalists)
		s.rank(contenders, all)
	}
	s.crown(contenders, centre, all)
	s.recordStep(field, first)
	if !whole {
		return nil
	}
	return s.order(points, distinct(slices.Concat(contenders, field)))
}

// recordStep notes how a ranked field did on some replications.
func (s *searcher) recordStep(field []*Candidate, replications []int) {
	champion := s.result.Winner
	if champion == nil || !champion.hasAll(replications) {
		return
	}
	behind := func(c *Candidate) float64 { return c.meanCost(replications) - field[0].meanCost(replications) }
	s.result.Steps = append(s.result.Steps, Step{s.result.Runs, behind(champion), behind(field[len(field)/2])})
}

// order sorts points as their candidates are ranked, and remembers the best of them for the next generation.
func (s *searcher) order(points [][]float64, ranked []*Candidate) [][]float64 {
	places := map[*Candidate]int{}
	for place, c := range ranked {
		places[c] = place + 1
	}
	place := func(point []float64) int { return cmp.Or(places[s.candidate(point)], math.MaxInt) }
	points = slices.Clone(points)
	slices.SortStableFunc(points, func(a, b []float64) int { return cmp.Compare(place(a), place(b)) })
	s.runnerUp = s.candidate(points[0])
	return points
}

// distinct keeps each candidate once, and none that is nil or has failed.
func distinct(candidates []*Candidate) (kept []*Candidate) {
	seen := map[*Candidate]bool{nil: true}
	for _, c := range candidates {
		if !seen[c] && !c.failed {
			seen[c] = true
			kept = append(kept, c)
		}
	}
	return kept
}

// takeSeeds returns more replications for a generation that has some already. They are
// new ones, unless there are only so many: then every generation goes through those in order.
func (s *searcher) takeSeeds(had, count int) (replications []int) {
	from, to := s.fresh, s.fresh+count
	if s.limit > 0 {
		from, to = had, min(had+count, s.limit)
	}
	s.fresh = to
	for r := from; r < to; r++ {
		replications = append(replications, r)
	}
	return replications
}

// heat runs whichever of these replications the candidates lack. It reports whether the budget allowed them all.
func (s *searcher) heat(candidates []*Candidate, replications []int) (whole bool) {
	var trials []Trial
	for _, c := range candidates {
		for _, r := range replications {
			if _, has := c.outcomes[r]; !has {
				trials = append(trials, Trial{c, r})
			}
		}
	}
	left := s.Budget - s.result.Runs
	whole = len(trials) <= left
	trials = trials[:min(len(trials), left)]
	if len(trials) == 0 {
		return whole
	}
	outcomes := s.evaluate(trials)
	if outcomes == nil {
		s.waiting = true
		return false
	}
	s.result.Runs += len(trials)
	for i, trial := range trials {
		trial.outcomes[trial.Replication] = outcomes[i]
		trial.replications = append(trial.replications, trial.Replication)
		trial.failed = trial.failed || outcomes[i].Failed
		s.noteLimit(outcomes[i])
	}
	return whole
}

// noteLimit keeps the most replications that any candidate has had. The limit is -1 until one is known.
func (s *searcher) noteLimit(outcome Outcome) {
	switch {
	case outcome.Failed:
	case outcome.Replications == 0:
		s.limit = 0
	case s.limit != 0:
		s.limit = max(s.limit, outcome.Replications)
	}
}

// rank sorts candidates on some replications: those within the constraints by cost, then the others by how far outside, then the failed.
func (s *searcher) rank(candidates []*Candidate, replications []int) {
	slices.SortStableFunc(candidates, func(a, b *Candidate) int {
		return cmp.Or(
			cmp.Compare(s.violation(a, replications), s.violation(b, replications)),
			cmp.Compare(a.meanCost(replications), b.meanCost(replications)))
	})
}

func (c *Candidate) hasAll(replications []int) bool {
	return !slices.ContainsFunc(replications, func(r int) bool {
		_, has := c.outcomes[r]
		return !has
	})
}

// meanCost is infinite for a candidate that has failed.
func (c *Candidate) meanCost(replications []int) (mean float64) {
	if c.failed {
		return math.Inf(1)
	}
	for _, r := range replications {
		mean += c.outcomes[r].Cost / float64(len(replications))
	}
	return mean
}
