package experiment

import (
	"slices"
	"testing"
)

func TestWarningsThatDifferOnlyInNumbersAreSaidOnce(t *testing.T) {
	got := mergeWarnings([][]string{
		{"an offered load of 1.2 is too much for 64 processors", "a.swf:3: odd"},
		{"an offered load of 10 is too much for 64 processors", "a.swf:3: odd"},
		{"an offered load of 1.05 is too much for 64 processors", "b2.swf:7: odd"},
		nil,
	})
	want := []string{
		"an offered load of 1.05 to 10 is too much for 64 processors (in 3 of 4 scenarios)",
		"a.swf:3: odd (in 2 of 4 scenarios)",
		"b2.swf:7: odd (in 1 of 4 scenarios)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the warnings are %q", got)
	}
}
