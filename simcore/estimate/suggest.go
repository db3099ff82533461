package estimate

import (
	"math"
	"slices"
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
func logTime(seconds float64) float64 {
	if seconds <= 0 {
		return 0
	}
	return log(1+seconds*(1.0/60)) * (1.0 / 3)
}

// newPrecedent has what is known of a job when it is submitted, but for its pause.
func newPrecedent(job Job, own []precedent) precedent {
	p := precedent{
		Outcome: Outcome{Job: job}, logRequested: log(1 + max(0, job.Requested)), logSize: log(1 + float64(max(0, job.Size))),
	}
	if len(own) > 0 {
		p.before = own[len(own)-1].logRuntime
	}
	return p
}

// end completes a precedent.
func (p *precedent) end(outcome Outcome) {
	p.Outcome = outcome
	p.logRuntime = log(p.Runtime)
	p.length = p.logRuntime/3 - 2
	p.hitLimit = flag(p.Requested > 0 && p.Runtime >= 0.98*p.Requested)
	p.surprise = apart(p.logRuntime, p.before)
}

// A suggestion is a runtime that a job might have. Each kind has its own trust in each trait.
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
	// These depend only on what the two asked for. The first six are 1 or 0, and the others distances between logarithms.
	otherRequest = iota
	otherSize
	otherQueue
	otherProgram
	otherMemory
	alike // in all of those
	requestRatio
	sizeRatio

	always
	rank     // log of how many jobs ago it ended
	likeRank // the same among the jobs that are alike

	hitLimit  // 1 if it ran to its own request
	overLimit // 1 if it ran longer than the new request
	length    // log runtime

	// These are distances between logarithms.
	surprise    // its runtime against the one before it
	lastRatio   // its runtime against the one before the new job
	beforeRatio // those two that came before

	// Only these depend on when the new job is submitted.
	sinceEnd
	sinceSubmit
	timeOfDay      // between the two submissions, in quarters of a day
	lengthSinceEnd // length times sinceEnd: a quick crash tells about the next minutes only
	pauseRatio     // the distance between the two pauses

	traitCount
	requestTraits = sizeRatio + 1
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

// A brief is the suggestions for one job, with the reasons to trust them.
type brief struct {
	key     briefKey
	subject precedent // with no outcome yet
	// The suggestions come kind by kind, and those of a kind end where ends says. Each has a runtime and a row of traits.
	count    int
	ends     [kinds]int
	runtimes [mostSuggestions]float64
	traits   [mostSuggestions * traitCount]float64
	// sources has the times of each suggestion's precedent. The request has none.
	sources []times
	// order is empty until shortestFirst is called.
	order []uint8
}

type times struct{ submit, end, pause float64 }

// suggest fills the brief from some of the user's jobs and of anyone's.
func (b *brief) suggest(job Job, own, anyone []precedent) {
	b.count = 0
	b.sources = b.sources[:0]
	b.order = b.order[:0]
	b.subject = newPrecedent(job, own)
	alikeCount := b.repeat(own)
	b.ends[repeated] = b.count

	for age := 0; age < len(own) && job.Requested > 0; age++ {
		if old := &own[len(own)-1-age]; old.Requested > 0 && old.Requested != job.Requested {
			*b.add(old.Runtime*job.Requested/old.Requested, old) = *b.row(age)
		}
	}
	b.ends[scaled] = b.count

	for age := range anyone {
		if old := &anyone[len(anyone)-1-age]; old.User != job.User {
			t := b.add(old.Runtime, old)
			t.compareRequests(&b.subject, old)
			t.compareRuntimes(&b.subject, old, age)
		}
	}
	b.ends[borrowed] = b.count

	if job.Requested > 0 {
		b.runtimes[b.count] = capped(job.Requested, job.Requested)
		*b.row(b.count) = traits{
			always: 1, likeRank: logRank[alikeCount], alike: flag(alikeCount > 0), length: b.subject.logRequested/3 - 2,
		}
		b.count++
	}
	b.ends[claimed] = b.count
	b.submitAt(job.Submit)
}

// submitAt sets all that depends on when the job is submitted.
func (b *brief) submitAt(now float64) {
	var pause float64
	if b.ends[repeated] > 0 {
		pause = logTime(now - b.sources[0].end)
	}
	b.subject.Submit = now
	b.subject.pause = pause
	// In a loop of their own, the logarithms overlap.
	for i, old := range b.sources {
		t := b.row(i)
		t[sinceEnd] = logTime(now - old.end)
		t[sinceSubmit] = logTime(now - old.submit)
	}
	for i, old := range b.sources {
		t := b.row(i)
		days := (now - old.submit) * (1.0 / 86_400)
		t[timeOfDay] = 4 * math.Abs(days-math.RoundToEven(days))
		t[lengthSinceEnd] = t[length] * t[sinceEnd]
		t[pauseRatio] = apart(pause, old.pause)
	}
}

// shortestFirst returns the places of the suggestions, by runtime.
func (b *brief) shortestFirst() []uint8 {
	if len(b.order) == b.count {
		return b.order
	}
	// Plain numbers sort fastest. A key has a runtime's bits, but for the last eight, which are its place.
	// Runtimes that differ only in those may come in either order, and are then as good as each other.
	keys := make([]uint64, b.count, mostSuggestions)
	for i := range keys {
		keys[i] = math.Float64bits(b.runtimes[i])&^0xff | uint64(i)
	}
	slices.Sort(keys)
	for _, key := range keys {
		b.order = append(b.order, uint8(key))
	}
	return b.order
}

// repeat suggests the runtimes of the user's jobs, the latest first. It returns how many of those are alike.
func (b *brief) repeat(own []precedent) (alikeCount int) {
	for age := range own {
		old := &own[len(own)-1-age]
		t := b.add(old.Runtime, old)
		// Jobs come in sweeps, so most asked for the same as their neighbours.
		if age > 0 && old.asksAs(&own[len(own)-age].Job) {
			*t.ofRequests() = *b.row(age - 1).ofRequests()
		} else {
			t.compareRequests(&b.subject, old)
		}
		t.compareRuntimes(&b.subject, old, age)
		if t[alike] == 1 {
			t[likeRank] = logRank[alikeCount]
			alikeCount++
		}
	}
	return alikeCount
}

func (j *Job) asksAs(other *Job) bool {
	return j.Requested == other.Requested && j.Size == other.Size && j.Queue == other.Queue &&
		j.Executable == other.Executable && j.Memory == other.Memory
}

// add appends a suggestion, and returns its traits for the caller to fill.
func (b *brief) add(runtime float64, old *precedent) *traits {
	b.sources = append(b.sources, times{old.Submit, old.End, old.pause})
	b.runtimes[b.count] = capped(runtime, b.subject.Requested)
	b.count++
	return b.row(b.count - 1)
}

func (b *brief) row(i int) *traits { return (*traits)(b.traits[i*traitCount:]) }

// apart is the distance between two logarithms, beyond 3 of which all are simply far.
func apart(a, b float64) float64 {
	if d := math.Abs(a - b); d < 3 {
		return d
	}
	return 3
}

func (t *traits) ofRequests() *[requestTraits]float64 { return (*[requestTraits]float64)(t[:]) }

func (t *traits) compareRequests(job, old *precedent) {
	t[otherRequest] = flag(job.Requested != old.Requested)
	t[otherSize] = flag(job.Size != old.Size)
	t[otherQueue] = flag(job.Queue != old.Queue)
	t[otherProgram] = flag(job.Executable != old.Executable)
	t[otherMemory] = flag(job.Memory != old.Memory)
	t[alike] = flag(job.asksAs(&old.Job))
	t[requestRatio] = apart(job.logRequested, old.logRequested)
	t[sizeRatio] = apart(job.logSize, old.logSize)
}

// compareRuntimes sets the traits that depend on neither the requests alone nor the time of submission.
func (t *traits) compareRuntimes(job, old *precedent, age int) {
	t[always] = 1
	t[rank] = logRank[age]
	t[likeRank] = 0
	t[hitLimit] = old.hitLimit
	t[overLimit] = flag(job.Requested > 0 && old.Runtime > 1.1*job.Requested)
	t[length] = old.length
	t[surprise] = old.surprise
	t[lastRatio] = apart(old.logRuntime, job.before)
	t[beforeRatio] = apart(old.before, job.before)
}
