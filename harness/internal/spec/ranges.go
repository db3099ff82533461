package spec

import (
	"math"
	"strconv"

	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
)

// isRange reports whether a node is a table such as {from = 1, to = 9}. A parameter of type data takes a table as its value.
func isRange(param simcore.Param, n *tomltree.Node) bool {
	return n.Kind == tomltree.Table && param.Kind != simcore.KindData
}

// An interval is the numbers between two ends, spaced evenly or by equal ratios.
type interval struct {
	from, to float64
	log      bool
}

func (r *resolver) interval(param simcore.Param, n *tomltree.Node, otherKeys ...string) interval {
	if param.Kind != simcore.KindInt && param.Kind != simcore.KindFloat {
		r.fail(n, "%s is not a number, so it takes a list and not a range", param.Name)
	}
	r.entries(n, append(otherKeys, "from", "to", "scale")...)
	i := interval{
		from: r.number(r.required(n, "from"), param.Range), to: r.number(r.required(n, "to"), param.Range),
		log: r.choice(n.Get("scale"), "scale", []string{"linear", "log"}) == "log",
	}
	if i.log && min(i.from, i.to) <= 0 {
		r.fail(n, "a log range must lie above 0")
	}
	if !(math.Abs(i.to-i.from) < 1<<53) {
		r.fail(n, "the range of %s is too wide", param.Name)
	}
	return i
}

func (i interval) at(fraction float64) float64 {
	if i.log {
		return math.Exp(math.Log(i.from) + fraction*(math.Log(i.to)-math.Log(i.from)))
	}
	return i.from + fraction*(i.to-i.from)
}

// level rounds x to 12 digits, so that 0.1 + 0.2 is the same scenario as a typed 0.3.
func (i interval) level(param simcore.Param, x float64) simcore.Value {
	if param.Kind == simcore.KindInt {
		return simcore.Int(int(math.Round(x)))
	}
	if !i.log && math.Abs(x) < 1e-12*math.Abs(i.to-i.from) {
		return simcore.Float(0)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 11, 64), 64)
	return simcore.Float(max(min(i.from, i.to), min(rounded, max(i.from, i.to))))
}

// stepped reads a range with a step or a count. Both ends belong to it.
func (r *resolver) stepped(param simcore.Param, n *tomltree.Node) []simcore.Value {
	i := r.interval(param, n, "step", "count")
	count := r.integer(n.Get("count"), simcore.Between(2, maxScenarios))
	step := math.Copysign(r.number(n.Get("step"), simcore.Range{}), i.to-i.from)
	switch {
	case (count == 0) == (step == 0):
		r.fail(n, "a range needs either a count or a step other than 0")
	case step != 0 && i.log:
		r.fail(n, "a log range takes a count, not a step")
	case step != 0 && (i.to-i.from)/step >= maxScenarios:
		r.fail(n, "the range of %s has more than the limit of %d values", param.Name, maxScenarios)
	case step != 0:
		count = 1 + int((i.to-i.from)/step+1e-9)
	}
	if r.err != nil {
		return nil
	}
	values := make([]simcore.Value, count)
	for k := range values {
		x := i.from + float64(k)*step
		if step == 0 {
			x = i.at(float64(k) / float64(count-1))
		}
		values[k] = i.level(param, x)
	}
	return values
}

// readSample makes one axis of a Latin hypercube: each parameter's range is cut
// into as many equal parts as there are samples, and each part is used once.
func (r *resolver) readSample() {
	table, samples := r.root.Get("sample"), r.root.Get("samples")
	if table == nil && samples == nil {
		return
	}
	if table == nil || samples == nil {
		r.fail(r.root, "samples = N at the top and a [sample] table go together")
		return
	}
	count := r.integer(samples, simcore.Between(2, maxScenarios))
	axes := len(r.Axes)
	r.addAxis(r.entries(table), func(param simcore.Param, n *tomltree.Node) []simcore.Value {
		at := r.quantile(param, n)
		if r.err != nil {
			return nil
		}
		r.warnOfWholeEnds(param, n, count)
		// A stream for each parameter keeps its values when another is added or fixed.
		rng := simcore.Replication{Seed: uint64(r.Seed)}.Stream("sample " + param.Name)
		values := make([]simcore.Value, count)
		for k, part := range rng.Perm(count) {
			values[k] = at((float64(part) + rng.Float64()) / float64(count))
		}
		return values
	})
	if r.err == nil && len(r.Axes) > axes && len(r.Axes[axes].Levels) < count {
		r.warn(samples, "only %d of the %d samples differ, and each runs once", len(r.Axes[axes].Levels), count)
	}
}

// warnOfWholeEnds is for a command's parameter, whose kind nothing but the spec tells.
func (r *resolver) warnOfWholeEnds(param simcore.Param, n *tomltree.Node, samples int) {
	if !r.isCommand() || param.Kind != simcore.KindInt || n.Kind != tomltree.Table {
		return
	}
	i := r.interval(param, n)
	if values := math.Abs(i.to-i.from) + 1; values < float64(samples) {
		r.warn(n, "whole ends make %s an integer, with only %.0f values for %d samples; for fractions write from = %.1f",
			param.Name, values, samples, i.from)
	}
}

// quantile maps [0, 1) onto a range or a list.
func (r *resolver) quantile(param simcore.Param, n *tomltree.Node) func(float64) simcore.Value {
	if isRange(param, n) {
		i := r.interval(param, n)
		if param.Kind == simcore.KindInt && !i.log {
			// Rounding would give the two ends half the share of the others.
			i = interval{from: min(i.from, i.to) - 0.499999, to: max(i.from, i.to) + 0.499999}
		}
		return func(u float64) simcore.Value { return i.level(param, i.at(u)) }
	}
	values := r.listed(param, n)
	if len(values) == 0 {
		r.fail(n, "%s has no values", param.Name)
	}
	return among(values)
}
