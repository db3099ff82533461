package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

// worthShowing reports whether an interval's half-width is known, bounded, and more than the error of rounding its mean.
func worthShowing(half, mean float64) bool {
	return half > 1e-9*math.Abs(mean) && half >= 1e-9 && half <= 1e15
}

// plusMinus rounds a mean and the half-width of its interval to that half-width's first two digits. With no interval it keeps four.
func plusMinus(mean, low, high float64) (value, half string) {
	width := (high - low) / 2
	if !worthShowing(width, mean) {
		return significant(mean, 4), ""
	}
	place := int(math.Floor(math.Log10(width))) - 1
	return roundedAt(mean, place), roundedAt(width, place)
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

// withInterval rounds a mean to the second digit of its interval's half-width.
func withInterval(e results.Estimate) table.Number {
	half := (e.High - e.Low) / 2
	if !worthShowing(half, e.Mean) {
		return table.Number(table.Rounded(e.Mean))
	}
	decimals := max(0, 1-int(math.Floor(math.Log10(half))))
	return table.Number(fmt.Sprintf("%.*f ± %.*f", decimals, e.Mean, decimals, half))
}

// ShareCell is a share of the variance with its interval. It is empty if the share is not known.
func ShareCell(s results.Share) table.Number {
	if math.IsNaN(s.Value) {
		return ""
	}
	return table.Number(fmt.Sprintf("%.3f [%.3f, %.3f]", s.Value, s.Low, s.High))
}
