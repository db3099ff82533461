package formula

// Measure is the scope of a formula over quantities that the caller names: the i-th is Variable(i).
// Any that is named partition or account is a Code. Such a formula ranks nothing, and is computed only by a Batch.
func Measure(names []string) Scope {
	s := Scope{names: names}
	for i := range names {
		s.variables = append(s.variables, Variable(i))
	}
	return s
}

// Filter is Measure for a condition, whose value is 1 where it holds and 0 elsewhere.
func Filter(names []string) Scope {
	s := Measure(names)
	s.isFilter = true
	return s
}

// A Batch computes a Measure or a Filter for many rows at once. It serves one run.
type Batch struct{ table *Table }

// NewBatch has room for that many rows.
func (f *Formula) NewBatch(rows int) Batch {
	var read []Variable
	for v := Variable(0); f.root.reads>>v != 0; v++ {
		if f.Reads(v) {
			read = append(read, v)
		}
	}
	// Nothing reads the last column, which is there because a table needs one.
	table := f.NewTable(append(read, Variable(63))...)
	for range rows {
		table.Append(nil)
	}
	return Batch{table}
}

// Compute has fill give that many rows of each variable that the formula reads. The results may be NaN,
// and are good until the next call.
func (b Batch) Compute(rows int, fill func(v Variable, column []float64)) []float64 {
	t := b.table
	for _, v := range t.changing[:len(t.changing)-1] {
		fill(v, t.Column(v)[:rows])
	}
	t.runSteps(0, rows)
	return t.columns[t.result][:rows]
}
