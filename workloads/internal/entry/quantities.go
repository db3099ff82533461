package entry

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// Digits reads a whole number with no sign, of at most 15 digits.
func Digits(text string) (n float64, ok bool) {
	if text == "" || len(text) > 15 {
		return 0, false
	}
	var whole int64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		whole = whole*10 + int64(digit)
	}
	return float64(whole), true
}

// Number reads a finite number as programs write it. Empty text is NaN.
func Number(text string) (float64, error) {
	if text == "" {
		return math.NaN(), nil
	}
	if n, ok := Digits(text); ok {
		return n, nil
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return x, nil
}

// Bytes reads a number with a suffix such as K, M or GB, a power of 1024. Grid Engine's lower-case letters are powers of 1000.
func Bytes(text string) (float64, error) {
	digits := strings.TrimSuffix(strings.TrimSuffix(text, "B"), "i")
	scale := 1.0
	if digits != "" {
		if i := strings.IndexByte("KMGTPkmgtp", digits[len(digits)-1]); i >= 0 {
			digits = strings.TrimSpace(digits[:len(digits)-1])
			scale = math.Pow([]float64{1024, 1000}[i/5], float64(1+i%5))
		}
	}
	x, err := Number(digits)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a size", text)
	}
	return x * scale, nil
}

var clockPattern = lazy.Regexp(`^(?:(\d+)(?:-| days?,? ))?(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)$`)

// Clock reads [D-]H:MM:SS, and MM:SS only where a format says that two parts mean that.
func Clock(text string, twoPartsAreMinutes bool) (float64, error) {
	if seconds, ok := commonClock(text); ok {
		return seconds, nil
	}
	match := clockPattern().FindStringSubmatch(text)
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

// commonClock reads HH:MM:SS, which most durations are, several times as fast as the pattern.
func commonClock(text string) (float64, bool) {
	if len(text) != len("HH:MM:SS") || text[2] != ':' || text[5] != ':' {
		return 0, false
	}
	hours, hasHours := Digits(text[:2])
	minutes, hasMinutes := Digits(text[3:5])
	seconds, hasSeconds := Digits(text[6:])
	return hours*3600 + minutes*60 + seconds, hasHours && hasMinutes && hasSeconds
}
