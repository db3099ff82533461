// Package traceplot draws what a job log looks like.
package traceplot

import (
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/workloads"
)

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
		if err := analysis.DrawRows(p.columns, p.rows, p.Figure, filepath.Join(dir, p.Name)); err != nil {
			return nil, err
		}
		names = append(names, p.Name)
	}
	return names, nil
}

// histogram gives each class its share of some weight, in percent.
func histogram(classes int, each func(add func(class int, weight float64))) []float64 {
	shares, total := make([]float64, classes), 0.0
	each(func(class int, weight float64) {
		shares[class], total = shares[class]+weight, total+weight
	})
	for i := range shares {
		shares[i] *= 100 / total
	}
	return shares
}

// arrivals counts jobs in the shortest usual period that gives at most 800 points.
func arrivals(w *workloads.Workload) plot {
	span, period, name := workloads.Span(w.Jobs), 1.0, "second"
	for i, seconds := range []float64{60, 3600, 86400, 7 * 86400, 365 * 86400} {
		if span/period > 800 {
			period, name = seconds, []string{"minute", "hour", "day", "week", "year"}[i]
		}
	}
	counts := make([]int, int(span/period)+1)
	for _, job := range w.Jobs {
		counts[int((job.Submit-w.Jobs[0].Submit)/period)]++
	}
	p := plot{Figure: analysis.Figure{Name: "arrivals", Kind: analysis.KindSeries, Title: "Arrivals"}, columns: []string{name + "s from the first arrival", "jobs submitted in a " + name}}
	for i, count := range counts {
		p.rows = append(p.rows, []any{i, count})
	}
	return p
}

func sizes(w *workloads.Workload) plot {
	class := func(size int) int { return bits.Len(uint(size - 1)) }
	classes := 1 + class(slices.MaxFunc(w.Jobs, func(a, b workloads.Job) int { return a.Size - b.Size }).Size)
	p := plot{Figure: analysis.Figure{Name: "sizes", Kind: "bars", Title: "Job sizes", Group: "share of"}, columns: []string{"processors", "percent", "share of"}}
	for _, of := range []string{"jobs", "work"} {
		for i, share := range histogram(classes, func(add func(int, float64)) {
			for _, job := range w.Jobs {
				weight := 1.0
				if of == "work" {
					weight = job.Runtime * float64(job.Size)
				}
				add(class(job.Size), weight)
			}
		}) {
			label := fmt.Sprint(1 << i)
			if i > 1 {
				label = fmt.Sprintf("%d–%d", 1<<(i-1)+1, 1<<i)
			}
			p.rows = append(p.rows, []any{label, share, of})
		}
	}
	return p
}

func runtimes(w *workloads.Workload) plot {
	sorted := make([]float64, len(w.Jobs))
	for i, job := range w.Jobs {
		sorted[i] = job.Runtime
	}
	slices.Sort(sorted)
	p := plot{Figure: analysis.Figure{Name: "runtimes", Kind: analysis.KindSeries, Title: "Runtimes", XScale: "log"}, columns: []string{"runtime (s), log scale", "jobs no longer than that (%)"}}
	const points = 500
	for i := range points + 1 {
		rank := i * (len(sorted) - 1) / points
		p.rows = append(p.rows, []any{sorted[rank], 100 * float64(rank+1) / float64(len(sorted))})
	}
	return p
}

func accuracy(trace *workloads.Trace, w *workloads.Workload) plot {
	p := plot{
		Figure:  analysis.Figure{Name: "estimate_accuracy", Kind: "bars", Title: "How much of its requested time a job uses", Note: "The last class includes jobs that ran past their request."},
		columns: []string{"runtime over requested time (%)", "jobs with a request (%)"},
	}
	shares := histogram(10, func(add func(int, float64)) {
		for _, job := range w.Jobs {
			if requested := trace.Records[job.Record].RequestedTime; requested > 0 {
				add(int(min(9, 10*job.Runtime/requested)), 1)
			}
		}
	})
	for i := 0; i < len(shares) && !math.IsNaN(shares[i]); i++ {
		p.rows = append(p.rows, []any{fmt.Sprintf("%d–%d", 10*i, 10*i+10), shares[i]})
	}
	return p
}
