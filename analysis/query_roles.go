package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
)

// A Query is the SQL of a figure, and which of its columns play which part.
// In a spec, {experiment} in the SQL stands for the experiment's name.
type Query struct {
	SQL string `json:"sql"`
	// Y is by default the column mean, with ci_low and ci_high as Low and High, or else the first number with no other part.
	Y    string `json:"y,omitempty"`
	Low  string `json:"low,omitempty"`
	High string `json:"high,omitempty"`
	// Value colours the cells of a heat map.
	Value string `json:"value,omitempty"`
	// XEnd and YEnd are the far corners of rectangles.
	XEnd string `json:"x_end,omitempty"`
	YEnd string `json:"y_end,omitempty"`
	// Neutral is where a forest plot draws its line of no effect; by default 1 on a log scale, else 0.
	Neutral *float64 `json:"neutral,omitempty"`
	// Facet makes a panel for each of its values.
	Facet  string `json:"facet,omitempty"`
	XLabel string `json:"x_label,omitempty"`
	YLabel string `json:"y_label,omitempty"`
}

// roles has the column for each part, or nil.
type roles struct {
	kind                                                      string
	x, y, low, high, value, xEnd, yEnd, group, facet, settled *column
}

func assignRoles(table queryTable, figure Figure) (roles, error) {
	var missing string
	unused := slices.Clone(table)
	take := func(c *column) *column {
		unused = slices.DeleteFunc(unused, func(u *column) bool { return u == c })
		return c
	}
	named := func(name string) *column {
		if name != "" && table.find(name) == nil {
			missing = name
		}
		return take(table.find(name))
	}
	first := func(chosen *column, numeric bool) *column {
		if i := slices.IndexFunc(unused, func(c *column) bool { return c.numeric || !numeric }); chosen == nil && i >= 0 {
			return take(unused[i])
		}
		return chosen
	}
	q := figure.Query
	r := roles{
		kind: figure.Kind, x: named(figure.X), y: named(q.Y), low: named(q.Low), high: named(q.High), value: named(q.Value),
		xEnd: named(q.XEnd), yEnd: named(q.YEnd), group: named(figure.Group), facet: named(q.Facet), settled: take(table.find("settled")),
	}
	if missing != "" {
		return r, results.Invalidf("the query has no column %.80q; it has %s", missing, strings.Join(table.names(), ", "))
	}
	measured := &r.y
	if r.kind == kindHeatmap {
		measured = &r.value
	}
	if *measured = cmp.Or(*measured, take(unused.find("mean"))); *measured == table.find("mean") {
		r.low, r.high = cmp.Or(r.low, take(table.find("ci_low"))), cmp.Or(r.high, take(table.find("ci_high")))
	}
	if r.kind != kindDistribution || r.y != nil || len(unused) > 1 {
		r.x = first(r.x, false)
	}
	if r.y = first(r.y, r.kind != kindHeatmap); r.kind == kindHeatmap {
		r.value = first(r.value, true)
	}
	if r.kind == "" {
		if r.kind = kindBars; r.x != nil && r.x.numeric {
			r.kind = kindLines
		}
	}
	return r, r.check()
}

func (r *roles) check() error {
	for _, part := range []struct {
		name            string
		column          *column
		needed, numeric bool
	}{
		{"x", r.x, r.kind != kindDistribution, r.kind == kindRectangles || r.kind == KindSeries},
		{"y", r.y, true, r.kind != kindHeatmap},
		{"value", r.value, r.kind == kindHeatmap, true},
		{"x_end", r.xEnd, r.kind == kindRectangles, true}, {"y_end", r.yEnd, r.kind == kindRectangles, true},
		{"low", r.low, r.high != nil, true}, {"high", r.high, r.low != nil, true},
	} {
		if part.column == nil && part.needed {
			return results.Invalidf("a figure of kind %s needs a column for %s", r.kind, part.name)
		}
		if part.column != nil && part.numeric && !part.column.numeric {
			return results.Invalidf("the column %.80q is not numbers, so it cannot be %s", part.column.name, part.name)
		}
	}
	return nil
}

func (r *roles) categorical() bool {
	return r.x == nil || !r.x.numeric || slices.Contains([]string{kindBars, kindDistribution, kindHeatmap, kindForest}, r.kind)
}
