package estimate

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func after(estimator Runtime, outcomes ...Outcome) Runtime {
	for _, outcome := range outcomes {
		estimator.Observe(outcome)
	}
	return estimator
}

func TestPredictions(t *testing.T) {
	ran := func(user int, requested, runtime float64) Outcome {
		return Outcome{Job: Job{User: Number(user), Size: 1, Requested: requested}, Runtime: runtime}
	}
	line := []Outcome{ran(1, 100, 60), ran(1, 200, 110), ran(1, 300, 160), ran(2, 9000, 9000)}
	for _, c := range []struct {
		name      string
		estimator Runtime
		job       Job
		want      float64
	}{
		{"requested ignores history", after(Requested(), line...), ran(1, 500, 0).Job, 500},
		{"last-two averages the user's last two", after(LastTwo(), line...), ran(1, 500, 0).Job, 135},
		{"best stops at the request", after(Best(), line...), ran(2, 50, 0).Job, 50},
		{"last-two needs two", after(LastTwo(), line...), ran(2, 20_000, 0).Job, 20_000},
		{"section 6.1 regresses on the request", after(GAE(), line...), ran(1, 500, 0).Job, 260},
		{"section 6.1 needs three points for a line", after(GAE(), line[:2]...), ran(1, 500, 0).Job, 85},
		{"section 6.1 by the mean", after(GAEMean(), line...), ran(1, 500, 0).Job, 110},
		{"section 6.1 widens to other users", after(GAEMean(), line...), ran(3, 500, 0).Job, 2332.5},
		{"best ignores an outlier", after(Best(), ran(1, 0, 50), ran(1, 0, 50), ran(1, 0, 5000), ran(1, 0, 50)), ran(1, 0, 0).Job, 50},
		{"best with no history takes the request", Best(), ran(1, 70, 0).Job, 70},
		{"nothing known is ten minutes", GAE(), Job{}, 600},
	} {
		if got := c.estimator.Predict(c.job); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestAnOutlivedPredictionGrowsInStepsUpToTheLimit(t *testing.T) {
	for _, c := range [][4]float64{{100, 99, 0, 100}, {100, 100, 0, 160}, {100, 160, 0, 400}, {100, 160, 300, 300}, {100, 300, 300, 400}} {
		if got := Corrected(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("Corrected%v = %v, want %v", c[:3], got, c[3])
		}
	}
}

func TestSection62SumsRemainingTimes(t *testing.T) {
	if got := QueueSum([]Task{{1, 100, 30}, {1, 10, 50}}, []Task{{1, 5, 0}}); got != 75 {
		t.Errorf("got %v, want 75", got)
	}
}

func TestQueueReplayAgreesWithTickingEverySecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const processors = 8
		task := rapid.Custom(func(t *rapid.T) Task {
			return Task{Size: rapid.IntRange(1, processors).Draw(t, "size"), Predicted: float64(rapid.IntRange(1, 9).Draw(t, "time"))}
		})
		running, waiting := rapid.SliceOfN(task, 0, 2).Draw(t, "running"), rapid.SliceOfN(task, 1, 9).Draw(t, "waiting")
		var busy [200]int
		now := 0
		for i, task := range append(running[:len(running):len(running)], waiting...) {
			for i >= len(running) && busy[now]+task.Size > processors {
				now++
			}
			for tick := range int(task.Predicted) {
				busy[now+tick] += task.Size
			}
		}
		last := len(waiting) - 1
		if got := QueueReplay(running, waiting[:last], waiting[last].Size, processors); got != float64(now) {
			t.Fatalf("got %v, want %v", got, now)
		}
	})
}

func TestObjectivesWeighTimeAndCost(t *testing.T) {
	quick, frugal := Offer{Transfer: Transfer(100, 10), Queue: 5, Run: 75, Cost: 9}, Offer{Run: 100, Cost: 1}
	if !Fast.Prefers(quick, frugal, 0.05) || Fast.Prefers(quick, frugal, 0.1) {
		t.Error("90 s should beat 100 s by a margin of 5%, and not of 10%")
	}
	if !Cheap.Prefers(frugal, quick, 0) || Cheap.Prefers(quick, frugal, 0) {
		t.Error("cheap should go by cost")
	}
	quick.Cost = 1
	if !Cheap.Prefers(quick, frugal, 0) {
		t.Error("between equal costs, cheap should go by time")
	}
}
