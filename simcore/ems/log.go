package ems

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/workloads"
)

// readLog takes a log's jobs onto a clock that starts at 0, at the rate asked for, up to the horizon.
func readLog(params simcore.Params, shared *simcore.Shared) (workload, error) {
	log, err := joblog.Read(params, workloads.CleanOptions{AllowOverrun: true}, shared)
	if err != nil {
		return workload{}, err
	}
	whole, err := simcore.Share(shared, log.Workload, func() (workload, error) { return arrivalsOf(params["trace"].String(), log) })
	if err != nil {
		return whole, err
	}
	w := whole
	if rate := params["arrival_rate"]; rate.IsSet() {
		span := float64(len(w.log)-1) / rate.Float() * 3600
		w.log = slices.Clone(w.log)
		for i := range w.log {
			w.log[i].submit *= span / whole.horizon
		}
	}
	w.horizon = cmp.Or(params["horizon"].Float(), w.log[len(w.log)-1].submit)
	if late := slices.IndexFunc(w.log, func(a arrival) bool { return a.submit > w.horizon }); late >= 0 {
		w.log = w.log[:late]
	}
	return w, nil
}

// arrivalsOf reads a job's work as its processor-seconds, and its sequential memory as that of all its processors.
func arrivalsOf(name string, log joblog.Log) (w workload, err error) {
	first := 0.0
	for i, job := range log.Jobs {
		record := log.Record(i)
		memory := joblog.MemoryOf(record)
		if memory <= 0 {
			continue
		}
		if w.log == nil {
			first = job.Submit
		}
		w.horizon = job.Submit - first
		w.log = append(w.log, arrival{
			id: int(record.ID), submit: w.horizon, work: job.Runtime * float64(job.Size), sequential: memory * float64(job.Size),
		})
	}
	if w.horizon == 0 {
		return w, simcore.Errorf("trace", "%s: fewer than two arrivals have used memory (field 7) or requested memory (field 10), and ems needs one of them",
			name)
	}
	w.versions = log.Versions()
	for _, note := range log.Notes() {
		w.warnings = append(w.warnings, name+": "+note)
	}
	if dropped := len(log.Jobs) - len(w.log); dropped > 0 {
		w.warnings = append(w.warnings, fmt.Sprintf("%s: dropped %d jobs with no memory", name, dropped))
	}
	return w, nil
}
