package hrms

import (
	"context"
	"math"
	"slices"
	"sort"
	"strconv"
	"sync"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// A site is one machine in one run, scheduled twice: with the application and without.
type site struct {
	host
	processors int
	history
	// request is the place of a baseline's request among the jobs of the host, or past them all.
	request int

	simulation  sched.Simulation
	withRequest []workloads.Job
}

// A history is a site's local jobs, and their starts with no application. Runs share it, so it must not be changed.
type history struct {
	jobs  []workloads.Job
	alone []float64
}

// A localDraw is all that a history depends on. Scenarios that differ only in their application or scheme have the same ones.
type localDraw struct {
	log              *workloads.Workload
	stretch, until   float64
	site, processors int
	seed             uint64
}

// maxHistoryJobs keeps the histories of a sweep within about 10 MB.
const maxHistoryJobs = 200_000

// spareSites keeps the memory of finished runs.
var spareSites = sync.Pool{New: func() any { return new(site) }}

// openSites gives each site its local jobs up to a time.
func (s *scenario) openSites(ctx context.Context, replication simcore.Replication, until float64) ([]*site, error) {
	sites := make([]*site, len(s.grid))
	for i := range sites {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		opened := spareSites.Get().(*site)
		opened.processors = s.grid[i].Processors
		opened.request = math.MaxInt
		var err error
		opened.history, err = s.historyOf(ctx, i, replication, until, &opened.simulation)
		if err != nil {
			return nil, err
		}
		sites[i] = opened
	}
	return sites, nil
}

// historyOf draws a site's jobs and schedules them in the given simulation, unless another run has lately done so.
func (s *scenario) historyOf(
	ctx context.Context, site int, replication simcore.Replication, until float64, simulation *sched.Simulation,
) (history, error) {
	if s.sources == nil {
		return history{}, nil
	}
	source := s.sources[site]
	draw := localDraw{
		log: source.log.Workload, stretch: source.stretch, until: until,
		site: site, processors: s.grid[site].Processors, seed: replication.Seed,
	}
	if kept, isKept := s.histories.get(draw); isKept {
		return kept, nil
	}
	jobs := source.draw(replication, "site "+strconv.Itoa(site+1), until)
	schedule, err := simulation.Run(ctx, sched.Plain(jobs, draw.processors))
	if err != nil {
		return history{}, err
	}
	h := history{jobs, slices.Clone(schedule.Start)}
	// A history with no jobs takes some room too.
	s.histories.put(draw, h, len(jobs)+4)
	return h, nil
}

func closeSites(sites []*site) {
	for _, s := range sites {
		spareSites.Put(s)
	}
}

// submittedBy counts the jobs that arrive at that time or before.
func submittedBy(jobs []workloads.Job, time float64) int {
	return sort.Search(len(jobs), func(i int) bool { return jobs[i].Submit > time })
}

// queue starts the site with a request among its jobs, and returns when that is granted, or +Inf if not by the deadline.
// Once ctx is cancelled the site stands still, and what it gives means nothing.
func (s *site) queue(ctx context.Context, submit float64, processors int, estimate, deadline float64) float64 {
	if processors == 0 {
		s.reset(ctx, s.jobs, s.processors)
		return submit
	}
	s.request = submittedBy(s.jobs, submit)
	request := workloads.Job{Submit: submit, Runtime: math.Inf(1), Estimate: estimate, Size: processors}
	s.withRequest = slices.Insert(append(s.withRequest[:0], s.jobs...), s.request, request)
	s.reset(ctx, s.withRequest, s.processors)
	return s.await(s.request, deadline)
}

// leave gives back the application's processors at that time.
func (s *site) leave(time float64) {
	s.advanceTo(time)
	s.hold(0, time)
}

// startOf runs the site, which the application has left, until a local job starts.
func (s *site) startOf(job int) float64 {
	if job >= s.request {
		job++
	}
	return s.await(job, math.Inf(1))
}

// utilization is the part of the grid that local jobs keep busy, with no application, from time 0 on.
func utilization(sites []*site, until float64) float64 {
	var busy, all float64
	for _, s := range sites {
		for i, job := range s.jobs {
			busy += float64(job.Size) * max(0, min(until, s.alone[i]+job.Runtime)-s.alone[i])
		}
		all += float64(s.processors) * until
	}
	return busy / all
}

// localDelay is how much later, on average, the application makes those local
// jobs start that were waiting when it came or arrived before it left.
func localDelay(sites []*site, submit, end float64) float64 {
	var delay, count float64
	for _, s := range sites {
		for i := range submittedBy(s.jobs, end) {
			if s.alone[i] >= submit {
				delay += s.startOf(i) - s.alone[i]
				count++
			}
		}
	}
	return delay / max(1, count)
}
