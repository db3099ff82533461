// Package joblog gives studies their job logs: read once in a sweep or generated,
// checked for the fields that a study needs, and shown to the estimators.
package joblog

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// A Log is cleaned jobs with the records that they came from.
type Log struct {
	*workloads.Workload
	Records []workloads.Record
	// Trace has the names and details of the records. It is nil unless the log was read from a file.
	Trace *workloads.Trace
}

// Versions belong in the model's Extensions: they name the reader of a log from a file, and are empty for generated jobs.
func (l Log) Versions() []string {
	if l.Trace == nil {
		return nil
	}
	return []string{l.Trace.Reader}
}

// Record returns the record of the i-th job.
func (l Log) Record(i int) *workloads.Record { return &l.Records[l.Jobs[i].Record] }

// TraceParam declares the parameter that Open reads.
func TraceParam(doc string) simcore.Param {
	return simcore.Param{
		Name: "trace", Kind: simcore.KindFile, Choices: []string{"synthetic"}, Default: simcore.Text("synthetic"),
		Doc: doc,
	}
}

// A Source is a log as it happened, with no runtime cut to its request.
type Source struct {
	// Generated says that each replication has a log of its own.
	Generated bool
	Warnings  []string
	file      Log
	jobs      int
}

// Open reads the parameter trace and checks it for what is needed. If it is no file, logs of that many jobs are generated.
func Open(params simcore.Params, jobs int, shared *simcore.Shared, needs ...Need) (Source, error) {
	if _, isFile := params["trace"].File(); !isFile {
		return Source{Generated: true, jobs: jobs}, nil
	}
	log, err := Read(params, workloads.CleanOptions{AllowOverrun: true}, shared)
	if err != nil {
		return Source{}, err
	}
	missing, err := log.Check(params["trace"].String(), needs...)
	source := Source{file: log}
	for _, note := range append(log.Notes(), missing...) {
		source.Warnings = append(source.Warnings, params["trace"].String()+": "+note)
	}
	return source, err
}

// Log returns a replication's log, which the caller must not change. A generated one has the waits that EASY gives it.
func (s Source) Log(ctx context.Context, replication simcore.Replication) (Log, error) {
	if !s.Generated {
		return s.file, nil
	}
	log, err := Generate(ctx, workloads.Synthetic{Processors: 128}, s.jobs, replication.Stream("synthetic"))
	if err != nil {
		return Log{}, err
	}
	schedule, err := new(sched.Simulation).Run(ctx, sched.Plain(log.Jobs, log.Processors))
	for i, start := range schedule.Start {
		log.Records[log.Jobs[i].Record].Wait = start - log.Jobs[i].Submit
	}
	return log, err
}

// Versions belong in the model's Extensions, as those of a Log do.
func (s Source) Versions() []string { return s.file.Versions() }

// Len is the number of jobs in each log.
func (s Source) Len() int {
	if s.Generated {
		return s.jobs
	}
	return len(s.file.Jobs)
}

// UsesTrace reports whether the parameter workload is trace, or is unset beside a trace that is a file.
func UsesTrace(params simcore.Params) bool {
	_, isFile := params["trace"].File()
	return params["workload"].String() == "trace" || !params["workload"].IsSet() && isFile
}
