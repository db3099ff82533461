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
	preparationEnds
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
	uptimes  []*rand.Rand // by site
	// rows has the segments and preparations the steps; each is nil unless it is recorded.
	rows, preparations *simcore.Rows
	// arrivals are all the run's jobs. Each is added to jobs when it is the next to come, within its capacity:
	// the clusters point to the jobs' requests.
	arrivals []arrival

	// ready has the jobs to submit at this instant, and parked those whose every site is down.
	ready, parked []int
	// prepared has the jobs whose preparation ends at this instant.
	prepared []int
	waiting  int
}

func newSimulation(ctx context.Context, s *scenario, replication simcore.Replication) *simulation {
	sim := &simulation{clusters: newClusters(s)}
	sim.metaScheduler = metaScheduler{
		scenario: s, queues: newQueueView(s, sim.clusters, replication.Stream("queue noise")),
		down: make([]bool, len(s.grid.sites)), impatience: 1,
		ctx: ctx, candidates: make([]candidate, len(s.grid.configurations)),
	}
	for _, c := range s.grid.clusters {
		sim.largestNode = max(sim.largestNode, c.Memory)
	}
	sim.arrivals = s.workload.dispatch(ctx, replication)
	sim.jobs = make([]job, 0, len(sim.arrivals))
	sim.accounts = newAccounts(ctx, s, sim.arrivals)
	sim.expectJob(0)
	sim.planOutages(replication)
	return sim
}

func (sim *simulation) expectJob(i int) {
	if i < len(sim.arrivals) {
		sim.jobs = append(sim.jobs, newJob(sim.arrivals[i], &sim.app, sim.info))
		sim.events.At(sim.jobs[i].submit, event{kind: jobArrives, subject: int32(i)})
	}
}

func (sim *simulation) runToHorizon() error {
	for sim.events.NextTime() <= sim.workload.horizon && sim.ctx.Err() == nil {
		if err := sim.instant(); err != nil {
			return err
		}
	}
	sim.accounts.queued(sim.events.Now(), sim.workload.horizon, sim.waiting)
	sim.accounts.finalQueue = sim.waiting
	for i := 0; i < len(sim.jobs) && sim.ctx.Err() == nil; i++ {
		if sim.jobs[i].current.running {
			sim.account(&sim.jobs[i])
		}
	}
	return sim.ctx.Err()
}

// instant applies every event of the next time, lets the queues use what was freed, and only then submits.
func (sim *simulation) instant() error {
	now := sim.events.NextTime()
	sim.accounts.queued(sim.events.Now(), now, sim.waiting)
	sim.queues.advance(now)
	for sim.events.NextTime() == now && sim.ctx.Err() == nil {
		e, _ := sim.events.Next()
		sim.apply(e)
	}
	for _, cluster := range sim.clusters {
		sim.startWhatFits(cluster)
	}
	for _, i := range sim.prepared {
		sim.enqueue(i)
	}
	sim.prepared = sim.prepared[:0]
	for _, i := range sim.ready {
		if err := sim.submit(i); err != nil {
			return err
		}
	}
	sim.ready = sim.ready[:0]
	return nil
}

func (sim *simulation) apply(e event) {
	i := int(e.subject)
	switch e.kind {
	case jobArrives:
		sim.ready = append(sim.ready, i)
		sim.waiting++
		sim.expectJob(i + 1)
	case preparationEnds:
		sim.prepared = append(sim.prepared, i)
	case segmentEnds:
		j := &sim.jobs[i]
		if j.current.running && j.segments == int(e.segment) {
			sim.clusters[j.current.cluster].Finish(j.current.end, &j.current.request)
			sim.endSegment(i)
		}
	case siteFails:
		sim.failSite(i)
	case siteRecovers:
		sim.recoverSite(i)
	}
}

// submit chooses a job's next segment, and queues it once the job has been prepared for it.
func (sim *simulation) submit(i int) error {
	j, now := &sim.jobs[i], sim.events.Now()
	chosen, ok := sim.choose(j)
	if sim.ctx.Err() != nil {
		return sim.ctx.Err()
	}
	if !ok && !slices.Contains(sim.down, true) {
		return fmt.Errorf("%s has no configuration left at time %v", j.name(), now)
	}
	if !ok {
		sim.parked = append(sim.parked, i)
		return nil
	}
	j.current.plan = chosen
	prepared := sim.prepare(j)
	if prepared > now {
		sim.events.At(prepared, event{kind: preparationEnds, subject: int32(i)})
	} else {
		sim.enqueue(i)
	}
	return nil
}

// enqueue hands a segment to its cluster. If the site failed during the preparation, the job must choose again.
func (sim *simulation) enqueue(i int) {
	seg := &sim.jobs[i].current
	if sim.down[sim.grid.clusters[seg.cluster].site] {
		sim.ready = append(sim.ready, i)
		return
	}
	seg.submitted = sim.events.Now()
	r := &seg.request
	r.ID, r.Width, r.Memory, r.Walltime = i, seg.width, seg.memory, seg.walltime
	if sim.clusters[seg.cluster].Submit(seg.submitted, r) {
		sim.startSegment(i)
	}
}

func (sim *simulation) startWhatFits(cluster *lrm.Cluster) {
	now := sim.events.Now()
	for request := cluster.StartNext(now); request != nil && sim.ctx.Err() == nil; request = cluster.StartNext(now) {
		sim.startSegment(request.ID)
	}
}

func (sim *simulation) startSegment(i int) {
	j, now := &sim.jobs[i], sim.events.Now()
	sim.begin(j, now)
	j.segments++
	sim.waiting--
	sim.accounts.usage[j.current.cluster].change(now, sim.clusters[j.current.cluster].BusyNodes())
	sim.events.At(j.current.end, event{segmentEnds, int32(i), int32(j.segments)})
}

func (sim *simulation) endSegment(i int) {
	j := &sim.jobs[i]
	sim.accounts.usage[j.current.cluster].change(j.current.end, sim.clusters[j.current.cluster].BusyNodes())
	sim.account(j)
	j.learn(&sim.app)
	j.current.running = false
	if j.done < j.work {
		sim.ready = append(sim.ready, i)
		sim.waiting++
	} else {
		sim.accounts.completed(j.current.end - j.submit)
	}
}

func (sim *simulation) account(j *job) {
	sim.accounts.segment(j)
	if sim.rows != nil {
		sim.recordSegment(j)
	}
}
