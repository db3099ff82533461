package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// newPlot sets up the axes of a panel that will be that wide.
func (c *Chart) newPlot(panel *Panel, width vg.Length) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	titleStyle := textStyle(labelSize, ink)
	if lines := wrap(printable(panel.Title, 150), titleStyle, width-60); lines != nil {
		// The library only keeps the room, since it would centre a title over the labels too.
		p.Title.Text, p.Title.TextStyle.Font, p.Title.Padding = strings.Repeat(" \n", len(lines)-1)+" ", titleStyle.Font, 5
		p.Add(title(joinLines(lines)))
	}
	p.X.Label.Text, p.Y.Label.Text = printable(c.XLabel, 60), yLabel(panel.YLabel)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = titleStyle.Font, ink, 3
		axis.Tick.Label.Font, axis.Tick.Label.Color = textStyle(smallSize, ink).Font, ink
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = grey, grey, 3.5, 0
	}
	switch c.Kind {
	case Heat:
		c.setCategories(&p.X, width-55)
		setRows(&p.Y, c.YCategories, 0.5)
		p.X.Min, p.X.Max = -0.5, float64(len(c.Categories))-0.5
		p.Add(cells{c, panel})
		return p
	case Forest:
		p.X.Label.Text, p.Y.Label.Text = printable(panel.YLabel, 80), printable(c.XLabel, 60)
		c.yExtent(panel).apply(&p.X, 0.06)
		rows := slices.Clone(c.Categories)
		slices.Reverse(rows)
		setRows(&p.Y, rows, 0.7)
		p.Add(&plotter.Grid{Vertical: stroke(faint, 0.5)}, forest{c, panel})
		return p
	case Rectangles:
		c.yExtent(panel).apply(&p.Y, 0)
		c.xExtent().apply(&p.X, 0)
		p.Add(traces{c, panel})
		return p
	default:
	}
	c.yExtent(panel).apply(&p.Y, 0.06)
	if len(c.Categories) > 0 {
		c.setCategories(&p.X, width-55)
	} else {
		margin := 0.05
		if c.Kind == Series {
			margin = 0.01
		}
		c.xExtent().apply(&p.X, margin)
		if levels := c.evenLevels(); levels != nil {
			p.X.Tick.Marker = levels
		}
	}
	p.Add(&plotter.Grid{Horizontal: stroke(faint, 0.5)}, traces{c, panel})
	return p
}

// A title is the plotter of a panel's heading.
type title string

// Plot implements plot.Plotter.
func (t title) Plot(c draw.Canvas, _ *plot.Plot) {
	style := textStyle(labelSize, ink)
	style.XAlign, style.YAlign = draw.XCenter, draw.YBottom
	c.FillText(style, vg.Point{X: c.Center().X, Y: c.Max.Y + 4}, string(t))
}

// yLabel breaks a long label before its unit.
func yLabel(label string) string {
	lines := func(text string) []string { return wrap(text, textStyle(labelSize, ink), 130) }
	label = printable(label, 120)
	for _, mark := range []string{" (", " log scale"} {
		if i := strings.Index(label, mark); i > 0 && len(lines(label)) > 1 {
			return joinLines(append(lines(label[:i]), lines(label[i:])...))
		}
	}
	return joinLines(lines(label))
}

func (c *Chart) yExtent(panel *Panel) extent {
	e := newExtent(panel.Log)
	for i := range c.Panels {
		if other := &c.Panels[i]; other == panel || panel.Scale != 0 && other.Scale == panel.Scale {
			for _, trace := range other.Traces {
				for _, point := range trace.Points {
					if e.include(point.Y, point.Low, point.High, point.Reference); c.Kind == Rectangles {
						e.include(point.YEnd)
					}
				}
			}
		}
	}
	if c.Kind == Bars && e.low < 0 && -e.low < e.high/100 {
		// An interval that barely dips below zero is not worth lifting the bars off the axis.
		e.low = 0
	}
	switch {
	case c.Kind == Forest:
		e.include(panel.Neutral)
	case c.Kind == Rectangles:
	case c.Kind == Bars && panel.Log:
		e.include(e.low / 2)
	case c.Kind == Bars, c.Kind == Series, e.low < e.high/3:
		// A bar's length must be its value; and an axis that nearly reaches zero may as well.
		e.include(0)
	}
	return e
}

// xExtent is by default logarithmic for levels that span two orders of magnitude.
func (c *Chart) xExtent() extent {
	e := newExtent(c.XScale == "log")
	for _, panel := range c.Panels {
		for _, trace := range panel.Traces {
			for _, point := range trace.Points {
				if e.include(point.X); c.Kind == Rectangles {
					e.include(point.XEnd)
				}
			}
		}
	}
	e.log = e.log || c.XScale == "" && (c.Kind == Lines || c.Kind == Scatter) && e.low > 0 && e.high >= 100*e.low
	return e
}

// evenLevels returns ticks at the markers of a chart of lines, if they are few, evenly spaced and short to write.
func (c *Chart) evenLevels() (ticks plot.ConstantTicks) {
	var levels []float64
	many := c.Kind != Lines || c.xExtent().log || c.hasPoint(func(_ Trace, p Point) bool {
		if !slices.Contains(levels, p.X) {
			levels = append(levels, p.X)
		}
		return len(levels) > 7
	})
	if slices.Sort(levels); many || len(levels) < 2 {
		return nil
	}
	for i, x := range levels {
		label := strconv.FormatFloat(x, 'f', -1, 64)
		if step := levels[1] - levels[0]; len(label) > 4 || math.Abs(x-levels[0]-float64(i)*step) > 1e-9*step {
			return nil
		}
		ticks = append(ticks, plot.Tick{Value: x, Label: label})
	}
	return ticks
}

// setCategories slants the labels if they would touch, and thins them if they still would.
func (c *Chart) setCategories(axis *plot.Axis, width vg.Length) {
	axis.Min, axis.Max = -0.55, float64(len(c.Categories))-0.45
	room := width / vg.Length(len(c.Categories))
	stride := int(math.Ceil(float64(1.6 * smallSize / room)))
	var ticks plot.ConstantTicks
	for i := 0; i < len(c.Categories); i += stride {
		label := printable(c.Categories[i], 28)
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: label})
		if axis.Tick.Label.Width(label)+3 > room {
			axis.Tick.Label.Rotation, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = math.Pi/5, draw.XRight, draw.YTop
		}
	}
	axis.Tick.Marker = ticks
}

// setRows labels the positions of a y axis from the bottom, with that much room at each end.
func setRows(axis *plot.Axis, labels []string, room float64) {
	axis.Min, axis.Max = -room, float64(len(labels)-1)+room
	var ticks plot.ConstantTicks
	for i := 0; i < len(labels); i += 1 + len(labels)/maxRows {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: printable(labels[i], 48)})
	}
	axis.Tick.Marker = ticks
}
