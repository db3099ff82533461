package report

import (
	"fmt"
	"math"
	"strconv"
)

// plusMinus rounds a mean and the half-width of its interval to that half-width's first two digits. With no interval it keeps four.
func plusMinus(mean, low, high float64) (value, half string) {
	width := (high - low) / 2
	if !(width > 1e-9*math.Abs(mean)) || width < 1e-9 || width > 1e15 {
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
