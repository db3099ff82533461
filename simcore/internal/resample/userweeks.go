package resample

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/workloads"
)

// UserWeeks is a part of a log, cut by user and into weeks.
//
// The weeks are counted from the first arrival of the whole log, so that those of every part open on the same
// weekday: on an empty machine that alone can move the mean wait by half. A part has the weeks that lie mostly in it.
type UserWeeks struct {
	// byUser has each user's jobs, the users in the order of their first.
	byUser [][]workloads.Job
	// first is when the first week opens.
	first float64
	// weeks counts them all, and block those that are drawn together.
	weeks, block int
}

// NewUserWeeks prepares to draw, for each user, a block of consecutive weeks from a Part of a log.
// Jobs with no user count as one user's.
func NewUserWeeks(log []workloads.Job, records []workloads.Record, from, to float64, block int) (*UserWeeks, error) {
	length := workloads.Span(log) / Week
	skipped := math.Round(from * length)
	u := &UserWeeks{first: log[0].Submit + skipped*Week, weeks: int(math.Round(to*length) - skipped), block: block}
	if u.weeks <= block {
		return nil, fmt.Errorf("drawing %d-week blocks needs at least %d weeks, and there are %d", block, block+1, u.weeks)
	}
	jobs := Part(log, from, to)
	jobs = jobs[firstFrom(jobs, u.first):firstFrom(jobs, u.first+float64(u.weeks)*Week)]
	if len(jobs) == 0 {
		return nil, errors.New("no job is submitted in the weeks to draw from")
	}
	places := map[int32]int{}
	for _, job := range jobs {
		user := max(-1, records[job.Record].User)
		place, seen := places[user]
		if !seen {
			place = len(u.byUser)
			places[user] = place
			u.byUser = append(u.byUser, nil)
		}
		u.byUser[place] = append(u.byUser[place], job)
	}
	return u, nil
}

// Duration is the length in seconds of every draw.
func (u *UserWeeks) Duration() float64 { return float64(u.block) * Week }

// Draw returns, in the memory of dst, one block of each user's on a clock that starts at 0. A user may
// have been idle in the block that is drawn. If all were, it draws again, which ends since some week has a job.
func (u *UserWeeks) Draw(dst []workloads.Job, rng *rand.Rand) []workloads.Job {
	dst = dst[:0]
	for len(dst) == 0 {
		for _, jobs := range u.byUser {
			origin := u.first + float64(rng.IntN(u.weeks-u.block+1))*Week
			dst = appendMoved(dst, jobs[firstFrom(jobs, origin):firstFrom(jobs, origin+u.Duration())], origin)
		}
	}
	slices.SortFunc(dst, func(a, b workloads.Job) int {
		if a.Submit != b.Submit {
			return cmp.Compare(a.Submit, b.Submit)
		}
		return a.Record - b.Record
	})
	return dst
}

// First is when the first week opens, on the log's clock.
func (u *UserWeeks) First() float64 { return u.first }
