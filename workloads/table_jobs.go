package workloads

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// tableJobs makes jobs of the rows of sacct output or CSV.
type tableJobs struct {
	namedJobs
	header   header
	isSacct  bool
	notation sheet.Notation
	calendar calendar

	// latest is the index in the trace of each id's last record, for its steps to find; early has the memory of steps that came before it.
	latest   map[string]int
	early    map[string]float64
	seen     map[[3]string]bool
	repeated int
}

func (t *tableJobs) read(each rows) error {
	err := each(func(_ int, cells []string) error {
		for r := roleSubmit; r <= roleRequestedMemory; r++ {
			if text := (&row{tableJobs: t, cells: cells}).text(r); !t.isSacct && r != roleTRES {
				t.notation.Observe(text)
			}
		}
		for r := roleSubmit; r <= roleEnd; r++ {
			t.calendar.observe((&row{tableJobs: t, cells: cells}).text(r))
		}
		return nil
	}, func(int, error) error { return nil })
	if err != nil {
		return err
	}
	t.latest, t.early, t.seen = map[string]int{}, map[string]float64{}, map[[3]string]bool{}
	if err := each(t.addRow, t.malformed); err != nil {
		return err
	}
	if t.header.columns[roleSubmit].unit == 0 && looksLikeDayNumbers(t.trace.Records) {
		return fmt.Errorf(`%s: the submit times look like a spreadsheet's day numbers; save them as dates, or name the column "submit (days)" or "submit (s)"`, t.name)
	}
	if t.repeated > 0 {
		t.warn("%d line(s) repeat a job, as overlapping sacct queries do, and count once", t.repeated)
	}
	if h := &t.header; !h.has(roleProcessors) && !h.has(roleRequestedProcessors) && !h.has(roleTRES) {
		t.warn("no column gives processors, so each node counts as one")
	}
	return t.finish()
}

// looksLikeDayNumbers reports whether all submit times are days from 1900 to some date of 1990 to 2060, and not all whole.
func looksLikeDayNumbers(records []Record) (fractional bool) {
	for _, r := range records {
		if r.Submit < 32_874 || r.Submit > 58_441 {
			return false
		}
		fractional = fractional || r.Submit != math.Trunc(r.Submit)
	}
	return fractional
}

func (t *tableJobs) addRow(line int, cells []string) error {
	r := &row{tableJobs: t, cells: cells}
	if t.isSacct && r.isStep() {
		return t.addStep(line, r)
	}
	if sheet.IsTotal(cells[0]) && t.header.columns[roleName].index != 1 && t.header.columns[roleUser].index != 1 {
		return nil
	}
	e := r.entry()
	if r.failure == nil && r.text(roleSubmit)+r.text(roleRuntime)+r.text(roleEnd)+r.text(roleProcessors) == "" {
		r.failure = errors.New("the row has no submit time, runtime or size, so it is no job")
	}
	if r.failure != nil {
		return t.malformed(line, r.failure)
	}
	if t.isSacct && !strings.HasSuffix(e.id, "+") {
		key := [3]string{e.id, r.text(roleSubmit), r.text(roleStart)}
		if t.seen[key] {
			t.repeated++
			return nil
		}
		t.seen[key] = true
	}
	count := len(t.trace.Records)
	if err := t.addEntry(line, e); err != nil || !t.isSacct || len(t.trace.Records) == count {
		return err
	}
	t.latest[e.id], t.latest[""] = count, count
	t.noteMemory(count, t.early[e.id])
	delete(t.early, e.id)
	return nil
}

// isStep also knows one whose id was cut before its dot, by what steps leave blank.
func (r *row) isStep() bool {
	id := r.text(roleID)
	blank := func(of role) bool { return r.header.has(of) && r.text(of) == "" }
	return strings.Contains(id, ".") || strings.HasSuffix(id, "+") &&
		(blank(roleQueue) || blank(roleUser) || blank(roleLimit) || slices.Contains([]string{"batch", "extern"}, r.text(roleName)))
}

// addStep takes only memory from a step, since the job's own line has the rest. MaxRSS is that of the largest task.
func (t *tableJobs) addStep(line int, r *row) error {
	kb, tasks := r.usedMemory(), r.count(roleTasks)
	if r.failure != nil {
		return t.malformed(line, r.failure)
	}
	if tasks > 1 {
		kb *= tasks
	}
	id, _, whole := strings.Cut(r.text(roleID), ".")
	if !whole {
		id = ""
	}
	if index, ok := t.latest[id]; ok {
		t.noteMemory(index, kb)
	} else if !math.IsNaN(kb) {
		t.early[id] = max(t.early[id], kb)
	}
	return nil
}

func (t *tableJobs) noteMemory(index int, kb float64) {
	if record := &t.trace.Records[index]; kb > 0 && record.size() > 0 {
		record.UsedMemory = max(record.UsedMemory, known(kb/float64(record.size())))
	}
}
