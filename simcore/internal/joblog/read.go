package joblog

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

// SkipMalformedParam declares a parameter that Read and Open read.
func SkipMalformedParam() simcore.Param {
	return simcore.Param{
		Name: "skip_malformed", Kind: simcore.KindBool, Default: simcore.Bool(false),
		Doc: "Skip and count a log's malformed records.",
	}
}

// ColumnsParam declares a parameter that Read, ReadFile and Open read.
func ColumnsParam() simcore.Param {
	return simcore.Param{
		Name: "columns", Kind: simcore.KindData, Unset: "auto",
		Doc: `Names a log's columns, as in {processors = "node_num"}.`,
	}
}

// Read is ReadFile for the parameter trace.
func Read(params simcore.Params, options workloads.CleanOptions, shared *simcore.Shared) (Log, error) {
	file, _ := params["trace"].File()
	log, err := ReadFile(file, params, options, shared)
	if errors.Is(err, workloads.ErrMalformed) {
		err = fmt.Errorf("%w; --skip-malformed skips and counts such records", err)
	}
	return log, err
}

func columnsOf(params simcore.Params) (columns workloads.Columns, _ error) {
	if !params["columns"].IsSet() {
		return columns, nil
	}
	var names map[string]string
	if err := params.Decode("columns", &names); err != nil {
		return columns, err
	}
	for _, role := range slices.Sorted(maps.Keys(names)) {
		if err := columns.Set(role, names[role]); err != nil {
			return columns, simcore.Errorf("columns", "%v", err)
		}
	}
	return columns, nil
}

// ReadFile reads a log as the parameters skip_malformed and columns say, where the study has them.
// It parses the log once in a sweep, and cleans it once for each set of jobs that the options leave.
func ReadFile(file simcore.File, params simcore.Params, options workloads.CleanOptions, shared *simcore.Shared) (Log, error) {
	columns, err := columnsOf(params)
	if err != nil {
		return Log{}, err
	}
	type reading struct {
		content string
		options workloads.ReadOptions
	}
	read := reading{file.SHA256, workloads.ReadOptions{SkipMalformed: params["skip_malformed"].Bool(), Columns: columns}}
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
	workload, err := clean(trace, options, shared)
	if err != nil {
		return Log{}, fmt.Errorf("%s: %w", file.Path, err)
	}
	return Log{Workload: workload, Records: trace.Records, Trace: trace}, nil
}
