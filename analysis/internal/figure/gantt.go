package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results/invalid"
)

const (
	// usualJobs is how many a Gantt chart shows unless it is given an end, and maxJobs the most in a panel.
	usualJobs = 300
	maxJobs   = 10_000
	// ganttWidth, in inches, spans both columns of a paper.
	ganttWidth = 7
)

// gantt draws the first replication's schedule: a rectangle for each job or stint, over its time and its processors.
func (d *jobDrawing) gantt() (*Rendering, error) {
	from, until, err := d.span()
	if err != nil {
		return nil, err
	}
	colours := d.colouring()
	found, err := d.ask(fmt.Sprintf(`SELECT scenario, job_id, start, finish, processors, %s, coalesce(%s, '') AS place, %s
		FROM %s AND finish > %v AND start < %v ORDER BY scenario, length(place), place, start, job_id`,
		colours.sql, d.columnOr("site", "''"), d.columnOr("stint_count", "1"), d.jobs(1), from, until))
	if err != nil {
		return nil, err
	}
	unit, seconds := timeUnit(until - from)
	scenarios, ids, starts, finishes, sizes, kinds, sites, stints := found[0], found[1], found[2], found[3], found[4], found[5], found[6], found[7]
	if slices.ContainsFunc(stints.numbers, func(count float64) bool { return count > 1 }) {
		return nil, fmt.Errorf(`%w: jobs stop and resume, so it needs record = ["stints"] in the spec`, ErrNothingToDraw)
	}
	table := newTable([]string{"panel", "job_id", "start", "finish", "first_processor", "last_processor", colours.title})
	titles := d.panelTitles()
	var m machine
	for row := range found.Len() {
		if row == 0 || scenarios.texts[row] != scenarios.texts[row-1] || sites.texts[row] != sites.texts[row-1] {
			m = machine{}
		}
		if m.jobs == maxJobs {
			return nil, invalid.Errorf("a panel would have more than %d jobs; bring from and until closer", maxJobs)
		}
		panel := titles[int(scenarios.number(row))]
		if site := sites.texts[row]; site != "" {
			panel = strings.TrimPrefix(panel+", site "+site, ", ")
		}
		start, finish := starts.number(row), finishes.number(row)
		for _, b := range m.take(start, finish, int(sizes.number(row))) {
			table.add([]any{panel, ids.texts[row], max(start, from) / seconds, min(finish, until) / seconds, b.first, b.end, kinds.texts[row]})
		}
	}
	spec := d.spec(KindRectangles, "The first replication. The model counts processors, so each job is drawn on the lowest that are free.")
	if slices.ContainsFunc(sites.texts, func(site string) bool { return site != "" }) {
		spec.Query.Facet = "panel"
	}
	spec.X, spec.Query.XEnd = "start", "finish"
	spec.Query.Y, spec.Query.YEnd = "first_processor", "last_processor"
	spec.Group = colours.title
	spec.Query.XLabel = design.Titled("time", "", unit)
	spec.Query.YLabel = "processors"
	spec.Columns = cmp.Or(d.figure.Columns, 1)
	spec.Width = cmp.Or(d.figure.Width, ganttWidth)
	spec.FreeY = true
	groups := table.find(colours.title)
	for _, text := range groups.texts {
		groups.ranks = append(groups.ranks, float64(slices.Index(colours.order, text)))
	}
	return ofTable(table, spec)
}

// A colouring says what the colours of a Gantt chart stand for. They go by its order, whichever kind comes first in time.
type colouring struct {
	title, sql string
	order      []string
}

func (d *jobDrawing) colouring() colouring {
	if d.record == "stints" {
		order := []string{"finished", "stopped", "failed", "resized", "killed", "capped", "cancelled", "local job"}
		return colouring{"outcome", fmt.Sprintf("if(%s, 'local job', outcome)", d.columnOr("is_local", "false")), order}
	}
	sql := fmt.Sprintf("if(%s, 'by backfilling', 'in order')", d.columnOr("backfilled", "false"))
	return colouring{"started", sql, []string{"in order", "by backfilling"}}
}

// columnOr is SQL for a column that the record may lack, as another study's does.
func (d *jobDrawing) columnOr(column, otherwise string) string {
	if d.has(d.record, column) {
		return column
	}
	return otherwise
}

// span is the time to show: by default from the first submission, until usualJobs have started in some panel.
func (d *jobDrawing) span() (from, until float64, err error) {
	found, err := d.ask(fmt.Sprintf(`SELECT min(first), min(last) FROM (
		SELECT min(%[4]s) AS first, if(count(*) > %[1]d, min(start, %[1]d + 1)[%[1]d + 1], max(max(finish)) OVER ()) AS last
		FROM %s AND start >= %v GROUP BY scenario)`, usualJobs, d.jobs(1), d.figure.From, d.columnOr("submit", "start")))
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
