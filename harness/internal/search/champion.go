package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// The margins, in standard errors, by which a challenger must beat the favourite.
const (
	// championMargin is for the champion against the centre. Both were named before the race, so neither has been picked for its luck.
	championMargin = 1
	// fieldMargin is for the others, the best of whom has been.
	fieldMargin = 3
	// safetyMargin is how far inside a constraint a mean must be.
	safetyMargin = 1
)

// crown chooses the champion among ranked contenders, which all have these replications.
func (s *searcher) crown(contenders []*Candidate, centre *Candidate, replications []int) {
	champion := s.result.Winner
	if champion != nil && champion.failed {
		s.dethroned = true
		s.result.Winner = s.bestSound()
		return
	}
	contenders = distinct(contenders)
	favourite := champion
	if slices.Contains(contenders, centre) && (champion == nil || !s.beats(champion, centre, championMargin)) {
		favourite = centre
	}
	// A race that the budget cut short may lack the champion, which then stays.
	isComparable := favourite != nil && favourite.hasAll(replications)
	if len(contenders) > 0 && (favourite == nil || isComparable && s.beats(contenders[0], favourite, fieldMargin)) {
		favourite = contenders[0]
	}
	s.result.Winner = favourite
}

// beats reports whether a challenger keeps the constraints better, or else costs less by a margin on the seeds that both have had.
func (s *searcher) beats(challenger, favourite *Candidate, margin float64) bool {
	ours, theirs := s.violation(challenger, challenger.replications), s.violation(favourite, favourite.replications)
	if ours > 0 || theirs > 0 {
		return ours < theirs
	}
	gaps := gapsOf(challenger, favourite)
	if len(gaps) == 0 {
		return false
	}
	standardError := math.Sqrt(s.noise.gap.value() / float64(len(gaps)))
	if len(gaps) == s.limit {
		standardError = 0
	}
	return stat.Mean(gaps, nil) < -margin*standardError
}

// gapsOf is a's cost less b's, in each replication that both have.
func gapsOf(a, b *Candidate) (gaps []float64) {
	for _, r := range a.replications {
		if other, has := b.outcomes[r]; has {
			gaps = append(gaps, a.outcomes[r].Cost-other.Cost)
		}
	}
	return gaps
}

// violation is how far a candidate's means may well be beyond the constraints. It is infinite for one that has failed.
func (s *searcher) violation(c *Candidate, replications []int) (total float64) {
	if c.failed {
		return math.Inf(1)
	}
	n := float64(len(replications))
	for i := range c.outcomes[replications[0]].Excess {
		var mean float64
		for _, r := range replications {
			mean += c.outcomes[r].Excess[i] / n
		}
		if i < len(s.noise.excess) && len(replications) != s.limit {
			mean += safetyMargin * math.Sqrt(s.noise.excess[i].value()/n)
		}
		total += max(0, mean)
	}
	return total
}

// noise is how much runs vary, as the candidates that ran again have lately shown.
type noise struct {
	// gap is for the difference in cost between two candidates on one seed, and excess for each constraint of one candidate.
	gap    variance
	excess []variance
}

func (n *noise) observe(finalists []*Candidate) {
	finalists = distinct(finalists)
	for i, c := range finalists {
		for _, other := range finalists[:i] {
			n.gap.add(gapsOf(c, other))
		}
		if len(c.replications) < 2 {
			continue
		}
		if n.excess == nil {
			n.excess = make([]variance, len(c.outcomes[c.replications[0]].Excess))
		}
		for k := range n.excess {
			var values []float64
			for _, r := range c.replications {
				values = append(values, c.outcomes[r].Excess[k])
			}
			n.excess[k].add(values)
		}
	}
}

// A variance pools samples, and forgets the older ones by degrees, since the noise changes as the search moves.
type variance struct{ squares, freedom float64 }

const memory = 0.9

func (v *variance) add(sample []float64) {
	if len(sample) < 2 {
		return
	}
	freedom := float64(len(sample) - 1)
	v.squares = memory*v.squares + freedom*stat.Variance(sample, nil)
	v.freedom = memory*v.freedom + freedom
}

// value is 0 until a sample has been added.
func (v variance) value() float64 {
	if v.freedom == 0 {
		return 0
	}
	return v.squares / v.freedom
}
