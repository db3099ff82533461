package steering

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
)

// A tally adds up a run.
type tally struct {
	finished, moves, recoveries  int
	completionSum, completionMax float64
	lost                         float64 // CPU-seconds
}

func (t *tally) finish(completion float64) {
	t.finished++
	t.completionSum += completion
	t.completionMax = max(t.completionMax, completion)
}

func (g *grid) metrics() map[string]float64 {
	var cost, used float64
	for _, s := range g.sites {
		cost += s.used * s.price
		used += s.used
	}
	n, unfinished := float64(len(g.jobs)), float64(len(g.jobs)-g.finished)
	metrics := map[string]float64{
		"cost": cost / n, "moves": float64(g.moves) / n, "recoveries": float64(g.recoveries) / n, "lost_work": g.lost / used,
		"job_count": n, "unfinished_count": unfinished, "stopped": min(1, unfinished),
	}
	if g.finished > 0 {
		metrics["completion"], metrics["max_completion"] = g.completionSum/float64(g.finished), g.completionMax
	}
	return metrics
}

func (g *grid) noteProgress(j *job, now float64) {
	if g.progress != nil {
		g.progress.Append(simcore.Int(j.id), simcore.Float(now), simcore.Text(j.site.name), simcore.Float(100*j.done/j.work))
	}
}

func (g *grid) noteVisit(j *job, now float64, outcome string) {
	ran := !math.IsNaN(j.start)
	// A job is moved at a poll, which has just noted it.
	if ran && outcome != "moved" {
		g.noteProgress(j, now)
	}
	if g.visits != nil {
		g.visits.Append(simcore.Int(j.id), simcore.Text(j.site.name), simcore.Float(j.sent),
			joblog.Known(ran, simcore.Float(j.start)), simcore.Float(now), simcore.Float(j.cpu), simcore.Text(outcome))
	}
}
