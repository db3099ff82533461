// Package joblog gives studies their job logs: read once in a sweep or generated,
// checked for the fields that a study needs, and shown to the estimators.
package joblog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/batch"
	"github.com/gridsweep/gridsweep/workloads"
)

// A Log is cleaned jobs with the records that they came from.
type Log struct {
	*workloads.Workload
	Records []workloads.Record
}

// Record returns the record of the i-th job.
func (l Log) Record(i int) *workloads.Record { return &l.Records[l.Jobs[i].Record] }

// Notes are what cleaning has to tell the user.
func (l Log) Notes() []string {
	notes := slices.Clone(l.Warnings)
	if dropped := l.Dropped.Total(); dropped > 0 {
		notes = append(notes, fmt.Sprintf("dropped %d of %d records: %s", dropped, dropped+len(l.Jobs), l.Dropped))
	}
	return notes
}

// Read is ReadFile for the parameters trace and skip_malformed.
func Read(params simcore.Params, options workloads.CleanOptions, shared *simcore.Shared) (Log, error) {
	file, _ := params["trace"].File()
	log, err := ReadFile(file, workloads.ReadOptions{SkipMalformed: params["skip_malformed"].Bool()}, options, shared)
	if errors.Is(err, workloads.ErrMalformed) {
		err = fmt.Errorf("%w; --skip-malformed skips and counts such records", err)
	}
	return log, err
}

// ReadFile parses a log once in a sweep, and cleans it once for each set of options.
func ReadFile(file simcore.File, readOptions workloads.ReadOptions, options workloads.CleanOptions, shared *simcore.Shared) (Log, error) {
	type reading struct {
		content string
		options workloads.ReadOptions
	}
	read := reading{file.SHA256, readOptions}
	trace, err := simcore.Share(shared, read, func() (trace *workloads.Trace, err error) {
		err = file.Read(func(r io.Reader) error {
			trace, err = workloads.Read(file.Path, r, read.options)
			return err
		})
		return trace, err
	})
	if err != nil {
		return Log{}, err
	}
	type cleaning struct {
		reading
		options workloads.CleanOptions
	}
	workload, err := simcore.Share(shared, cleaning{read, options}, func() (*workloads.Workload, error) { return trace.Clean(options) })
	if err != nil {
		return Log{}, fmt.Errorf("%s: %w", file.Path, err)
	}
	return Log{workload, trace.Records}, nil
}

// TraceParam declares the parameter that Open reads.
func TraceParam(doc string) simcore.Param {
	return simcore.Param{Name: "trace", Kind: simcore.KindFile, Choices: []string{"synthetic"}, Default: simcore.Text("synthetic"), Doc: doc}
}

// SkipMalformedParam declares the other parameter that Read and Open read.
func SkipMalformedParam() simcore.Param {
	return simcore.Param{
		Name: "skip_malformed", Kind: simcore.KindBool, Default: simcore.Bool(false),
		Doc: "Skip and count the log's malformed records instead of refusing it.",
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
	trace := workloads.Synthetic{Processors: 128}.Generate(s.jobs, replication.Stream("synthetic"))
	workload, err := trace.Clean(workloads.CleanOptions{})
	if err != nil {
		return Log{}, err
	}
	schedule, err := new(batch.Scheduler).Run(ctx, workload.Jobs, workload.Processors, batch.EASY)
	for i, start := range schedule.Start {
		trace.Records[workload.Jobs[i].Record].Wait = start - workload.Jobs[i].Submit
	}
	return Log{workload, trace.Records}, err
}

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

// Unused warns of a file that is given to a workload which takes none.
func Unused(params simcore.Params) []string {
	if _, isFile := params["trace"].File(); !isFile {
		return nil
	}
	return []string{fmt.Sprintf("%s: the workload %s does not use it", params["trace"], params["workload"])}
}
