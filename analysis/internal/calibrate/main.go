// Calibrate measures the error rates that docs/statistics.md states, on models with known
// answers, and prints them as that page's tables. It exits with 1 if a rate misses its goal.
package main

import (
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A section is a table: cases that are measured in the same ways.
type section struct {
	title   string
	columns []string
	cases   []trialCase
}

// A trialCase is an experiment with a known answer.
type trialCase struct {
	name string
	// goals bound the first columns.
	goals []goal
	// trial gives a value for each column: 1 or 0 for a rate, or NaN where the trial does not count.
	trial func(seed int) []float64
}

// A goal is the range in which a rate should be.
type goal struct{ least, most float64 }

func atLeast(rate float64) goal { return goal{rate, 1} }

var (
	noGoal = goal{0, 1}
	seldom = goal{0, 0.05}
)

// A rate is a column's mean over the trials that count.
type rate struct {
	mean   float64
	trials int
}

// misses reports whether the rate is outside its goal by more than three standard errors.
func (r rate) misses(g goal) bool {
	margin := func(p float64) float64 { return 3 * math.Sqrt(p*(1-p)/float64(r.trials)) }
	return r.mean < g.least-margin(g.least) || r.mean > g.most+margin(g.most)
}

func is(event bool) float64 {
	if event {
		return 1
	}
	return 0
}

// given counts an event only in the trials that meet a condition.
func given(condition, event bool) float64 {
	if !condition {
		return math.NaN()
	}
	return is(event)
}

func (c trialCase) measure(trials int) []rate {
	values := make([][]float64, trials)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range values {
		workers.Go(func() error {
			values[i] = c.trial(i + 1)
			return nil
		})
	}
	_ = workers.Wait() // No trial returns an error.
	rates := make([]rate, len(values[0]))
	for column := range rates {
		for _, row := range values {
			if !math.IsNaN(row[column]) {
				rates[column].mean += row[column]
				rates[column].trials++
			}
		}
		rates[column].mean /= float64(rates[column].trials)
	}
	return rates
}

// runsColumn is the one column that is a count and no rate.
const runsColumn = "Runs"

// print writes the section as Markdown, and returns the goals that it missed.
func (s section) print(out io.Writer, trials int) (missed []string) {
	fmt.Fprintf(out, "\n| %s | %s |\n|---|%s\n", s.title, strings.Join(s.columns, " | "), strings.Repeat("--:|", len(s.columns)))
	for _, c := range s.cases {
		cells := []string{c.name}
		for column, r := range c.measure(trials) {
			switch {
			case r.trials < trials/10:
				cells = append(cells, "")
			case s.columns[column] == runsColumn:
				cells = append(cells, fmt.Sprintf("%.0f", r.mean))
			default:
				cells = append(cells, fmt.Sprintf("%.1f%%", 100*r.mean))
			}
			if column < len(c.goals) && r.misses(c.goals[column]) {
				const form = "%s: %s: %s is %.3f, outside %v"
				missed = append(missed, fmt.Sprintf(form, s.title, c.name, s.columns[column], r.mean, c.goals[column]))
			}
		}
		fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
	}
	return missed
}

func sections() []section {
	return []section{steadyStates(), comparisons(), verdicts(), stoppings(), contests()}
}

func main() {
	trials := flag.Int("trials", 1000, "trials of each case")
	only := flag.String("only", "", "measure only the tables whose title has this `text`")
	flag.Parse()
	var missed []string
	for _, s := range sections() {
		if strings.Contains(s.title, *only) {
			missed = append(missed, s.print(os.Stdout, *trials)...)
		}
	}
	if len(missed) > 0 {
		fmt.Fprintln(os.Stderr, strings.Join(missed, "\n"))
		os.Exit(1)
	}
}
