package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// Conclusions are what an experiment found, and what to distrust, in sentences.
type Conclusions struct {
	// Answers has the headline claims, each with its verdict and size.
	Answers []string `json:"answers"`
	// Tally counts the claims by their standing, and is empty if there are none.
	Tally string `json:"tally"`
	// Claims has first those that fail or turn, then those that are inconclusive, then those that hold.
	Claims []Claim `json:"claims"`
	// Findings has one for each of the first headline metrics.
	Findings []string `json:"findings"`
	// Remarks say how far a replay is from its log, which settings changed nothing, and which rivals were given different work.
	Remarks []string `json:"remarks"`
	// Winners has a search's, each with what its final test remarked.
	Winners []string `json:"winners"`
	Doubts  []Doubt  `json:"doubts"`
}

const (
	maxFindings = 3
	// maxContested is the most scenarios among which a finding looks for a winner.
	maxContested = 5000
)

// conclude sums the experiment up.
func (e *Experiment) conclude() (c Conclusions, err error) {
	c.Claims = claimsOf(e.Summary.Verdicts)
	c.Tally = tally(c.Claims)
	c.Doubts = e.doubts()
	for _, optimum := range e.Summary.Optima {
		winner := fmt.Sprintf("The winner's parameters are %s. %s", optimum.Params, optimum.Note)
		c.Winners = append(c.Winners, strings.TrimSpace(winner))
	}
	c.Answers, err = e.answers(c.Claims)
	if err != nil {
		return c, err
	}
	c.Remarks = e.trustRemarks()
	if e.Plan.Question != "" {
		c.Findings = e.answersToQuestion()
		return c, nil
	}
	var rivals rivalry
	if len(e.Plan.Scenarios) <= maxContested {
		dimensions := design.Dimensions(e.Plan, e.Plan.Namer(), design.Reported(e.Plan), nil)
		rivals = e.rivalry(dimensions, e.rivalDimension(dimensions))
		c.Remarks = slices.Concat(c.Remarks, e.unlikeWork(rivals), e.idleSettings(dimensions))
	}
	c.Findings, err = e.findings(rivals)
	return c, err
}

// answersToQuestion are the findings of a search, or of a study of sensitivity.
func (e *Experiment) answersToQuestion() (findings []string) {
	if e.Search != nil && len(e.Summary.Optima) == 0 && e.unfinished() {
		return e.bestSoFar()
	}
	if e.Search != nil && len(e.Summary.Optima) == 0 {
		return []string{"The search has no winner with a value of " + e.Search.Metric + "."}
	}
	for _, optimum := range e.Summary.Optima[:min(1, len(e.Summary.Optima))] {
		words := design.MetricWords(e.Plan, e.Plan.MetricIndex(optimum.Metric))
		findings = append(findings, fmt.Sprintf("The winner of the search (%s) has a %s of %s in the final test.",
			design.Labeller(e.Plan)(optimum.Scenario), words, roundedTo(optimum.Mean, 3)))
	}
	for _, m := range e.Headlines[:min(len(e.Headlines), maxFindings)] {
		known := slices.DeleteFunc(slices.Clone(e.Summary.Influences), func(i summaries.Influence) bool {
			return i.Metric != e.Plan.Metrics[m].Name || math.IsNaN(i.Total.Value)
		})
		if len(known) > 0 {
			most := slices.MaxFunc(known, func(a, b summaries.Influence) int { return cmp.Compare(a.Total.Value, b.Total.Value) })
			findings = append(findings, fmt.Sprintf("%s depends most on %s, whose total index is %.2f [%.2f, %.2f].",
				capitalised(design.MetricWords(e.Plan, m)), most.Parameter, most.Total.Value, most.Total.Low, most.Total.High))
		}
	}
	return findings
}

// findings has a few sentences for each of the first headline metrics. One that is the same everywhere comes last.
func (e *Experiment) findings(rivals rivalry) (findings []string, err error) {
	var varying, constant []int
	for _, m := range e.Headlines {
		if lowest, highest := e.extremes(m); lowest != highest {
			varying = append(varying, m)
		} else if e.hasValue(m) {
			constant = append(constant, m)
		}
	}
	metrics := slices.Concat(varying, constant)
	for _, m := range metrics[:min(len(metrics), maxFindings)] {
		finding, err := e.finding(rivals, m)
		if err != nil {
			return nil, err
		}
		findings = append(findings, finding)
	}
	return findings, nil
}

// finding says what a metric's means show. Where one rival is surely ahead in most cases it is named.
// Otherwise the finding gives the range of the means.
func (e *Experiment) finding(rivals rivalry, metric int) (string, error) {
	if len(rivals.cases) == 0 {
		return e.span(metric), nil
	}
	c, err := e.hold(rivals, metric)
	if err != nil {
		return "", err
	}
	quantity := capitalised(design.MetricWords(e.Plan, metric))
	sentences := []string{e.span(metric)}
	if wins := c.wins[c.leader]; 2*wins >= len(c.cases) {
		verdict := fmt.Sprintf("is %s with %s", extreme(c.better), c.names[c.leader])
		if len(c.cases) == 1 {
			sentences = append(sentences, "It "+verdict+c.ratioWords()+".")
		} else {
			sentences[0] = fmt.Sprintf("%s %s in %d of %d cases%s.", quantity, verdict, wins, len(c.cases), c.ratioWords())
		}
	}
	if c.undecidable > 0 {
		sentences = append(sentences, fmt.Sprintf("The rivals could not be compared in %d of %s, because no run gave a value with %s.",
			c.undecidable, plural.Count(len(c.cases), "case"), strings.Join(c.valueless, " and ")))
	}
	score, err := c.scoreWords()
	return strings.TrimSpace(strings.Join(append(sentences, score), " ")), err
}

// extremes returns the first scenarios with the lowest and the highest mean, or -1 twice if none has one.
func (e *Experiment) extremes(metric int) (lowest, highest int) {
	mean := func(s int) float64 { return e.estimate(s, metric).Mean }
	known := slices.DeleteFunc(design.Reported(e.Plan), func(s int) bool { return math.IsNaN(mean(s)) })
	if len(known) == 0 {
		return -1, -1
	}
	byMean := func(a, b int) int { return cmp.Compare(mean(a), mean(b)) }
	return slices.MinFunc(known, byMean), slices.MaxFunc(known, byMean)
}

// span gives the lowest and the highest of a metric's means, with their scenarios.
func (e *Experiment) span(metric int) string {
	quantity := capitalised(design.Titled("", design.MetricWords(e.Plan, metric), e.Plan.Metrics[metric].Unit))
	mean := func(s int) string { return roundedTo(e.estimate(s, metric).Mean, 3) }
	lowest, highest := e.extremes(metric)
	switch {
	case lowest < 0:
		return quantity + " has no mean."
	case lowest == highest:
		return fmt.Sprintf("%s is %s.", quantity, mean(lowest))
	}
	label := design.Labeller(e.Plan)
	return fmt.Sprintf("%s runs from %s (%s) to %s (%s).", quantity, mean(lowest), label(lowest), mean(highest), label(highest))
}
