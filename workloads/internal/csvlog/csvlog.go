// Package csvlog reads the jobs of a table that is not Slurm's, such as a site's export or Batsim's list of jobs.
package csvlog

import (
	"fmt"
	"math"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/table"
)

// Check names the columns that a replay cannot do without.
func Check(h *table.Header) error {
	if h.Fault() != nil {
		return h.Fault()
	}
	var missing []string
	if !h.Has(table.Submit) {
		missing = append(missing, "submit")
	}
	if !h.HasRuntime() {
		missing = append(missing, "runtime (or start and end)")
	}
	if !hasProcessors(h) && !h.Has(table.Nodes) {
		missing = append(missing, "processors")
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("no column is named %s; the header has %.300q; %s", strings.Join(missing, " or "), h.Cells, table.Advice)
}

func hasProcessors(h *table.Header) bool {
	return h.Has(table.Processors) || h.Has(table.RequestedProcessors) || h.Has(table.AllocTRES) || h.Has(table.ReqTRES)
}

type dialect struct {
	log *entry.Log
	// ids are those with no dot. They are kept only from the first id that has one, and the job above it.
	ids      map[string]bool
	previous string
	// The counts of jobs whose submit time could be a spreadsheet's day number, and of those with a fraction of a day.
	dayNumbers, fractions int
	// heldMore counts the jobs that were given more processors than they asked for.
	heldMore int
}

// New returns the dialect, for one log.
func New(log *entry.Log) table.Dialect { return &dialect{log: log, ids: map[string]bool{}} }

func (d *dialect) Observe(row *table.Row) {
	id := row.Text(table.ID)
	if !strings.Contains(id, ".") {
		d.previous = id
		if len(d.ids) == 0 {
			return
		}
	}
	d.ids[d.previous] = true
}

// isStep knows Slurm's steps under other column names. An id such as 7.1 with no job 7 is a job, as the task of an array is.
func (d *dialect) isStep(id string) bool {
	job, step, _ := strings.Cut(id, ".")
	_, isNumbered := entry.Digits(step)
	return step == "batch" || step == "extern" || step == "interactive" || isNumbered && job != "" && d.ids[job]
}

func (d *dialect) Take(row *table.Row) error {
	if d.isStep(row.Text(table.ID)) {
		d.log.Steps++
		return nil
	}
	e := row.Entry()
	if math.IsNaN(e.Processors) {
		e.Processors = entry.Positive(row.Resources(table.AllocTRES).CPUs, row.Resources(table.ReqTRES).CPUs)
	}
	if !hasProcessors(row.Header) {
		e.Processors = row.Amount(table.Nodes)
	}
	e.UsedMemory, e.RequestedMemory = row.Memory(table.UsedMemory), row.Memory(table.RequestedMemory)
	if each := e.HeldMemory / entry.Positive(e.RequestedProcessors, e.Processors); each > 0 {
		if e.RequestedMemory > 0 && !row.IsChosen(table.JobMemory) {
			// Beside a request, a column that is only named memory is what the job used.
			e.UsedMemory, e.HeldMemory = entry.Positive(e.UsedMemory, each), math.NaN()
		} else {
			e.RequestedMemory = each
		}
	}
	if row.Failure != nil {
		return d.log.Reject(row.Line, row.Failure)
	}
	index, err := d.log.Add(row.Line, &e)
	if index >= 0 {
		d.count(&e)
	}
	return err
}

func (d *dialect) count(e *entry.Entry) {
	// These are the days from 1900 to 1990 and to 2060.
	if e.Submit >= 32_874 && e.Submit <= 58_441 {
		d.dayNumbers++
		if e.Submit != math.Trunc(e.Submit) {
			d.fractions++
		}
	}
	if e.RequestedProcessors > 0 && e.Processors > e.RequestedProcessors {
		d.heldMore++
	}
}

func (d *dialect) Finish(h *table.Header) error {
	jobs := d.log.Store.Len()
	if d.dayNumbers == jobs && d.fractions > 0 && !h.HasUnit(table.Submit) {
		const advice = `save them as dates, or give the column a unit, as in --column "submit=NAME (days)" or "submit=NAME (s)"`
		return fmt.Errorf("%s: the submit times look like a spreadsheet's day numbers; %s", d.log.Name, advice)
	}
	if !hasProcessors(h) {
		d.log.Warn("no column gives processors, so each node counts as one")
	}
	if d.heldMore > 0 && 100*d.heldMore >= jobs {
		const form = "%d of %d jobs held more processors than they asked for, and the request is their size; " +
			"name the column of processors to choose"
		d.log.Warn(form, d.heldMore, jobs)
	}
	return nil
}
