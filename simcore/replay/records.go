package replay

import (
	"sort"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

func jobRecord() simcore.Record {
	return simcore.Record{
		Name: "jobs",
		Doc:  "One row for each simulated job.",
		Columns: []simcore.Column{
			{Name: "job_id", Kind: simcore.KindInt, Doc: "The log's job number; counted from 1 when resampling."},
			{Name: "submit", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "start", Kind: simcore.KindFloat, Unit: "s", Doc: "Of its first stint."},
			{Name: "finish", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "processors", Kind: simcore.KindInt},
			{Name: "source_id", Kind: simcore.KindInt, Doc: "The log's job number."},
			{Name: "user_id", Kind: simcore.KindInt, Doc: "NULL where the log has none."},
			{Name: "queue", Kind: simcore.KindInt, Doc: "NULL where the log has none."},
			{Name: "requested_time", Kind: simcore.KindFloat, Unit: "s", Doc: "NULL where the log has none."},
			{Name: "predicted_time", Kind: simcore.KindFloat, Unit: "s", Doc: "The runtime that the policy expected."},
			{Name: "backfilled", Kind: simcore.KindBool, Doc: "Started ahead of an older waiting job."},
			{Name: "promised_start", Kind: simcore.KindFloat, Unit: "s", Doc: "Under conservative: the reservation made on arrival."},
			{Name: "memory", Kind: simcore.KindFloat, Unit: "MB", Doc: "Held by the whole job, where memory is a resource."},
			{
				Name: "logged_start", Kind: simcore.KindFloat, Unit: "s",
				Doc: "When the job really started, on the run's clock, for a log or its windows at their own load.",
			},
			{Name: "partition", Kind: simcore.KindText, Doc: "On a machine of nodes."},
			{Name: "gpus", Kind: simcore.KindInt, Doc: "Held by the whole job, on a machine of nodes."},
			{Name: "node_list", Kind: simcore.KindText, Doc: "The nodes that the job last had, as a host list."},
			{Name: "wait", Kind: simcore.KindFloat, Unit: "s", Doc: "All the time until its finish in which it held nothing."},
			{Name: "runtime", Kind: simcore.KindFloat, Unit: "s", Doc: "Its work: what it takes at its own size and a speed of 1."},
			{Name: "stint_count", Kind: simcore.KindInt},
			{Name: "site", Kind: simcore.KindText, Doc: "In a grid: where it finished."},
		},
	}
}

func stintRecord() simcore.Record {
	return simcore.Record{
		Name: "stints",
		Doc:  "One row for each unbroken period in which a job held resources.",
		Columns: []simcore.Column{
			{Name: "job_id", Kind: simcore.KindInt, Doc: "As in jobs, or for a local job its own log's number."},
			{Name: "start", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "finish", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "processors", Kind: simcore.KindInt},
			{Name: "outcome", Kind: simcore.KindText, Doc: "Why it ended: finished, stopped, killed, resized, failed, cancelled or capped."},
			{Name: "work", Kind: simcore.KindFloat, Unit: "s", Doc: "What the job kept of it. A job's add up to its runtime."},
			{Name: "lost_time", Kind: simcore.KindFloat, Unit: "s", Doc: "The part of it whose work was thrown away."},
			{Name: "overhead_time", Kind: simcore.KindFloat, Unit: "s", Doc: "The part that went to a restart and checkpoints."},
			{Name: "site", Kind: simcore.KindText, Doc: "In a grid."},
			{Name: "is_local", Kind: simcore.KindBool, Doc: "Of a site's own job."},
			{Name: "node_list", Kind: simcore.KindText, Doc: "On a machine of nodes."},
		},
	}
}

// idOf is the number of a job, at that place in the schedule, in the records.
func (drawn *sample) idOf(place int, record *workloads.Record) int {
	if drawn.renumber {
		return place + 1
	}
	return int(record.ID)
}

// An ending says where a job finished, in which of that host's stints, and how many it had in all.
type ending struct{ host, stint, stints int32 }

func endings(o *outcome) []ending {
	all := make([]ending, len(o.Jobs))
	for place, h := range o.hosts {
		for i, stint := range h.simulation.Stints() {
			if h.isLocal(stint) {
				continue
			}
			e := &all[stint.Job]
			e.stints++
			if stint.Outcome.EndsJob() {
				e.host, e.stint = int32(place), int32(i)
			}
		}
	}
	return all
}

// mostComputed is how many rows a run computes itself. The worker does those in parallel with others, and keeps its scratch.
const mostComputed = 100_000

// lend leaves many rows deferred, and the scratch to them.
func (memory *scratch) lend(deferred *simcore.Rows) *simcore.Rows {
	if deferred.Len() <= mostComputed {
		return deferred.Piece(0, deferred.Len())
	}
	memory.isLent = true
	return deferred
}

func (s *scenario) jobRows(drawn sample, o *outcome) *simcore.Rows {
	ends := endings(o)
	return simcore.DeferRows(jobRecord(), len(drawn.jobs), func(rows *simcore.Rows, i int) {
		end := ends[i]
		job, h := &drawn.jobs[i], &o.hosts[end.host]
		record := &drawn.records[job.Record]
		var promised, memory, partition, gpus, nodeList simcore.Value
		if o.Promised != nil {
			promised = numberCell(o.Promised[i])
		}
		if h.placements != nil {
			memory, partition, gpus, nodeList = h.placements.Cells(int(end.stint))
		}
		if h.memory > 0 {
			memory = simcore.Float(float64(sched.Memory(job, record)) / sched.KBPerMB)
		}
		rows.Append(
			simcore.Int(drawn.idOf(i, record)), simcore.Float(job.Submit), simcore.Float(o.Start[i]), simcore.Float(o.Finish(i)),
			simcore.Int(job.Size), simcore.Int(int(record.ID)),
			joblog.Known(record.User >= 0, simcore.Int(int(record.User))),
			joblog.Known(record.Queue >= 0, simcore.Int(int(record.Queue))),
			joblog.Known(record.RequestedTime > 0, simcore.Float(record.RequestedTime)),
			simcore.Float(job.Estimate), simcore.Bool(o.Backfilled[i]),
			promised, memory, joblog.Known(s.isPaired && record.Wait >= 0, simcore.Float(record.Submit-drawn.opened+record.Wait)),
			partition, gpus, nodeList,
			simcore.Float(o.Wait(i)), simcore.Float(job.Runtime), simcore.Int(int(end.stints)), simcore.Text(h.name),
		)
	})
}

func stintRows(drawn sample, o *outcome) *simcore.Rows {
	// firsts has the row of each host's first stint.
	firsts, count := make([]int, len(o.hosts)), 0
	for i, h := range o.hosts {
		firsts[i] = count
		count += h.simulation.StintCount()
	}
	return simcore.DeferRows(stintRecord(), count, func(rows *simcore.Rows, row int) {
		place := sort.SearchInts(firsts, row+1) - 1
		h, number := &o.hosts[place], row-firsts[place]
		stint := h.simulation.Stint(number)
		_, record := h.jobOf(&drawn, &stint)
		id := drawn.idOf(int(stint.Job), record)
		if h.isLocal(&stint) {
			id = int(record.ID)
		}
		var nodeList simcore.Value
		if h.placements != nil {
			_, _, _, nodeList = h.placements.Cells(number)
		}
		rows.Append(
			simcore.Int(id), simcore.Float(stint.Start), simcore.Float(stint.End), simcore.Int(int(stint.Processors)),
			simcore.Text(stint.Outcome.String()), simcore.Float(stint.Work), simcore.Float(stint.Lost), simcore.Float(stint.Overhead),
			simcore.Text(h.name), simcore.Bool(h.isLocal(&stint)), nodeList,
		)
	})
}
