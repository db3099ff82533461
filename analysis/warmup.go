package analysis

import (
	"context"

	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

// Warmup says how each scenario's window is chosen: by a Method, which for FixedWarmup cuts at a Time, and from which Metrics.
type Warmup = window.Rule

// FixedWarmup is the method that cuts at a given time.
const FixedWarmup = window.Fixed

// WarmupMethods lists the values of Warmup.Method, the default first.
func WarmupMethods() []string {
	return []string{string(steady.Yucesan), string(steady.YucesanClassic), string(steady.MSER5), window.Fixed, window.None}
}

// EstimateSeries treats a list of observations as one long run: it finds where that settles, and gives the mean from
// there on with its batch-means interval. The series' clock counts observations, so the cut's End is how many were dropped.
func EstimateSeries(ctx context.Context, observations []float64, warmup Warmup, confidence float64) (summaries.Estimate, error) {
	return window.EstimateSeries(ctx, observations, warmup, confidence)
}
