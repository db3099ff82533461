package cli

import (
	"math"
	"os"

	"github.com/gridsweep/gridsweep/workloads/amr"
)

// gridFacts describes an adaptive-mesh log or a load series, and returns nil for any other file.
func (a *app) gridFacts(path string) ([]fact, error) {
	trace, err := a.readGridTrace(path)
	if trace == nil {
		return nil, err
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
		regrids, steps, levels, boxes = regrids+1, steps+regrid.Steps, max(levels, len(regrid.Levels)), max(boxes, count)
		low, high = min(low, regrid.Load), max(high, regrid.Load)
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

// readGridTrace returns nil, and leaves the input unread, if it is something else.
func (a *app) readGridTrace(path string) (*amr.Trace, error) {
	if path != "-" {
		info, err := os.Stat(path)
		if err != nil && path == "rm3d" {
			return amr.RM3D()
		}
		// A look into a pipe would take its start from the job-log reader, which also reports a missing file.
		if regular := err == nil && info.Mode().IsRegular(); !regular {
			return nil, nil
		}
	}
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	whole, ok := amr.Recognize(file)
	if !ok {
		if path == "-" {
			a.stdin = whole
		}
		return nil, nil
	}
	trace, err := amr.Read(path, whole)
	return trace, badInput(err)
}
