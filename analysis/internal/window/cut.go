package window

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
)

// The warm-up methods that test nothing.
const (
	Fixed = "fixed"
	None  = "none"
)

// A Rule says how each scenario's window is chosen.
type Rule struct {
	// Method is a steady.Method, Fixed or None. If empty, steady-state scenarios are tested and others left whole.
	Method string `json:"method,omitempty"`
	// Time is where the fixed method cuts, in simulated seconds.
	Time float64 `json:"time,omitempty"`
	// Metrics are the series that decide their clocks; by default all.
	Metrics []string `json:"metrics,omitempty"`
}

func (r Rule) methodFor(scenario *results.Scenario) string {
	switch {
	case r.Method != "":
		return r.Method
	case scenario.SteadyState:
		return string(steady.Yucesan)
	}
	return None
}

// decides reports whether a metric has a say in its clock's cut.
func (r Rule) decides(m *metric) bool {
	return len(r.Metrics) == 0 || slices.Contains(r.Metrics, m.Name)
}

// cutClock gives all the metrics of a clock one cut, and under a method that tests gives each its own verdict.
func (r Rule) cutClock(method string, clock []*metric) error {
	cut := summaries.Cut{Method: None}
	var note string
	var err error
	switch {
	case !slices.ContainsFunc(clock, r.decides):
		note = "not cut: no series on its clock is among the warm-up's metrics"
	case method == Fixed:
		cut, note = fixedCut(clock[0].times, r.Time)
	default:
		cut, err = r.testedCut(steady.Method(method), clock)
	}
	for _, m := range clock {
		m.Cut = cut
		m.Note = cmp.Or(m.Note, note)
	}
	return err
}

func fixedCut(times []float64, end float64) (cut summaries.Cut, note string) {
	first, _ := slices.BinarySearch(times, end)
	if first == len(times) {
		return summaries.Cut{Method: None}, "not cut, as the series ends before that time"
	}
	return summaries.Cut{Method: Fixed, End: end, Share: float64(first) / float64(len(times))}, ""
}

// testedCut takes the latest cut of the series that decide, which is the middle if one of them never settles.
func (r Rule) testedCut(method steady.Method, clock []*metric) (summaries.Cut, error) {
	cut := summaries.Cut{Method: None}
	first := 0 // the first bin to keep
	var others []*metric
	for _, m := range clock {
		switch {
		case m.uneven:
			m.Note = "not tested, as " + ErrUnevenBins.Error()
		case r.decides(m):
			found, err := m.Find(method)
			if err := m.record(found, err); err != nil {
				return cut, err
			}
			first = max(first, found.Cut)
		default:
			others = append(others, m)
		}
	}
	for _, m := range others {
		if err := m.record(m.FindFrom(method, first)); err != nil {
			return cut, err
		}
	}
	if slices.ContainsFunc(clock, func(m *metric) bool { return m.Tested }) {
		cut.Method = string(method)
	}
	if times := clock[0].times; first > 0 {
		cut.End = times[first]
		cut.Share = float64(first) / float64(len(times))
	}
	return cut, nil
}

// record keeps what the test of a metric's series found. That it could not be tested is a note, and no error.
func (m *metric) record(found steady.Finding, err error) error {
	if errors.Is(err, steady.ErrUntestable) {
		m.Note = fmt.Sprintf("not tested, with fewer than %d bins of finite data", steady.MinBins)
		return nil
	}
	m.Tested = true
	m.Trouble = string(found.Trouble)
	m.Drift = found.Drift
	m.stretch = found.Stretch
	return err
}
