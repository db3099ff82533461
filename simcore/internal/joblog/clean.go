package joblog

import (
	"maps"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

// clean is Trace.Clean, shared between machines that have room for the same jobs.
func clean(trace *workloads.Trace, options workloads.CleanOptions, shared *simcore.Shared) (*workloads.Workload, error) {
	type cleaning struct {
		trace   *workloads.Trace
		options workloads.CleanOptions
	}
	smallest := options
	if options.Processors > 0 {
		smallest.Processors = smallestAlike(trace, options.Processors, shared)
	}
	common, err := simcore.Share(shared, cleaning{trace, smallest}, func() (*workloads.Workload, error) { return trace.Clean(smallest) })
	if err != nil || smallest == options {
		return common, err
	}
	// Studies share their own work by a workload's address, so each machine has just one.
	return simcore.Share(shared, cleaning{trace, options}, func() (*workloads.Workload, error) {
		resized := *common
		resized.Processors = options.Processors
		return &resized, nil
	})
}

// smallestAlike returns the size of a machine, no larger, that fits the same records: the largest size among them.
func smallestAlike(trace *workloads.Trace, processors int, shared *simcore.Shared) int {
	sizes, _ := simcore.Share(shared, trace, func() ([]int, error) {
		// Either field may be a record's size. One too many here only shares less.
		seen := map[int]bool{}
		for i := range trace.Records {
			seen[int(trace.Records[i].Processors)] = true
			seen[int(trace.Records[i].RequestedProcessors)] = true
		}
		return slices.Sorted(maps.Keys(seen)), nil
	})
	larger, _ := slices.BinarySearch(sizes, processors+1)
	if larger == 0 || sizes[larger-1] < 1 {
		return processors
	}
	return sizes[larger-1]
}
