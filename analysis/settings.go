// Package analysis turns stored runs into estimates, verdicts and figures. It
// reads only the warehouse, so changing any of its settings never simulates again.
//
// This package declares what a spec can ask for, and has two steps: [Summarise] derives the estimates and verdicts,
// and [Present] gives the conclusions, tables, figures and report. The work is done below it, in this order: internal/stats is
// arithmetic on slices, steady tests a series, window chooses each scenario's cuts, design finds which
// scenarios can be compared, paired compares them, claims and precision decide by those
// comparisons, figure lays a picture out, chart draws it, and report puts all of that into words and tables.
package analysis

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
)

// Settings is the part of a spec that analysis reads. Plans store it as JSON.
type Settings struct {
	Warmup   Warmup    `json:"warmup,omitzero"`
	Figures  []Figure  `json:"figures,omitempty"`
	Claims   []Claim   `json:"claims,omitempty"`
	Readings []Reading `json:"readings,omitempty"`
	Tables   []Table   `json:"tables,omitempty"`
	// Names go into the plan itself, since its views show them too.
	Names []results.PlanName `json:"-"`
	// Confidence is that of every interval and verdict; 0 is 0.95.
	Confidence float64 `json:"confidence,omitempty"`
	// At most one of these is set.
	Search      *Search      `json:"search,omitempty"`
	Sensitivity *Sensitivity `json:"sensitivity,omitempty"`
}

// A Selector picks scenarios: for each parameter it names, the levels allowed, as PlanParam.Level writes them.
type Selector = design.Selector

// defaultConfidence is that of intervals and verdicts where a spec sets none.
const defaultConfidence = 0.95

func (s Settings) confidence() float64 { return cmp.Or(s.Confidence, defaultConfidence) }

// confidenceOf returns the confidence of a plan's intervals.
func confidenceOf(plan *results.Plan) float64 {
	settings, _ := settingsOf(plan) // Settings that cannot be read give no intervals at all.
	return settings.confidence()
}

// ApplyTo puts the settings into a plan.
func (s Settings) ApplyTo(plan *results.Plan) (err error) {
	plan.Names = s.Names
	plan.HasClaims = len(s.Claims) > 0
	plan.Analysis, err = json.Marshal(s)
	return err
}

// SettingsOf returns a plan's settings, with the figures that it gets by default if it declares none.
func SettingsOf(plan *results.Plan) (Settings, error) {
	settings, err := settingsOf(plan)
	settings.Names = plan.Names
	if len(settings.Figures) == 0 {
		settings.Figures = settings.defaultFigures(plan)
	}
	return settings, err
}

// settingsOf returns a plan's settings just as they are stored.
func settingsOf(plan *results.Plan) (Settings, error) {
	var settings Settings
	if len(plan.Analysis) == 0 {
		return settings, nil
	}
	if err := json.Unmarshal(plan.Analysis, &settings); err != nil {
		return settings, fmt.Errorf("the analysis settings of %s: %w", plan.Experiment, err)
	}
	return settings, nil
}
