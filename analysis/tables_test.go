package analysis_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

func TestATableOffersTheMeasuresOfAComparison(t *testing.T) {
	t.Parallel()
	waits := map[string][]float64{"a": {1, 1, 10, 10}, "b": {4, 4, 10, 10}}
	sweep{
		axes: []string{"policy a b"}, replications: 4, metrics: []results.PlanMetric{{Name: "wait"}},
		run: func(levels string, r int) values { return values{"wait": waits[levels][r]} },
	}.present(t, func(e *analysis.Experiment) {
		for measure, want := range map[analysis.Measure]float64{"ratio": 28.0 / 22, "difference": 1.5, analysis.GeometricRatio: 2} {
			filled, err := e.Tabulate(analysis.Table{Metric: "wait", Baseline: analysis.Selector{"policy": {"a"}}, Measure: measure})
			check(t, err)
			data := filled.Data()
			if got := data.Rows[1][slices.Index(data.Columns, "metric")+1].(float64); math.Abs(got-want) > 1e-12 {
				t.Errorf("the %s is %v, want %v", measure, got, want)
			}
		}
	})
}

func TestOnlyTheMetricThatDidNotSettleIsMarked(t *testing.T) {
	t.Parallel()
	sweep{
		axes: []string{"load low high"}, replications: 3, metrics: []results.PlanMetric{{Name: "cost"}, {Name: "queue"}},
		run: func(_ string, r int) values { return values{"cost": 1 + noise(r), "queue": 100 + noise(r)} },
	}.present(t, func(e *analysis.Experiment) {
		high := &e.Summary.Scenarios[1]
		high.Diverges = true
		high.Estimates[0].Tested = true
		high.Estimates[1].Tested, high.Estimates[1].Trouble = true, string(steady.Diverging)

		expect(t, tableOf(t, e, analysis.Table{Metric: "cost"}), "!†", "grows without end")
		expect(t, tableOf(t, e, analysis.Table{Metric: "queue"}), "^high.*†", "!^low.*†")
		expect(t, sectionOf(t, e).Doubts, `^\[\{1 of 2 scenarios [^}]*grows without end[^}]*load = high \(queue\)\]\}\]$`)
		for metric, marks := range map[string]int{"cost": 0, "queue": 1} {
			rendering, err := e.Render(t.Context(), analysis.Figure{Metrics: []string{metric}})
			check(t, err)
			svg, err := rendering.File("svg")
			check(t, err)
			if got := bytes.Count(svg, []byte(">never settles<")); got != marks {
				t.Errorf("the figure of %s has %d marks, want %d", metric, got, marks)
			}
		}
	})
}

func TestARowShowsTheLengthOfItsRuns(t *testing.T) {
	t.Parallel()
	sweep{
		axes: []string{"load low high"}, replications: 3, metrics: []results.PlanMetric{{Name: "wait"}},
		run: func(_ string, r int) values { return values{"wait": noise(r)} },
		adjust: func(plan *results.Plan) {
			plan.Params = append(plan.Params, results.PlanParam{Name: "customers", Kind: simcore.KindText})
			plan.Length, plan.AskedLengths = "customers", map[int]string{1: "2000"}
			for s, length := range []string{"2000", "64000"} {
				plan.Scenarios[s].Values = append(plan.Scenarios[s].Values, simcore.Text(length))
			}
		},
	}.present(t, func(e *analysis.Experiment) {
		for _, table := range []string{tableOf(t, e, analysis.Table{Metric: "wait"}), text(sectionOf(t, e).Summary)} {
			expect(t, table, "customers$", "low.* 2000$", "high.* 64000$")
		}
	})
}

func TestAFigureKeepsToItsScenariosAndOneWithNoDataIsSkipped(t *testing.T) {
	t.Parallel()
	s := poorAndGood(simcore.Higher)
	s.settings.Figures = []analysis.Figure{
		{Name: "no_metric", Metrics: []string{"waste"}},
		{Name: "no_rows", Query: analysis.Query{SQL: "select policy, use from {experiment} where use < 0"}},
		{Name: "ratio", Metrics: []string{"use"}, Where: analysis.Selector{"load": {"low"}}, Baseline: analysis.Selector{"policy": {"poor"}}},
	}
	s.present(t, func(e *analysis.Experiment) {
		section, err := e.Compose(t.Context(), true)
		check(t, err)
		check(t, section.Wrong)
		expect(t, section.Omissions, "no_metric is not drawn", "no_rows is not drawn")
		numbers, err := os.ReadFile(filepath.Join(e.Dir(), "ratio.csv"))
		check(t, err)
		expect(t, string(numbers), `\Aload,policy,metric,mean.*\nlow,good,use,1\.7.*\n\z`)
	})
}

func TestTheReportKeepsUsersTextAsText(t *testing.T) {
	t.Parallel()
	s := poorAndGood(simcore.Higher)
	s.axes[0] = "load <script> a&b"
	s.settings.Tables = []analysis.Table{{Name: "use", Metric: "use", Title: "<i>"}}
	s.present(t, func(e *analysis.Experiment) {
		var page strings.Builder
		check(t, sectionOf(t, e).Write(&page))
		expect(t, page.String(), "!<script|<i>\\.", "&lt;script&gt;", "&lt;i&gt;", `<b>9\.4\d* ± `, "highest with good", `src="data:image/svg`)
	})
}
