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
	return &best{users: map[Label][]precedent{}, trust: newTrust(), logTimes: sharedLogTimes()}
}

type best struct {
	users  map[Label][]precedent // in the order that they ended
	anyone []precedent
	trust  trust

	logTimes *logTimes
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
	b.predicting.suggest(job, b.users[job.User], b.anyone, b.logTimes)
	suggestions := b.predicting.suggestions
	b.trust.weigh(suggestions)
	b.votes = b.votes[:0]
	for i := range suggestions {
		// Sorting is most of the cost, and most suggestions have next to no weight.
		if s := &suggestions[i]; s.weight > 1e-4 {
			b.votes = append(b.votes, vote{runtime: s.runtime, weight: s.weight})
		}
	}
	return mostAccurate(b.votes)
}

func (b *best) Observe(outcome Outcome) {
	b.answer = 0
	outcome.Runtime = max(outcome.Runtime, shortest)
	// To learn from what Predict saw, leave out whatever ended after the submission.
	own := b.users[outcome.User]
	ownKnown := endedBy(own, outcome.Submit)
	suggestions := b.lessonFor(outcome, ownKnown, endedBy(b.anyone, outcome.Submit)).suggestions
	if len(suggestions) > 1 {
		b.trust.learn(suggestions, outcome.Runtime)
	}
	latest := newPrecedent(outcome, ownKnown)
	keep := func(past []precedent) []precedent { return append(past[max(0, len(past)-keptJobs):], latest) }
	b.users[outcome.User] = keep(own)
	b.anyone = keep(b.anyone)
}

// endedBy returns the precedents that had ended at a time. That is mostly nearly all, so it strides back from the last.
func endedBy(past []precedent, time float64) []precedent {
	stride := 1
	for stride <= len(past) && past[len(past)-stride].End > time {
		stride *= 2
	}
	from := max(0, len(past)-stride)
	return past[:from+sort.Search(len(past)-from, func(i int) bool { return past[from+i].End > time })]
}

func (b *best) lessonFor(outcome Outcome, own, anyone []precedent) *lesson {
	key := lessonKey{job: outcome.Job, own: min(len(own), ownJobs), anyone: min(len(anyone), otherJobs)}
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
	made.suggest(outcome.Job, own, anyone, b.logTimes)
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

func byRuntime(a, b vote) int {
	switch {
	case a.runtime < b.runtime:
		return -1
	case a.runtime > b.runtime:
		return 1
	}
	return 0
}

// mostAccurate returns the p that maximises the sum of weight · min(p, r) / max(p, r). Between
// two runtimes that sum is below/p + above·p, which is convex, so p is one of them.
func mostAccurate(votes []vote) float64 {
	slices.SortFunc(votes, byRuntime)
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
