package estimate

import (
	"math"
	"sync"
)

// A precedent is an outcome with the logarithms that each later comparison would take again.
type precedent struct {
	Outcome
	logRuntime, logRequested, logSize float64
	// before is the log runtime of the user's last job to end before this one was submitted, and pause the logTime since then.
	before, pause float64
	// These are the traits that are the same in every comparison.
	length, hitLimit, surprise float64
}

// logTime is about 0 for seconds, 1.4 for an hour and 3 for a week.
func logTime(seconds float64) float64 { return math.Log(1+max(0, seconds)/60) / 3 }

// logTimes has the logTime of each whole second of three days. A log's times are whole, and each job needs hundreds of them.
type logTimes [1 << 18]float64

var sharedLogTimes = sync.OnceValue(func() *logTimes {
	table := new(logTimes)
	for seconds := range table {
		table[seconds] = logTime(float64(seconds))
	}
	return table
})

// since is the logTimes from a precedent's end and from its submission to some later time.
type since struct{ end, submit float64 }

func (table *logTimes) since(old *precedent, now float64) since {
	toEnd, toSubmit := now-old.End, now-old.Submit
	endPlace, submitPlace := int(toEnd)&(len(table)-1), int(toSubmit)&(len(table)-1)
	elapsed := since{table[endPlace], table[submitPlace]}
	if float64(endPlace) != toEnd {
		elapsed.end = logTime(toEnd)
	}
	if float64(submitPlace) != toSubmit {
		elapsed.submit = logTime(toSubmit)
	}
	return elapsed
}

func newPrecedent(outcome Outcome, own []precedent) precedent {
	p := precedent{
		Outcome: outcome, logRuntime: math.Log(outcome.Runtime),
		logRequested: math.Log1p(max(0, outcome.Requested)), logSize: math.Log1p(float64(max(0, outcome.Size))),
	}
	if len(own) > 0 {
		last := &own[len(own)-1]
		p.before = last.logRuntime
		p.pause = logTime(outcome.Submit - last.End)
	}
	p.length = p.logRuntime/3 - 2
	p.hitLimit = flag(p.Requested > 0 && p.Runtime >= 0.98*p.Requested)
	p.surprise = apart(p.logRuntime, p.before)
	return p
}

// A suggestion is a runtime that a job might have, with the reasons to trust it.
type suggestion struct {
	runtime, weight float64
	closeness       float64 // to the real runtime, once that is known
	kind            kind
	traits          traits
}

// Each kind of suggestion has its own trust in each trait.
type kind int

const (
	repeated kind = iota // the runtime of one of the user's jobs
	scaled               // the same share of the request as one of those took
	borrowed             // the runtime of another user's job
	claimed              // the request
	kinds
)

type traits [traitCount]float64

// The traits compare a precedent with the new job. Each is of the order of 1.
const (
	always   = iota
	rank     // log of how many jobs ago it ended
	likeRank // the same among the jobs that are alike
	sinceEnd
	sinceSubmit
	timeOfDay // between the two submissions, in quarters of a day

	// These are 1 or 0.
	otherRequest
	otherSize
	otherQueue
	otherProgram
	otherMemory
	alike     // in all of those
	hitLimit  // it ran to its own request
	overLimit // it ran longer than the new request

	length         // log runtime
	lengthSinceEnd // the product of the two: a quick crash tells about the next minutes only

	// These are distances between logarithms.
	requestRatio
	sizeRatio
	pauseRatio
	surprise    // its runtime against the one before it
	lastRatio   // its runtime against the one before the new job
	beforeRatio // those two that came before
	traitCount
)

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

var logRank = func() (logs [ownJobs + 1]float64) {
	for i := range logs {
		logs[i] = math.Log(float64(i + 1))
	}
	return logs
}()

// mostSuggestions allows two for each of the user's jobs, one for each of the others, and the request.
const mostSuggestions = 2*ownJobs + otherJobs + 1

// A brief is the suggestions for one job.
type brief struct {
	suggestions []suggestion
	room        [mostSuggestions]suggestion
}

// suggest fills the brief from the latest of the user's jobs and of anyone's.
func (b *brief) suggest(job Job, own, anyone []precedent, logTimes *logTimes) {
	b.suggestions = b.room[:0]
	subject := newPrecedent(Outcome{Job: job, Runtime: 1}, own)
	// The table is too large for the nearest caches. In a loop of their own, its reads overlap.
	var elapsed [ownJobs]since
	for age := range min(len(own), ownJobs) {
		elapsed[age] = logTimes.since(&own[len(own)-1-age], job.Submit)
	}
	alikeSeen := 0
	for age := range min(len(own), ownJobs) {
		old := &own[len(own)-1-age]
		t := b.add(repeated, capped(old.Runtime, job))
		t.compare(&subject, old, age, elapsed[age])
		if t[alike] == 1 {
			t[likeRank] = logRank[alikeSeen]
			alikeSeen++
		}
		if old.Requested > 0 && job.Requested > 0 && old.Requested != job.Requested {
			*b.add(scaled, capped(old.Runtime*job.Requested/old.Requested, job)) = *t
		}
	}
	for age := range min(len(anyone), otherJobs) {
		old := &anyone[len(anyone)-1-age]
		if old.User != job.User {
			b.add(borrowed, capped(old.Runtime, job)).compare(&subject, old, age, logTimes.since(old, job.Submit))
		}
	}
	if job.Requested > 0 {
		*b.add(claimed, job.Requested) = traits{
			always: 1, likeRank: logRank[alikeSeen], alike: flag(alikeSeen > 0), length: subject.logRequested/3 - 2,
		}
	}
}

// add appends a suggestion, and returns its traits for the caller to fill.
func (b *brief) add(kind kind, runtime float64) *traits {
	b.suggestions = b.suggestions[:len(b.suggestions)+1]
	added := &b.suggestions[len(b.suggestions)-1]
	added.kind = kind
	added.runtime = runtime
	return &added.traits
}

// apart is the distance between two logarithms, beyond 3 of which all are simply far.
func apart(a, b float64) float64 {
	if d := math.Abs(a - b); d < 3 {
		return d
	}
	return 3
}

// compare sets every trait.
func (t *traits) compare(job, old *precedent, age int, elapsed since) {
	t[always] = 1
	t[rank] = logRank[age]
	t[likeRank] = 0
	t[sinceEnd] = elapsed.end
	t[sinceSubmit] = elapsed.submit
	days := (job.Submit - old.Submit) / 86_400
	t[timeOfDay] = 4 * math.Abs(days-math.RoundToEven(days))

	t[otherRequest] = flag(job.Requested != old.Requested)
	t[otherSize] = flag(job.Size != old.Size)
	t[otherQueue] = flag(job.Queue != old.Queue)
	t[otherProgram] = flag(job.Executable != old.Executable)
	t[otherMemory] = flag(job.Memory != old.Memory)
	t[alike] = flag(t[otherRequest]+t[otherSize]+t[otherQueue]+t[otherProgram]+t[otherMemory] == 0)
	t[hitLimit] = old.hitLimit
	t[overLimit] = flag(job.Requested > 0 && old.Runtime > 1.1*job.Requested)

	t[length] = old.length
	t[lengthSinceEnd] = old.length * t[sinceEnd]

	t[requestRatio] = apart(job.logRequested, old.logRequested)
	t[sizeRatio] = apart(job.logSize, old.logSize)
	t[pauseRatio] = apart(job.pause, old.pause)
	t[surprise] = old.surprise
	t[lastRatio] = apart(old.logRuntime, job.before)
	t[beforeRatio] = apart(old.before, job.before)
}
