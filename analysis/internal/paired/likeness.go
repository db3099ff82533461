package paired

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

// This file tells whether two scenarios were given the same work, and whether they made the same of it.

// Unlike names what two scenarios were given differently in some replication, by the metrics that are checksums: their "jobs",
// with the counts if those differ, or else such things as their "arrivals". It is empty if nothing is known to differ.
func Unlike(subjects *window.Experiment, subject int, baselines *window.Experiment, baseline int) (what string) {
	sides := [2]side{{subjects, subject}, {baselines, baseline}}
	for _, metric := range subjects.Plan().Metrics {
		if metric.ChecksumOf == "" {
			continue
		}
		_, _, differs := firstDifference(metric.Name, sides)
		switch {
		case !differs:
		case metric.ChecksumOf != "jobs":
			what = metric.ChecksumOf
		default:
			if ours, theirs, differs := firstDifference("job_count", sides); differs {
				return fmt.Sprintf("jobs (%.0f against %.0f)", ours, theirs)
			}
			return "jobs"
		}
	}
	return what
}

// Same reports whether two scenarios have a replication in common, and agree on every metric in every one that they have.
// A setting that differs between them has then changed nothing. Scenarios that share their runs are the same too.
func Same(subjects *window.Experiment, subject int, baselines *window.Experiment, baseline int) (same bool) {
	for ours, theirs := range finishedPairs([2]side{{subjects, subject}, {baselines, baseline}}) {
		for m, metric := range subjects.Plan().Metrics {
			other := baselines.Plan().MetricIndex(metric.Name)
			if other >= 0 && cmp.Compare(ours.Metric(m), theirs.Metric(other)) != 0 {
				return false
			}
		}
		same = true
	}
	return same
}

// A side is one scenario of an experiment.
type side struct {
	*window.Experiment
	scenario int
}

// finishedPairs yields the two runs of each replication that both sides have finished. A side with no randomness meets them all.
func finishedPairs(sides [2]side) iter.Seq2[window.Run, window.Run] {
	return func(yield func(ours, theirs window.Run) bool) {
		a := &sides[0].Plan().Scenarios[sides[0].scenario]
		b := &sides[1].Plan().Scenarios[sides[1].scenario]
		count := min(len(a.Runs), len(b.Runs))
		if a.Deterministic() || b.Deterministic() {
			count = max(len(a.Runs), len(b.Runs))
		}
		for r := range count {
			ours := sides[0].Run(sides[0].scenario, min(r, len(a.Runs)-1))
			theirs := sides[1].Run(sides[1].scenario, min(r, len(b.Runs)-1))
			if ours.OK() && theirs.OK() && !yield(ours, theirs) {
				return
			}
		}
	}
}

// firstDifference finds the first replication in which both sides have a value of a metric, and not the same one.
func firstDifference(metric string, sides [2]side) (ours, theirs float64, found bool) {
	m, other := sides[0].Plan().MetricIndex(metric), sides[1].Plan().MetricIndex(metric)
	if m < 0 || other < 0 {
		return 0, 0, false
	}
	for a, b := range finishedPairs(sides) {
		ours, theirs = a.Metric(m), b.Metric(other)
		if ours < theirs || ours > theirs {
			return ours, theirs, true
		}
	}
	return 0, 0, false
}
