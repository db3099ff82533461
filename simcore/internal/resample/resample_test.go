package resample_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/workloads"
)

// submittedAt makes a log with a job of 10 s at each time, the users taking turns.
func submittedAt(users int, times ...float64) (jobs []workloads.Job, records []workloads.Record) {
	for i, time := range times {
		jobs = append(jobs, workloads.Job{Submit: time, Runtime: 10, Estimate: 10, Size: 1, Record: i})
		records = append(records, workloads.Record{ID: int64(i + 1), Submit: time, User: int32(i % users)})
	}
	return jobs, records
}

func submits(jobs []workloads.Job) (times []float64) {
	for _, job := range jobs {
		times = append(times, job.Submit)
	}
	return times
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestPartsThatMeetShareNoJobAndLoseNone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var times []float64
		for _, time := range rapid.SliceOfN(rapid.IntRange(5, 15), 1, 20).Draw(t, "times") {
			times = append(times, float64(time))
		}
		slices.Sort(times)
		jobs, _ := submittedAt(1, times...)
		border := float64(rapid.IntRange(1, 9).Draw(t, "tenths")) / 10
		if got := slices.Concat(resample.Part(jobs, 0, border), resample.Part(jobs, border, 1)); !slices.Equal(got, jobs) {
			t.Fatalf("the parts have %v", submits(got))
		}
	})
	jobs, _ := submittedAt(1, 100, 101, 102, 150, 200)
	if got := submits(resample.Part(jobs, 0.5, 1)); !slices.Equal(got, []float64{150, 200}) {
		t.Errorf("the second half of the time has %v", got)
	}
}

func TestConsecutiveWindowsAreWholeAndNeverEmpty(t *testing.T) {
	jobs, _ := submittedAt(1, 100, 105, 110, 133, 139, 141, 145)
	for _, c := range []struct {
		windows resample.Windows
		want    [][]float64
		empty   int
	}{
		{resample.Windows{Jobs: jobs, Count: 3}, [][]float64{{0, 5, 10}, {0, 6, 8}}, 0},
		{resample.Windows{Jobs: jobs, Duration: 10}, [][]float64{{0, 5}, {0}, {3, 9}}, 1},
	} {
		windows, empty := c.windows.Consecutive()
		var got [][]float64
		for _, window := range windows {
			got = append(got, submits(window.AppendTo(nil)))
		}
		if !slices.EqualFunc(got, c.want, slices.Equal) || empty != c.empty {
			t.Errorf("got %v and %d empty, want %v and %d", got, empty, c.want, c.empty)
		}
	}
}

func TestDrawnWindowsOpenAnywhereThatTheyFit(t *testing.T) {
	jobs, _ := submittedAt(1, 0, 1, 2, 3, 8, 9)
	rng := seeded()
	for _, c := range []struct {
		windows resample.Windows
		origins []float64
	}{
		{resample.Windows{Jobs: jobs, Count: 4}, []float64{0, 1, 2}},
		{resample.Windows{Jobs: jobs, Duration: 2}, []float64{0, 1, 2, 3}},
	} {
		var origins []float64
		for range 200 {
			window, err := c.windows.Draw(rng)
			if err != nil {
				t.Fatal(err)
			}
			origins = append(origins, window.Origin)
		}
		slices.Sort(origins)
		if got := slices.Compact(origins); !slices.Equal(got, c.origins) {
			t.Errorf("windows open at %v, want %v", got, c.origins)
		}
	}
}

func TestEachUserGetsOneWeekOfThePartWithItsOffsets(t *testing.T) {
	// Two users submit in turn, four times a week, for ten weeks.
	var times []float64
	for i := range 41 {
		times = append(times, 1000+float64(i)*resample.Week/4)
	}
	jobs, records := submittedAt(2, times...)
	weeks, err := resample.NewUserWeeks(jobs, records, 0.48, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	pairs := map[[2]int]bool{}
	rng := seeded()
	for range 500 {
		drawn := weeks.Draw(nil, rng)
		if got := submits(drawn); !slices.Equal(got, []float64{0, resample.Week / 4, resample.Week / 2, resample.Week * 3 / 4}) {
			t.Fatalf("the jobs come at %v", got)
		}
		if drawn[0].Record < 20 || drawn[2].Record != drawn[0].Record+2 || drawn[3].Record != drawn[1].Record+2 {
			t.Fatalf("drew %v", drawn)
		}
		pairs[[2]int{drawn[0].Record, drawn[1].Record}] = true
	}
	if len(pairs) != 25 {
		t.Errorf("two users with five weeks each gave %d different draws", len(pairs))
	}
}

func TestAUsersIdleWeeksAreDrawnToo(t *testing.T) {
	jobs, records := submittedAt(1, 0, 1, resample.Week, 2*resample.Week, 3*resample.Week, 4*resample.Week)
	records[1].User = 7
	weeks, err := resample.NewUserWeeks(jobs, records, 0, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	const draws = 4000
	present := 0
	rng := seeded()
	for range draws {
		present += len(weeks.Draw(nil, rng)) - 1
	}
	if share := float64(present) / draws; math.Abs(share-0.25) > 0.03 {
		t.Errorf("a user of one week in four is in %v of the draws", share)
	}
}

func TestShakingMovesAShareOfTheJobsWithinTheBound(t *testing.T) {
	jobs, _ := submittedAt(1, slices.Repeat([]float64{50}, 10_000)...)
	resample.Shake(jobs, 0.1, 60, seeded())
	resample.Sort(jobs)
	times := submits(jobs)
	moved := len(slices.DeleteFunc(slices.Clone(times), func(time float64) bool { return time == 50 }))
	latest := times[len(times)-1]
	if moved < 900 || moved > 1100 || times[0] != 0 || latest > 110 || latest < 109 || !slices.IsSorted(times) {
		t.Errorf("%d jobs moved, to between %v and %v", moved, times[0], latest)
	}
}

func TestTheFModelGivesEachCopyOfAJobARequestOfItsOwn(t *testing.T) {
	one, records := submittedAt(1, 0)
	jobs := slices.Repeat(one, 10_000)
	own := resample.FModel(nil, jobs, records, 3, seeded())
	var sum float64
	for _, job := range jobs {
		if job.Estimate < 10 || job.Estimate > 40 || own[job.Record].RequestedTime != job.Estimate {
			t.Fatalf("%+v requests %v", job, own[job.Record].RequestedTime)
		}
		sum += job.Estimate
	}
	if mean := sum / float64(len(jobs)); math.Abs(mean-25) > 0.3 || records[0].RequestedTime != 0 {
		t.Errorf("the mean request is %v, and the log's became %v", mean, records[0].RequestedTime)
	}
}

func TestAJobFollowsOnlyTheCopyOfItsPrecedingJobThatMovedWithIt(t *testing.T) {
	jobs, records := submittedAt(1, 0, 100)
	precedents := workloads.Precedents{1: {ID: 1, ThinkTime: 5}}
	weekLater := func(job workloads.Job, weeks float64) workloads.Job {
		job.Submit += weeks * resample.Week
		return job
	}
	jobs = append(jobs, weekLater(jobs[1], 1), weekLater(jobs[0], 2), weekLater(jobs[1], 2))
	want := []resample.Link{{After: -1}, {After: 0, Think: 5}, {After: -1}, {After: -1}, {After: 3, Think: 5}}
	if got := resample.Links(jobs, records, precedents); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
