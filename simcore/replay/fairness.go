package replay

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

func fairnessMetrics() []simcore.Metric {
	return []simcore.Metric{
		{Name: "user_count", Count: true, Doc: "Users with a job. The metrics of users skip jobs with no user."},
		{
			Name: "user_fairness", Better: simcore.Higher, Label: "fairness between users",
			Doc: "Jain's index of the users' mean bounded slowdowns: 1 if all are equal, and at least 1 / user_count.",
		},
		{Name: "worst_user_wait", Better: simcore.Lower, Unit: "s", Doc: "The highest of the users' mean waits."},
		{Name: "worst_user_slowdown", Better: simcore.Lower, Doc: "The highest of the users' mean bounded slowdowns."},
	}
}

// A roster has what the metrics read of each record, in less memory than the records.
type roster struct {
	// userOf numbers the users from 1, with no gaps. A record with no user has 0.
	userOf []int32
	users  int
	// waitOf has the logged waits, negative where a record has none. It is nil if no record has one.
	waitOf []float64
}

func newRoster(records []workloads.Record) roster {
	r := roster{userOf: make([]int32, len(records))}
	if slices.ContainsFunc(records, func(r workloads.Record) bool { return r.Wait >= 0 }) {
		r.waitOf = make([]float64, len(records))
	}
	numbers := map[int32]int32{}
	for i := range records {
		if r.waitOf != nil {
			r.waitOf[i] = records[i].Wait
		}
		user := records[i].User
		if user < 0 {
			continue
		}
		number, seen := numbers[user]
		if !seen {
			number = int32(len(numbers) + 1)
			numbers[user] = number
		}
		r.userOf[i] = number
	}
	r.users = len(numbers)
	return r
}

// A total sums over some jobs.
type total struct {
	jobs, wait, slowdown float64
}

func (t *total) add(wait, slowdown float64) {
	t.jobs++
	t.wait += wait
	t.slowdown += slowdown
}

// groupTotals has a total for each number of a roster.
type groupTotals []total

func (groups groupTotals) reportUsers(metrics map[string]float64) {
	var users, sum, squares, worstWait, worstSlowdown float64
	for _, t := range groups[1:] {
		if t.jobs == 0 {
			continue
		}
		slowdown := t.slowdown / t.jobs
		users++
		sum += slowdown
		squares += slowdown * slowdown
		worstWait = max(worstWait, t.wait/t.jobs)
		worstSlowdown = max(worstSlowdown, slowdown)
	}
	metrics["user_count"] = users
	if users == 0 {
		return
	}
	metrics["user_fairness"] = sum * sum / (users * squares)
	metrics["worst_user_wait"] = worstWait
	metrics["worst_user_slowdown"] = worstSlowdown
}
