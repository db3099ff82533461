package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/claims"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
)

// A Claim is one claim under all its readings.
type Claim struct {
	Name      string `json:"name"`
	Statement string `json:"statement"`
	// Standing is holds, fails or inconclusive if every reading agrees, and else turns.
	Standing string `json:"standing"`
	// Readings says, for a claim that turns, under which readings it does not hold.
	Readings string              `json:"readings"`
	Verdicts []summaries.Verdict `json:"-"`
}

// claimOrder has the standings in the order in which claims are listed.
var claimOrder = []string{"fails", "turns", "inconclusive", "holds"}

// claimsOf takes verdicts in which those of one claim follow each other.
func claimsOf(verdicts []summaries.Verdict) (judged []Claim) {
	for _, verdict := range verdicts {
		if len(judged) == 0 || judged[len(judged)-1].Name != verdict.Claim {
			judged = append(judged, Claim{Name: verdict.Claim, Statement: verdict.Statement, Standing: verdict.Verdict})
		}
		claim := &judged[len(judged)-1]
		claim.Verdicts = append(claim.Verdicts, verdict)
		if verdict.Verdict != claim.Standing {
			claim.Standing = "turns"
		}
	}
	for i := range judged {
		if judged[i].Standing == "turns" {
			judged[i].Readings = exceptions(judged[i].Verdicts)
		}
	}
	slices.SortStableFunc(judged, func(a, b Claim) int {
		return slices.Index(claimOrder, a.Standing) - slices.Index(claimOrder, b.Standing)
	})
	return judged
}

// exceptions names the readings under which a claim does not hold.
func exceptions(verdicts []summaries.Verdict) string {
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
func tally(judged []Claim) string {
	if judged == nil {
		return ""
	}
	// Each standing has its singular and its plural.
	words := map[string][2]string{
		"holds": {"holds", "hold"}, "fails": {"fails", "fail"},
		"turns": {"depends on the reading", "depend on the reading"}, "inconclusive": {"is inconclusive", "are inconclusive"},
	}
	var parts []string
	for _, standing := range []string{"holds", "fails", "turns", "inconclusive"} {
		count := len(slices.DeleteFunc(slices.Clone(judged), func(c Claim) bool { return c.Standing != standing }))
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", words[standing][min(count, 2)-1]))
		}
	}
	if len(judged) == 1 {
		return "The claim " + words[judged[0].Standing][0] + "."
	}
	if len(parts) == 1 && len(judged) > 2 {
		return fmt.Sprintf("All %d claims %s.", len(judged), words[judged[0].Standing][1])
	}
	return fmt.Sprintf("Of %d claims, %s.", len(judged), strings.Join(parts, ", "))
}

// maxSized is the most readings under each of which a headline claim is given its size.
const maxSized = 3

// answers has a sentence for each headline claim, with its verdict and size. Those that hold under every reading come first.
func (e *Experiment) answers(judged []Claim) ([]string, error) {
	var holding, others []string
	for _, headline := range e.Claims {
		if headline.Headline == "" {
			continue
		}
		claim := judged[slices.IndexFunc(judged, func(c Claim) bool { return c.Name == headline.Name })]
		sizes := make([]string, len(e.Readings))
		for r, reading := range e.Readings {
			measure, least, greatest, err := claims.Size(e.runs, reading.Apply(headline))
			if err != nil {
				return nil, err
			}
			sizes[r] = sizeWords(measure, least, greatest)
		}
		sentence := headline.Headline + " " + verdictWords(claim, sizes)
		if claim.Standing == "holds" {
			holding = append(holding, sentence)
		} else {
			others = append(others, sentence)
		}
	}
	return append(holding, others...), nil
}

// verdictWords says how a claim stands, given its size under each reading.
func verdictWords(claim Claim, sizes []string) string {
	verbs := map[string]string{"holds": "holds", "fails": "fails", "inconclusive": "is inconclusive"}
	agreed := claim.Standing != "turns"
	switch {
	case len(sizes) == 1:
		return fmt.Sprintf("This %s: %s.", verbs[claim.Standing], sizes[0])
	case agreed && len(slices.Compact(slices.Clone(sizes))) == 1:
		return fmt.Sprintf("This %s under every reading: %s.", verbs[claim.Standing], sizes[0])
	case len(sizes) > maxSized && agreed:
		return fmt.Sprintf("This %s under every reading.", verbs[claim.Standing])
	case len(sizes) > maxSized:
		return fmt.Sprintf("This depends on the reading: %s.", claim.Readings)
	}
	var parts []string
	for r, verdict := range claim.Verdicts {
		parts = append(parts, fmt.Sprintf("%s under %s (%s)", verbs[verdict.Verdict], verdict.Reading, sizes[r]))
	}
	if agreed {
		return "This " + strings.Join(parts, ", and ") + "."
	}
	return "This depends on the reading: it " + strings.Join(parts, ", but ") + "."
}

// sizeWords gives the range of some effects, and that of ratios in percent, as in "3 to 25% less".
func sizeWords(measure paired.Measure, least, greatest float64) string {
	change := func(ratio float64) float64 { return 100 * math.Abs(ratio-1) }
	switch {
	case !(least <= greatest):
		return "it has no value"
	case measure == paired.Value || measure == paired.Difference:
		return fmt.Sprintf("the %s is %s", measure, between(least, greatest, 3))
	case least >= 1:
		return between(change(least), change(greatest), 2) + "% more"
	case greatest <= 1:
		return between(change(greatest), change(least), 2) + "% less"
	}
	return fmt.Sprintf("from %s%% less to %s%% more", roundedTo(change(least), 2), roundedTo(change(greatest), 2))
}
