package results

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/gridsweep/gridsweep/simcore"
)

// An Analyser derives summaries. The warehouse stores them, and computes none itself.
type Analyser struct {
	// Version is part of a stored summary's key: it changes whenever Analyse gives other results.
	Version string
	Analyse func(context.Context, *Outcomes) (*Summary, error)
}

// A Summary is what analysis derives from the outcomes of a plan.
type Summary struct {
	Scenarios []ScenarioSummary // in plan order
	Verdicts  []Verdict
	// Optima and Influences answer the plan's Question.
	Optima     []Optimum
	Influences []Influence
}

// A ScenarioSummary is one scenario's warm-up and estimates.
type ScenarioSummary struct {
	Warmup    Warmup
	Failed    int
	Estimates []Estimate // in the order of Plan.Metrics
	// Cuts, in the same order, has each metric's own window. Series on different clocks are cut apart.
	Cuts []Cut
}

// Cut returns where a metric's window begins. Without Cuts, all take the scenario's warm-up.
func (s *ScenarioSummary) Cut(metric int) Cut {
	if s.Cuts == nil {
		return Cut{Method: s.Warmup.Method, End: s.Warmup.End, Note: s.Warmup.Note}
	}
	return s.Cuts[metric]
}

// A Cut is where one metric's window begins.
type Cut struct {
	Method string
	// End is the start of the first bin kept, and Share the part of the bins that come before it. Both are 0 if none was cut.
	End, Share float64
	Note       string
}

// A Warmup is where a scenario's window begins.
type Warmup struct {
	Method string
	End    float64 // the latest of the metrics' cuts
	// Settled is a boolean, and unset where no test was made.
	Settled simcore.Value
	// Reason is the main cause of a scenario's not settling, in a few words. Note has them all, with advice.
	Reason string
	Note   string
}

// Unsettled reports whether a test found no steady state.
func (w Warmup) Unsettled() bool { return w.Settled.IsSet() && !w.Settled.Bool() }

// An Estimate is a metric's mean over replications, with its interval. What is not known is NaN.
type Estimate struct {
	Mean, Low, High float64
	N               int
	// Values holds each replication's mean over the window, in order.
	Values []float64
}

// A Verdict is the judgement of one claim under one reading.
type Verdict struct {
	Claim     string
	Reading   string
	Statement string
	Verdict   string // holds, fails or inconclusive
	Evidence  string
}

// Summary returns the stored summary if it is current, and otherwise derives one.
func (o *Outcomes) Summary(ctx context.Context, analyser Analyser) (*Summary, error) {
	dir, err := o.summaryDir(analyser)
	if err != nil {
		return nil, err
	}
	// A stored summary can be derived again, so one that cannot be read is only absent.
	if summary, err := readSummary(dir, o.plan); err == nil {
		return summary, nil
	}
	return analyser.Analyse(ctx, o)
}

// summaryKey changes with the plan and its settings, with the attempt shown of any run, and with the analyser.
func (o *Outcomes) summaryKey(analyser Analyser) (string, error) {
	digest, err := o.plan.digest()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %q ", digest, analyser.Version)
	for _, attempt := range o.attempts {
		id := "-"
		if attempt.batch != nil {
			id = attempt.batch.attempts[attempt.row]
		}
		_, _ = io.WriteString(hash, id) // A hash never fails.
	}
	return hex.EncodeToString(hash.Sum(nil)[:12]), nil
}
