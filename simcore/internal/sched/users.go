package sched

import "math"

// users keeps what formulas read of each user. Jobs with no user count as one user's.
type users struct {
	halfLife float64
	byNumber map[int32]*account
	byJob    []*account
}

// An account is one user's running jobs and past usage.
type account struct {
	running, processors int
	// usage is in decayed processor-seconds at the time since, when a job last started or ended.
	usage, since float64
	// cached is the usage at cachedAt, since a pass asks once for each of the user's cohorts.
	cached, cachedAt float64
}

// admit notes the user of the next job.
func (u *users) admit(user int32) {
	user = max(user, -1)
	if u.byNumber == nil {
		u.byNumber = map[int32]*account{}
	}
	if u.byNumber[user] == nil {
		u.byNumber[user] = new(account)
	}
	u.byJob = append(u.byJob, u.byNumber[user])
}

func (u *users) of(job int) *account { return u.byJob[job] }

// change adds to what a job's user has running.
func (u *users) change(job int, now float64, processors, running int) {
	a := u.of(job)
	a.usage = a.usageAt(now, u.halfLife)
	a.since = now
	a.processors += processors
	a.running += running
}

// usageAt is the integral over the past of the processors held, each moment weighted by 2^(-age / halfLife).
func (a *account) usageAt(now, halfLife float64) float64 {
	if now != a.cachedAt {
		rate := math.Ln2 / halfLife
		kept := math.Exp(-rate * (now - a.since))
		a.cached = a.usage*kept + float64(a.processors)*(1-kept)/rate
		a.cachedAt = now
	}
	return a.cached
}
