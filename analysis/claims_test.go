package analysis_test

import (
	"testing"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// goodOverPoor claims that the ratio of good to poor, which is about 1.74, is above a bound.
func goodOverPoor(name string, above float64) analysis.Claim {
	return analysis.Claim{Name: name, Statement: name, Tests: []analysis.Test{{
		Metrics: []string{"use"}, Measure: "ratio", Above: &above,
		Subject: analysis.Selector{"policy": {"good"}}, Baseline: analysis.Selector{"policy": {"poor"}},
	}}}
}

func TestAClaimIsJudgedByWhereItsIntervalLies(t *testing.T) {
	t.Parallel()
	negated, absent, unknown := goodOverPoor("negated", 2), goodOverPoor("absent", 1), goodOverPoor("unknown", 1)
	negated.Tests[0].Negate = true
	absent.Where = analysis.Selector{"load": {"medium"}}
	unknown.Tests[0].Metrics = []string{"waste"}
	s := poorAndGood(simcore.Higher)
	s.settings.Claims = []analysis.Claim{goodOverPoor("inside", 1.5), goodOverPoor("outside", 2), goodOverPoor("across", 1.737), negated, absent, unknown}
	s.present(t, func(e *analysis.Experiment) {
		expect(t, e.Summary.Verdicts,
			"inside holds 2 of 2 cases hold", "outside fails", "across inconclusive", "negated holds",
			"absent inconclusive the plan has no scenario with load = medium", "unknown inconclusive the plan has no metric waste")
		expect(t, sectionOf(t, e).Tally, "^Of 6 claims, 2 hold, 1 fails, 3 are inconclusive.$")
	})
}

func TestTheConclusionsLeadWithWhatHoldsUnderEveryReading(t *testing.T) {
	t.Parallel()
	s := sweep{
		axes: []string{"policy poor good"}, replications: 10, metrics: []results.PlanMetric{{Name: "use"}, {Name: "other_use"}},
		run: func(levels string, r int) values {
			scale := 1 + noise(r) + jitter(levels, r)/100
			return values{"use": scale * values{"poor": 10, "good": 15}[levels], "other_use": scale * values{"poor": 10, "good": 9}[levels]}
		},
	}
	turning, firm := goodOverPoor("turning", 1), goodOverPoor("firm", 0.5)
	turning.Headline, firm.Headline = "Good uses more.", "Good uses over half as much."
	s.settings.Claims = []analysis.Claim{turning, firm}
	s.settings.Readings = []analysis.Reading{{Name: "first"}, {Name: "second", Metrics: map[string]string{"use": "other_use"}}}
	s.present(t, func(e *analysis.Experiment) {
		answers := sectionOf(t, e).Answers
		expect(t, answers[0], "^Good uses over half as much. This holds")
		expect(t, answers[1], `^Good uses more.*holds under .*first.*50% more.*but fails under .*second.*10% less`)
	})
}
