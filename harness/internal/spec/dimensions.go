package spec

import (
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
)

// maxDimensions is far more than a search or a study of sensitivity can afford.
const maxDimensions = 100

// A Dimension is a parameter whose values a search or a study of sensitivity chooses.
type Dimension struct {
	Param string
	// Choices is the values of a list, which have no order. It is nil for a range.
	Choices []simcore.Value
	// At maps [0, 1] onto the values.
	At func(float64) simcore.Value
	// Log says that a range is spaced by equal ratios.
	Log bool
}

// dimensions reads a table of ranges and lists, less the parameters that a flag has fixed.
// About that many values of each will be tried.
func (r *resolver) dimensions(table *tomltree.Node, tried int) (dimensions []Dimension) {
	for _, n := range r.entries(table) {
		if param, ok := r.take(n); ok {
			dimensions = append(dimensions, r.dimension(param, n, tried))
		}
	}
	switch {
	case len(dimensions) == 0:
		r.fail(table, "%s has no parameter left to vary", table.Key)
	case len(dimensions) > maxDimensions:
		r.fail(table, "%s has more than the limit of %d parameters", table.Key, maxDimensions)
	}
	return dimensions
}

func (r *resolver) dimension(param simcore.Param, n *tomltree.Node, tried int) Dimension {
	d := Dimension{Param: param.Name}
	if !isRange(param, n) {
		axis := Axis{Params: []string{param.Name}}
		for _, value := range r.listed(param, n) {
			d.Choices = append(d.Choices, value)
			axis.Levels = append(axis.Levels, []simcore.Value{value})
		}
		r.dropRepeats(&axis, n, false)
		if len(d.Choices) < 2 {
			r.fail(n, "%s needs a range or two values at least; a single value goes under [fixed]", param.Name)
		}
		d.At = among(d.Choices)
		return d
	}
	i := r.interval(param, n, "step", "count")
	d.Log = i.log
	if !(i.from < i.to) {
		r.fail(n, "the range of %s is empty: from must be below to", param.Name)
	}
	if n.Get("step") != nil || n.Get("count") != nil {
		d.At = among(r.stepped(param, n))
		return d
	}
	r.warnOfWholeEnds(param, n, tried)
	exact := r.quantile(param, n)
	d.At = func(u float64) simcore.Value { return i.shortened(exact(u)) }
	return d
}

// among shares [0, 1] out evenly among some values.
func among(values []simcore.Value) func(float64) simcore.Value {
	return func(u float64) simcore.Value { return values[min(int(u*float64(len(values))), len(values)-1)] }
}

// shortened keeps the digits of a real value that tell a ten-thousandth of the range, so that a winner can be typed.
func (i interval) shortened(value simcore.Value) simcore.Value {
	if value.Kind() != simcore.KindFloat {
		return value
	}
	width := i.to - i.from
	if i.log {
		width = min(width, value.Float())
	}
	decimals := max(0, 4-int(math.Floor(math.Log10(width))))
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value.Float(), 'f', decimals, 64), 64)
	// Adding 0 turns a negative zero into a plain one.
	return simcore.Float(min(max(short, i.from), i.to) + 0)
}

// Dimensions returns the parameters that a search or a study of sensitivity chooses.
func (s *Spec) Dimensions() []Dimension {
	switch {
	case s.Search != nil:
		return s.Search.Over
	case s.Sensitivity != nil:
		return s.Sensitivity.Over
	}
	return nil
}

func (s *Spec) dimensionOf(param string) (Dimension, bool) {
	i := slices.IndexFunc(s.Dimensions(), func(d Dimension) bool { return d.Param == param })
	if i < 0 {
		return Dimension{}, false
	}
	return s.Dimensions()[i], true
}

func namesOf(dimensions []Dimension) (names []string) {
	for _, d := range dimensions {
		names = append(names, d.Param)
	}
	return names
}
