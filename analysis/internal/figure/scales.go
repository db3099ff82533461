package figure

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
)

// logRatio is how far apart values must be for a figure to choose a log axis.
const logRatio = 30

// wide reports whether values need a log axis. Such an axis cannot show zero, so values with
// a few zeros get one only if a linear axis would flatten most of the others.
func wide(values []float64) bool {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	positive := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return value <= 0 })
	if len(positive) == 0 || slices.Min(values) < 0 {
		return false
	}
	slices.Sort(positive)
	highest := positive[len(positive)-1]
	if len(positive) == len(values) {
		return highest > logRatio*positive[0]
	}
	return 5*len(positive) >= 4*len(values) && highest > logRatio*positive[len(positive)/2]
}

// needsLog decides for panels that show one quantity, so that they all have the same kind of axis.
// Those with axes of their own need it only if one of them does, and all of them can have it.
func needsLog(values [][]float64, free bool) bool {
	all := slices.Concat(values...)
	if !free {
		return wide(all)
	}
	return slices.ContainsFunc(values, wide) && !slices.ContainsFunc(all, func(value float64) bool { return value <= 0 })
}

// chooseScales gives the panels of one unit one y axis, so that they can be
// compared by eye. Series keep their own ranges, since their shape is what matters.
func (d *drawing) chooseScales(c *chart.Chart) {
	metrics := make([]results.PlanMetric, len(d.figure.Metrics))
	for i, name := range d.figure.Metrics {
		metrics[i] = d.plan.Metrics[d.plan.MetricIndex(name)]
	}
	free := d.kind == KindSeries || d.figure.FreeY
	scaleOf := func(panel int) int {
		own := metrics[panel%len(metrics)]
		return 1 + slices.IndexFunc(metrics, func(m results.PlanMetric) bool {
			return m.Name == own.Name || !free && m.Unit != "" && m.Unit == own.Unit
		})
	}
	means := map[int][][]float64{}
	for p := range c.Panels {
		m := d.plan.MetricIndex(d.figure.Metrics[p%len(metrics)])
		var own []float64
		for _, s := range d.panels[p/len(metrics)] {
			own = append(own, d.summary.Scenarios[s].Estimates[m].Mean)
		}
		means[scaleOf(p)] = append(means[scaleOf(p)], own)
	}
	for p := range c.Panels {
		panel := &c.Panels[p]
		if !free {
			panel.Scale = scaleOf(p)
		}
		panel.Log = d.figure.Scale == "log" || d.figure.Scale == "" && needsLog(means[scaleOf(p)], free)
		if panel.Log {
			panel.YLabel += logScale
		}
	}
}

const logScale = ", log scale"

// timeUnit suits a span of that many seconds.
func timeUnit(span float64) (unit string, seconds float64) {
	switch {
	case span >= 10*86400:
		return "days", 86400
	case span >= 10*3600:
		return "h", 3600
	}
	return "s", 1
}

// convertTime puts a chart of series in the unit that suits its length.
func convertTime(c *chart.Chart) {
	var last float64
	for _, panel := range c.Panels {
		for point := range panel.Points() {
			last = max(last, point.X)
		}
	}
	unit, seconds := timeUnit(last)
	c.XLabel = design.Titled("simulated time", "", unit)
	for _, panel := range c.Panels {
		for t := range panel.Traces {
			trace := &panel.Traces[t]
			trace.Cut /= seconds
			for i := range trace.Points {
				trace.Points[i].X /= seconds
			}
		}
	}
}
