package estimate

// LastTwo returns the estimator of Tsafrir, Etsion and Feitelson (2007): the mean
// runtime of the user's last two jobs to end. It may exceed the request, to which a scheduler should cut it.
func LastTwo() Runtime { return lastTwo{} }

// lastTwo holds each user's runtimes, the later first, with 0 for none.
type lastTwo map[Label][2]float64

func (l lastTwo) Predict(job Job) float64 {
	last := l[job.User]
	switch {
	case last[1] > 0:
		return (last[0] + last[1]) / 2
	case last[0] > 0 && job.Requested <= 0:
		return last[0]
	}
	return uninformed(job)
}

func (l lastTwo) Observe(outcome Outcome) {
	l[outcome.User] = [2]float64{max(outcome.Runtime, shortest), l[outcome.User][0]}
}
