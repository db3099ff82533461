package ems

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

// readLog takes a log's jobs onto a clock that starts at 0, at the rate asked for, up to the horizon.
func readLog(params simcore.Params, shared *simcore.Shared) (workload, error) {
	type reading struct {
		content string
		options workloads.ReadOptions
	}
	file, _ := params["trace"].File()
	read := reading{file.SHA256, workloads.ReadOptions{SkipMalformed: params["skip_malformed"].Bool()}}
	whole, err := simcore.Share(shared, read, func() (w workload, err error) {
		err = file.Read(func(r io.Reader) error {
			w, err = parseLog(file.Path, r, read.options)
			return err
		})
		return w, err
	})
	if errors.Is(err, workloads.ErrMalformed) {
		err = fmt.Errorf("%w; --skip-malformed skips and counts such records", err)
	}
	if err != nil {
		return whole, err
	}
	w, span := whole, whole.horizon
	if rate := params["arrival_rate"]; rate.IsSet() {
		span, w.log = float64(len(w.log)-1)/rate.Float()*3600, slices.Clone(w.log)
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

// parseLog reads a job's work as its processor-seconds, and its sequential memory as that of all its processors.
func parseLog(name string, r io.Reader, options workloads.ReadOptions) (w workload, err error) {
	trace, err := workloads.Read(name, r, options)
	if err != nil {
		return w, err
	}
	cleaned, err := trace.Clean(workloads.CleanOptions{AllowOverrun: true})
	if err != nil {
		return w, fmt.Errorf("%s: %w", name, err)
	}
	first := 0.0
	for _, job := range cleaned.Jobs {
		record := &trace.Records[job.Record]
		memory := record.UsedMemory
		if memory <= 0 {
			memory = record.RequestedMemory
		}
		if memory <= 0 {
			continue
		}
		if w.log == nil {
			first = job.Submit
		}
		w.horizon = job.Submit - first
		w.log = append(w.log, arrival{id: int(record.ID), submit: w.horizon, work: job.Runtime * float64(job.Size), sequential: memory * float64(job.Size)})
	}
	if w.horizon == 0 {
		return w, fmt.Errorf("%s: fewer than two arrivals have used memory (field 7) or requested memory (field 10), and ems needs one of them", name)
	}
	if dropped := cleaned.Dropped.Total(); dropped > 0 {
		w.warnings = append(w.warnings, fmt.Sprintf("%s: dropped %d records: %s", name, dropped, cleaned.Dropped))
	}
	if dropped := len(cleaned.Jobs) - len(w.log); dropped > 0 {
		w.warnings = append(w.warnings, fmt.Sprintf("%s: dropped %d jobs with no memory", name, dropped))
	}
	return w, nil
}
