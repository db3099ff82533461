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
	real []*lrm.Cluster
	// reported is the real clusters, or their snapshots at the last report, made at asOf.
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
		queueSettings: s.queues, real: clusters,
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
		for i, snapshot := range v.reported {
			snapshot.CopyFrom(v.real[i])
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

func (v *queueView) startsAtOnce(c *candidate) bool {
	return v.reported[c.cluster].Fits(c.width, c.memory)
}

// wait estimates the wait of a candidate that does not start at once.
// It may be +Inf in place of one longer than limit, or once ctx is cancelled.
func (v *queueView) wait(ctx context.Context, c *candidate, limit float64) float64 {
	cluster, noise := v.reported[c.cluster], v.errors[c.cluster]
	switch {
	case limit <= 0:
		return math.Inf(1)
	case !v.byBacklog:
		return noise * cluster.Wait(ctx, v.asOf, c.width, c.memory, limit/noise)
	case ctx.Err() != nil:
		return math.Inf(1)
	}
	return noise * cluster.Backlog(v.asOf)
}
