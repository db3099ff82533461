package estimate

import (
	"math"
	"slices"
	"sort"
)

// Best returns the most accurate estimator here. Each recent job suggests a runtime, and
// Best answers the one with the highest expected Accuracy. How far to trust a suggestion,
// by its age and likeness, is learnt from the outcomes, so it adapts to each site.
// About half of all jobs outlive the answer, so it is no time limit.
func Best() Runtime {
	return &best{users: map[Label]*history{}, trust: newTrust()}
}

type best struct {
	users  map[Label]*history
	anyone history
	trust  trust

	// answer is what Predict last gave, for the job asked. It is 0 once there is more history.
	asked  Job
	answer float64

	// briefs is a cache, since the jobs of a sweep mostly differ only in when they are submitted.
	briefs [32]*brief
}

const (
	// The user's last ownJobs make suggestions, and so do anyone's last otherJobs.
	ownJobs   = 64
	otherJobs = 8
	// keptJobs is far more, so that a job that waited long still finds those that came before it.
	keptJobs = 1 << 14
	// A suggestion with a negligible share of the weight has no vote.
	negligible = 1e-4
)

func (b *best) Predict(job Job) float64 {
	if len(b.anyone.ends) == 0 {
		return uninformed(job)
	}
	// A sweep submits the same job many times at once.
	if b.answer == 0 || job != b.asked {
		brief := b.briefFor(job, math.Inf(1))
		weights, total := b.trust.weigh(brief)
		b.asked = job
		b.answer = mostAccurate(brief.runtimes[:brief.count], brief.shortestFirst(), weights, negligible*total)
	}
	return b.answer
}

func (b *best) Observe(outcome Outcome) {
	b.answer = 0
	outcome.Runtime = max(outcome.Runtime, shortest)
	// Whatever ended after the submission is left out, so as to learn from what Predict saw.
	brief := b.briefFor(outcome.Job, outcome.Submit)
	if brief.count > 1 {
		b.trust.learn(brief, outcome.Runtime)
	}
	latest := brief.subject
	latest.end(outcome)
	b.historyOf(outcome.User).add(&latest)
	b.anyone.add(&latest)
}

func (b *best) historyOf(user Label) *history {
	h := b.users[user]
	if h == nil {
		h = new(history)
		b.users[user] = h
	}
	return h
}

// briefFor returns what the jobs that had ended by a time suggest for a job. It is good until the next call.
func (b *best) briefFor(job Job, time float64) *brief {
	own := b.historyOf(job.User)
	key := briefKey{job: job, own: own.latest(ownJobs, time), anyone: b.anyone.latest(otherJobs, time)}
	key.job.Submit = 0
	slot := &b.briefs[(key.own.to+key.anyone.to)%len(b.briefs)]
	if *slot == nil {
		*slot = new(brief)
	}
	found := *slot
	switch {
	case found.key != key || found.count == 0:
		found.key = key
		found.suggest(job, own.in(key.own), b.anyone.in(key.anyone))
	case found.subject.Submit != job.Submit:
		found.submitAt(job.Submit)
	}
	return found
}

// A briefKey is all that decides a brief, but for the time of submission.
type briefKey struct {
	job         Job
	own, anyone span
}

// A history is precedents in the order that they ended. They are numbered from 0, and the earliest are dropped.
type history struct {
	precedents []precedent
	ends       []float64 // the same precedents' ends, which are quicker to search here
	dropped    int
}

// A span is the precedents from one number until another.
type span struct{ from, to int }

func (h *history) in(s span) []precedent { return h.precedents[s.from-h.dropped : s.to-h.dropped] }

// add appends a precedent. From time to time it drops those that are forgotten, so as to use their memory again.
func (h *history) add(latest *precedent) {
	if len(h.ends) == 2*keptJobs {
		h.precedents = slices.Delete(h.precedents, 0, keptJobs)
		h.ends = slices.Delete(h.ends, 0, keptJobs)
		h.dropped += keptJobs
	}
	if len(h.precedents) == cap(h.precedents) {
		h.precedents = slices.Grow(h.precedents, len(h.precedents))
	}
	h.precedents = append(h.precedents, *latest)
	h.ends = append(h.ends, latest.End)
}

// latest returns the last so many precedents that had ended by a time. All but the last one and keptJobs before it are forgotten.
func (h *history) latest(most int, time float64) span {
	first := max(0, len(h.ends)-1-keptJobs)
	// Mostly nearly all had ended, so the search strides back from the last.
	from, to := len(h.ends), len(h.ends)
	for stride := 1; from > first && h.ends[from-1] > time; stride *= 4 {
		from, to = max(first, from-stride), from-1
	}
	to = from + sort.Search(to-from, func(i int) bool { return h.ends[from+i] > time })
	return span{h.dropped + max(first, to-most), h.dropped + to}
}

// mostAccurate returns the p that maximises the sum of weight · min(p, r) / max(p, r) over the runtimes r that weigh more than least.
// Between two runtimes that sum is below/p + above·p, which is convex, so p is one of them. The order has the shortest first.
func mostAccurate(runtimes []float64, order []uint8, weights []float64, least float64) float64 {
	var aboves [mostSuggestions]float64 // the sum of weight / runtime from each runtime up
	var above float64
	for _, i := range slices.Backward(order) {
		if weights[i] > least {
			above += weights[i] / runtimes[i]
			aboves[i] = above
		}
	}
	below, answer, highest := 0.0, 0.0, math.Inf(-1)
	for _, i := range order {
		if weights[i] <= least {
			continue
		}
		if expected := below/runtimes[i] + aboves[i]*runtimes[i]; expected > highest {
			answer = runtimes[i]
			highest = expected
		}
		below += weights[i] * runtimes[i]
	}
	return answer
}
