package estimate

// Best returns the most accurate estimator here. It weighs the user's recent jobs by
// likeness and age, and answers the runtime with the highest expected Accuracy.
// About half of all jobs outlive that, so it is no time limit.
func Best() Runtime { return &best{users: map[Label][]Outcome{}} }

type best struct {
	users  map[Label][]Outcome
	anyone []Outcome
}

const remembered = 64

func (b *best) Predict(job Job) float64 {
	past := b.users[job.User]
	if len(past) == 0 {
		past = b.anyone
	}
	var weights [remembered]float64
	for i, old := range past {
		weights[i] = 1 / float64(len(past)-i)
		for _, differs := range [...]bool{old.Requested != job.Requested, old.Size != job.Size, old.Queue != job.Queue, old.Executable != job.Executable} {
			if differs {
				weights[i] /= 8
			}
		}
	}
	predicted, highest := uninformed(job), 0.0
	for _, candidate := range past {
		var expected float64
		for i, old := range past {
			expected += weights[i] * Accuracy(capped(candidate.Runtime, job), capped(old.Runtime, job))
		}
		if expected > highest {
			predicted, highest = capped(candidate.Runtime, job), expected
		}
	}
	return predicted
}

func (b *best) Observe(outcome Outcome) {
	keep := func(past []Outcome) []Outcome { return append(past[max(0, len(past)-remembered+1):], outcome) }
	b.users[outcome.User], b.anyone = keep(b.users[outcome.User]), keep(b.anyone)
}
