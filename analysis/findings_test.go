package analysis_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// poorAndGood has a metric that is 5 with the policy poor and 9 with good, at two loads.
func poorAndGood(better simcore.Direction) sweep {
	return sweep{
		axes: []string{"load low high", "policy poor good"}, replications: 10,
		metrics: []results.PlanMetric{{Name: "use", Better: better}},
		run: func(levels string, r int) values {
			use := 5 + noise(r) + jitter(levels, r)
			if strings.HasSuffix(levels, "good") {
				use += 4
			}
			return values{"use": use}
		},
	}
}

func TestTheBestFollowsTheMetricsDirection(t *testing.T) {
	t.Parallel()
	for better, want := range map[simcore.Direction]struct{ finding, row, winner string }{
		simcore.Higher: {"highest with good in 2 of 2 cases", `^low \| 5[^*]* \| 9.*\*$`, "good"},
		simcore.Lower:  {"lowest with poor in 2 of 2 cases", `^low \| 5.*\* \| 9[^*]*$`, "poor"},
	} {
		poorAndGood(better).present(t, func(e *analysis.Experiment) {
			expect(t, sectionOf(t, e).Findings, want.finding, want.winner+" wins 20 of 20 pairs: beyond chance")
			expect(t, tableOf(t, e, analysis.Table{Metric: "use"}), want.row)
			best, err := e.Best(ratios, nil, []string{"load"})
			check(t, err)
			expect(t, text(best.Grid), `\A.*\nlow \| `+want.winner+`.*\nhigh \| `+want.winner+`.*\n\z`)
		})
	}
}

func TestAMetricWithNoDirectionHasNoBest(t *testing.T) {
	t.Parallel()
	poorAndGood("").present(t, func(e *analysis.Experiment) {
		expect(t, sectionOf(t, e).Findings, "!best|wins|loses", "is lower in 20 of 20 pairs")
		expect(t, tableOf(t, e, analysis.Table{Metric: "use"}), `!\*`, "nothing declares")
		expect(t, tableOf(t, e, analysis.Table{Metric: "use", Maximise: new(true)}), `^low \| 5[^*]* \| 9.*\*$`)
	})
}

func TestADeclaredTableGivesItsMetricADirection(t *testing.T) {
	t.Parallel()
	s := poorAndGood("")
	s.settings.Tables = []analysis.Table{{Name: "use", Metric: "use", Maximise: new(true)}}
	s.present(t, func(e *analysis.Experiment) {
		expect(t, sectionOf(t, e).Findings, "highest with good in 2 of 2 cases")
	})
}

func TestNobodyWinsOverARivalWithNoValue(t *testing.T) {
	t.Parallel()
	for _, policies := range []string{"policy old new", "policy old slow new"} {
		sweep{
			axes: []string{"load low high", policies}, replications: 5, metrics: []results.PlanMetric{{Name: "wait", Better: simcore.Lower}},
			run: func(levels string, r int) values {
				if strings.HasSuffix(levels, "new") {
					return nil
				}
				return values{"wait": float64(len(levels)) + noise(r)}
			},
		}.present(t, func(e *analysis.Experiment) {
			expect(t, sectionOf(t, e).Findings, "!lowest", "could not be compared in 2 of 2 case.*with new")
			expect(t, tableOf(t, e, analysis.Table{Metric: "wait"}), `!\*`, "could not be compared")
			best, err := e.Best(ratios, nil, []string{"load"})
			check(t, err)
			expect(t, best.Notes, "!confidence")
			expect(t, best.Failure, "no data")
		})
	}
}

func TestInputFilesAreCasesAndNotRivals(t *testing.T) {
	t.Parallel()
	sweep{
		axes: []string{"policy a b", "data small large"}, replications: 5, metrics: []results.PlanMetric{{Name: "cost", Better: simcore.Lower}},
		run: func(levels string, r int) values {
			return values{"cost": values{"a small": 200, "b small": 100, "a large": 20000, "b large": 10000}[levels] + noise(r)}
		},
		adjust: func(plan *results.Plan) {
			plan.Inputs = []results.PlanInput{{Param: "data", Level: "small"}, {Param: "data", Level: "large"}}
		},
	}.present(t, func(e *analysis.Experiment) {
		expect(t, sectionOf(t, e).Findings, `lowest with b in 2 of 2 cases; it is 0\.5 times that with a`)
		best, err := e.Best(ratios, nil, nil)
		check(t, err)
		expect(t, text(best.Grid), `^b \| small`, `^b \| large`, `!^a `)
	})
}

func TestAMeanCountsItsOwnValuesAndAGapIsNamed(t *testing.T) {
	t.Parallel()
	sweep{
		axes: []string{"policy a"}, replications: 20, metrics: []results.PlanMetric{{Name: "cost"}, {Name: "delay"}, {Name: "never"}},
		run: func(_ string, r int) values {
			run := values{"cost": noise(r), "delay": math.NaN(), "never": math.NaN()}
			if r < 9 {
				run["delay"] = noise(r)
			}
			return run
		},
	}.present(t, func(e *analysis.Experiment) {
		section := sectionOf(t, e)
		expect(t, text(section.Summary), `\(n = 9\) \| – \(n = 0\) \| 20 \|`)
		expect(t, section.Doubts, "delay in 11, never in 20")
		expect(t, section.Omissions, "figure never is not drawn")
		expect(t, tableOf(t, e, analysis.Table{Metric: "delay"}), `\(n = 9\)`)
	})
}

func TestAnInfiniteMeanIsShownAndIsBeatenByAFiniteOne(t *testing.T) {
	t.Parallel()
	sweep{
		axes: []string{"policy finite wild"}, replications: 6, metrics: []results.PlanMetric{{Name: "peak", Better: simcore.Lower}},
		run: func(levels string, r int) values {
			if levels == "wild" && r == 0 {
				return values{"peak": math.Inf(1)}
			}
			return values{"peak": float64(len(levels)) + noise(r)}
		},
	}.present(t, func(e *analysis.Experiment) {
		expect(t, tableOf(t, e, analysis.Table{Metric: "peak"}), `^finite.*\*$`, `^wild \| \+Inf$`)
		answer, err := e.ToBaseline(ratios, nil)
		check(t, err)
		expect(t, text(answer.Grid), `\| 6 \| NaN \| NaN \| <nil> \| wins 5 of 6 pairs, loses 1`)
	})
}

func TestASignTestFindsTheLoserThatHeavyTailsHide(t *testing.T) {
	t.Parallel()
	factors := []float64{1.4, 2, 1.5, 60, 3, 1.6, 2.5, 1.8, 25, 2}
	sweep{
		axes: []string{"policy easy mine"}, replications: 10, metrics: []results.PlanMetric{{Name: "slowdown", Better: simcore.Lower}},
		run: func(levels string, r int) values {
			return values{"slowdown": (20 + noise(r)) * values{"easy": 1, "mine": factors[r]}[levels]}
		},
	}.present(t, func(e *analysis.Experiment) {
		answer, err := e.ToBaseline(ratios, nil)
		check(t, err)
		// Two of the 1,024 outcomes of ten tosses are all alike.
		expect(t, text(answer.Grid), `false \| loses 10 of 10 pairs: beyond chance \(p = 0.002\)`)
		expect(t, sectionOf(t, e).Findings, "easy wins 10 of 10 pairs: beyond chance")
	})
}

// Ten cases that share the random numbers of four replications are no more evidence than one case is.
func TestCasesThatShareTheirRandomNumbersAreNotCountedAsIndependent(t *testing.T) {
	t.Parallel()
	for replications, want := range map[int]string{4: "40 of 40 pairs: with 4 replications, that count alone", 6: "60 of 60 pairs: beyond chance"} {
		s := poorAndGood(simcore.Higher)
		s.axes[0], s.replications = "load a b c d e f g h i j", replications
		s.present(t, func(e *analysis.Experiment) { expect(t, sectionOf(t, e).Findings, want) })
	}
}

func TestSidesThatRanDifferentWorkAreNamed(t *testing.T) {
	t.Parallel()
	for changed, want := range map[string]string{"jobs_sum": `ran different jobs \(120 against 82\)`, "arrivals_sum": "ran different arrivals"} {
		sweep{
			axes: []string{"cap day week"}, replications: 3,
			metrics: []results.PlanMetric{
				{Name: "wait", Better: simcore.Lower}, {Name: "job_count"},
				{Name: "jobs_sum", ChecksumOf: "jobs"}, {Name: "arrivals_sum", ChecksumOf: "arrivals"},
			},
			run: func(levels string, r int) values {
				run := values{"wait": float64(len(levels)) + noise(r), "job_count": 120, "jobs_sum": 1, "arrivals_sum": 1}
				if levels == "week" {
					run[changed], run["job_count"] = 2, 82
				}
				return run
			},
		}.present(t, func(e *analysis.Experiment) {
			section := sectionOf(t, e)
			expect(t, section.Remarks, want)
			expect(t, text(section.Summary), "!sum")
			answer, err := e.ToBaseline(ratios, analysis.Selector{"cap": {"week"}})
			check(t, err)
			expect(t, text(answer.Grid), want)
		})
	}
}

func TestASettingThatChangesNothingIsNamed(t *testing.T) {
	t.Parallel()
	sweep{
		axes: []string{"outage none later", "policy a bb c"}, replications: 3, metrics: []results.PlanMetric{{Name: "wait"}},
		run: func(levels string, r int) values {
			return values{"wait": float64(len(strings.Fields(levels)[1])) + noise(r)}
		},
	}.present(t, func(e *analysis.Experiment) {
		expect(t, sectionOf(t, e).Remarks, "The setting outage changed nothing", "from a to c changed nothing", "!bb")
		answer, err := e.ToBaseline(ratios, analysis.Selector{"policy": {"a"}})
		check(t, err)
		expect(t, text(answer.Grid), `\| c \|.*changed nothing`, `!\| bb \|.*changed nothing`)
	})
}
