package replay

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

func stintMetrics() []simcore.Metric {
	count := func(name, label, doc string) simcore.Metric {
		return simcore.Metric{Name: name, Label: label, Better: simcore.Lower, Count: true, Doc: doc}
	}
	return []simcore.Metric{
		count("preemption_count", "pre-emptions", "Times that the policy stopped, killed or cancelled a job."),
		count("cancelled_count", "cancelled jobs", "Jobs that Slurm's pre-emption ended for good. Their waits count, and they finish then."),
		count("resize_count", "resizings", "Times that the policy resized a running job."),
		count("failure_count", "node failures", "Nodes that failed at random before the last arrival."),
		count("requeue_count", "requeues", "Times that a job lost its nodes to a failure or an outage."),
		count("move_count", "moves", "Times that a job went from one site to another."),
		{
			Name: "lost_work", Better: simcore.Lower, Unit: "fraction",
			Doc: "Held processor time that was lost to failures and kills.",
		},
		{Name: "overhead", Better: simcore.Lower, Unit: "fraction", Doc: "Held processor time that went to restarts and checkpoints."},
		{Name: "mean_cost", Better: simcore.Lower, Label: "cost per job", Doc: "Where sites have prices: the price of the processor-hours held."},
	}
}

func siteRecord() simcore.Record {
	return simcore.Record{
		Name: "sites",
		Doc:  "One row for each site of a grid.",
		Columns: []simcore.Column{
			{Name: "site", Kind: simcore.KindText},
			{Name: "processors", Kind: simcore.KindInt},
			{Name: "job_count", Kind: simcore.KindInt, Doc: "The routed jobs that finished there."},
			{Name: "mean_wait", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "mean_turnaround", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "utilization", Kind: simcore.KindFloat, Unit: "fraction", Doc: "By routed and local jobs."},
			{Name: "cost", Kind: simcore.KindFloat, Doc: "Of all that routed jobs held there."},
			{Name: "preemption_count", Kind: simcore.KindInt},
			{Name: "failure_count", Kind: simcore.KindInt},
			{Name: "move_count", Kind: simcore.KindInt, Doc: "Jobs that left it for another."},
			{Name: "lost_work", Kind: simcore.KindFloat, Unit: "fraction"},
			{Name: "local_job_count", Kind: simcore.KindInt},
			{Name: "local_mean_wait", Kind: simcore.KindFloat, Unit: "s"},
		},
	}
}

// An account adds up the stints of the drawn jobs on some hosts.
type account struct {
	outcomes [sched.Capped + 1]int
	// held, lost and overhead are processor-seconds.
	held, lost, overhead, cost float64
	failures, moves            int
}

// accounts has one for each host.
type accounts []account

const secondsPerHour = 3600

func newAccounts(o *outcome) accounts {
	all := make(accounts, len(o.hosts))
	if o.Waits == nil {
		return all // Every job ran once, on the only machine.
	}
	for i, h := range o.hosts {
		a := &all[i]
		for _, stint := range h.simulation.Stints() {
			if h.isLocal(stint) {
				continue
			}
			processors := float64(stint.Processors)
			a.outcomes[stint.Outcome]++
			a.held += processors * (stint.End - stint.Start)
			a.lost += processors * stint.Lost
			a.overhead += processors * stint.Overhead
		}
		a.cost = a.held * h.price / secondsPerHour
		a.failures = h.simulation.FailureCount()
		a.moves = h.moves
	}
	return all
}

func (a *account) preemptions() int {
	return a.outcomes[sched.Stopped] + a.outcomes[sched.Killed] + a.outcomes[sched.Cancelled]
}

// shareOfHeld is 0 where nothing was held.
func shareOfHeld(part, held float64) float64 {
	if part == 0 {
		return 0
	}
	return part / held
}

func (all accounts) report(metrics map[string]float64, o *outcome) {
	var held, lost, overhead, cost float64
	for _, a := range all {
		metrics["preemption_count"] += float64(a.preemptions())
		metrics["cancelled_count"] += float64(a.outcomes[sched.Cancelled])
		metrics["resize_count"] += float64(a.outcomes[sched.Resized])
		metrics["requeue_count"] += float64(a.outcomes[sched.Failed])
		metrics["failure_count"] += float64(a.failures)
		metrics["move_count"] += float64(a.moves)
		held += a.held
		lost += a.lost
		overhead += a.overhead
		cost += a.cost
	}
	metrics["lost_work"] = shareOfHeld(lost, held)
	metrics["overhead"] = shareOfHeld(overhead, held)
	if slices.ContainsFunc(o.hosts, func(h host) bool { return h.price > 0 }) {
		metrics["mean_cost"] = cost / float64(len(o.Jobs))
	}
}

// numberCell is NULL for NaN.
func numberCell(x float64) simcore.Value { return joblog.Known(!math.IsNaN(x), simcore.Float(x)) }

// rows has none for a machine that is no site.
func (all accounts) rows(o *outcome) *simcore.Rows {
	rows := simcore.NewRows(siteRecord(), len(all))
	first, last := o.Jobs[0].Submit, o.Jobs[len(o.Jobs)-1].Submit
	for i, h := range o.hosts {
		if h.name == "" {
			break
		}
		a, local := &all[i], h.simulation.Schedule()
		// busy is the processor-seconds between the first and last arrival, of local jobs too.
		var busy, waits, turnarounds, localWaits float64
		for _, stint := range h.simulation.Stints() {
			busy += float64(stint.Processors) * max(0, min(stint.End, last)-max(stint.Start, first))
			if stint.Outcome.EndsJob() && !h.isLocal(stint) {
				waits += o.Waits[stint.Job]
				turnarounds += stint.End - o.Jobs[stint.Job].Submit
			}
		}
		for _, wait := range local.Waits {
			localWaits += wait
		}
		finished := a.outcomes[sched.Finished] + a.outcomes[sched.Cancelled]
		rows.Append(
			simcore.Text(h.name), simcore.Int(h.processors), simcore.Int(finished),
			numberCell(waits/float64(finished)), numberCell(turnarounds/float64(finished)),
			numberCell(min(1, busy/(float64(h.processors)*(last-first)))), simcore.Float(a.cost),
			simcore.Int(a.preemptions()), simcore.Int(a.failures), simcore.Int(a.moves), simcore.Float(shareOfHeld(a.lost, a.held)),
			simcore.Int(len(local.Jobs)), numberCell(localWaits/float64(len(local.Jobs))),
		)
	}
	return rows
}
