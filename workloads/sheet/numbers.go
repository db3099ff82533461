package sheet

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A Notation is how a file spells numbers. Show it every cell with Observe, then call Number.
// A cell such as 1,234 takes its meaning from the others, and is refused where they do not tell.
type Notation struct {
	point, comma bool // some cell can only have that decimal mark
}

var (
	spacing     = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "\u2212", "-")
	spacedOut   = lazy.Regexp(`^'?[-+−]?(\d{1,3}([ \x{a0}\x{202f}'’]\d{3})+|\d*)([.,]\d*)*([eE][-+]?\d+)?$`)
	pointNumber = lazy.Regexp(`^[-+]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?$`)
	commaNumber = lazy.Regexp(`^[-+]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][-+]?\d+)?$`)
)

// readings returns a cell's value with a decimal point and with a decimal comma, or NaN where it has none.
func readings(cell string) (point, comma float64) {
	parse := func(text string) float64 {
		if x, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(x, 0) && !strings.ContainsAny(text, "xX_") {
			return x
		}
		return math.NaN()
	}
	// Most cells have at most a point, and not three digits after it.
	if x := parse(cell); !math.IsNaN(x) {
		dot := strings.IndexByte(cell, '.')
		if dot < 0 {
			return x, x
		}
		if len(cell)-dot != 4 {
			return x, math.NaN()
		}
	}
	point, comma = math.NaN(), math.NaN()
	if !spacedOut().MatchString(cell) {
		return point, comma
	}
	cell = spacing.Replace(cell)
	if pointNumber().MatchString(cell) {
		point = parse(strings.ReplaceAll(cell, ",", ""))
	}
	if commaNumber().MatchString(cell) {
		comma = parse(strings.ReplaceAll(strings.ReplaceAll(cell, ".", ""), ",", "."))
	}
	return point, comma
}

// IsNumber reports whether a cell is a number in some notation.
func IsNumber(cell string) bool {
	point, comma := readings(cell)
	return !math.IsNaN(point) || !math.IsNaN(comma)
}

// IsBlank reports whether a cell is empty, or a usual word for no value.
func IsBlank(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "null", "none", "-":
		return true
	}
	return false
}

// Observe learns from a cell of numbers.
func (n *Notation) Observe(cell string) {
	point, comma := readings(cell)
	n.point = n.point || !math.IsNaN(point) && math.IsNaN(comma)
	n.comma = n.comma || math.IsNaN(point) && !math.IsNaN(comma)
}

// Number reads a cell of a file with that separator.
func (n *Notation) Number(cell string, separator rune) (float64, error) {
	point, comma := readings(cell)
	switch {
	case math.IsNaN(point) && math.IsNaN(comma):
		return 0, fmt.Errorf("%.40q is not a finite number", cell)
	case math.IsNaN(comma), point == comma:
		return point, nil
	case math.IsNaN(point), n.comma && !n.point:
		return comma, nil
	case n.point && !n.comma, !n.comma && separator != ';' && !strings.Contains(cell, ","):
		return point, nil
	}
	const advice = "save the numbers with a decimal point and no thousands separator, in a file separated by commas"
	return 0, fmt.Errorf("%q could be %v or %v; %s", cell, point, comma, advice)
}
