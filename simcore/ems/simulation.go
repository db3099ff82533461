package ems

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/ems/internal/lrm"
)

type eventKind int8

const (
	jobArrives eventKind = iota
	segmentEnds
	siteFails
	siteRecovers
)

type event struct {
	kind    eventKind
	subject int32 // a job or a site
	segment int32 // tells a segment's end from that of one that was lost
}

// A simulation is one run: the dispatcher's jobs, the meta-scheduler and the sites.
type simulation struct {
	metaScheduler
	events   simcore.Events[event]
	jobs     []job
	clusters []*lrm.Cluster
	accounts *accounts
	rows     *simcore.Rows // nil unless segments are recorded
	uptimes  []*rand.Rand  // by site

	// ready has the jobs to submit at this instant, and parked those whose every site is down.
	ready, parked []int
	waiting       int
}

func newSimulation(s *scenario, replication simcore.Replication) *simulation {
	sim := &simulation{clusters: newClusters(s)}
	sim.metaScheduler = metaScheduler{
		scenario: s, queues: newQueueView(s, sim.clusters, replication.Stream("queue noise")), down: make([]bool, len(s.grid.sites)), impatience: 1,
		outlines: make([]outlined, len(s.app.widths)),
	}
	for _, c := range s.grid.clusters {
		sim.largestNode = max(sim.largestNode, c.Memory)
	}
	arrivals := s.workload.dispatch(replication)
	sim.jobs, sim.accounts = make([]job, len(arrivals)), newAccounts(s, arrivals)
	for i, a := range arrivals {
		sim.jobs[i] = newJob(a, &s.app, s.info)
	}
	sim.expectJob(0)
	sim.planOutages(replication)
	return sim
}

func (sim *simulation) expectJob(i int) {
	if i < len(sim.jobs) {
		sim.events.At(sim.jobs[i].submit, event{kind: jobArrives, subject: int32(i)})
	}
}

func (sim *simulation) runToHorizon(ctx context.Context) error {
	for instants := 0; sim.events.NextTime() <= sim.workload.horizon; instants++ {
		if instants%256 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := sim.instant(); err != nil {
			return err
		}
	}
	sim.accounts.queued(sim.events.Now(), sim.workload.horizon, sim.waiting)
	sim.accounts.finalQueue = sim.waiting
	for i := range sim.jobs {
		if j := &sim.jobs[i]; j.current.running {
			sim.account(j)
		}
	}
	return nil
}

// instant applies every event of the next time, lets the queues use what was freed, and only then submits.
func (sim *simulation) instant() error {
	now := sim.events.NextTime()
	sim.accounts.queued(sim.events.Now(), now, sim.waiting)
	sim.queues.advance(now)
	for sim.events.NextTime() == now {
		e, _ := sim.events.Next()
		sim.apply(e)
	}
	for c := range sim.clusters {
		sim.startWhatFits(c)
	}
	for _, i := range sim.ready {
		if err := sim.submit(i); err != nil {
			return err
		}
	}
	sim.ready = sim.ready[:0]
	return nil
}

func (sim *simulation) apply(e event) {
	switch i := int(e.subject); e.kind {
	case jobArrives:
		sim.ready, sim.waiting = append(sim.ready, i), sim.waiting+1
		sim.expectJob(i + 1)
	case segmentEnds:
		if j := &sim.jobs[i]; j.current.running && j.segments == int(e.segment) {
			sim.clusters[j.current.cluster].Finish(j.current.end, j.current.request)
			sim.endSegment(i)
		}
	case siteFails:
		sim.failSite(i)
	case siteRecovers:
		sim.recoverSite(i)
	}
}

func (sim *simulation) submit(i int) error {
	j, now := &sim.jobs[i], sim.events.Now()
	chosen, ok := sim.choose(j)
	if !ok && !slices.Contains(sim.down, true) {
		return fmt.Errorf("%s has no configuration left at time %v", j.name(), now)
	}
	if !ok {
		sim.parked = append(sim.parked, i)
		return nil
	}
	request := &lrm.Request{ID: i, Processors: sim.app.widths[chosen.width].Processors, Memory: chosen.memory, Walltime: chosen.walltime}
	j.current = segment{candidate: chosen, request: request, submitted: now}
	sim.clusters[chosen.cluster].Submit(now, request)
	sim.startWhatFits(chosen.cluster)
	return nil
}

func (sim *simulation) startWhatFits(cluster int) {
	now := sim.events.Now()
	for request, shares := sim.clusters[cluster].StartNext(now); request != nil; request, shares = sim.clusters[cluster].StartNext(now) {
		j := &sim.jobs[request.ID]
		sim.begin(j, now)
		j.current.shares, j.segments, sim.waiting = shares, j.segments+1, sim.waiting-1
		sim.accounts.usage[cluster].occupy(now, shares)
		sim.events.At(j.current.end, event{segmentEnds, int32(request.ID), int32(j.segments)})
	}
}

func (sim *simulation) endSegment(i int) {
	j := &sim.jobs[i]
	sim.accounts.usage[j.current.cluster].vacate(j.current.end, j.current.shares)
	sim.account(j)
	j.learn()
	if j.current.running = false; j.done < j.work {
		sim.ready, sim.waiting = append(sim.ready, i), sim.waiting+1
	} else {
		sim.accounts.completed(j.current.end - j.submit)
	}
}

func (sim *simulation) account(j *job) {
	if sim.accounts.segment(j); sim.rows != nil {
		sim.recordSegment(j)
	}
}
