package memoir

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/admission"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sorting"
)

// generatedJobs is the length, beyond the batch, of a generated log: enough for most programs to have run before.
const generatedJobs = 2000

// fromLog takes consecutive jobs from a random place in a log, one process of each. A log
// has a peak but no shape, and its machine is not ours: jobs get the ramp, and memory is
// scaled so that the log's 95th percentile is the largest job's, and cut there.
func (w *workload) fromLog(ctx context.Context, log joblog.Log, rng *rand.Rand) ([]*job, error) {
	var usable []int
	var memories []float64
	for i := range log.Jobs {
		if memory := joblog.MemoryOf(log.Record(i)); memory > 0 {
			usable = append(usable, i)
			memories = append(memories, memory)
		}
	}
	if err := sorting.Sort(ctx, memories, cmp.Compare); err != nil {
		return nil, err
	}
	large := memories[len(memories)*95/100]
	profile := func(memory, cpu float64) admission.Profile { return ramped(w.peak*min(1, memory/large), cpu, w.ramp) }

	count := min(w.count, len(usable))
	first := rng.IntN(len(usable) - count + 1)
	jobs := make([]*job, count)
	for n, i := range usable[first : first+count] {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		record := log.Record(i)
		jobs[n] = &job{actual: profile(joblog.MemoryOf(record), log.Jobs[i].Runtime)}
		if last, ok := lastRun(log, usable[:first], i, log.Jobs[usable[first]].Submit); ok {
			jobs[n].History = profile(joblog.MemoryOf(log.Record(last)), log.Jobs[last].Runtime)
		} else if record.RequestedMemory > 0 && record.RequestedTime > 0 {
			jobs[n].History = profile(record.RequestedMemory, record.RequestedTime)
		}
	}
	return jobs, nil
}

// lastRun finds the latest of the earlier jobs that had ended by a time, and has the job's user, executable, size and memory request.
func lastRun(log joblog.Log, earlier []int, job int, time float64) (int, bool) {
	record := log.Record(job)
	for _, i := range slices.Backward(earlier) {
		old := log.Record(i)
		sameProgram := old.User >= 0 && old.User == record.User && old.Executable == record.Executable
		sameRequest := log.Jobs[i].Size == log.Jobs[job].Size && old.RequestedMemory == record.RequestedMemory
		end := log.Jobs[i].Submit + max(0, old.Wait) + log.Jobs[i].Runtime
		if sameProgram && sameRequest && end <= time {
			return i, true
		}
	}
	return 0, false
}
