package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A Table is one metric with some parameters down its side and others across its top. Scenarios
// are never averaged together: a swept parameter that is neither makes further rows.
type Table struct {
	Name   string `json:"name"`
	Title  string `json:"title,omitempty"`
	Metric string `json:"metric"`
	// Caption replaces the one that says what the cells and their marks are. Label is for LaTeX's \ref.
	Caption string `json:"caption,omitempty"`
	Label   string `json:"label,omitempty"`
	// Rows and Columns each bring the parameters that move with them. With neither, the columns are a few names.
	Rows    []string        `json:"rows,omitempty"`
	Columns []string        `json:"columns,omitempty"`
	Where   design.Selector `json:"where,omitempty"`
	// Baseline compares each scenario with the one that differs only in having these levels.
	Baseline design.Selector `json:"baseline,omitempty"`
	// Measure is that of the comparison with the baseline; by default the ratio.
	Measure paired.Measure `json:"measure,omitempty"`
	// Maximise says whether the highest mean is the best, or the lowest. If it is nil the metric's own direction decides.
	Maximise *bool `json:"maximise,omitempty"`
	// BestIn is row or column; by default row, unless the columns are input files.
	BestIn string `json:"best_in,omitempty"`
}

var labelForm = lazy.Regexp(`^[\w:./-]*$`)

// CheckLabel refuses a label that LaTeX could take for anything else.
func (t Table) CheckLabel() error {
	if !labelForm().MatchString(t.Label) {
		return fmt.Errorf("the label %.80q must be ASCII letters, digits and the signs : . / _ -", t.Label)
	}
	return nil
}

// A Tabulation is a table that has been filled in.
type Tabulation struct {
	Table
	experiment *Experiment
	metric     int
	better     simcore.Direction
	// rowTitles head the columns of labels, and each of labels has a row's. headings name the columns of cells.
	rowTitles, headings []string
	labels              [][]string
	// rows and columns have the scenarios of each, and entries what is shown of each scenario.
	rows, columns [][]int
	entries       map[int]*entry
	// sentences say what the labels and marks leave unsaid.
	sentences []string
}

// An entry is one scenario's estimate, or its comparison with its baseline.
type entry struct {
	summaries.Estimate
	column int
	// best says that it has rivals, and cannot be told from the best of them. unsettled says that it or its baseline never settles.
	best, unsettled bool
}

// Tabulate fills in a table. An unknown metric or parameter is an error that wraps invalid.Err.
func (e *Experiment) Tabulate(table Table) (*Tabulation, error) {
	t := &Tabulation{Table: table, experiment: e, metric: e.Plan.MetricIndex(table.Metric), entries: map[int]*entry{}}
	if t.metric < 0 {
		return nil, invalid.Errorf("the stored runs have no metric %.80q", t.Metric)
	}
	scenarios := t.Where.Pick(e.Plan)
	if len(scenarios) == 0 {
		return nil, invalid.Errorf("the plan has none of the table's scenarios")
	}
	rows, columns, err := t.dimensions(e.Plan, scenarios)
	if err != nil {
		return nil, err
	}
	t.better = cmp.Or(directionOf(t.Maximise), e.better(t.metric))
	t.Measure = cmp.Or(t.Measure, paired.Ratio)
	t.place(scenarios, rows, columns)
	for _, row := range t.rows {
		slices.SortFunc(row, func(a, b int) int { return t.entries[a].column - t.entries[b].column })
	}
	if t.BestIn == "" {
		t.BestIn = "row"
		if len(t.columns) == 1 || slices.ContainsFunc(columns, design.Dimension.IsInput) {
			t.BestIn = "column"
		}
	}
	err = t.markBest()
	if err != nil || len(t.Baseline) == 0 {
		return t, err
	}
	return t, t.compare()
}

// dimensions shares the parameters that vary among the scenarios out between the rows and the columns.
func (t Table) dimensions(plan *results.Plan, scenarios []int) (rows, columns []design.Dimension, err error) {
	var taken []int
	for _, name := range slices.Concat(t.Rows, t.Columns) {
		p := plan.ParamIndex(name)
		if p < 0 || slices.Contains(taken, p) {
			return nil, nil, invalid.Errorf("%.80q is no parameter of %s, or is in the table twice", name, plan.Experiment)
		}
		taken = append(taken, p)
	}
	namer := plan.Namer()
	var all []design.Dimension
	for _, p := range slices.Clone(taken) {
		companions := slices.DeleteFunc(design.Linked(plan, namer, p), func(q int) bool { return slices.Contains(taken, q) })
		taken = append(taken, companions...)
		all = append(all, design.NewDimension(plan, namer, append([]int{p}, companions...), scenarios))
	}
	rows, columns = all[:len(t.Rows):len(t.Rows)], all[len(t.Rows):]
	rest := design.Dimensions(plan, namer, scenarios, taken)
	i := design.Rivals(rest)
	if i >= 0 && len(columns) == 0 && len(rows)+len(rest) > 1 {
		columns = []design.Dimension{rest[i]}
		rest = slices.Delete(rest, i, i+1)
	}
	return append(rows, rest...), columns, nil
}

// place labels the rows and columns, and gives each scenario its entry.
func (t *Tabulation) place(scenarios []int, rows, columns []design.Dimension) {
	e := t.experiment
	var headings [][]string
	t.rows, t.labels = t.lines(scenarios, rows, design.Dimension.Labels)
	t.columns, headings = t.lines(scenarios, columns, design.Dimension.Headings)
	for _, d := range rows {
		t.rowTitles = append(t.rowTitles, d.Title())
	}
	for column, members := range t.columns {
		t.headings = append(t.headings, cmp.Or(strings.Join(headings[column], ", "), t.quantity()))
		for _, s := range members {
			estimate := e.estimate(s, t.metric)
			t.entries[s] = &entry{Estimate: estimate, column: column, unsettled: estimate.Unsettled()}
		}
	}
}

// lines divides the scenarios into rows or columns, the first dimension changing most slowly.
func (t *Tabulation) lines(
	scenarios []int, dimensions []design.Dimension, name func(design.Dimension) ([]string, string),
) (members [][]int, labels [][]string) {
	members = design.Group(t.experiment.Plan, scenarios, design.ParamsOf(dimensions))
	for _, d := range slices.Backward(dimensions) {
		slices.SortStableFunc(members, func(a, b []int) int { return d.Place(a[0]) - d.Place(b[0]) })
	}
	labels = make([][]string, len(members))
	for _, d := range dimensions {
		texts, sentence := name(d)
		if sentence != "" {
			t.sentences = append(t.sentences, sentence)
		}
		for i := range members {
			labels[i] = append(labels[i], texts[d.Place(members[i][0])])
		}
	}
	return members, labels
}

// say adds a sentence to the caption, unless that has one with the same beginning.
func (t *Tabulation) say(beginning, rest string) {
	if !slices.ContainsFunc(t.sentences, func(sentence string) bool { return strings.HasPrefix(sentence, beginning) }) {
		t.sentences = append(t.sentences, beginning+rest)
	}
}

// markBest holds a contest in each row or column. Scenarios on different inputs are no rivals.
func (t *Tabulation) markBest() error {
	e := t.experiment
	lines := t.rows
	if t.BestIn == "column" {
		lines = t.columns
	}
	var fields [][]int
	for _, line := range lines {
		fields = append(fields, design.Group(e.Plan, line, design.Inputs(e.Plan))...)
	}
	for _, rivals := range slices.DeleteFunc(fields, func(rivals []int) bool { return len(rivals) < 2 }) {
		for _, rival := range rivals[1:] {
			if what := paired.Unlike(e.runs, rivals[0], e.runs, rival); strings.HasPrefix(what, "jobs") {
				t.say("Some rivals ran different ", what+".")
			}
		}
		standings, err := e.standings(t.metric, t.better, rivals)
		if err != nil {
			return err
		}
		contenders := paired.Contenders(standings)
		switch {
		case contenders == nil:
			t.say("Where a cell has no value its rivals could not be compared with it, and none is marked.", "")
		case t.better == "":
			t.say("No cell is marked, since nothing declares whether lower or higher is better.", "")
		default:
			for _, s := range contenders {
				t.entries[s].best = true
			}
		}
	}
	return nil
}

// compare replaces each estimate by its comparison with its baseline. A baseline shows no effect, and a scenario with none no value.
func (t *Tabulation) compare() error {
	e := t.experiment
	neutral := 1.0
	if t.Measure == paired.Difference {
		neutral = 0
	}
	for _, entry := range t.entries {
		entry.Mean, entry.Low, entry.High = neutral, math.NaN(), math.NaN()
		if entry.N == 0 {
			entry.Mean = math.NaN()
		}
	}
	matches, unmatched := e.runs.Baselines(t.Baseline)
	for _, s := range unmatched {
		if entry := t.entries[s]; entry != nil {
			entry.Mean = math.NaN()
		}
	}
	matches = slices.DeleteFunc(matches, func(match design.Match) bool { return t.entries[match.Scenario] == nil })
	comparisons, err := e.pair(Inquiry{Metrics: []int{t.metric}, Measure: t.Measure, Confidence: e.Confidence}, e, matches)
	for _, c := range comparisons {
		t.entries[c.Scenario].Estimate = c.estimate
		t.entries[c.Scenario].unsettled = c.FiniteHorizon
	}
	return err
}
