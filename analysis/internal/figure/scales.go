package figure

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/results"
)

// logRatio is how far apart means must be for a figure to choose a log axis.
const logRatio = 30

// chooseScales gives the panels of one unit one y axis, so that they can be
// compared by eye. Series keep their own, since their shape is what matters.
func (d *drawing) chooseScales(c *chart.Chart) {
	metrics := make([]results.PlanMetric, len(d.figure.Metrics))
	for i, name := range d.figure.Metrics {
		metrics[i] = d.plan.Metrics[d.plan.MetricIndex(name)]
	}
	scaleOf := func(i int) int {
		return 1 + slices.IndexFunc(metrics, func(m results.PlanMetric) bool {
			return m.Name == metrics[i].Name || m.Unit != "" && m.Unit == metrics[i].Unit
		})
	}
	free := d.kind == KindSeries || d.figure.FreeY
	means := map[int][]float64{}
	for p := range c.Panels {
		i, key := p%len(metrics), -p
		if !free {
			key = scaleOf(i)
			c.Panels[p].Scale = key
		}
		for _, s := range d.panels[p/len(metrics)] {
			if mean := d.summary.Scenarios[s].Estimates[d.plan.MetricIndex(metrics[i].Name)].Mean; !math.IsNaN(mean) {
				means[key] = append(means[key], mean)
			}
		}
	}
	wide := map[int]bool{}
	for key, values := range means {
		wide[key] = slices.Min(values) > 0 && slices.Max(values) > logRatio*slices.Min(values)
	}
	for p := range c.Panels {
		panel := &c.Panels[p]
		isWide := wide[panel.Scale]
		if free {
			isWide = wide[-p]
		}
		if panel.Log = d.figure.Scale == "log" || d.figure.Scale == "" && d.kind != KindBars && isWide; panel.Log {
			panel.YLabel += ", log scale"
		}
	}
}

// convertTime puts a chart of series in the unit that suits its length.
func convertTime(c *chart.Chart) {
	var last float64
	for _, panel := range c.Panels {
		for _, trace := range panel.Traces {
			if n := len(trace.Points); n > 0 {
				last = max(last, trace.Points[n-1].X)
			}
		}
	}
	unit, seconds := "s", 1.0
	switch {
	case last >= 10*86400:
		unit, seconds = "days", 86400
	case last >= 10*3600:
		unit, seconds = "h", 3600
	}
	c.XLabel = label("simulated time", "", unit)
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
