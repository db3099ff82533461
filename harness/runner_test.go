package harness_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/gridsweep/gridsweep/harness"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// deaf is a study whose second replication takes no notice of its context, and ends only when it is released.
type deaf struct {
	stuck   func()
	release chan struct{}
	runs    *int
}

func (deaf) Describe() simcore.Description {
	return simcore.Description{Name: "deaf", Version: "1", Metrics: []simcore.Metric{{Name: "one"}}}
}

func (d deaf) Prepare(context.Context, simcore.Params, *simcore.Shared) (simcore.Model, error) {
	return simcore.Model{Run: func(context.Context, simcore.Replication) (simcore.Result, error) {
		*d.runs++
		if *d.runs == 2 {
			d.stuck()
			<-d.release
		}
		return simcore.Result{Metrics: map[string]float64{"one": 1}}, nil
	}}, nil
}

func TestACancelledRunReturnsAndKeepsWhatHasFinished(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	study := deaf{stuck: cancel, release: make(chan struct{}), runs: new(int)}
	defer close(study.release)
	spec := filepath.Join(t.TempDir(), "d.toml")
	if err := os.WriteFile(spec, []byte("study = 'deaf'\nreplications = 3"), 0o666); err != nil {
		t.Fatal(err)
	}
	runner := &harness.Runner{Warehouse: t.TempDir(), Studies: []simcore.Study{study}, Workers: 1}
	experiments, err := runner.Load(ctx, spec)
	if err != nil {
		t.Fatal(err)
	}
	if err := runner.Run(ctx, experiments...); !errors.Is(err, context.Canceled) {
		t.Errorf("the run gave %v", err)
	}
	err = runner.Query(t.Context(), "select count(*) from d", func(rows *results.Rows) error {
		if cells, _ := rows.Next(); cells[0] != int64(1) {
			t.Errorf("%v runs are stored", cells[0])
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadInputIsToldFromOtherErrors(t *testing.T) {
	runner := &harness.Runner{Warehouse: t.TempDir()}
	for _, settings := range [][]string{nil, {"no value"}} {
		if _, err := runner.Load(t.Context(), "testdata/queue.toml", settings...); !errors.Is(err, invalid.Err) {
			t.Errorf("with no such study and the settings %q, it gave %v", settings, err)
		}
	}
}
