package memoir

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/admission"
)

// hardware is what each host has. penalty is the k of slowdown, and pagingRate the pages swapped in a second that is lost.
type hardware struct {
	cores               int
	memory, swap        float64 // MB
	penalty, pagingRate float64
}

// slowdown is 1 + k(1 - U/D) for a demand D above the usable memory U: of all touches of
// memory the share 1 - U/D misses, and each miss costs k times what a hit does.
func (h hardware) slowdown(demand float64) float64 {
	if demand <= h.memory {
		return 1
	}
	return 1 + h.penalty*(1-h.memory/demand)
}

// The outcomes of a job.
const (
	finished     = "finished"
	killed       = "killed"
	neverStarted = "never-started"
)

// A job is one of the batch. The rules see only its history, which is in Waiting.
type job struct {
	admission.Waiting
	// actual is what this run of the job does. Its CPU times rise strictly from 0.
	actual admission.Profile

	host int // its number
	// cpu is the CPU time that it has had so far.
	cpu           float64
	start, finish float64
	outcome       string
}

// nextBend is the CPU time of the next point of the job's profile.
func (j *job) nextBend() float64 {
	return j.actual[slices.IndexFunc(j.actual, func(p admission.Point) bool { return p.CPU > j.cpu })].CPU
}

// A host shares its cores equally, so all its jobs gain CPU time at one rate.
type host struct {
	hardware
	number  int
	now     float64
	running []*job

	// stalled is the time lost to paging so far.
	stalled    float64
	peakDemand float64
	// samples are kept only if sampled is set.
	sampled bool
	samples []sample
}

// A sample is a host's state at one time. Between two samples the state changes in a straight line.
type sample struct {
	time, demand, stalled float64
	running               int
}

// demandAfter is the jobs' memory once each has had that much more CPU time, up to its next bend.
func (h *host) demandAfter(gain float64) (demand float64) {
	for _, j := range h.running {
		demand += j.actual.At(min(j.cpu+gain, j.nextBend()))
	}
	return demand
}

func (h *host) start(j *job) {
	h.observe()
	j.host = h.number
	j.start = h.now
	h.running = append(h.running, j)
	h.observe()
}

// runUntil advances the host, and gives up once ctx is cancelled.
func (h *host) runUntil(ctx context.Context, until float64) {
	h.killIfFull(ctx)
	for h.now < until && len(h.running) > 0 && ctx.Err() == nil {
		h.step(until)
		h.observe()
		h.end(finished, func(j *job) bool { return j.cpu >= j.actual.Length() })
		h.killIfFull(ctx)
	}
	h.now = until
}

// resolution is the most that demand may change in a step with paging, as a share of memory, or of the demand if that is more.
// The package's overview states the error that it leaves.
const resolution = 0.005

// step goes as far as demand is straight and changes little, at the speed of the middle of that stretch.
func (h *host) step(until float64) {
	gain := math.Inf(1)
	for _, j := range h.running {
		gain = min(gain, j.nextBend()-j.cpu)
	}
	from, to := h.demandAfter(0), h.demandAfter(gain)
	if max(from, to) > h.memory {
		gain /= max(1, math.Abs(to-from)/(resolution*max(h.memory, from)))
	}
	slowdown := h.slowdown(h.demandAfter(gain / 2))
	end := h.now + gain*slowdown*max(1, float64(len(h.running))/float64(h.cores))
	if end > until {
		gain = gain * (until - h.now) / (end - h.now)
		end = until
	}
	h.stalled += (end - h.now) * (1 - 1/slowdown)
	h.now = end
	for _, j := range h.running {
		// Rounding must not leave a job a hair short of its bend.
		if bend := j.nextBend(); j.cpu+gain >= bend*(1-1e-12) {
			j.cpu = bend
		} else {
			j.cpu += gain
		}
	}
}

func (h *host) demand() (demand float64) {
	for _, j := range h.running {
		demand += j.actual.At(j.cpu)
	}
	return demand
}

// killIfFull does what the kernel does when swap is full too.
func (h *host) killIfFull(ctx context.Context) {
	for h.demand() > h.memory+h.swap && ctx.Err() == nil {
		largest := slices.MaxFunc(h.running, func(a, b *job) int { return cmp.Compare(a.actual.At(a.cpu), b.actual.At(b.cpu)) })
		h.end(killed, func(j *job) bool { return j == largest })
	}
}

// end gives the jobs that ends picks their outcome, and takes them off the host.
func (h *host) end(outcome string, ends func(*job) bool) {
	h.running = slices.DeleteFunc(h.running, func(j *job) bool {
		if ends(j) {
			j.finish, j.outcome = h.now, outcome
		}
		return j.outcome != ""
	})
	h.observe()
}

// observe follows every change. Of a run of samples with the same demand and jobs it keeps the first and the last.
func (h *host) observe() {
	now := sample{h.now, h.demand(), h.stalled, len(h.running)}
	h.peakDemand = max(h.peakDemand, now.demand)
	if !h.sampled {
		return
	}
	level := func(s sample) bool { return s.demand == now.demand && s.running == now.running }
	switch n := len(h.samples); {
	case n > 0 && h.samples[n-1] == now:
	case n > 1 && level(h.samples[n-1]) && level(h.samples[n-2]):
		h.samples[n-1] = now
	default:
		h.samples = append(h.samples, now)
	}
}
