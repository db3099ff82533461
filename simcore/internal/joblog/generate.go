package joblog

import (
	"context"
	"math/rand/v2"

	"github.com/gridsweep/gridsweep/workloads"
)

// A Generator is a comparable model of jobs.
type Generator interface {
	Generate(jobs int, rng *rand.Rand) *workloads.Trace
}

// Generate draws and cleans a log. That can take a minute, and generators know of no context, so their random source watches it.
func Generate(ctx context.Context, model Generator, jobs int, rng *rand.Rand) (log Log, err error) {
	source := &watchfulSource{ctx: ctx, rng: rng}
	defer func() {
		if source.cancelled {
			_ = recover() // It is the source's own panic.
			err = ctx.Err()
		}
	}()
	trace := model.Generate(jobs, rand.New(source))
	workload, err := trace.Clean(workloads.CleanOptions{})
	return Log{Workload: workload, Records: trace.Records}, err
}

// A watchfulSource passes on a stream's numbers, and panics once its context is cancelled.
type watchfulSource struct {
	ctx       context.Context
	rng       *rand.Rand
	draws     uint16
	cancelled bool
}

func (w *watchfulSource) Uint64() uint64 {
	w.draws++
	if w.draws == 0 && w.ctx.Err() != nil {
		w.cancelled = true
		panic(w.ctx.Err())
	}
	return w.rng.Uint64()
}
