package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
)

// Conclusions are what an experiment found, and what to distrust, in sentences.
type Conclusions struct {
	// Tally counts the claims by their standing, and is empty if there are none.
	Tally string `json:"tally"`
	// Claims has first those that fail or turn, then those that are inconclusive, then those that hold.
	Claims []Claim `json:"claims"`
	// Findings has one for each of the first headline metrics.
	Findings []string `json:"findings"`
	// Winners has a search's, each with what its final test remarked.
	Winners []string `json:"winners"`
	Doubts  []Doubt  `json:"doubts"`
}

// A Claim is one claim under all its readings.
type Claim struct {
	Name      string `json:"name"`
	Statement string `json:"statement"`
	// Standing is holds, fails or inconclusive if every reading agrees, and else turns.
	Standing string `json:"standing"`
	// Readings says, for a claim that turns, under which readings it does not hold.
	Readings string            `json:"readings"`
	Verdicts []results.Verdict `json:"-"`
}

// A Doubt is a reason to distrust some scenarios, or the inputs.
type Doubt struct {
	Text      string   `json:"text"`
	Scenarios []string `json:"scenarios"`
}

const maxFindings = 3

// standings are in the order in which claims are listed.
var standings = []string{"fails", "turns", "inconclusive", "holds"}

// Conclude sums an experiment up.
func Conclude(outcomes *results.Outcomes, summary *results.Summary) (Conclusions, error) {
	plan := outcomes.Plan()
	c := Conclusions{Claims: claimsOf(summary.Verdicts)}
	c.Tally = tally(c.Claims)
	headlines := analysis.Headlines(plan)
	// A metric that is the same everywhere says least.
	slices.SortStableFunc(headlines, func(a, b int) int { return constant(summary, a) - constant(summary, b) })
	for _, m := range headlines[:min(len(headlines), maxFindings)] {
		finding, err := findingOf(outcomes, summary, m)
		if err != nil {
			return c, err
		}
		if finding != "" {
			c.Findings = append(c.Findings, capitalised(finding))
		}
	}
	for _, caveat := range analysis.Caveats(outcomes, summary) {
		text := fmt.Sprintf("%d of %d scenarios %s", len(caveat.Scenarios), len(plan.Scenarios), caveat.What)
		c.Doubts = append(c.Doubts, Doubt{text, caveat.Scenarios})
	}
	for _, optimum := range summary.Optima {
		winner := fmt.Sprintf("The winner's parameters are %s. %s", optimum.Params, optimum.Note)
		c.Winners = append(c.Winners, strings.TrimSpace(winner))
	}
	var exact []string
	for _, verdict := range summary.Verdicts {
		if analysis.RestsOnOneRun(verdict) {
			exact = append(exact, verdict.Claim)
		}
	}
	if exact != nil {
		const text = "these verdicts rest on one run with no randomness, so they have no interval: "
		c.Doubts = append(c.Doubts, Doubt{Text: text + strings.Join(slices.Compact(exact), ", ")})
	}
	return c, nil
}

// constant is 1 if all scenarios have one mean, and else 0.
func constant(summary *results.Summary, metric int) int {
	first := summary.Scenarios[0].Estimates[metric].Mean
	if slices.ContainsFunc(summary.Scenarios, func(s results.ScenarioSummary) bool { return s.Estimates[metric].Mean != first }) {
		return 0
	}
	return 1
}

// claimsOf takes verdicts in which those of one claim follow each other.
func claimsOf(verdicts []results.Verdict) (claims []Claim) {
	for _, verdict := range verdicts {
		if len(claims) == 0 || claims[len(claims)-1].Name != verdict.Claim {
			claims = append(claims, Claim{Name: verdict.Claim, Statement: verdict.Statement, Standing: verdict.Verdict})
		}
		claim := &claims[len(claims)-1]
		claim.Verdicts = append(claim.Verdicts, verdict)
		if verdict.Verdict != claim.Standing {
			claim.Standing = "turns"
		}
	}
	for i := range claims {
		if claims[i].Standing == "turns" {
			claims[i].Readings = exceptions(claims[i].Verdicts)
		}
	}
	slices.SortStableFunc(claims, func(a, b Claim) int {
		return slices.Index(standings, a.Standing) - slices.Index(standings, b.Standing)
	})
	return claims
}

// exceptions names the readings under which a claim does not hold.
func exceptions(verdicts []results.Verdict) string {
	var parts []string
	for _, outcome := range []string{"fails", "inconclusive"} {
		var readings []string
		for _, verdict := range verdicts {
			if verdict.Verdict == outcome {
				readings = append(readings, verdict.Reading)
			}
		}
		if readings != nil {
			parts = append(parts, outcome+" under "+strings.Join(readings, ", "))
		}
	}
	return strings.Join(parts, "; ")
}

// tally counts the claims of each standing in a sentence.
func tally(claims []Claim) string {
	if claims == nil {
		return ""
	}
	// Each standing has its singular and its plural.
	words := map[string][2]string{
		"holds": {"holds", "hold"}, "fails": {"fails", "fail"},
		"turns": {"turns on the reading", "turn on the reading"}, "inconclusive": {"is inconclusive", "are inconclusive"},
	}
	var parts []string
	for _, standing := range []string{"holds", "fails", "turns", "inconclusive"} {
		count := len(slices.DeleteFunc(slices.Clone(claims), func(c Claim) bool { return c.Standing != standing }))
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", words[standing][min(count, 2)-1]))
		}
	}
	if len(claims) == 1 {
		return "The claim " + words[claims[0].Standing][0] + "."
	}
	if len(parts) == 1 && len(claims) > 2 {
		return fmt.Sprintf("All %d claims %s.", len(claims), words[claims[0].Standing][1])
	}
	return fmt.Sprintf("Of %d claims, %s.", len(claims), strings.Join(parts, ", "))
}
