package replay

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// newSource begins a source with the jobs of a log that fit the machine's memory.
func newSource(log joblog.Log, params simcore.Params, shared *simcore.Shared) (s source, err error) {
	each := params["memory_per_processor"]
	if !each.IsSet() {
		return source{original: log}, nil
	}
	need := joblog.Need{Field: joblog.Memory, By: "memory_per_processor", Otherwise: "they hold none"}
	s.notes, err = log.Check(params["trace"].String(), need)
	if err != nil {
		return source{}, err
	}
	s.memory = int64(math.Ceil(each.Float() * sched.KBPerMB * float64(log.Processors)))
	type fitting struct {
		workload *workloads.Workload
		memory   int64
	}
	s.original, err = simcore.Share(shared, fitting{log.Workload, s.memory}, func() (joblog.Log, error) {
		return withinMemory(log, s.memory)
	})
	return s, err
}

// withinMemory drops, as larger than the machine, the jobs that need more than all its memory.
func withinMemory(log joblog.Log, memory int64) (joblog.Log, error) {
	if memory == 0 {
		return log, nil
	}
	fitting := *log.Workload
	fitting.Jobs = slices.DeleteFunc(slices.Clone(log.Jobs), func(job workloads.Job) bool {
		record := &log.Records[job.Record]
		tooLarge := sched.Memory(&job, record) > memory
		if tooLarge && record.RequestedTime <= 0 {
			fitting.Unestimated--
		}
		return tooLarge
	})
	if len(fitting.Jobs) == 0 {
		return log, simcore.Errorf("memory_per_processor", "every job needs more than the machine's %.6g MB", float64(memory)/sched.KBPerMB)
	}
	fitting.Dropped.TooLarge += len(log.Jobs) - len(fitting.Jobs)
	log.Workload = &fitting
	return log, nil
}

func memoryUtilization(drawn sample, starts []float64, memory int64) float64 {
	last := drawn.jobs[len(drawn.jobs)-1].Submit
	var held float64
	for i := range drawn.jobs {
		job := &drawn.jobs[i]
		held += float64(sched.Memory(job, &drawn.records[job.Record])) * max(0, min(job.Runtime, last-starts[i]))
	}
	return min(1, held/(float64(memory)*workloads.Span(drawn.jobs)))
}
