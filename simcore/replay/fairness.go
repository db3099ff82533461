package replay

import "github.com/gridsweep/gridsweep/simcore"

func fairnessMetrics() []simcore.Metric {
	return []simcore.Metric{
		{Name: "user_count", Count: true, Doc: "Users with a job. Jobs with no user count in none of the metrics of users."},
		{
			Name: "user_fairness", Label: "fairness between users",
			Doc: "Jain's index of the users' mean bounded slowdowns: 1 if all are equal, and at least 1 / user_count.",
		},
		{Name: "worst_user_wait", Unit: "s", Doc: "The highest of the users' mean waits."},
		{Name: "worst_user_slowdown", Doc: "The highest of the users' mean bounded slowdowns."},
	}
}

// userTotals has a total for each user. The zero value is ready for reset.
type userTotals struct {
	// totals are in the order of the users' first jobs, so that sums over them never vary.
	totals []total
	places map[int32]int
	// recent saves asking the map for most jobs. It is indexed by the low bits of the user's number.
	recent [1024]struct {
		user  int32
		place int32 // counted from 1
	}
}

func (u *userTotals) reset() {
	u.totals = u.totals[:0]
	u.places = map[int32]int{}
	clear(u.recent[:])
}

func (u *userTotals) add(user int32, wait, slowdown float64) {
	if user < 0 {
		return
	}
	recent := &u.recent[uint(user)%uint(len(u.recent))]
	if recent.user != user || recent.place == 0 {
		if u.places[user] == 0 {
			u.totals = append(u.totals, total{})
			u.places[user] = len(u.totals)
		}
		recent.user = user
		recent.place = int32(u.places[user])
	}
	u.totals[recent.place-1].add(wait, slowdown)
}

func (u *userTotals) report(metrics map[string]float64) {
	users := float64(len(u.totals))
	metrics["user_count"] = users
	if users == 0 {
		return
	}
	var sum, squares, worstWait, worstSlowdown float64
	for _, t := range u.totals {
		slowdown := t.slowdown / t.jobs
		sum += slowdown
		squares += slowdown * slowdown
		worstWait = max(worstWait, t.wait/t.jobs)
		worstSlowdown = max(worstSlowdown, slowdown)
	}
	metrics["user_fairness"] = sum * sum / (users * squares)
	metrics["worst_user_wait"] = worstWait
	metrics["worst_user_slowdown"] = worstSlowdown
}
