// Package gate starts real processes only when their predicted memory fits, by the
// profile rule of simcore/admission. It measures each, and keeps that for the next time.
//
// It has two users. A Supervisor gates the runs of one pool, and keeps their claims in memory. A Job gates any command
// against the others on its host, through a ledger file. Both sample the running process tree, save a profile of memory
// by CPU time when it ends, and predict the next run from the last few. A program with no history runs alone.
package gate

import (
	"fmt"
	"slices"

	"github.com/docker/go-units"

	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
	"github.com/gridsweep/gridsweep/simcore/admission"
)

const (
	// margin lets three jobs of 30% share a budget, with a little over for their own overhead.
	margin = 0.05
	// overtakes bounds how long small jobs can starve a large one.
	overtakes = 8
)

// A claim is a job that holds memory or waits for it.
type claim struct {
	History   admission.Profile `json:"history,omitempty"`
	Admitted  bool              `json:"admitted,omitempty"`
	Overtaken int               `json:"overtaken,omitempty"`
	Now       usage.Sample      `json:"now,omitzero"`
}

// verdicts makes one pass over claims that are in order of arrival, and answers each that waits.
func verdicts(claims []*claim, budget int64) map[*claim]admission.Verdict {
	var running []admission.Running
	var waiting []admission.Waiting
	var askers []*claim
	for _, c := range claims {
		if c.Admitted {
			running = append(running, admission.Running{History: c.History, CPU: c.Now.CPU, Memory: float64(c.Now.Memory)})
		} else {
			waiting = append(waiting, admission.Waiting{History: c.History, Overtaken: c.Overtaken})
			askers = append(askers, c)
		}
	}
	rule := admission.Gate{Rule: admission.ByProfile, Memory: float64(budget), Margin: margin, Overtakes: overtakes}
	answers := map[*claim]admission.Verdict{}
	for i, verdict := range rule.Admit(running, waiting) {
		answers[askers[i]] = verdict
	}
	return answers
}

// admit lets a claim start, which the older ones that still wait count against it.
func admit(claims []*claim, c *claim) {
	c.Admitted = true
	for _, older := range claims[:slices.Index(claims, c)] {
		if !older.Admitted {
			older.Overtaken++
		}
	}
}

// TooLarge is the refusal of a job that could not fit even alone.
type TooLarge struct{ Peak, Budget int64 }

func (e *TooLarge) Error() string {
	return fmt.Sprintf("it has needed %s of memory, and can never fit in %s", Size(e.Peak), Size(e.Budget))
}

// Size writes bytes for a message.
func Size(bytes int64) string { return units.BytesSize(float64(bytes)) }
