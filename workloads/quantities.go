package workloads

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// plainNumber reads a number as programs write it. Empty text is NaN.
func plainNumber(text string) (float64, error) {
	if text == "" {
		return math.NaN(), nil
	}
	x, ok := parseNumber([]byte(text))
	if !ok {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return x, nil
}

// byteSize reads a number with a suffix such as K, M or GB, a power of 1024. Grid Engine's lower-case letters are powers of 1000.
func byteSize(text string) (float64, error) {
	digits, scale := strings.TrimSuffix(strings.TrimSuffix(text, "B"), "i"), 1.0
	if digits != "" {
		if i := strings.IndexByte("KMGTPkmgtp", digits[len(digits)-1]); i >= 0 {
			digits, scale = strings.TrimSpace(digits[:len(digits)-1]), math.Pow([]float64{1024, 1000}[i/5], float64(1+i%5))
		}
	}
	x, err := plainNumber(digits)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a size", text)
	}
	return x * scale, nil
}

var clockPattern = regexp.MustCompile(`^(?:(\d+)(?:-| days?,? ))?(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)$`)

// clockDuration reads [D-]H:MM:SS, and MM:SS only where a format says that two parts mean that.
func clockDuration(text string, twoPartsAreMinutes bool) (float64, error) {
	match := clockPattern.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%.40q is not a duration, such as 90 or 1-02:30:00", text)
	}
	if match[2] == "" && (!twoPartsAreMinutes || match[1] != "") {
		return 0, fmt.Errorf("%q could be hours and minutes, or minutes and seconds; write H:MM:SS", text)
	}
	var seconds float64
	for i, unit := range []float64{86400, 3600, 60, 1} {
		part, _ := strconv.ParseFloat(match[1+i], 64) // An absent part is 0.
		seconds += part * unit
	}
	return seconds, nil
}
