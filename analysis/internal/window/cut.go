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

// cutClock gives all the metrics of a clock one cut, which those that the rule names decide, and gives each of those its verdict.
func (r Rule) cutClock(method string, clock []*metric) error {
	deciding := slices.DeleteFunc(slices.Clone(clock), func(m *metric) bool {
		return len(r.Metrics) > 0 && !slices.Contains(r.Metrics, m.Name)
	})
	cut := summaries.Cut{Method: None}
	var note string
	var err error
	switch {
	case len(deciding) == 0:
		note = "not cut: no series on its clock is among the warm-up's metrics"
	case method == Fixed:
		cut, note = fixedCut(clock[0].times, r.Time)
	default:
		cut, err = testedCut(steady.Method(method), deciding)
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

// testedCut takes the latest cut of a clock's series, which is its middle if one of them never settles.
func testedCut(method steady.Method, deciding []*metric) (summaries.Cut, error) {
	cut := summaries.Cut{Method: None}
	first := 0 // the first bin to keep
	for _, m := range deciding {
		if m.uneven {
			m.Note = "not tested, as " + ErrUnevenBins.Error()
			continue
		}
		found, err := m.Find(method)
		if errors.Is(err, steady.ErrUntestable) {
			m.Note = fmt.Sprintf("not tested, with fewer than %d bins of finite data", steady.MinBins)
			continue
		}
		if err != nil {
			return cut, err
		}
		cut.Method = string(method)
		first = max(first, found.Cut)
		m.Tested = true
		m.Trouble = string(found.Trouble)
	}
	if times := deciding[0].times; first > 0 {
		cut.End = times[first]
		cut.Share = float64(first) / float64(len(times))
	}
	return cut, nil
}
