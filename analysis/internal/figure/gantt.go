package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

const (
	// usualJobs is how many a Gantt chart shows unless it is given an end, and maxJobs the most in a panel.
	usualJobs = 300
	maxJobs   = 10_000
	// ganttWidth, in inches, spans both columns of a paper.
	ganttWidth = 7
)

// gantt draws the first replication's schedule: a rectangle for each job, over its time and its processors.
func (d *jobDrawing) gantt() (*Rendering, error) {
	from, until, err := d.span()
	if err != nil {
		return nil, err
	}
	found, err := d.ask(fmt.Sprintf(`SELECT scenario, job_id, start, finish, processors, %s FROM %s AND finish > %v AND start < %v
		ORDER BY scenario, start, job_id`, d.backfilled(), d.jobs(1), from, until))
	if err != nil {
		return nil, err
	}
	unit, seconds := timeUnit(until - from)
	scenarios, ids, starts, finishes, sizes, backfills := found[0], found[1], found[2], found[3], found[4], found[5]
	table := newTable([]string{"panel", "job_id", "start", "finish", "first_processor", "last_processor", "started"})
	titles := d.panelTitles()
	var m machine
	for row := range found.Len() {
		s := int(scenarios.number(row))
		if row == 0 || scenarios.texts[row] != scenarios.texts[row-1] {
			m = machine{}
		}
		if m.jobs == maxJobs {
			return nil, invalid.Errorf("a panel would have more than %d jobs; bring from and until closer", maxJobs)
		}
		start, finish := starts.number(row), finishes.number(row)
		started := "in order"
		if backfills.texts[row] == "true" {
			started = "by backfilling"
		}
		for _, b := range m.take(start, finish, int(sizes.number(row))) {
			table.add([]any{titles[s], ids.texts[row], max(start, from) / seconds, min(finish, until) / seconds, b.first, b.end, started})
		}
	}
	spec := d.spec(KindRectangles, "The first replication. The model counts processors, so each job is drawn on the lowest that are free.")
	spec.X, spec.Query.XEnd = "start", "finish"
	spec.Query.Y, spec.Query.YEnd = "first_processor", "last_processor"
	spec.Group = "started"
	spec.Query.XLabel = design.Titled("time", "", unit)
	spec.Query.YLabel = "processors"
	spec.Columns = cmp.Or(d.figure.Columns, 1)
	spec.Width = cmp.Or(d.figure.Width, ganttWidth)
	spec.FreeY = true
	// Jobs that start in order take the first colour, whichever kind comes first.
	started := table.find("started")
	for _, text := range started.texts {
		started.ranks = append(started.ranks, float64(bonus(text != "in order")))
	}
	return ofTable(table, spec)
}

// backfilled is SQL for that column, which another study's jobs may lack.
func (d *jobDrawing) backfilled() string {
	isBackfilled := func(c results.PlanColumn) bool { return c.Name == "backfilled" }
	for _, record := range d.plan.Records {
		if record.Name == "jobs" && slices.ContainsFunc(record.Columns, isBackfilled) {
			return "backfilled"
		}
	}
	return "false"
}

// span is the time to show: by default from the first submission, until usualJobs have started in some panel.
func (d *jobDrawing) span() (from, until float64, err error) {
	found, err := d.ask(fmt.Sprintf(`SELECT min(first), min(last) FROM (
		SELECT min(submit) AS first, if(count(*) > %[1]d, min(start, %[1]d + 1)[%[1]d + 1], max(max(finish)) OVER ()) AS last
		FROM %s AND start >= %v GROUP BY scenario)`, usualJobs, d.jobs(1), d.figure.From))
	if err != nil {
		return 0, 0, err
	}
	from = cmp.Or(d.figure.From, found[0].number(0))
	until = cmp.Or(d.figure.Until, found[1].number(0))
	if math.IsNaN(from) || math.IsNaN(until) {
		return 0, 0, fmt.Errorf("%w: no job starts in that time", ErrNothingToDraw)
	}
	return from, max(until, from+1), nil
}

// A block is the processors from first up to end, which are held until some time.
type block struct {
	first, end int
	until      float64
}

// A machine numbers the processors that jobs hold. It has as many as they need.
type machine struct {
	held []block // by first
	jobs int
}

// take gives a job the lowest processors that are free at its start. Jobs must come in order of that.
func (m *machine) take(start, finish float64, wanted int) (taken []block) {
	m.jobs++
	m.held = slices.DeleteFunc(m.held, func(b block) bool { return b.until <= start })
	next := 0
	for _, b := range append(slices.Clip(m.held), block{first: math.MaxInt}) {
		if count := min(wanted, b.first-next); count > 0 {
			taken = append(taken, block{next, next + count, finish})
			wanted -= count
		}
		next = b.end
	}
	m.held = append(m.held, taken...)
	slices.SortFunc(m.held, func(a, b block) int { return a.first - b.first })
	return taken
}
