package figure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/invalid"
)

// roles has the column for each part, or nil.
type roles struct {
	kind                                                      string
	x, y, low, high, value, xEnd, yEnd, group, facet, settled *column
	bandLow, bandHigh                                         *column
}

// assignRoles gives each part the column that the figure names for it, and a part that is needed but not named the first that suits.
func assignRoles(table Table, figure Spec) (roles, error) {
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
	// first keeps a column that is chosen, and otherwise takes the first that is unused.
	first := func(chosen *column, numeric bool) *column {
		i := slices.IndexFunc(unused, func(c *column) bool { return c.numeric || !numeric })
		if chosen == nil && i >= 0 {
			return take(unused[i])
		}
		return chosen
	}
	q := figure.Query
	r := roles{
		kind: figure.Kind, x: named(figure.X), y: named(q.Y), low: named(q.Low), high: named(q.High), value: named(q.Value),
		xEnd: named(q.XEnd), yEnd: named(q.YEnd), group: named(figure.Group), facet: named(q.Facet),
		settled: take(table.find("settled")),
	}
	if q.Band != "" {
		r.bandLow, r.bandHigh = named("band_low"), named("band_high")
	}
	if missing != "" {
		return r, invalid.Errorf("the query has no column %.80q; it has %s", missing, strings.Join(table.rows()[0], ", "))
	}
	measured := &r.y
	if r.kind == KindHeatmap {
		measured = &r.value
	}
	*measured = cmp.Or(*measured, take(unused.find("mean")))
	if *measured == table.find("mean") {
		r.low = cmp.Or(r.low, take(table.find("ci_low")))
		r.high = cmp.Or(r.high, take(table.find("ci_high")))
	}
	if r.kind == KindCDF {
		r.x, r.y = nil, cmp.Or(r.x, r.y)
	} else if r.kind != KindDistribution || r.y != nil || len(unused) > 1 {
		r.x = first(r.x, false)
	}
	r.y = first(r.y, r.kind != KindHeatmap)
	if r.kind == KindHeatmap {
		r.value = first(r.value, true)
	}
	if r.kind == "" {
		r.kind = KindBars
		if r.x != nil && r.x.numeric {
			r.kind = KindLines
		}
	}
	return r, r.check()
}

// check refuses a part that lacks its column, or has text where it needs numbers.
func (r *roles) check() error {
	for _, part := range []struct {
		name            string
		column          *column
		needed, numeric bool
	}{
		{"x", r.x, r.kind != KindDistribution && r.kind != KindCDF, r.kind == KindRectangles || r.kind == KindSeries},
		{"y", r.y, true, r.kind != KindHeatmap},
		{"value", r.value, r.kind == KindHeatmap, true},
		{"x_end", r.xEnd, r.kind == KindRectangles, true}, {"y_end", r.yEnd, r.kind == KindRectangles, true},
		{"low", r.low, r.high != nil, true}, {"high", r.high, r.low != nil, true},
	} {
		if part.column == nil && part.needed {
			return invalid.Errorf("a figure of kind %s needs a column for %s", r.kind, part.name)
		}
		if part.column != nil && part.numeric && !part.column.numeric {
			return invalid.Errorf("the column %.80q is not numbers, so it cannot be %s", part.column.name, part.name)
		}
	}
	return nil
}

// categorical reports whether the x axis has a place for each distinct value, rather than a scale.
func (r *roles) categorical() bool {
	if r.kind == KindCDF {
		return false
	}
	return r.x == nil || !r.x.numeric || slices.Contains([]string{KindBars, KindDistribution, KindHeatmap, KindForest}, r.kind)
}
