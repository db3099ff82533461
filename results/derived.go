package results

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/gridsweep/gridsweep/simcore"
)

// An Analyser derives tables from the outcomes of a plan. The warehouse stores them, and computes none itself.
type Analyser struct {
	// Version is part of the key under which the tables are stored. It changes whenever Analyse gives other results.
	Version string
	Analyse func(context.Context, *Outcomes) (Derived, error)

	// Deprecated: these serve Outcomes.Summary and Outcomes.KeepSummary.
	Summarise func(context.Context, *Outcomes) (*Summary, error)
	Keep      func(*Outcomes, *Summary) error
}

// Derived is an analyser's tables, by name. The views of summaries read some of their columns, which summary_views.go
// lists; any other column is only stored. A column that has a metric's value for each run is named "metric_" and the metric.
type Derived map[string][]Column

// A Column holds its cells in Texts if its Kind is text, and otherwise in Numbers. NaN and "" are NULL.
type Column struct {
	Name    string
	Kind    simcore.Kind
	Numbers []float64
	Texts   []string
}

// Derived returns the tables that an analyser of that version has stored for these very outcomes, or nil.
// Tables can be derived again, so those that cannot be read count as absent.
func (o *Outcomes) Derived(version string) Derived {
	dir, err := o.summaryDir(Analyser{Version: version})
	if err != nil {
		return nil
	}
	derived, _ := readSummary(dir)
	return derived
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
