package ems

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/gridsweep/gridsweep/simcore/ems/internal/lrm"
)

type queueSettings struct {
	byBacklog        bool
	staleness, noise float64
}

// A queueView is what the meta-scheduler is told of the sites' queues.
type queueView struct {
	queueSettings
	widths []width
	real   []*lrm.Cluster
	// reported is the real clusters, or their pictures at the last report, made at asOf.
	reported []*lrm.Cluster
	asOf     float64
	errors   []float64 // a factor for each cluster
	rng      *rand.Rand
}

func newClusters(s *scenario) []*lrm.Cluster {
	clusters := make([]*lrm.Cluster, len(s.grid.clusters))
	for i, c := range s.grid.clusters {
		clusters[i] = lrm.New(c.Shape, s.app.counts())
	}
	return clusters
}

func newQueueView(s *scenario, clusters []*lrm.Cluster, rng *rand.Rand) *queueView {
	v := &queueView{
		queueSettings: s.queues, widths: s.app.widths, real: clusters,
		reported: clusters, errors: make([]float64, len(clusters)), rng: rng,
	}
	if v.staleness > 0 {
		v.reported = newClusters(s)
	}
	return v
}

// advance must come before the events of an instant, so that a report shows the queues as they were when it was due.
func (v *queueView) advance(now float64) {
	if v.staleness == 0 {
		v.asOf = now
		return
	}
	if due := math.Floor(now/v.staleness) * v.staleness; due > v.asOf {
		v.asOf = due
		for i, picture := range v.reported {
			picture.CopyFrom(v.real[i])
		}
	}
}

// newQuestion draws each cluster's error for the estimates of one choice. The errors have a mean of 1.
func (v *queueView) newQuestion() {
	for i := range v.errors {
		v.errors[i] = 1
		if v.noise > 0 {
			v.errors[i] = math.Exp(v.noise*v.rng.NormFloat64() - v.noise*v.noise/2)
		}
	}
}

// wait estimates a candidate's wait. It may be +Inf in place of one longer than limit, or once ctx is cancelled.
func (v *queueView) wait(ctx context.Context, c *candidate, limit float64) float64 {
	cluster, processors := v.reported[c.cluster], v.widths[c.width].Processors
	if !v.byBacklog {
		return v.errors[c.cluster] * cluster.Wait(ctx, v.asOf, processors, c.memory, limit/v.errors[c.cluster])
	}
	if cluster.Fits(processors, c.memory) {
		return 0
	}
	if limit <= 0 || ctx.Err() != nil {
		return math.Inf(1)
	}
	return v.errors[c.cluster] * cluster.Backlog(v.asOf)
}
