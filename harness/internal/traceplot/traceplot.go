// Package traceplot draws what a job log looks like.
package traceplot

import (
	"fmt"
	"math/bits"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/workloads"
)

// A plot is a figure and the rows that it draws.
type plot struct {
	analysis.Figure
	columns []string
	rows    [][]any
}

// Draw writes the figures into dir and returns their names. A log with no requested times has no figure of their accuracy.
func Draw(trace *workloads.Trace, w *workloads.Workload, dir string) (names []string, err error) {
	for _, p := range []plot{arrivals(w), sizes(w), runtimes(w), accuracy(trace, w)} {
		if len(p.rows) == 0 {
			continue
		}
		rendering, err := p.RenderRows(p.columns, p.rows)
		if err == nil {
			err = rendering.Write(filepath.Join(dir, p.Name))
		}
		if err != nil {
			return nil, err
		}
		names = append(names, p.Name)
	}
	return names, nil
}

// periods are those over which arrivals may be counted, from the shortest.
var periods = []struct {
	name    string
	seconds float64
}{{"second", 1}, {"minute", 60}, {"hour", 3600}, {"day", 86400}, {"week", 7 * 86400}, {"year", 365 * 86400}}

// arrivals counts jobs in the shortest usual period that gives at most 800 points.
func arrivals(w *workloads.Workload) plot {
	span := workloads.Span(w.Jobs)
	period := periods[0]
	for _, longer := range periods[1:] {
		if span/period.seconds > 800 {
			period = longer
		}
	}
	counts := make([]int, int(span/period.seconds)+1)
	for _, job := range w.Jobs {
		counts[int((job.Submit-w.Jobs[0].Submit)/period.seconds)]++
	}
	p := plot{
		Figure:  analysis.Figure{Name: "arrivals", Kind: "series", Title: "Arrivals"},
		columns: []string{period.name + "s from the first arrival", "jobs submitted in a " + period.name},
	}
	for i, count := range counts {
		p.rows = append(p.rows, []any{i, count})
	}
	return p
}

// sizes gives the shares of the jobs, and of their work, in classes that end at powers of two.
func sizes(w *workloads.Workload) plot {
	class := func(size int) int { return bits.Len(uint(size - 1)) }
	classes := 1 + class(slices.MaxFunc(w.Jobs, func(a, b workloads.Job) int { return a.Size - b.Size }).Size)
	p := plot{
		Figure:  analysis.Figure{Name: "sizes", Kind: "bars", Title: "Job sizes", Group: "share of"},
		columns: []string{"processors", "percent", "share of"},
	}
	for _, of := range []string{"jobs", "work"} {
		weights := make([]float64, classes)
		for _, job := range w.Jobs {
			weight := 1.0
			if of == "work" {
				weight = job.Runtime * float64(job.Size)
			}
			weights[class(job.Size)] += weight
		}
		floats.Scale(100/floats.Sum(weights), weights)
		for i, share := range weights {
			label := fmt.Sprint(1 << i)
			if i > 1 {
				label = fmt.Sprintf("%d–%d", 1<<(i-1)+1, 1<<i)
			}
			p.rows = append(p.rows, []any{label, share, of})
		}
	}
	return p
}

// runtimes is their cumulative distribution.
func runtimes(w *workloads.Workload) plot {
	sorted := make([]float64, len(w.Jobs))
	for i, job := range w.Jobs {
		sorted[i] = job.Runtime
	}
	slices.Sort(sorted)
	p := plot{
		Figure:  analysis.Figure{Name: "runtimes", Kind: "series", Title: "Runtimes", XScale: "log"},
		columns: []string{"runtime (s), log scale", "jobs no longer than that (%)"},
	}
	const points = 500
	for i := range points + 1 {
		rank := i * (len(sorted) - 1) / points
		p.rows = append(p.rows, []any{sorted[rank], 100 * float64(rank+1) / float64(len(sorted))})
	}
	return p
}

// accuracy shares the jobs that have a requested time out by the tenth of it in which they end.
func accuracy(trace *workloads.Trace, w *workloads.Workload) plot {
	p := plot{
		Figure: analysis.Figure{
			Name: "estimate_accuracy", Kind: "bars", Title: "How much of its requested time a job uses",
			Note: "The last class includes jobs that ran past their request.",
		},
		columns: []string{"runtime over requested time (%)", "jobs with a request (%)"},
	}
	counts := make([]float64, 10)
	var total float64
	for _, job := range w.Jobs {
		if requested := trace.Records[job.Record].RequestedTime; requested > 0 {
			counts[int(min(9, 10*job.Runtime/requested))]++
			total++
		}
	}
	if total == 0 {
		return p
	}
	for i, count := range counts {
		p.rows = append(p.rows, []any{fmt.Sprintf("%d–%d", 10*i, 10*i+10), count * (100 / total)})
	}
	return p
}
