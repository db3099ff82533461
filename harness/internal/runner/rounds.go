package runner

import (
	"math"
	"time"
)

// A rounds shows the many short sweeps of a search as one. It is the Listener of each, and also its Meter.
type rounds struct {
	Listener
	whole Meter
	// before counts the runs of earlier rounds, and runs those of this one.
	before, runs int
}

// inRounds returns a runner whose sweeps share one meter of that many runs, and a function that closes it.
func (r *Runner) inRounds(experiment string, runs int) (quiet *Runner, stop func()) {
	shared := &rounds{Listener: r.Listener, whole: r.Listener.Follow(experiment, runs)}
	inner := *r
	inner.Listener = shared
	inner.isRound = true
	return &inner, func() {
		elapsed := shared.whole.Stop()
		r.say("%s: the search took up %d runs in %s", experiment, shared.before, elapsed.Round(10*time.Millisecond))
	}
}

// sayRoutine says what every sweep says, unless this is only a round of a search.
func (r *Runner) sayRoutine(format string, args ...any) {
	if !r.isRound {
		r.say(format, args...)
	}
}

func (r *rounds) Say(line string) { r.whole.Println(line) }

func (r *rounds) Follow(_ string, runs int) Meter {
	r.runs = runs
	return r
}

func (r *rounds) Add(failed bool) { r.whole.Add(failed) }

func (r *rounds) Set(ended, failed int, _ float64) { r.whole.Set(r.before+ended, failed, math.NaN()) }

func (r *rounds) Println(line string) { r.whole.Println(line) }

func (r *rounds) Stop() time.Duration {
	r.before += r.runs
	return 0
}
