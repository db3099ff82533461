package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
)

// worthShowing reports whether an interval's half-width is known, bounded, and more than the error of rounding its mean.
func worthShowing(half, mean float64) bool {
	return half > 1e-9*math.Abs(mean) && half >= 1e-9 && half <= 1e15
}

// lopsided is how many times as long one side of an interval must be as the other for both ends to be given.
const lopsided = 1.25

// plusMinus gives a mean ± the longer side of its interval, both rounded to that side's first two digits.
// A lopsided interval is given by its ends. With no interval the mean keeps some digits.
//
// An interval can reach below 0 though the metric, like a queue's length, cannot. Nothing says which metrics those are, so it is not cut at 0.
// Where the estimate is of runs' own values and none is negative, that end is written "<0", which is true of either kind.
func plusMinus(e summaries.Estimate, digits int, ofRuns bool) string {
	below, above := e.Mean-e.Low, e.High-e.Mean
	half := max(below, above)
	if !worthShowing(half, e.Mean) {
		return cmp.Or(significant(e.Mean, digits), absent)
	}
	place := int(math.Floor(math.Log10(half))) - 1
	isNegative := func(x float64) bool { return x < 0 }
	if ofRuns && e.Low < 0 && e.Mean >= 0 && !slices.ContainsFunc(e.Values, isNegative) {
		return fmt.Sprintf("%s [<0, %s]", roundedAt(e.Mean, place), roundedAt(e.High, place))
	}
	if half > lopsided*min(below, above) {
		return fmt.Sprintf("%s [%s, %s]", roundedAt(e.Mean, place), roundedAt(e.Low, place), roundedAt(e.High, place))
	}
	return roundedAt(e.Mean, place) + " ± " + roundedAt(half, place)
}

// roundedAt rounds to a multiple of 10^place.
func roundedAt(x float64, place int) string {
	unit := math.Pow(10, float64(place))
	// Adding zero turns -0 into 0.
	return strconv.FormatFloat(math.Round(x/unit)*unit+0, 'f', max(0, -place), 64)
}

// significant keeps that many digits, or all those of the whole part if they are more. It is empty for NaN.
func significant(x float64, digits int) string {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x):
		return ""
	case size >= 1e15 || size < 1e-5 || x == math.Trunc(x) && size < 1e4:
		return fmt.Sprintf("%.*g", digits, x)
	}
	return roundedAt(x, min(0, int(math.Floor(math.Log10(size)))+1-digits))
}

// roundedTo keeps that many significant digits, and writes no exponent for a number of ordinary size.
func roundedTo(x float64, count int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', count, 64), 64) // It reads what it has written.
	if size := math.Abs(x); size >= 1e12 || size < 1e-6 {
		return strconv.FormatFloat(rounded, 'g', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func percent(share float64) string { return fmt.Sprintf("%.6g%%", 100*share) }

// between gives a range to that many digits, or one number if both ends round to it.
func between(least, greatest float64, digits int) string {
	return strings.Join(slices.Compact([]string{roundedTo(least, digits), roundedTo(greatest, digits)}), " to ")
}

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if first > unicode.MaxASCII {
		return text // A Greek letter is a symbol.
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
