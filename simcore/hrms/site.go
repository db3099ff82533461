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
	// jobs are the local ones, and alone their starts with no application.
	jobs  []workloads.Job
	alone []float64
	// request is the place of a baseline's request among the jobs of the host, or past them all.
	request int

	simulation  sched.Simulation
	withRequest []workloads.Job
}

// spareSites keeps the memory of finished runs.
var spareSites = sync.Pool{New: func() any { return new(site) }}

// openSites draws each site's jobs up to a time, and schedules them with no application.
func (s *scenario) openSites(ctx context.Context, replication simcore.Replication, until float64) ([]*site, error) {
	sites := make([]*site, len(s.grid))
	for i := range sites {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		opened := spareSites.Get().(*site)
		opened.processors = s.grid[i].Processors
		opened.jobs = opened.jobs[:0]
		opened.request = math.MaxInt
		if s.sources != nil {
			opened.jobs = s.sources[i].draw(opened.jobs, replication, "site "+strconv.Itoa(i+1), until)
		}
		schedule, err := opened.simulation.Run(ctx, sched.Plain(opened.jobs, opened.processors))
		if err != nil {
			return nil, err
		}
		opened.alone = schedule.Start
		sites[i] = opened
	}
	return sites, nil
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
