package steering

import (
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
)

// A tally adds up a run.
type tally struct {
	finished, moves, recoveries  int
	completionSum, completionMax float64
	lost                         float64 // CPU-seconds
	starts                       int
	waitAccuracySum              float64
}

func (t *tally) finish(completion float64) {
	t.finished++
	t.completionSum += completion
	t.completionMax = max(t.completionMax, completion)
}

// shortWait keeps waits of nothing, which are common, from having no ratio.
const shortWait = 60

func (t *tally) noteWait(expected, actual float64) {
	t.starts++
	t.waitAccuracySum += estimate.Accuracy(max(expected, shortWait), max(actual, shortWait))
}

func (g *grid) metrics() map[string]float64 {
	var cost, used float64
	for _, s := range g.sites {
		cost += s.used * s.price
		used += s.used
	}
	n := float64(len(g.jobs))
	unfinished := float64(len(g.jobs) - g.finished)
	metrics := map[string]float64{
		"cost": cost / n, "moves": float64(g.moves) / n, "recoveries": float64(g.recoveries) / n, "lost_work": g.lost / used,
		"job_count": n, "unfinished_count": unfinished, "stopped": min(1, unfinished),
	}
	if g.finished > 0 {
		metrics["completion"] = g.completionSum / float64(g.finished)
		metrics["max_completion"] = g.completionMax
	}
	if g.priorities != nil {
		metrics["wait_accuracy"] = g.waitAccuracySum / float64(g.starts)
	}
	return metrics
}

func (t *task) numberCell() simcore.Value {
	return joblog.Known(len(t.job.tasks) > 1, simcore.Int(t.number))
}

func (g *grid) noteProgress(t *task, now float64) {
	if g.progress == nil {
		return
	}
	percent := 100 * t.done / t.work
	g.progress.Append(simcore.Int(t.job.id), simcore.Float(now), simcore.Text(t.site.name), simcore.Float(percent), t.numberCell())
}

func (g *grid) noteVisit(t *task, now float64, outcome string) {
	// A task is moved or recalled at a poll, which has just noted it.
	if t.started() && outcome != "moved" && outcome != "recalled" {
		g.noteProgress(t, now)
	}
	if g.visits == nil {
		return
	}
	g.visits.Append(
		simcore.Int(t.job.id), simcore.Text(t.site.name), simcore.Float(t.sent), joblog.Known(t.started(), simcore.Float(t.start)),
		simcore.Float(now), simcore.Float(t.cpu), simcore.Text(outcome),
		t.numberCell(), joblog.Known(g.priorities != nil, simcore.Float(t.expectedWait)),
	)
}
