package swftext

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNumbersAreReadAsParseFloatReadsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`-?[1-9][0-9]{0,19}(\.[0-9]{0,8})?(e1)?|-?0\.[0-9]{0,8}`).Draw(t, "number")
		padding := rapid.StringMatching(`[ ]{1,12}\t?`).Draw(t, "padding")
		var line Line
		err := line.Parse([]byte(strings.Repeat("1 ", CPUTime) + padding + word + strings.Repeat(padding+"2", fieldCount-CPUTime-1)))
		want, _ := strconv.ParseFloat(word, 64)
		if err != nil || math.Float64bits(line.Values[CPUTime]) != math.Float64bits(want) || line.Values[ThinkTime] != 2 {
			t.Fatalf("got %v (%v), want %v", line.Values, err, want)
		}
	})
}
