package resample

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/gridsweep/gridsweep/workloads"
)

// Windows are the stretches of a log that have one length. The log must be at least that long.
type Windows struct {
	Jobs []workloads.Job
	// Count is the length in jobs. If it is 0, the length is Duration seconds.
	Count    int
	Duration float64
}

// A Window is some consecutive jobs of a log, at least one.
type Window struct {
	Jobs []workloads.Job
	// Origin is when it opens, on the log's clock.
	Origin float64
}

// AppendTo appends the window's jobs on a clock that starts at its origin.
func (w Window) AppendTo(dst []workloads.Job) []workloads.Job {
	return appendMoved(dst, w.Jobs, w.Origin)
}

// At returns the window that opens with the job at a place, and reports whether the log has all of it.
func (w Windows) At(place int) (Window, bool) {
	if place < 0 || place >= len(w.Jobs) || place+w.Count > len(w.Jobs) {
		return Window{}, false
	}
	origin := w.Jobs[place].Submit
	if w.Count > 0 {
		return Window{Jobs: w.Jobs[place : place+w.Count], Origin: origin}, true
	}
	end := origin + w.Duration
	return Window{Jobs: w.Jobs[place:firstFrom(w.Jobs, end)], Origin: origin}, end <= w.lastArrival()
}

func (w Windows) lastArrival() float64 { return w.Jobs[len(w.Jobs)-1].Submit }

// Consecutive cuts the log into whole windows from its first arrival. It leaves out, and counts, those with no job.
func (w Windows) Consecutive() (windows []Window, empty int) {
	if w.Count > 0 {
		for place := 0; place+w.Count <= len(w.Jobs); place += w.Count {
			window, _ := w.At(place)
			windows = append(windows, window)
		}
		return windows, 0
	}
	first := w.Jobs[0].Submit
	whole := math.Floor(workloads.Span(w.Jobs) / w.Duration)
	numberOf := func(place int) float64 { return math.Floor((w.Jobs[place].Submit - first) / w.Duration) }
	for place := 0; place < len(w.Jobs) && numberOf(place) < whole; {
		number := numberOf(place)
		end := place
		for end < len(w.Jobs) && numberOf(end) == number {
			end++
		}
		// Rounding must not put the origin after the first job.
		origin := min(first+number*w.Duration, w.Jobs[place].Submit)
		windows = append(windows, Window{Jobs: w.Jobs[place:end], Origin: origin})
		place = end
	}
	return windows, int(whole) - len(windows)
}

// maxDraws bounds the search for a window that has a job.
const maxDraws = 10_000

// Draw returns a window that opens at any job or, if its length is a time, at any second. An empty one is drawn again.
func (w Windows) Draw(rng *rand.Rand) (Window, error) {
	if w.Count > 0 {
		window, _ := w.At(rng.IntN(len(w.Jobs) - w.Count + 1))
		return window, nil
	}
	for range maxDraws {
		origin := w.Jobs[0].Submit + math.Floor(rng.Float64()*(workloads.Span(w.Jobs)-w.Duration))
		jobs := w.Jobs[firstFrom(w.Jobs, origin):firstFrom(w.Jobs, origin+w.Duration)]
		if len(jobs) > 0 {
			return Window{Jobs: jobs, Origin: origin}, nil
		}
	}
	return Window{}, errors.New("every window drawn is empty; the log is too sparse for windows so short")
}
