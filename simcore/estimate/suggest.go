package estimate

import "math"

// A precedent is an outcome with the logarithms that each later comparison would take again.
type precedent struct {
	Outcome
	logRuntime, logRequested, logSize float64
	// before is the log runtime of the user's last job to end before this one was submitted, and pause the logTime since then.
	before, pause float64
}

// logTime is about 0 for seconds, 1.4 for an hour and 3 for a week.
func logTime(seconds float64) float64 { return math.Log(1+max(0, seconds)/60) / 3 }

func newPrecedent(outcome Outcome, own []precedent) precedent {
	p := precedent{
		Outcome: outcome, logRuntime: math.Log(outcome.Runtime),
		logRequested: math.Log1p(max(0, outcome.Requested)), logSize: math.Log1p(float64(max(0, outcome.Size))),
	}
	if len(own) > 0 {
		last := &own[len(own)-1]
		p.before, p.pause = last.logRuntime, logTime(outcome.Submit-last.End)
	}
	return p
}

// A suggestion is a runtime that a job might have, with the reasons to trust it.
type suggestion struct {
	runtime, weight float64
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

// suggest fills b.suggestions from the latest of the user's jobs and of anyone's.
func (b *best) suggest(job Job, own, anyone []precedent) {
	b.suggestions = b.suggestions[:0]
	subject, alikeSeen := newPrecedent(Outcome{Job: job, Runtime: 1}, own), 0
	for age := range min(len(own), ownJobs) {
		old := &own[len(own)-1-age]
		t := compare(&subject, old, age)
		if t[alike] == 1 {
			t[likeRank] = logRank[alikeSeen]
			alikeSeen++
		}
		b.suggestions = append(b.suggestions, suggestion{runtime: capped(old.Runtime, job), kind: repeated, traits: t})
		if old.Requested > 0 && job.Requested > 0 && old.Requested != job.Requested {
			b.suggestions = append(b.suggestions, suggestion{runtime: capped(old.Runtime*job.Requested/old.Requested, job), kind: scaled, traits: t})
		}
	}
	for age := range min(len(anyone), otherJobs) {
		if old := &anyone[len(anyone)-1-age]; old.User != job.User {
			b.suggestions = append(b.suggestions, suggestion{runtime: capped(old.Runtime, job), kind: borrowed, traits: compare(&subject, old, age)})
		}
	}
	if job.Requested > 0 {
		t := traits{always: 1, likeRank: logRank[alikeSeen], alike: flag(alikeSeen > 0), length: subject.logRequested/3 - 2}
		b.suggestions = append(b.suggestions, suggestion{runtime: job.Requested, kind: claimed, traits: t})
	}
}

// apart is the distance between two logarithms, beyond 3 of which all are simply far.
func apart(a, b float64) float64 {
	if d := math.Abs(a - b); d < 3 {
		return d
	}
	return 3
}

func compare(job, old *precedent, age int) traits {
	t := traits{
		always: 1, rank: logRank[age],
		sinceEnd:     logTime(job.Submit - old.End),
		sinceSubmit:  logTime(job.Submit - old.Submit),
		otherRequest: flag(job.Requested != old.Requested), otherSize: flag(job.Size != old.Size), otherQueue: flag(job.Queue != old.Queue),
		otherProgram: flag(job.Executable != old.Executable), otherMemory: flag(job.Memory != old.Memory),
		requestRatio: apart(job.logRequested, old.logRequested), sizeRatio: apart(job.logSize, old.logSize),
		length:   old.logRuntime/3 - 2,
		hitLimit: flag(old.Requested > 0 && old.Runtime >= 0.98*old.Requested), overLimit: flag(job.Requested > 0 && old.Runtime > 1.1*job.Requested),
		surprise: apart(old.logRuntime, old.before), lastRatio: apart(old.logRuntime, job.before), beforeRatio: apart(old.before, job.before),
		pauseRatio: apart(job.pause, old.pause),
	}
	t[alike] = flag(t[otherRequest]+t[otherSize]+t[otherQueue]+t[otherProgram]+t[otherMemory] == 0)
	days := (job.Submit - old.Submit) / 86_400
	t[timeOfDay] = 4 * math.Abs(days-math.RoundToEven(days))
	t[lengthSinceEnd] = t[length] * t[sinceEnd]
	return t
}
