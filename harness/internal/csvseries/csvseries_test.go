package csvseries

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestAColumnReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, text := range []string{
		"t,wait\n1,0.5\n2,1234\n3,-2\n",
		"\ufefft;Wait\r\n1;0,5\r\n2;1.234\r\n3;-2\r\n;\r\n",
		"sep=;\nt;wait\n1;0.5\n2;1234\n3;−2",
		"Waits, by day\n\nt\t wait \n1\t.5\n2\t1 234\n\n3\t-2e0\nTotal\t1232.5\n",
		"\"t\",\"wait\",note\n1,\"0.5\",\"a,\nb\"\n2,\"1,234\"\nt,wait,note\n# a remark\n2.5,NA\n3, -2,\n",
		"wait\n0,5\n1234\n-2\n",
	} {
		if got, err := Read("f", strings.NewReader(text), "wait"); err != nil || !slices.Equal(got.Values, []float64{0.5, 1234, -2}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	if got, err := Read("f", strings.NewReader("3\n4\n"), ""); err != nil || !slices.Equal(got.Values, []float64{3, 4}) {
		t.Errorf("a bare column gives %v, %v", got, err)
	}
}

func TestEveryRowIsAnObservationABlankOrARemark(t *testing.T) {
	for text, want := range map[string]Series{
		"task,wait\nsort,1\nsum,5\n# 3,2\n#4,1\nscan,\n# a remark\nTotal,9\n": {Values: []float64{1, 5, 2, 1}, Blanks: 1, Remarks: 2},
		"t,wait\n1,1\n# 2,5\n3,2\nsum,3\n4,4\n":                               {Values: []float64{1, 2, 4}, Remarks: 2},
		"wait\n1\n#N/A\n# a remark\n2\n":                                      {Values: []float64{1, 2}, Blanks: 1, Remarks: 1},
	} {
		if got, err := Read("f", strings.NewReader(text), "wait"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestABadFileIsRefusedByLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"t,waits\n1,2\n":            `f: unknown column "wait"; did you mean "waits"?`,
		"t,wait\n1,2\n2,soon\n":     `f:3: "soon" is not a finite number`,
		"t,wait\n1,inf\n":           `f:2: "inf" is not a finite number`,
		"t;wait\n1;1.234\n":         `f:2: "1.234" could be 1.234 or 1234`,
		"t,wait\n1,2,5\n":           "f:2: 3 cells where the header has 2",
		"wait,wait\n1,2\n":          "f:1: two columns are named",
		"t,wait\n1,2\n\"open,3\n4,": "f:3: extraneous or missing",
	} {
		if _, err := Read("f", strings.NewReader(text), "wait"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("title\nt;wait\n1;0,5\n2;\"1 234\"\n", "wait")
	f.Add("1\n2\n", "")
	f.Fuzz(func(t *testing.T, text, column string) {
		series, err := Read("f", strings.NewReader(text), column)
		if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("the error does not name the file: %v", err)
		}
		if err == nil && slices.ContainsFunc(series.Values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			t.Fatalf("read %v", series.Values)
		}
	})
}
