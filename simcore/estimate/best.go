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
	return &best{users: map[Label]history{}, trust: newTrust()}
}

type best struct {
	users  map[Label]history
	anyone history
	trust  trust

	// answer is what Predict last gave, for the job asked. It is 0 once there is more history.
	asked  Job
	answer float64

	predicting brief
	votes      []vote
	// lessons are for the latest jobs to end, since a sweep's other jobs need the same. The oldest is at nextLesson.
	lessons    [16]*lesson
	nextLesson int
}

// A lesson is what Predict had to go by for a job that has ended.
type lesson struct {
	key lessonKey
	brief
}

// A lessonKey tells lessons apart. What ended before a submission never changes, but some of it may be forgotten.
type lessonKey struct {
	job         Job
	own, anyone int
}

const (
	// The user's last ownJobs make suggestions, and so do anyone's last otherJobs.
	ownJobs   = 64
	otherJobs = 8
	// keptJobs is far more, so that a job that waited long still finds those that came before it.
	keptJobs = 1 << 14
)

func (b *best) Predict(job Job) float64 {
	if len(b.anyone) == 0 {
		return uninformed(job)
	}
	// A sweep submits the same job many times at once.
	if b.answer == 0 || job != b.asked {
		b.asked = job
		b.answer = b.predict(job)
	}
	return b.answer
}

func (b *best) predict(job Job) float64 {
	b.predicting.suggest(job, b.users[job.User], b.anyone)
	weights, total := b.trust.weigh(&b.predicting)
	b.votes = b.votes[:0]
	for i, weight := range weights {
		if weight > 1e-4*total {
			b.votes = append(b.votes, vote{runtime: b.predicting.runtimes[i], weight: weight})
		}
	}
	return mostAccurate(b.votes)
}

func (b *best) Observe(outcome Outcome) {
	b.answer = 0
	outcome.Runtime = max(outcome.Runtime, shortest)
	own := b.users[outcome.User]
	lesson := b.lessonFor(outcome, own.kept(), b.anyone.kept())
	if lesson.count > 1 {
		b.trust.learn(&lesson.brief, outcome.Runtime)
	}
	latest := lesson.subject
	latest.end(outcome)
	b.users[outcome.User] = own.with(&latest)
	b.anyone = b.anyone.with(&latest)
}

// A history is precedents in the order that they ended.
type history []precedent

// with adds one. From time to time it drops those that are forgotten, so as to use their memory again.
func (h history) with(latest *precedent) history {
	if len(h) == 2*keptJobs {
		h = append(h[:0], h[keptJobs:]...)
	}
	if len(h) == cap(h) {
		h = slices.Grow(h, len(h))
	}
	return append(h, *latest)
}

// kept is the latest, and keptJobs before that.
func (h history) kept() []precedent { return h[max(0, len(h)-1-keptJobs):] }

// endedBy returns the precedents that had ended at a time. That is mostly nearly all, so it strides back from the last.
func endedBy(past []precedent, time float64) []precedent {
	stride := 1
	for stride <= len(past) && past[len(past)-stride].End > time {
		stride *= 2
	}
	from := max(0, len(past)-stride)
	return past[:from+sort.Search(len(past)-from, func(i int) bool { return past[from+i].End > time })]
}

// lessonFor leaves out whatever ended after the submission, so as to learn from what Predict saw.
func (b *best) lessonFor(outcome Outcome, own, anyone []precedent) *lesson {
	known := func(past []precedent, most int) int { return len(endedBy(past[:min(len(past), most)], outcome.Submit)) }
	key := lessonKey{job: outcome.Job, own: known(own, ownJobs), anyone: known(anyone, otherJobs)}
	for _, kept := range &b.lessons {
		if kept != nil && kept.key.job.Submit == key.job.Submit && kept.key == key {
			return kept
		}
	}
	if b.lessons[b.nextLesson] == nil {
		b.lessons[b.nextLesson] = new(lesson)
	}
	made := b.lessons[b.nextLesson]
	b.nextLesson = (b.nextLesson + 1) % len(b.lessons)
	made.suggest(outcome.Job, endedBy(own, outcome.Submit), endedBy(anyone, outcome.Submit))
	made.key = key
	if outcome.End <= outcome.Submit {
		// This job is itself about to be known at that submission, so no other may have its lesson.
		made.key.own = -1
	}
	return made
}

type vote struct {
	runtime, weight float64
	above           float64 // the sum of weight / runtime from this vote up
}

// mostAccurate returns the p that maximises the sum of weight · min(p, r) / max(p, r). Between
// two runtimes that sum is below/p + above·p, which is convex, so p is one of them.
func mostAccurate(votes []vote) float64 {
	// Plain numbers sort fastest. A key has a runtime's bits, but for the last eight, which are the vote's place.
	// Runtimes that differ only in those may come in either order, and are then as good as each other.
	var keys [mostSuggestions]uint64
	var unsorted [mostSuggestions]vote
	copy(unsorted[:], votes)
	for i, v := range votes {
		keys[i] = math.Float64bits(v.runtime)&^0xff | uint64(i)
	}
	slices.Sort(keys[:len(votes)])
	for i := range votes {
		votes[i] = unsorted[uint8(keys[i])]
	}
	for i, above := len(votes)-1, 0.0; i >= 0; i-- {
		above += votes[i].weight / votes[i].runtime
		votes[i].above = above
	}
	below, answer, highest := 0.0, 0.0, math.Inf(-1)
	for _, v := range votes {
		if expected := below/v.runtime + v.above*v.runtime; expected > highest {
			answer = v.runtime
			highest = expected
		}
		below += v.weight * v.runtime
	}
	return answer
}
