package admission

import (
	"context"
	"math"
)

// profileFits is the ByProfile rule. A job alone needs no margin, for waiting would
// not make more room, and a job with no history runs only alone.
func (g Gate) profileFits(ctx context.Context, running []Running, job Profile) bool {
	if len(running) == 0 {
		return job.Peak() <= g.Memory
	}
	forecasts := make([]forecast, 0, len(running)+1)
	for _, r := range append([]Running{{History: job}}, running...) {
		if len(r.History) == 0 {
			return false
		}
		forecasts = append(forecasts, g.forecast(r))
	}
	return highestSum(ctx, forecasts, job.Length()*(1+g.Margin)) <= g.Memory
}

// A forecast bounds one job's memory from now on.
type forecast struct {
	history Profile // empty for a job that is held at floor
	cpu     float64
	slack   float64 // 1 + the margin
	floor   float64
}

func (g Gate) forecast(r Running) forecast {
	f := forecast{history: r.History, cpu: r.CPU, slack: 1 + g.Margin}
	switch {
	case r.CPU > r.History.Length() || r.Memory > f.after(0):
		// The job has left its history behind, which no longer says when it will shrink or end.
		return forecast{floor: f.slack * max(r.History.Peak(), r.Memory)}
	case !g.InStep:
		return forecast{floor: f.slack * r.History.highest(r.CPU/f.slack, math.Inf(1))}
	}
	return f
}

// after bounds the memory once the job has had that much more CPU time.
func (f forecast) after(more float64) float64 {
	if len(f.history) == 0 {
		return f.floor
	}
	// Rounding must not move a breakpoint out of the window that was made to end on it.
	const rounding = 1e-9
	cpu := f.cpu + more
	return f.slack * f.history.highest(cpu/f.slack*(1-rounding), cpu*f.slack*(1+rounding))
}

// highestSum is the most that the forecasts add up to within the horizon. Each is convex
// between the moments when a breakpoint enters or leaves its window, so only those need a look.
func highestSum(ctx context.Context, forecasts []forecast, horizon float64) float64 {
	sum := func(more float64) (total float64) {
		for _, f := range forecasts {
			total += f.after(more)
		}
		return total
	}
	highest := max(sum(0), sum(horizon))
	for _, f := range forecasts {
		if ctx.Err() != nil {
			break
		}
		for _, point := range f.history {
			for _, more := range [...]float64{point.CPU/f.slack - f.cpu, point.CPU*f.slack - f.cpu} {
				if more > 0 && more < horizon {
					highest = max(highest, sum(more))
				}
			}
		}
	}
	return highest
}
