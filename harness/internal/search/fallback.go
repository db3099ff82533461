package search

import (
	"cmp"
	"math"
	"slices"
)

// fittingPasses is enough for the effects of candidates and of seeds to stop moving much.
const fittingPasses = 20

// bestSound returns the best of all the candidates that have run and never failed, or nil if there is none.
// It is for a search whose champion has been ruled out, which then has no other link to its earlier generations.
//
// Those generations ran on other seeds. So each cost is taken as the sum of a candidate's effect and a seed's, both are
// fitted, and candidates are ranked by their effect plus one standard error.
func (s *searcher) bestSound() *Candidate {
	effects := s.fitEffects()
	bound := func(c *Candidate) float64 {
		return effects[c] + math.Sqrt(s.noise.gap.value()/2/float64(len(c.replications)))
	}
	sound := slices.DeleteFunc(distinct(s.tried), func(c *Candidate) bool { return len(c.replications) == 0 })
	if len(sound) == 0 {
		return nil
	}
	return slices.MinFunc(sound, func(a, b *Candidate) int {
		return cmp.Or(
			cmp.Compare(s.violation(a, a.replications), s.violation(b, b.replications)),
			cmp.Compare(bound(a), bound(b)))
	})
}

// fitEffects finds each candidate's mean cost with the luck of its seeds taken out, by alternating least squares.
// A candidate that failed later still tells of the seeds on which it did not.
func (s *searcher) fitEffects() map[*Candidate]float64 {
	effects := map[*Candidate]float64{}
	luck := map[int]float64{}
	for range fittingPasses {
		residuals, counts := map[int]float64{}, map[int]float64{}
		for _, c := range s.tried {
			seeds := slices.DeleteFunc(slices.Clone(c.replications), func(r int) bool { return c.outcomes[r].Failed })
			effects[c] = 0
			for _, r := range seeds {
				effects[c] += (c.outcomes[r].Cost - luck[r]) / float64(len(seeds))
			}
			for _, r := range seeds {
				residuals[r] += c.outcomes[r].Cost - effects[c]
				counts[r]++
			}
		}
		for r, count := range counts {
			luck[r] = residuals[r] / count
		}
	}
	return effects
}
