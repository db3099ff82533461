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
}

// A ScenarioSummary is one scenario's warm-up and estimates.
type ScenarioSummary struct {
	Warmup    Warmup
	Failed    int
	Estimates []Estimate // in the order of Plan.Metrics
}

// A Warmup is where a scenario's window begins.
type Warmup struct {
	Method string
	End    float64 // the start of the first bin kept; 0 if none was cut
	// Settled is a boolean, and unset where no test was made.
	Settled simcore.Value
	Note    string
}

// Unsettled reports whether a test found no steady state.
func (w Warmup) Unsettled() bool { return w.Settled.IsSet() && !w.Settled.Bool() }

// An Estimate is a metric's mean over replications, with its 95% interval. What is not known is NaN.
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
