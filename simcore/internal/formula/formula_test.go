package formula

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"
)

func mustParse(t rapid.TB, text string) *Formula {
	t.Helper()
	f, err := Order.Parse(text, map[string]float64{"alpha": 0.5})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAFormulaComputesWhatItSays(t *testing.T) {
	job := Values{Wait: 30, Predicted: 10, Processors: 4, Queue: 2}
	for text, want := range map[string]float64{
		"(wait + predicted) / predicted * processors^alpha": 8,
		"-processors^2 + 2^3^2":                             496,
		"7 / 2 + wait % 4":                                  5.5,
		"queue == 2 and not (wait <= 10) ? 1e3 : 0":         1000,
		"10 < wait < 20 || queue != 2 ? 1 : 2":              2,
		"min(wait, predicted, 20) + max(1, sqrt(4))":        12,
		"log2(processors) + log10(100) + log(exp(3))":       7,
		"wait × 2 − predicted":                              50,
		" WFP ":                                             108,
		"wait / submit":                                     math.Inf(1),
		"log10(submit)":                                     math.Inf(-1),
		"submit / submit":                                   math.Inf(-1),
		"max(sqrt(-wait), 1)":                               math.Inf(-1),
	} {
		if got := mustParse(t, text).Priority(&job); got != want {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestAMistakeIsRefusedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"1 + wiat":                       `column 5 of "1 + wiat": unknown name "wiat"; did you mean "wait"?`,
		"wait^alhpa":                     `column 6 of "wait^alhpa": unknown name "alhpa"; did you mean "alpha"?`,
		"Wait":                           `did you mean "wait"?`,
		"shortets":                       `did you mean "shortest"?`,
		"-runtime":                       "cannot know the real runtime",
		"sqr(wait)":                      `unknown function "sqr"; did you mean "sqrt"?`,
		"len(wait)":                      `unknown function "len"`,
		"log(wait, 2)":                   "log takes one number, not 2",
		"min(wait)":                      "min takes two numbers or more",
		"wait > 5":                       "column 6 of \"wait > 5\": this is a condition where a number is needed",
		"wait ? 1 : 2":                   "this is a number where a condition is needed",
		"queue == 'long' ? 1 : 0":        "column 10 of \"queue == 'long' ? 1 : 0\": this is text",
		"(wait + 1":                      "unexpected end",
		"wait in 1..3 ? 1 : 0":           "no operator in",
		"[wait][0]":                      "a formula has only",
		" ":                              "empty",
		strings.Repeat("(", 1_000_000):   "past the limit",
		strings.Repeat("wait+", 400)[1:]: "unexpected end",
	} {
		_, err := Order.Parse(text, map[string]float64{"alpha": 1})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gives %v, want %q", text, err, want)
		}
	}
}

func TestTheUsualFormulasAreKnownToFavourAge(t *testing.T) {
	for text, want := range map[string]bool{
		"wfp": true, "exp": true, "unicef": true, "(wait + predicted) / predicted * processors^alpha": true,
		"wait / 3600 - 5 * log2(1 + usage)": true, "queue == 1 ? 2 * wait : wait": true, "min(wait, 600) * processors": true,
		"-2 * wait * processors": false, "wait > 60 ? 1 : 0": false, "wait * (processors - 4)": false, "sqrt(100 - wait)": false,
	} {
		if got := mustParse(t, text).FavoursAge(); got != want {
			t.Errorf("%s favours age: %v, want %v", text, got, want)
		}
	}
	for text, want := range map[string]bool{"wait": true, "-submit": true, "0": true, "log(wait) / 2": true, "submit": false, "wfp": false} {
		if got := mustParse(t, text).IsArrival(); got != want {
			t.Errorf("%s is the order of arrival: %v, want %v", text, got, want)
		}
	}
}

// drawText makes a formula in which zeros, infinities and NaN are common.
func drawText(t *rapid.T, depth int) string {
	if depth == 0 || rapid.IntRange(0, 4).Draw(t, "leaf") == 0 {
		leaves := []string{"wait", "wait", "wait", "submit", "predicted", "processors", "queue", "usage", "0.0", "1.0", "(-2.0)", "3.0", "0.5"}
		return rapid.SampledFrom(leaves).Draw(t, "name")
	}
	shape := rapid.SampledFrom([]string{
		"(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s / %s)", "(%s ^ %s)", "(-%s)", "min(%s, %s)", "max(%s, %s)",
		"sqrt(%s)", "log2(%s)", "exp(%s)", "(%s >= %s ? %s : %s)",
	}).Draw(t, "shape")
	operands := make([]any, strings.Count(shape, "%s"))
	for i := range operands {
		operands[i] = drawText(t, depth-1)
	}
	return fmt.Sprintf(shape, operands...)
}

func drawJob(t *rapid.T) Values {
	small := func(low int) float64 { return float64(rapid.IntRange(low, 4).Draw(t, "value")) }
	return Values{Wait: small(0), Submit: small(0), Predicted: small(1), Processors: small(1), Queue: small(-1), Usage: small(0)}
}

func TestATableAgreesWithOneJobAtATime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := mustParse(t, drawText(t, 4))
		table := f.NewTable(WhileWaiting...)
		jobs := rapid.SliceOfN(rapid.Custom(drawJob), 2, 20).Draw(t, "jobs")
		for i := range jobs {
			table.Append(&jobs[i])
		}
		table.Remove(0)
		jobs[0] = jobs[len(jobs)-1]
		jobs = jobs[:len(jobs)-1]
		for i, job := range jobs {
			table.Column(Wait)[i] = job[Wait]
			table.Column(Usage)[i] = job[Usage]
		}
		table.Compute(0, len(jobs))
		for i, got := range table.Priorities() {
			if want := f.Priority(&jobs[i]); got != want {
				t.Fatalf("job %v has %v, want %v", jobs[i], got, want)
			}
		}
	})
}

func TestAProofThatAFormulaFavoursAgeIsNeverWrong(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := drawText(t, 3)
			f := mustParse(t, text)
			job := drawJob(t)
			before := math.Inf(-1)
			for age := 0.0; age <= 8 && f.FavoursAge(); age++ {
				job[Wait] = age
				job[Submit] = 8 - age
				priority := f.Priority(&job)
				if priority < before {
					t.Fatalf("%s falls from %v to %v at %v", text, before, priority, job)
				}
				before = priority
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, order := range orders {
		f.Add(order.text)
	}
	f.Add("queue == 1 && wait > 5 ? max(usage, 1e3, alpha) : -running_jobs % 2")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Order.Parse(text, map[string]float64{"alpha": 2})
		if err != nil {
			return
		}
		job := Values{Predicted: 1, Processors: 1}
		table := parsed.NewTable(WhileWaiting...)
		table.Append(&job)
		table.Compute(0, 1)
		if got, want := table.Priorities()[0], parsed.Priority(&job); got != want {
			t.Errorf("the table has %v, want %v", got, want)
		}
	})
}

// BenchmarkWFP sets a table beside the same priority in Go, and in the parsing library's own machine.
func BenchmarkWFP(b *testing.B) {
	const rows = 256
	job := Values{Wait: 30, Predicted: 10, Processors: 4}
	b.Run("table", func(b *testing.B) {
		table := mustParse(b, "wfp").NewTable(WhileWaiting...)
		for row := range rows {
			table.Append(&job)
			table.Column(Wait)[row] = job[Wait]
		}
		for b.Loop() {
			table.Compute(0, rows)
		}
	})
	b.Run("go", func(b *testing.B) {
		jobs := make([]Values, rows)
		priorities := make([]float64, rows)
		for i := range jobs {
			jobs[i] = job
		}
		for b.Loop() {
			for i := range jobs {
				x := jobs[i][Wait] / jobs[i][Predicted]
				priorities[i] = x * x * x * jobs[i][Processors]
			}
		}
	})
	b.Run("library", func(b *testing.B) {
		names := map[string]any{"wait": 30.0, "predicted": 10.0, "processors": 4.0}
		program, err := expr.Compile(Order.expand("wfp"), expr.Env(names))
		for b.Loop() {
			for i := 0; i < rows && err == nil; i++ {
				_, err = expr.Run(program, names)
			}
		}
		if err != nil {
			b.Fatal(err)
		}
	})
}

func TestEachScopeHasItsOwnNames(t *testing.T) {
	for _, c := range []struct {
		scope         Scope
		known, others string
	}{{Order, "-attained + remaining", "site_jobs"}, {Routing, "fastest", "usage"}, {Speedup, "processors / requested_processors", "wait"}} {
		if _, err := c.scope.Parse(c.known, nil); err != nil {
			t.Error(err)
		}
		if _, err := c.scope.Parse(c.others, nil); err == nil || !strings.Contains(err.Error(), "unknown name") {
			t.Errorf("%s gives %v", c.others, err)
		}
	}
	if f, _ := Reorder.Parse("wait", nil); f.IsArrival() {
		t.Error("the longest wait is taken for the oldest job, though jobs may have run")
	}
}
