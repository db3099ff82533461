package joblog

import (
	"reflect"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

func TestMachinesThatFitTheSameJobsShareThem(t *testing.T) {
	trace := &workloads.Trace{Processors: 8, Records: []workloads.Record{
		{Runtime: 5, Processors: 2, RequestedProcessors: -1}, {Runtime: 5, Processors: 8, RequestedProcessors: 4}, {Runtime: 5, Processors: 8},
	}}
	var shared simcore.Shared
	copies := map[*workloads.Job]bool{}
	for processors := 1; processors <= 20; processors++ {
		options := workloads.CleanOptions{Processors: processors}
		got, err := clean(trace, options, &shared)
		want, wantErr := trace.Clean(options)
		if !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
			t.Fatalf("%d processors give %+v (%v), want %+v (%v)", processors, got, err, want, wantErr)
		}
		if err == nil {
			copies[&got.Jobs[0]] = true
		}
	}
	if len(copies) != 3 {
		t.Errorf("three sizes of job made %d copies of the log", len(copies))
	}
}
