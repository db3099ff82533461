package hrms

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/amr"
)

const (
	snapshots = 4
	// Free processors are sampled this often, and for this long from the application's submission.
	sampleEvery = 900
	sampleFor   = 2 * day
)

var (
	regridRecord = simcore.Record{
		Name: "regrids", Doc: "One row for each regrid that the application reached.",
		Columns: []simcore.Column{
			{Name: "regrid", Kind: simcore.KindInt, Doc: "Counted from 1, without set-up."},
			{Name: "trace_time", Kind: simcore.KindFloat, Doc: "On the application's own clock."},
			{Name: "load", Kind: simcore.KindFloat, Unit: "cells", Doc: "Advanced in one step of the base grid."},
			{Name: "start", Kind: simcore.KindFloat, Unit: "s", Doc: "From the submission."},
			{Name: "duration", Kind: simcore.KindFloat, Unit: "s", Doc: "Migration and the steps up to the next regrid."},
			{Name: "processors", Kind: simcore.KindInt},
			{Name: "action", Kind: simcore.KindText, Doc: "start, none, within_sites, between_sites or reschedule."},
		},
	}
	boxRecord = simcore.Record{
		Name: "boxes", Doc: "The hierarchy at four regrids, cut through the middle of the third axis.",
		Columns: []simcore.Column{
			{Name: "regrid", Kind: simcore.KindInt},
			{Name: "level", Kind: simcore.KindInt},
			{Name: "x", Kind: simcore.KindFloat, Unit: "base cells"},
			{Name: "y", Kind: simcore.KindFloat, Unit: "base cells"},
			{Name: "x_end", Kind: simcore.KindFloat, Unit: "base cells"},
			{Name: "y_end", Kind: simcore.KindFloat, Unit: "base cells"},
		},
	}
	freeRecord = simcore.Record{
		Name: "free_processors", Doc: "What local jobs alone leave free, every 15 minutes for two days from the submission.",
		Columns: []simcore.Column{
			{Name: "site", Kind: simcore.KindInt, Doc: "Counted from 1."},
			{Name: "time", Kind: simcore.KindFloat, Unit: "s", Doc: "From the submission."},
			{Name: "free", Kind: simcore.KindInt},
		},
	}
)

func (s *scenario) records(wanted []string, sites []*site, l *ledger) map[string]*simcore.Rows {
	records := map[string]*simcore.Rows{}
	for _, name := range wanted {
		switch name {
		case regridRecord.Name:
			records[name] = regridRows(s.worked(), l)
		case boxRecord.Name:
			records[name] = boxRows(s.worked(), s.trace.Domain)
		case freeRecord.Name:
			records[name] = freeRows(sites, l)
		}
	}
	return records
}

// worked leaves out the set-up, which comes first.
func (a *application) worked() []amr.Regrid {
	return a.trace.Regrids[len(a.trace.Regrids)-len(a.mesh.Frames):]
}

func regridRows(regrids []amr.Regrid, l *ledger) *simcore.Rows {
	rows := simcore.NewRows(regridRecord, len(l.entries))
	for i, e := range l.entries {
		rows.Append(simcore.Int(i+1), simcore.Float(regrids[i].Time), simcore.Float(e.cost.Load), simcore.Float(e.start-l.submit),
			simcore.Float(e.duration()), simcore.Int(total(e.held)), simcore.Text(actionNames[e.action]))
	}
	return rows
}

func boxRows(regrids []amr.Regrid, domain amr.Box) *simcore.Rows {
	rows := simcore.NewRows(boxRecord, 0)
	shown := min(snapshots, len(regrids))
	for snapshot := range shown {
		i := snapshot * (len(regrids) - 1) / max(1, shown-1)
		for depth, level := range regrids[i].Levels {
			plane := (domain.Low[2] + domain.High[2] + 1) / 2 * level.Refinement
			inBase := func(index int) simcore.Value { return simcore.Float(float64(index) / float64(level.Refinement)) }
			for _, box := range level.Boxes {
				if box.Low[2] <= plane && plane <= box.High[2] {
					rows.Append(simcore.Int(i+1), simcore.Int(depth),
						inBase(box.Low[0]), inBase(box.Low[1]), inBase(box.High[0]+1), inBase(box.High[1]+1))
				}
			}
		}
	}
	return rows
}

func freeRows(sites []*site, l *ledger) *simcore.Rows {
	samples := int(min(sampleFor, l.deadline-l.submit)/sampleEvery) + 1
	rows := simcore.NewRows(freeRecord, samples*len(sites))
	// firstFrom is the number of the first sample at or after a time.
	firstFrom := func(time float64) int {
		return int(min(float64(samples), max(0, math.Ceil((time-l.submit)/sampleEvery))))
	}
	for number, s := range sites {
		change := make([]int, samples+1)
		for i, job := range s.jobs {
			change[firstFrom(s.alone[i])] -= job.Size
			change[firstFrom(s.alone[i]+job.Runtime)] += job.Size
		}
		free := s.processors
		for sample := range samples {
			free += change[sample]
			rows.Append(simcore.Int(number+1), simcore.Float(float64(sample*sampleEvery)), simcore.Int(free))
		}
	}
	return rows
}
