package experiment

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/simcore"
)

// bounded is a study of a length from 1 to 1,000 steps, which refuses more than 300 of them, and reads none from a log.
type bounded struct{}

func (bounded) Describe() simcore.Description {
	return simcore.Description{Name: "bounded", Version: "1", Length: "steps", Params: []simcore.Param{
		{Name: "steps", Kind: simcore.KindInt, Default: simcore.Int(100), Range: simcore.Between(1, 1000)},
		{Name: "log", Kind: simcore.KindBool, Default: simcore.Bool(false)},
	}, Metrics: []simcore.Metric{{Name: "y"}}}
}

func (bounded) Prepare(_ context.Context, params simcore.Params, _ *simcore.Shared) (simcore.Model, error) {
	model := simcore.Model{SteadyState: true}
	if params["log"].Bool() {
		model.Ignored = []simcore.Ignored{{Param: "steps", Because: []string{"log"}, Reason: "a log has its own"}}
	}
	if params["steps"].Int() > 300 {
		return model, errors.New("too many steps")
	}
	return model, nil
}

func buildBounded(t *testing.T, text string) *Experiment {
	t.Helper()
	e, err := Rebuild(t.Context(), spec.Origin{Source: "b.toml", Text: "study = 'bounded'\n" + text}, []simcore.Study{bounded{}})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestALengthThatTheStudyRefusesIsHalvedUntilItIsTaken(t *testing.T) {
	e := buildBounded(t, "[precision]\nmetric = 'y'\nrelative = 0.1")
	summary := &analysis.Summary{}
	summary.Scenarios = slices.Grow(summary.Scenarios, 1)[:1]
	summary.Scenarios[0].Length = 100
	e.limitLengths(summary)
	for _, want := range []float64{10_000, 800, 400, 200} {
		length := math.Min(1600, e.longest[0])
		done, err := e.lengthen(t.Context(), summary, map[int]float64{0: length})
		if err != nil || length != math.Min(1600, want) || done != (want == 200) || done != (e.Plan.Scenarios[0].Runs == nil) {
			t.Fatalf("a length of %v is taken: %t (%v)", length, done, err)
		}
	}
	if got := strings.Join(e.lengthened(), ""); !strings.HasSuffix(got, "(steps = 200, not 100)") {
		t.Errorf("got %q", got)
	}
}

func TestALengthThatIsSweptOrNotReadIsLeftAlone(t *testing.T) {
	for text, name := range map[string]string{"[sweep]\nsteps = [10, 20]": "steps", "[fixed]\nlog = true": ""} {
		e := buildBounded(t, text)
		e.limitLengths(nil)
		if e.longest != nil || e.Plan.Length != name {
			t.Errorf("%s: the length is %q, with the limits %v", text, e.Plan.Length, e.longest)
		}
	}
}
