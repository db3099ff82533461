package cli

import (
	"math"

	"github.com/gridsweep/gridsweep/workloads/amr"
)

// gridFacts describes an adaptive-mesh log or a load series that has just been read.
func gridFacts(trace *amr.Trace, err error) ([]fact, error) {
	if err != nil {
		return nil, badInput(err)
	}
	var regrids, levels, boxes int
	var steps float64
	low, high := math.Inf(1), 0.0
	for _, regrid := range trace.Regrids {
		if regrid.Steps == 0 {
			continue
		}
		count := 0
		for _, level := range regrid.Levels {
			count += len(level.Boxes)
		}
		regrids++
		steps += regrid.Steps
		levels = max(levels, len(regrid.Levels))
		boxes = max(boxes, count)
		low = min(low, regrid.Load)
		high = max(high, regrid.Load)
	}
	return []fact{
		{"format", trace.Format}, {"records", len(trace.Regrids) + trace.Superseded}, {"regrids", regrids},
		{"setup_count", len(trace.Regrids) - regrids}, {"dropped_count", trace.Superseded},
		{"dimensions", trace.Dimensions}, {"levels", levels}, {"boxes_max", boxes}, {"steps", wholeIfExact(steps)},
		{"load_min", wholeIfExact(low)}, {"load_max", wholeIfExact(high)}, {"work", wholeIfExact(trace.Work())},
	}, nil
}

// wholeIfExact keeps a count from being rounded for display.
func wholeIfExact(x float64) any {
	if x == math.Trunc(x) && x < 1<<53 {
		return int(x)
	}
	return x
}
