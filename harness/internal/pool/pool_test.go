package pool

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// stepper is a study whose run of each step calls the test back.
type stepper func(ctx context.Context, step int) error

func (stepper) Describe() simcore.Description {
	return simcore.Description{
		Name: "stepper", Version: "1", Metrics: []simcore.Metric{{Name: "one"}},
		Params: []simcore.Param{{Name: "step", Kind: simcore.KindInt, Default: simcore.Int(0)}},
	}
}

func (s stepper) Prepare(_ context.Context, params simcore.Params, _ *simcore.Shared) (simcore.Model, error) {
	return simcore.Model{Run: func(ctx context.Context, _ simcore.Replication) (simcore.Result, error) {
		return simcore.Result{Metrics: map[string]float64{"one": 1}}, s(ctx, int(params["step"].Float()))
	}}, nil
}

// A rig is a pool with one worker, and an experiment with a run for each of the steps 0 to 5.
type rig struct {
	*Pool
	t          *testing.T
	warehouse  *results.Warehouse
	experiment *experiment.Experiment
}

func newRig(t *testing.T, options Options, study stepper) *rig {
	t.Helper()
	origin := spec.Origin{Source: "steps.toml", Text: "study = 'stepper'\n[sweep]\nstep = [0, 1, 2, 3, 4, 5]"}
	e, err := experiment.Rebuild(t.Context(), origin, []simcore.Study{study})
	if err != nil {
		t.Fatal(err)
	}
	warehouse, err := results.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := warehouse.SavePlan(e.Plan); err != nil {
		t.Fatal(err)
	}
	options.Workers = 1
	return &rig{Pool: Start(t.Context(), warehouse, e.Producer(), options), t: t, warehouse: warehouse, experiment: e}
}

func (r *rig) add(rank int, steps ...int) *Group {
	var runs []experiment.Run
	for _, step := range steps {
		runs = append(runs, experiment.Run{Scenario: step})
	}
	return r.Add(r.experiment, runs, rank, nil)
}

func (r *rig) await(group *Group) {
	for !group.Progress().Over && !r.Stopped() {
		select {
		case <-r.Changed():
		case <-r.running.Done():
		}
	}
}

// closeAndExpect checks what the warehouse has in the end.
func (r *rig) closeAndExpect(finished, failed int) {
	r.t.Helper()
	if err := r.Close(); err != nil {
		r.t.Fatal(err)
	}
	backlog, err := r.experiment.Pending(r.warehouse, experiment.RedoNone)
	if err != nil || backlog.Finished != finished || backlog.Failed != failed {
		r.t.Errorf("%d finished and %d failed runs are stored, want %d and %d: %v", backlog.Finished, backlog.Failed, finished, failed, err)
	}
}

func TestGroupsRunByRankAndAHeldOneWaits(t *testing.T) {
	var mu sync.Mutex
	var order []int
	started, steered := make(chan struct{}), make(chan struct{})
	r := newRig(t, Options{}, func(_ context.Context, step int) error {
		if step == 0 {
			close(started)
			<-steered
		}
		mu.Lock()
		defer mu.Unlock()
		order = append(order, step)
		return nil
	})
	first := r.add(1, 0, 1)
	<-started
	held := r.add(2, 2, 3)
	last := r.add(3, 4, 5)
	held.Steer(2, true)
	last.Steer(0, false)
	close(steered)
	r.await(first)
	if progress := held.Progress(); !progress.Held || progress.Ended != 0 {
		t.Errorf("the held group has %+v", progress)
	}
	held.Steer(2, false)
	r.await(held)
	r.closeAndExpect(6, 0)
	if !slices.Equal(order, []int{0, 4, 5, 1, 2, 3}) {
		t.Errorf("the steps ran in the order %v", order)
	}
}

func TestAnInterruptedRunLeavesNothingAndAFailedOneIsStored(t *testing.T) {
	underWay := make(chan struct{})
	r := newRig(t, Options{}, func(ctx context.Context, step int) error {
		switch step {
		case 1:
			return errors.New("broken")
		case 2:
			close(underWay)
			<-ctx.Done()
		}
		return ctx.Err()
	})
	r.add(0, 0, 1, 2, 3)
	<-underWay
	r.closeAndExpect(1, 1)
}

func TestFailFastStartsNothingAfterAFailure(t *testing.T) {
	r := newRig(t, Options{FailFast: true}, func(_ context.Context, step int) error {
		if step == 2 {
			panic("broken")
		}
		return nil
	})
	r.await(r.add(0, 0, 1, 2, 3, 4, 5))
	r.closeAndExpect(2, 1)
}

func TestAFailedCommitStopsThePoolAndCountsNothingAsStored(t *testing.T) {
	r := newRig(t, Options{}, func(context.Context, int) error { return nil })
	// Nothing can be written below a file.
	if err := errors.Join(os.RemoveAll(r.warehouse.Dir()), os.WriteFile(r.warehouse.Dir(), nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	group := r.add(0, 0, 1)
	r.await(group)
	err := r.Close()
	if err == nil || !strings.Contains(err.Error(), "could not be stored") || group.Progress().Stored != 0 {
		t.Errorf("%d runs count as stored, and the error is %v", group.Progress().Stored, err)
	}
}
