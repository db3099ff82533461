package analysis

import (
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// A Table is one metric with some parameters down its side and others across its top. Scenarios
// are never averaged together: a swept parameter that is neither makes further rows.
type Table struct {
	Name   string `json:"name"`
	Title  string `json:"title,omitempty"`
	Metric string `json:"metric"`
	// Rows and Columns each bring the parameters that move with them. With neither, the columns are a few names.
	Rows    []string `json:"rows,omitempty"`
	Columns []string `json:"columns,omitempty"`
	Where   Selector `json:"where,omitempty"`
	// Baseline turns each mean into its ratio to the scenario that differs only in having these levels.
	Baseline Selector `json:"baseline,omitempty"`
	// Maximise takes the highest mean as the best.
	Maximise bool `json:"maximise,omitempty"`
	// BestIn is row or column; by default row, unless the columns are input files.
	BestIn string `json:"best_in,omitempty"`
}

// A Grid is a table that has been filled in.
type Grid struct {
	Table
	// Quantity is the metric in words, with its unit, and Against the baseline, if there is one.
	Quantity, Against string
	// RowTitles head the columns of labels, and each of Labels has a row's.
	RowTitles []string
	Labels    [][]string
	// Headings name the columns of cells.
	Headings []string
	// Cells are by row and then column. One is nil where the plan has no such scenario.
	Cells [][]*Cell
	// Sentences say what the labels leave unsaid.
	Sentences []string
}

// A Cell is one scenario's estimate, or its ratio to its baseline. What is not known is NaN.
type Cell struct {
	Scenario        int
	Mean, Low, High float64
	N               int
	// Best says that it has rivals, and cannot be told from the best of them.
	Best bool
	// Unsettled says that it or its baseline never settles.
	Unsettled  bool
	IsBaseline bool
}

// Tabulate fills in a table. An unknown metric or parameter is an error that wraps invalid.Err.
func Tabulate(outcomes *results.Outcomes, summary *results.Summary, t Table) (*Grid, error) {
	plan := outcomes.Plan()
	m := plan.MetricIndex(t.Metric)
	if m < 0 {
		return nil, invalid.Errorf("the stored runs have no metric %.80q", t.Metric)
	}
	scenarios := design.Selector(t.Where).Pick(plan)
	if len(scenarios) == 0 {
		return nil, invalid.Errorf("the plan has none of the table's scenarios")
	}
	rows, columns, err := t.dimensions(plan, scenarios)
	if err != nil {
		return nil, err
	}
	g := &Grid{Table: t, Quantity: design.Titled("", design.MetricWords(plan, m), plan.Metrics[m].Unit)}
	cells := map[int]*Cell{}
	for _, s := range scenarios {
		e := summary.Scenarios[s].Estimates[m]
		cells[s] = &Cell{Scenario: s, Mean: e.Mean, Low: e.Low, High: e.High, N: e.N, Unsettled: summary.Scenarios[s].Warmup.Unsettled()}
	}
	rowGroups, columnGroups := g.place(plan, scenarios, cells, rows, columns)
	if g.BestIn == "" {
		g.BestIn = "row"
		isInput := func(p int) bool { return slices.Contains(design.Inputs(plan), p) }
		if len(columnGroups) == 1 || slices.ContainsFunc(paramsOf(columns), isInput) {
			g.BestIn = "column"
		}
	}
	lines := rowGroups
	if g.BestIn == "column" {
		lines = columnGroups
	}
	err = g.markBest(outcomes, summary, lines, cells)
	if err != nil || len(t.Baseline) == 0 {
		return g, err
	}
	g.Quantity = design.MetricWords(plan, m) // A ratio has no unit.
	g.Against = design.SelectorWords(plan, design.Selector(t.Baseline))
	return g, divide(Inquiry{Outcomes: outcomes, Summary: summary, Metrics: []int{m}, Measure: Ratio}, t.Baseline, cells)
}

func paramsOf(dimensions []design.Dimension) (params []int) {
	for _, d := range dimensions {
		params = append(params, d.Params...)
	}
	return params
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
	i := rivalsAmong(plan, rest)
	if i >= 0 && len(columns) == 0 && len(rows)+len(rest) > 1 {
		columns = []design.Dimension{rest[i]}
		rest = slices.Delete(rest, i, i+1)
	}
	return append(rows, rest...), columns, nil
}

// rivalsAmong finds the dimension that is likeliest to be what an experiment compares: the last
// that is a few names, or else a few numbers, and no input. It is -1 if there is none.
func rivalsAmong(plan *results.Plan, dimensions []design.Dimension) int {
	found := -1
	for i, d := range dimensions {
		suits := d.Len() <= 10 && !slices.Contains(design.Inputs(plan), d.Params[0])
		if suits && (found < 0 || !d.Numeric() || dimensions[found].Numeric()) {
			found = i
		}
	}
	return found
}

// place labels the rows and columns and puts each cell in its own. It returns their scenarios.
func (g *Grid) place(plan *results.Plan, scenarios []int, cells map[int]*Cell, rows, columns []design.Dimension) (inRows, inColumns [][]int) {
	inRows, g.Labels = g.lines(plan, scenarios, rows, design.Dimension.Labels)
	inColumns, headings := g.lines(plan, scenarios, columns, headingsOf)
	for _, d := range rows {
		g.RowTitles = append(g.RowTitles, d.Title())
	}
	columnOf := map[int]int{}
	for column, members := range inColumns {
		g.Headings = append(g.Headings, strings.Join(headings[column], ", "))
		for _, s := range members {
			columnOf[s] = column
		}
	}
	if len(columns) == 0 {
		g.Headings = []string{g.Quantity}
	}
	for _, members := range inRows {
		row := make([]*Cell, len(inColumns))
		for _, s := range members {
			row[columnOf[s]] = cells[s]
		}
		g.Cells = append(g.Cells, row)
	}
	return inRows, inColumns
}

// headingsOf leaves the parameter out of a column's heading only where the level is a word.
func headingsOf(d design.Dimension) ([]string, string) {
	if d.Worded() {
		return d.Labels()
	}
	return d.Phrases()
}

// lines divides the scenarios into rows or columns, the first dimension changing most slowly.
func (g *Grid) lines(
	plan *results.Plan, scenarios []int, dimensions []design.Dimension, name func(design.Dimension) ([]string, string),
) (members [][]int, labels [][]string) {
	members = design.Group(plan, scenarios, paramsOf(dimensions))
	for _, d := range slices.Backward(dimensions) {
		slices.SortStableFunc(members, func(a, b []int) int { return d.Place(a[0]) - d.Place(b[0]) })
	}
	labels = make([][]string, len(members))
	for _, d := range dimensions {
		texts, sentence := name(d)
		if sentence != "" {
			g.Sentences = append(g.Sentences, sentence)
		}
		for i := range members {
			labels[i] = append(labels[i], texts[d.Place(members[i][0])])
		}
	}
	return members, labels
}

// markBest holds a contest in each row or column. Scenarios on different inputs are no rivals.
func (g *Grid) markBest(outcomes *results.Outcomes, summary *results.Summary, lines [][]int, cells map[int]*Cell) error {
	plan := outcomes.Plan()
	e := experimentOf(outcomes, summary)
	contest := paired.Contest{Metric: g.Metric, Highest: g.Maximise, Risk: 1 - ConfidenceOf(plan)}
	for _, line := range lines {
		for _, field := range design.Group(plan, line, design.Inputs(plan)) {
			standings, err := contest.Standings(e, field)
			if err != nil {
				return err
			}
			for _, standing := range standings {
				cells[standing.Scenario].Best = len(field) > 1 && !standing.Beaten
			}
		}
	}
	return nil
}

// divide replaces the cells' estimates by their ratios. A baseline's is 1, and a scenario that has no baseline has none.
func divide(q Inquiry, baseline Selector, cells map[int]*Cell) error {
	answer, err := q.ToBaseline(baseline)
	if err != nil {
		return err
	}
	for _, cell := range cells {
		cell.Mean, cell.Low, cell.High = 1, math.NaN(), math.NaN()
		cell.IsBaseline = true
	}
	for _, s := range answer.Unmatched {
		if cell := cells[s]; cell != nil {
			cell.Mean = math.NaN()
			cell.IsBaseline = false
		}
	}
	for _, c := range answer.Comparisons {
		if cell := cells[c.Scenario]; cell != nil {
			cell.Mean, cell.Low, cell.High, cell.N = c.Mean, c.Low, c.High, c.N
			cell.Unsettled = c.FiniteHorizon
			cell.IsBaseline = false
		}
	}
	return nil
}
