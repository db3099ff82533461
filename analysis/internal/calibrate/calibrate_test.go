// Package calibrate measures the error rates on the page rates.md, on models with known answers. It is all tests.
//
// Each rate must meet its goal, with no allowance for chance, and lie within five points of the one that the page gives.
// A case gets the trials that -trials asks for. If it fails on those, it gets more, up to the page's 1,000, and
// passes as soon as it holds. So the ordinary test is quick, and a rate that has truly fallen by ten points seldom passes.
// With -trials 1000 the test prints the page's tables.
package calibrate

import (
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

const (
	// fullTrials is the number of trials behind the page's rates.
	fullTrials = 1000
	// nearPage is how far a rate may be from the page's.
	nearPage = 0.05
)

var (
	trials = flag.Int("trials", 100, "the fewest trials of each case; 1000 also measures the further cases, and prints the tables")
	// The methods' constants were chosen on seeds below the default.
	firstSeed = flag.Int("seed", 100_001, "the seed of the first trial")
)

// A section is a table: cases that are measured in the same ways.
type section struct {
	title   string
	columns []column
	cases   []trialCase
	// fullOnly leaves the section out of the ordinary test.
	fullOnly bool
}

// A column is a mean over trials. It is a rate unless it has a format.
type column struct{ title, format string }

func rates(titles ...string) (columns []column) {
	for _, title := range titles {
		columns = append(columns, column{title: title})
	}
	return columns
}

var runsColumn = column{"Runs", "%.0f"}

// A trialCase is an experiment with a known answer.
type trialCase struct {
	name string
	// goals bound the first columns.
	goals []goal
	// trial gives a value for each column: 1 or 0 for a rate, or NaN where the trial does not count.
	trial func(seed int) []float64
}

// A goal is the range in which a column's mean must be.
type goal struct{ least, most float64 }

func atLeast(rate float64) goal { return goal{rate, 1} }

func atMost(rate float64) goal { return goal{0, rate} }

var (
	noGoal = goal{0, math.Inf(1)}
	seldom = atMost(0.05)
)

func is(event bool) float64 {
	if event {
		return 1
	}
	return 0
}

// given counts a value only in the trials that meet a condition.
func given(condition bool, value float64) float64 {
	if !condition {
		return math.NaN()
	}
	return value
}

// extend adds trials until there are count.
func (c trialCase) extend(values [][]float64, count int) [][]float64 {
	done := len(values)
	values = append(values, make([][]float64, count-done)...)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := done; i < count; i++ {
		workers.Go(func() error {
			values[i] = c.trial(*firstSeed + i)
			return nil
		})
	}
	_ = workers.Wait() // No trial returns an error.
	return values
}

// meansOf returns each column's mean over the trials that count. It is NaN where fewer than a tenth do.
func meansOf(values [][]float64) []float64 {
	means := make([]float64, len(values[0]))
	for column := range means {
		sum, count := 0.0, 0
		for _, row := range values {
			if !math.IsNaN(row[column]) {
				sum += row[column]
				count++
			}
		}
		means[column] = given(10*count >= len(values), sum/float64(count))
	}
	return means
}

// statedRates returns the rates in the page's row for a case, with NaN for a cell that holds none, or nil if there is no such row.
func (s section) statedRates(page, name string) (stated []float64) {
	_, table, _ := strings.Cut(page, "\n| "+s.title+" |")
	table, _, _ = strings.Cut(table, "\n\n")
	_, row, found := strings.Cut(table, "\n| "+name+" |")
	if !found {
		return nil
	}
	for _, cell := range strings.Split(row, "|")[:len(s.columns)] {
		digits, isRate := strings.CutSuffix(strings.TrimSpace(cell), "%")
		percent, err := strconv.ParseFloat(digits, 64)
		stated = append(stated, given(isRate && err == nil, percent/100))
	}
	return stated
}

// faults lists the means that miss their goals, or are far from the stated rates.
func (s section) faults(c trialCase, means, stated []float64) (faults []string) {
	for i, mean := range means {
		if i < len(c.goals) && c.goals[i] != noGoal && !(c.goals[i].least <= mean && mean <= c.goals[i].most) {
			faults = append(faults, fmt.Sprintf("%s is %.3f, outside its goal of %v", s.columns[i].title, mean, c.goals[i]))
		}
		if stated != nil && math.Abs(mean-stated[i]) >= nearPage {
			faults = append(faults, fmt.Sprintf("%s is %.3f, and the page says %.3f", s.columns[i].title, mean, stated[i]))
		}
	}
	return faults
}

// check measures a case, and returns its row of the table.
func (s section) check(t *testing.T, c trialCase, page string) string {
	t.Helper()
	stated := s.statedRates(page, c.name)
	if stated == nil {
		t.Error("the page has no row for this case")
	}
	values := c.extend(nil, *trials)
	for len(values) < fullTrials && s.faults(c, meansOf(values), stated) != nil {
		values = c.extend(values, min(len(values)*5/4+1, fullTrials))
	}
	means := meansOf(values)
	for _, fault := range s.faults(c, means, stated) {
		t.Errorf("after %d trials, %s", len(values), fault)
	}
	row := "| " + c.name + " |"
	for i, mean := range means {
		switch format := s.columns[i].format; {
		case math.IsNaN(mean):
			row += " |"
		case format == "":
			row += fmt.Sprintf(" %.1f%% |", 100*mean)
		default:
			row += fmt.Sprintf(" "+format+" |", mean)
		}
	}
	t.Logf("%d trials: %s", len(values), row)
	return row
}

// run checks every case of the section as a subtest.
func (s section) run(t *testing.T) {
	t.Helper()
	isFull := *trials >= fullTrials
	if testing.Short() || s.fullOnly && !isFull {
		t.Skip("it simulates for long")
	}
	page, err := os.ReadFile("rates.md")
	if err != nil {
		t.Fatal(err)
	}
	table := "\n| " + s.title + " |"
	for _, column := range s.columns {
		table += " " + column.title + " |"
	}
	table += "\n|---|" + strings.Repeat("--:|", len(s.columns))
	for _, c := range s.cases {
		t.Run(strings.ReplaceAll(c.name, "/", ""), func(t *testing.T) { table += "\n" + s.check(t, c, string(page)) })
	}
	if isFull {
		fmt.Println(table)
	}
}

func TestARateThatFallsByTenPointsIsAFault(t *testing.T) {
	s := section{title: "Case", columns: append(rates("Covered"), runsColumn)}
	stated := s.statedRates("\n| Other |\n| a | 10.0% | 1 |\n\n| Case | Covered | Runs |\n|---|--:|--:|\n| a | 99.0% | 40 |\n", "a")
	for _, c := range []struct {
		goal   goal
		mean   float64
		faults int
	}{{atLeast(0.93), 0.98, 0}, {noGoal, 0.89, 1}, {atLeast(0.93), 0.89, 2}, {atLeast(0.98), 0.979, 1}, {atLeast(0.93), math.NaN(), 1}} {
		if got := s.faults(trialCase{goals: []goal{c.goal}}, []float64{c.mean, 400}, stated); len(got) != c.faults {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
