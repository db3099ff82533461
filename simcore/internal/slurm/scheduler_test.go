package slurm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/machine/machinetest"
)

// drive runs jobs through a scheduler, and returns their starts and the number of passes.
func drive(config *Config, m *machine.Machine, jobs []machinetest.Job, owners []*Owner, thorough bool) (starts []float64, passes int) {
	var finishes simcore.Events[int]
	var now float64
	state, waiting := machine.NewState(m), len(jobs)
	starts = make([]float64, len(jobs))
	s := NewScheduler(config, m, state, func(id int) {
		starts[id] = now
		waiting--
		finishes.At(now+jobs[id].Runtime, id)
	})
	s.thorough = thorough
	for next, wake := 0, math.Inf(1); waiting > 0; passes++ {
		now = min(wake, finishes.NextTime())
		if next < len(jobs) {
			now = min(now, jobs[next].Submit)
		}
		if math.IsInf(now, 1) {
			return nil, passes
		}
		for finishes.NextTime() <= now {
			id, _ := finishes.Next()
			state.Finish(id)
			s.Finish(now, id)
		}
		for ; next < len(jobs) && jobs[next].Submit <= now; next++ {
			s.Submit(now, next, Job{jobs[next].Job, owners[next], jobs[next].Total.Cores, now})
		}
		wake = s.Pass(now)
	}
	return starts, passes
}

func drawSettings(t *testing.T, rng *rand.Rand) Settings {
	t.Helper()
	const form = "PriorityWeightAge=%d PriorityWeightFairshare=%d PriorityWeightJobSize=%d PriorityMaxAge=20 PriorityCalcPeriod=2\n"
	lines := fmt.Sprintf(form, 100*rng.IntN(2), 100*rng.IntN(2), 100*rng.IntN(2))
	lines += fmt.Sprintf("SchedulerParameters=bf_window=%d,bf_resolution=%d", 5+rng.IntN(40), 1+rng.IntN(90))
	for _, item := range []string{
		"bf_max_job_test=6", "bf_max_job_user=2", "bf_max_job_part=4", "bf_max_job_start=1", "bf_job_part_count_reserve=1",
		"default_queue_depth=2", "partition_job_depth=2", "bf_min_age_reserve=200", "bf_min_prio_reserve=80", "assoc_limit_stop",
		"batch_sched_delay=0", "bf_interval=-1",
	} {
		if rng.IntN(7) == 0 {
			lines += "," + item
		}
	}
	settings, err := mustParse(t, lines).Settings()
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func TestSkippingWorkChangesNoStart(t *testing.T) {
	var quickPasses, thoroughPasses int
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		m := machinetest.Machine(rng)
		jobs := machinetest.Jobs(rng, m, 50)
		owners := make([]*Owner, len(jobs))
		for i := range owners {
			owners[i] = &Owner{
				User: fmt.Sprint(rng.IntN(5)), Account: fmt.Sprint(rng.IntN(2)), Partition: int(jobs[i].Partition),
			}
		}
		config := &Config{Settings: drawSettings(t, rng), Accounts: &Accounts{}, Phases: DrawPhases(rng)}
		config.Accounts.Include(owners, m)
		most := 2 + rng.IntN(6)
		config.Accounts.LimitUsers(UserJobs, float64(most))

		got, quick := drive(config, m, jobs, owners, false)
		want, thorough := drive(config, m, jobs, owners, true)
		if got == nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d, %+v: the starts are\n%v, want\n%v", seed, config.Settings, got, want)
		}
		quickPasses, thoroughPasses = quickPasses+quick, thoroughPasses+thorough
		for i := range jobs {
			running := 0
			for other := range jobs {
				if owners[other].User == owners[i].User && got[other] <= got[i] && got[i] < got[other]+jobs[other].Runtime {
					running++
				}
			}
			if running > most {
				t.Fatalf("seed %d: a user runs %d jobs, past the limit of %d", seed, running, most)
			}
		}
	}
	if quickPasses >= thoroughPasses {
		t.Errorf("nothing was skipped: %d passes against %d", quickPasses, thoroughPasses)
	}
}
