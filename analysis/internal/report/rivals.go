package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/simcore"
)

// A rivalry sets the levels of one dimension against each other, in each combination of the other swept parameters.
type rivalry struct {
	// title names the dimension, and names its levels.
	title string
	names []string
	// cases has, for each combination with two levels or more, the scenario of each level that the plan has.
	cases []map[int]int
}

// rivalry is that of the dimension at an index. It has no case if the index is -1.
func (e *Experiment) rivalry(dimensions []design.Dimension, index int) (r rivalry) {
	if index < 0 {
		return r
	}
	d := dimensions[index]
	r.title = e.Plan.Params[d.Params[0]].Name
	r.names, _ = d.Headings()
	for i, name := range r.names {
		// Quotes set a name of several parts off from the sentence around it.
		if strings.Contains(name, ",") {
			r.names[i] = `"` + name + `"`
		}
	}
	others := design.ParamsOf(slices.Delete(slices.Clone(dimensions), index, index+1))
	for _, scenarios := range design.Group(e.Plan, design.Reported(e.Plan), others) {
		levels := map[int]int{}
		for _, s := range scenarios {
			levels[d.Place(s)] = s
		}
		if len(levels) > 1 {
			r.cases = append(r.cases, levels)
		}
	}
	return r
}

// meetings lists the scenarios of two levels, in each case that has both.
func (r rivalry) meetings(level, other int) (matches []design.Match) {
	for _, levels := range r.cases {
		scenario, hasLevel := levels[level]
		baseline, hasOther := levels[other]
		if hasLevel && hasOther {
			matches = append(matches, design.Match{Scenario: scenario, Baseline: baseline})
		}
	}
	return matches
}

// A contest is a rivalry in one metric.
type contest struct {
	*Experiment
	rivalry
	metric int
	better simcore.Direction
	// wins counts, for each level, the cases in which it surely beats every rival.
	wins []int
	// leader is the level with the most wins, or with the best mean most often.
	// It is measured against the yardstick, which is the first level, or else the last.
	leader, yardstick int
	// undecidable counts the cases in which some level has no value, and valueless names those levels.
	undecidable int
	valueless   []string
}

// hold runs a contest: it ranks the rivals within each case, and counts each one's wins.
func (e *Experiment) hold(r rivalry, metric int) (*contest, error) {
	c := &contest{Experiment: e, rivalry: r, metric: metric, better: e.better(metric), wins: make([]int, len(r.names))}
	leads := make([]int, len(r.names))
	for _, levels := range r.cases {
		levelOf := map[int]int{}
		for level, s := range levels {
			levelOf[s] = level
		}
		standings, err := e.standings(metric, c.better, slices.Sorted(maps.Values(levels)))
		if err != nil {
			return nil, err
		}
		leads[levelOf[standings[0].Leader]]++
		contenders := paired.Contenders(standings)
		switch len(contenders) {
		case 0:
			c.undecidable++
		case 1:
			c.wins[levelOf[contenders[0]]]++
		}
		for _, standing := range standings {
			if name := r.names[levelOf[standing.Scenario]]; standing.NoValue && !slices.Contains(c.valueless, name) {
				c.valueless = append(c.valueless, name)
			}
		}
	}
	for level := range r.names {
		if cmp.Or(c.wins[level]-c.wins[c.leader], leads[level]-leads[c.leader]) > 0 {
			c.leader = level
		}
	}
	if c.leader == 0 {
		c.yardstick = len(r.names) - 1
	}
	return c, nil
}

// ratioWords ends a sentence with the range of the leader's ratios to the yardstick. It is empty unless every case has one.
func (c *contest) ratioWords() string {
	var ratios []float64
	for _, match := range c.meetings(c.leader, c.yardstick) {
		mean, baseline := c.estimate(match.Scenario, c.metric).Mean, c.estimate(match.Baseline, c.metric).Mean
		if mean > 0 && baseline > 0 && !math.IsInf(mean+baseline, 0) {
			ratios = append(ratios, mean/baseline)
		}
	}
	if len(ratios) < len(c.cases) {
		return ""
	}
	// A ratio near 1 needs a further digit to be told from it.
	digits := 2
	if math.Abs(slices.Min(ratios)-1) < 0.1 || math.Abs(slices.Max(ratios)-1) < 0.1 {
		digits = 3
	}
	return fmt.Sprintf("; it is %s times that with %s", between(slices.Min(ratios), slices.Max(ratios), digits), c.names[c.yardstick])
}

// scoreWords counts the pairs of runs that the leader wins and loses against the yardstick. It is empty if none differ.
//
// The cases of one replication share their random numbers, so they are not independent. Each replication therefore casts one
// vote, for the side that most of its cases favour. The sign test of the votes is corrected for the choice of the two levels.
func (c *contest) scoreWords() (string, error) {
	var pairs, votes paired.Score
	margins := map[int]float64{}
	for _, match := range c.meetings(c.leader, c.yardstick) {
		result, err := paired.Against(c.runs, c.Plan.Metrics[c.metric].Name, paired.Difference, match.Scenario, match.Baseline)
		if err != nil {
			return "", err
		}
		for r, sign := range result.Signs {
			if result.Score.Pairs() > 1 && !math.IsNaN(sign) {
				pairs.Add(sign)
				margins[r] += sign
			}
		}
	}
	if pairs.Pairs() == pairs.Tied {
		return "", nil
	}
	for _, margin := range margins {
		votes.Add(margin)
	}
	choices := len(c.names) * (len(c.names) - 1) / 2
	agree := votes.Lower > votes.Higher == (pairs.Lower > pairs.Higher)
	chance := fmt.Sprintf("with %d replications, that count alone could be chance", votes.Pairs())
	if agree && votes.P()*float64(choices) < 1-c.Confidence {
		chance = "beyond chance"
	}
	return fmt.Sprintf("Against %s, %s %s: %s.", c.names[c.yardstick], c.names[c.leader], pairs.Words(c.better), chance), nil
}

// unlikeWork says so if some rival ran other jobs than the first, or else had other arrivals.
func (e *Experiment) unlikeWork(r rivalry) (remarks []string) {
	for level := 1; level < len(r.names); level++ {
		for _, match := range r.meetings(0, level) {
			what := paired.Unlike(e.runs, match.Scenario, e.runs, match.Baseline)
			remark := fmt.Sprintf("The scenarios with %s and with %s ran different %s.", r.names[0], r.names[level], what)
			if strings.HasPrefix(what, "jobs") {
				return []string{remark + " The comparison is not of the same work."}
			}
			if what != "" && remarks == nil {
				remarks = []string{remark}
			}
		}
	}
	return remarks
}

const (
	maxIdleRemarks = 3
	// maxTwins is how many of a dimension's first levels each later one is compared with, which keeps the cost linear.
	maxTwins = 10
)

// idleSettings names the levels that give the very results of an earlier level in every case.
func (e *Experiment) idleSettings(dimensions []design.Dimension) (remarks []string) {
	differs := func(match design.Match) bool { return !paired.Same(e.runs, match.Scenario, e.runs, match.Baseline) }
	for i := range dimensions {
		r := e.rivalry(dimensions, i)
		var twins []string
		likeFirst := 0
		for level := range r.names {
			for earlier := range min(level, maxTwins) {
				if matches := r.meetings(level, earlier); matches == nil || slices.ContainsFunc(matches, differs) {
					continue
				}
				twins = append(twins, fmt.Sprintf("Going from %s to %s changed nothing: every pair of runs gave the same results.",
					r.names[earlier], r.names[level]))
				if earlier == 0 {
					likeFirst++
				}
				break
			}
		}
		if likeFirst == len(r.names)-1 {
			twins = []string{fmt.Sprintf("The setting %s changed nothing: each of its levels gave the same results in every run.", r.title)}
		}
		remarks = append(remarks, twins...)
	}
	return remarks[:min(len(remarks), maxIdleRemarks)]
}
