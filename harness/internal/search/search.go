// Package search looks for the best setting of a noisy function within a budget of runs.
// It knows nothing of plans or studies: a setting is a point in the unit cube, and whoever calls [Run] makes the runs.
//
// The search goes in generations. The first spreads candidates over the whole space. Each later one draws
// them from a distribution that has moved towards the better ones so far: CMA-ES for ranges (cma.go), and a
// probability for each choice (choices.go). The candidates of a generation then race on seeds that they share and
// that no earlier generation had, so that luck cancels and no seed is fitted to. As the search narrows, differences
// shrink beside the noise, so a generation gets more seeds, and only its better half gets most of them (race.go).
//
// One candidate is the champion, and runs again in every generation. The distribution's centre averages the
// luck of many runs away, so it takes over unless it is seen to be worse; any other must be clearly better (champion.go).
// A failed run rules its candidate out. If that is the champion, the best sound candidate so far takes its place (fallback.go).
//
// Nothing depends on the budget but where the search is cut off. So a larger budget asks for all
// the runs of a smaller one first, and the same outcomes always lead to the same next trials.
package search

import (
	"math/rand/v2"
	"slices"
)

// A Problem is what to search.
type Problem struct {
	// Choices has, for each dimension, its number of unordered choices, or 0 for a range.
	Choices []int
	// Key is equal for two points that stand for the same setting.
	Key func(point []float64) string
	// Budget is the most runs to make, and Batch the candidates of a generation.
	Budget, Batch int
	Rand          *rand.Rand
}

// DefaultBatch suits up to about ten dimensions, and fills a workstation.
const DefaultBatch = 16

// FirstRound is the number of runs that the first generation takes, and so the least budget.
func FirstRound(batch int) int { return 2 * batch }

// A Candidate is a setting, and what its runs have given.
type Candidate struct {
	// Point is in the unit cube. Choice i of n is at (i + 0.5) / n.
	Point []float64
	Key   string
	// outcomes is by replication, and replications lists its keys in order.
	outcomes     map[int]Outcome
	replications []int
	failed       bool
}

// A Trial is a run to make. Trials with the same replication, counted from 0, must share their random numbers.
type Trial struct {
	*Candidate
	Replication int
}

// An Outcome is what a trial gave.
type Outcome struct {
	// Cost is to be made least.
	Cost float64
	// Excess has, for each constraint, how far the run is beyond its bound; it is negative inside.
	Excess []float64
	// Failed rules the candidate out.
	Failed bool
	// Replications is how many the candidate has at all: 1 with no randomness, and 0 for no limit.
	Replications int
}

// An Evaluator gives the outcome of each trial, or nil if some are not known yet.
type Evaluator func([]Trial) []Outcome

// A Result is how far a search has come.
type Result struct {
	// Done says that the search has ended, and does not wait for outcomes.
	Done bool
	// Winner is nil if every candidate so far has failed.
	Winner *Candidate
	Runs   int
	Steps  []Step
}

// A Step is the end of a generation: the runs spent, and how much more than its best candidate
// the champion and the median one cost on its first seeds. Those seeds' luck cancels.
type Step struct {
	Runs             int
	Champion, Median float64
}

const (
	// maxIdle is how many generations in a row may ask for nothing new before a space is taken to be exhausted.
	maxIdle = 30
	// maxHopeless is how many first rounds may fail altogether before the fault is taken to lie elsewhere than in the candidates.
	maxHopeless = 3
)

// A searcher is the state of one search.
type searcher struct {
	Problem
	evaluate Evaluator
	// known has the candidates by key, and tried has them in the order in which they were proposed.
	known  map[string]*Candidate
	tried  []*Candidate
	result Result
	// waiting says that the evaluator lacked some outcome.
	waiting bool

	// limit is how many replications there are, or 0 for no limit. fresh is the first that no generation has had.
	limit, fresh int
	// runnerUp is the best of the last generation's drawn candidates.
	runnerUp *Candidate
	noise    noise
	// dethroned says that a champion has been ruled out by a failed run.
	dethroned bool
}

// Run searches until the budget is spent, or until the evaluator lacks an outcome. It can then be called again from the start.
func Run(problem Problem, evaluate Evaluator) Result {
	s := &searcher{Problem: problem, evaluate: evaluate, known: map[string]*Candidate{}, limit: -1}
	var proposer *proposer
	for idle := 0; idle < maxIdle && s.result.Runs < s.Budget; {
		before := s.result.Runs
		if proposer == nil {
			proposer = s.explore()
		} else if !s.refine(proposer) {
			proposer = nil
		}
		if s.waiting {
			return s.result
		}
		if s.result.Winner == nil && s.result.Runs >= maxHopeless*FirstRound(s.Batch) && len(s.result.Steps) == 0 {
			break
		}
		idle++
		if s.result.Runs > before {
			idle = 0
		}
	}
	if s.dethroned {
		s.result.Winner = s.bestSound()
	}
	s.result.Done = true
	return s.result
}

// explore races a Latin hypercube over the whole space, and starts a proposer from its best. It returns nil if all of them fail.
func (s *searcher) explore() *proposer {
	points := latinHypercube(s.Choices, FirstRound(s.Batch), s.Rand)
	ranked := s.generation(points, nil)
	if ranked == nil || s.candidate(ranked[0]).failed {
		return nil
	}
	return newProposer(s.Choices, s.Batch, ranked)
}

// refine races one generation and learns from it. It reports false once the proposer has closed in on a point.
func (s *searcher) refine(p *proposer) bool {
	ranked := s.generation(p.draw(s.Rand), s.candidate(p.centre()))
	if ranked == nil {
		return true
	}
	if s.candidate(ranked[0]).failed {
		return false
	}
	p.learn(ranked)
	return !p.converged()
}

// candidate returns the one candidate that stands for a point's setting.
func (s *searcher) candidate(point []float64) *Candidate {
	key := s.Key(point)
	if s.known[key] == nil {
		s.known[key] = &Candidate{Point: slices.Clone(point), Key: key, outcomes: map[int]Outcome{}}
		s.tried = append(s.tried, s.known[key])
	}
	return s.known[key]
}

// latinHypercube cuts each dimension into as many equal parts as there are points, and uses each part once.
func latinHypercube(choices []int, count int, rng *rand.Rand) [][]float64 {
	points := make([][]float64, count)
	for _, n := range choices {
		for i, part := range rng.Perm(count) {
			u := (float64(part) + rng.Float64()) / float64(count)
			if n > 0 {
				u = placeOf(choiceAt(u, n), n)
			}
			points[i] = append(points[i], u)
		}
	}
	return points
}
