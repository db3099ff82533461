// Package dispatch schedules rigid jobs on one machine in the ways that package batch
// does not: in any queue order, by learned runtimes, with memory as a second resource,
// conservatively, or by a user's policy. docs/policies.md states the rules.
package dispatch

import (
	"context"
	"fmt"
	"math"

	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/batch"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

// A Setup is one replay.
type Setup struct {
	// Jobs are in submit order, and each fits the machine. Run overwrites their estimates with the Estimator's.
	Jobs    []workloads.Job
	Records []workloads.Record
	// Capacity has no memory where that is not a resource.
	Capacity policy.Resources
	Order    Order
	// Estimator is nil where the jobs' own estimates stand.
	Estimator estimate.Runtime
}

// A Schedule is the outcome of a replay.
type Schedule struct {
	batch.Schedule
	// Promised is the start that each job was given on arrival, or nil if the rule gives none.
	Promised []float64
}

// A Rule makes the passes of one run.
type Rule interface {
	pass(m *machine)
}

// Memory is what a job holds, in KB: its request where it has one, else its use.
func Memory(job *workloads.Job, record *workloads.Record) int64 {
	each := record.RequestedMemory
	if each <= 0 {
		each = max(0, record.UsedMemory)
	}
	// The bound is above any machine's memory, and keeps a wild field from overflowing.
	return int64(min(math.Ceil(each*float64(job.Size)), 1<<62))
}

// Run replays the jobs. A rule serves one run.
func Run(ctx context.Context, setup Setup, rule Rule) (Schedule, error) {
	m := newMachine(setup)
	for instants := 0; m.oldest < len(m.Jobs) && m.err == nil; instants++ {
		if instants%256 == 0 && ctx.Err() != nil {
			return Schedule{}, ctx.Err()
		}
		if !m.advance() {
			return Schedule{}, fmt.Errorf("the policy left %d job(s) waiting on an idle machine after the last arrival", len(m.queue))
		}
		rule.pass(m)
		m.markBackfilled()
	}
	return m.Schedule, m.err
}
