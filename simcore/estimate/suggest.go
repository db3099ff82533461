package estimate

import "math"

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

// newPrecedent has what is known of a job when it is submitted.
func newPrecedent(job Job, own []precedent) precedent {
	p := precedent{
		Outcome: Outcome{Job: job}, logRequested: log(1 + max(0, job.Requested)), logSize: log(1 + float64(max(0, job.Size))),
	}
	if len(own) > 0 {
		last := &own[len(own)-1]
		p.before = last.logRuntime
		p.pause = logTime(job.Submit - last.End)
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
	sinceEnd
	sinceSubmit
	timeOfDay // between the two submissions, in quarters of a day

	hitLimit       // 1 if it ran to its own request
	overLimit      // 1 if it ran longer than the new request
	length         // log runtime
	lengthSinceEnd // the product of the two: a quick crash tells about the next minutes only

	// These are distances between logarithms.
	pauseRatio
	surprise    // its runtime against the one before it
	lastRatio   // its runtime against the one before the new job
	beforeRatio // those two that came before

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
	subject precedent // with no outcome yet
	// The suggestions come kind by kind, and those of a kind end where ends says. Each has a runtime and a row of traits.
	count    int
	ends     [kinds]int
	runtimes [mostSuggestions]float64
	traits   [mostSuggestions * traitCount]float64
}

// suggest fills the brief from the latest of the user's jobs and of anyone's.
func (b *brief) suggest(job Job, own, anyone []precedent) {
	b.count = 0
	b.subject = newPrecedent(job, own)
	own = own[max(0, len(own)-ownJobs):]
	alikeCount := b.repeat(own)
	b.ends[repeated] = b.count

	for age := 0; age < len(own) && job.Requested > 0; age++ {
		if old := &own[len(own)-1-age]; old.Requested > 0 && old.Requested != job.Requested {
			*b.add(old.Runtime * job.Requested / old.Requested) = *b.row(age)
		}
	}
	b.ends[scaled] = b.count

	for age := range min(len(anyone), otherJobs) {
		if old := &anyone[len(anyone)-1-age]; old.User != job.User {
			t := b.add(old.Runtime)
			t.compareTimes(&b.subject, old)
			t.compareRequests(&b.subject, old)
			t.compareRuntimes(&b.subject, old, age)
		}
	}
	b.ends[borrowed] = b.count

	if job.Requested > 0 {
		*b.add(job.Requested) = traits{
			always: 1, likeRank: logRank[alikeCount], alike: flag(alikeCount > 0), length: b.subject.logRequested/3 - 2,
		}
	}
	b.ends[claimed] = b.count
}

// repeat suggests the runtimes of the user's jobs, the latest first. It returns how many of those are alike.
func (b *brief) repeat(own []precedent) (alikeCount int) {
	// In a loop of their own, the logarithms overlap.
	for age := range own {
		old := &own[len(own)-1-age]
		b.add(old.Runtime).compareTimes(&b.subject, old)
	}
	for age := range own {
		old, t := &own[len(own)-1-age], b.row(age)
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
func (b *brief) add(runtime float64) *traits {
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

func (t *traits) compareTimes(job, old *precedent) {
	t[sinceEnd] = logTime(job.Submit - old.End)
	t[sinceSubmit] = logTime(job.Submit - old.Submit)
	days := (job.Submit - old.Submit) * (1.0 / 86_400)
	t[timeOfDay] = 4 * math.Abs(days-math.RoundToEven(days))
}

// compareRuntimes follows compareTimes, and sets the rest of the traits.
func (t *traits) compareRuntimes(job, old *precedent, age int) {
	t[always] = 1
	t[rank] = logRank[age]
	t[likeRank] = 0
	t[hitLimit] = old.hitLimit
	t[overLimit] = flag(job.Requested > 0 && old.Runtime > 1.1*job.Requested)
	t[length] = old.length
	t[lengthSinceEnd] = old.length * t[sinceEnd]
	t[pauseRatio] = apart(job.pause, old.pause)
	t[surprise] = old.surprise
	t[lastRatio] = apart(old.logRuntime, job.before)
	t[beforeRatio] = apart(old.before, job.before)
}
