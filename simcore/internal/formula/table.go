package formula

import "slices"

// A Table computes one formula for many jobs or sites, a row to each. It serves one run.
type Table struct {
	// changing are the variables that the caller gives anew for each Compute.
	changing []Variable
	// columns begin with those variables. The terms and the steps' results follow.
	columns [][]float64
	terms   []term
	steps   []step
	result  int // the column of the whole formula
	rows    int
}

// A term is a part of the formula that reads no changing variable.
type term struct {
	node   *node
	column int
}

// A step computes one column from others.
type step struct {
	operation operation
	operands  [3]int
	column    int
}

// NewTable returns a table with no rows, in which those variables change. There must be one.
func (f *Formula) NewTable(changing ...Variable) *Table {
	t := &Table{changing: changing, columns: make([][]float64, len(changing))}
	t.result = t.compile(f.root)
	return t
}

// compile returns the column that will hold a node's values.
func (t *Table) compile(n *node) int {
	isTerm := n.reads&setOf(t.changing...) == 0
	if n.operation == variable && !isTerm {
		return slices.Index(t.changing, n.variable)
	}
	column := len(t.columns)
	t.columns = append(t.columns, nil)
	if isTerm {
		t.terms = append(t.terms, term{n, column})
		return column
	}
	s := step{operation: n.operation, column: column}
	for i, operand := range n.operands {
		s.operands[i] = t.compile(operand)
	}
	t.steps = append(t.steps, s)
	return column
}

// Append adds a row for a job. Its changing variables are not read.
func (t *Table) Append(job *Values) {
	if t.rows == len(t.columns[0]) {
		for i, column := range t.columns {
			t.columns[i] = slices.Concat(column, make([]float64, t.rows+16))
		}
	}
	for _, term := range t.terms {
		t.columns[term.column][t.rows] = term.node.value(job)
	}
	t.rows++
}

// Remove drops a row, and moves the last one into its place.
func (t *Table) Remove(row int) {
	t.rows--
	for _, term := range t.terms {
		column := t.columns[term.column]
		column[row] = column[t.rows]
	}
	priorities := t.columns[t.result]
	priorities[row] = priorities[t.rows]
}

// Column returns the values of a changing variable, for the caller to fill before Compute.
func (t *Table) Column(v Variable) []float64 { return t.columns[slices.Index(t.changing, v)][:t.rows] }

// Priorities returns what Compute last gave each row. None is NaN.
func (t *Table) Priorities() []float64 { return t.columns[t.result][:t.rows] }

// Compute gives their priorities to the rows from one up to, but not including, another.
func (t *Table) Compute(from, to int) {
	t.runSteps(from, to)
	priorities := t.columns[t.result][from:to]
	for i, priority := range priorities {
		priorities[i] = ordered(priority)
	}
}

func (t *Table) runSteps(from, to int) {
	for i := range t.steps {
		s := &t.steps[i]
		out := t.columns[s.column][from:to]
		a := t.columns[s.operands[0]][from:to]
		b := t.columns[s.operands[1]][from:to]
		if s.operation == choose {
			chooseAll(out, a, b, t.columns[s.operands[2]][from:to])
		} else {
			s.operation.applyAll(out, a, b)
		}
	}
}

func chooseAll(out, conditions, ifTrue, ifFalse []float64) {
	for i := range out {
		if conditions[i] != 0 {
			out[i] = ifTrue[i]
		} else {
			out[i] = ifFalse[i]
		}
	}
}

// applyAll is apply for whole columns. The operations that cost less than a call have loops of their own.
func (op operation) applyAll(out, a, b []float64) {
	a, b = a[:len(out)], b[:len(out)] // That spares the loops their checks of the bounds.
	switch op {
	case add:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case subtract:
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case multiply:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	case divide:
		for i := range out {
			out[i] = a[i] / b[i]
		}
	case negate:
		for i := range out {
			out[i] = -a[i]
		}
	case square:
		for i := range out {
			out[i] = a[i] * a[i]
		}
	case cube:
		for i := range out {
			out[i] = a[i] * a[i] * a[i]
		}
	default:
		for i := range out {
			out[i] = op.apply(a[i], b[i])
		}
	}
}
