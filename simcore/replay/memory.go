package replay

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// newSource begins a source with the jobs of a log that fit the machine's nodes or memory.
func newSource(log joblog.Log, params simcore.Params, site *site, shared *simcore.Shared) (s source, err error) {
	if site != nil {
		f, err := site.fitOnce(log, shared)
		if err != nil {
			return source{}, err
		}
		return source{original: f.log, site: site, fitting: f, notes: f.notes}, nil
	}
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
	type key struct {
		workload *workloads.Workload
		memory   int64
	}
	s.original, err = simcore.Share(shared, key{log.Workload, s.memory}, func() (joblog.Log, error) {
		return withinMemory(log, s.memory)
	})
	return s, err
}

// withinMemory drops, as larger than the machine, the jobs that need more than all its memory.
func withinMemory(log joblog.Log, memory int64) (joblog.Log, error) {
	if memory == 0 {
		return log, nil
	}
	kept := *log.Workload
	kept.Jobs = slices.DeleteFunc(slices.Clone(log.Jobs), func(job workloads.Job) bool {
		record := &log.Records[job.Record]
		tooLarge := sched.Memory(&job, record) > memory
		if tooLarge && record.RequestedTime <= 0 {
			kept.Unestimated--
		}
		return tooLarge
	})
	if len(kept.Jobs) == 0 {
		return log, simcore.Errorf("memory_per_processor", "every job needs more than the machine's %.6g MB", float64(memory)/sched.KBPerMB)
	}
	kept.Dropped.TooLarge += len(log.Jobs) - len(kept.Jobs)
	log.Workload = &kept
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
