package studies

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
)

// identified returns the scenario that a run's id stands for: ignored parameters at their defaults, and canonical spellings.
func identified(study simcore.Study, params simcore.Params, model simcore.Model) simcore.Params {
	defaults, plain := studytest.Params(study), maps.Clone(params)
	maps.Copy(plain, model.Canonical)
	for _, ignored := range model.Ignored {
		plain[ignored.Param] = defaults[ignored.Param]
	}
	return plain
}

// Two scenarios with one id stand for the same scenario, so if each gives that one's result, one id is one result.
func TestWhatAnIdLeavesOutChangesNoBitOfTheResult(t *testing.T) {
	for _, study := range Builtin() {
		t.Run(study.Describe().Name, func(t *testing.T) {
			t.Parallel()
			values, rng, shared := spaceOf(t, study), rand.New(rand.NewPCG(1, 1)), new(simcore.Shared)
			compared := 0
			for range 5 * len(values) {
				params := values.draw(rng)
				model, err := study.Prepare(t.Context(), params, shared)
				if err != nil {
					continue // Some values exclude each other.
				}
				plain := identified(study, params, model)
				plainModel, err := study.Prepare(t.Context(), plain, shared)
				if err != nil {
					t.Fatalf("%s has the id of %s, which is refused: %v", describe(study, params), describe(study, plain), err)
				}
				got, gotErr := run(t, study, model)
				want, wantErr := run(t, study, plainModel)
				isAlike := model.Deterministic == plainModel.Deterministic && slices.Equal(model.Extensions, plainModel.Extensions)
				if checksum(got) != checksum(want) || (gotErr == nil) != (wantErr == nil) || !isAlike {
					t.Fatalf("these have one id and two results:\n%s\n%s", describe(study, params), describe(study, plain))
				}
				compared++
			}
			if compared < len(values) {
				t.Errorf("only %d scenarios were valid", compared)
			}
		})
	}
}

func TestScenariosThatDifferInNothingReadHaveOneId(t *testing.T) {
	text, number := simcore.Text, simcore.Float
	for _, c := range []struct {
		study     string
		scenarios []simcore.Params
	}{
		{"replay", []simcore.Params{
			{"order": text("shortest")}, {"order": text("spf")}, {"priority": text("shortest"), "order": text("wfp")},
			{"priority": text("- predicted"), "backfill_priority": text("spf")},
		}},
		{"replay", []simcore.Params{{}, {"order": text("fcfs")}, {"priority": text("arrival"), "alpha": number(2), "threshold": number(5)}}},
		{"replay", []simcore.Params{{}, {"bf_window": simcore.Int(5), "shake_share": number(1), "usage_half_life": number(5)}}},
		{"ems", []simcore.Params{{}, {"site_downtime": number(5), "skip_malformed": simcore.Bool(true)}}},
		{"ems", []simcore.Params{{"info": text("no-scaling")}, {"info": text("only-profile")}}},
		{"hrms", []simcore.Params{
			{"scheme": text("static"), "local_load": number(0), "blocks": simcore.Int(8)},
			{"scheme": text("static"), "local_load": number(0), "blocks": simcore.Int(8), "beta": number(5), "gamma": number(5)},
		}},
		{"steering", []simcore.Params{{"strategy": text("stay")}, {"strategy": text("stay"), "margin": number(1), "repair_time": number(5)}}},
		{"memoir", []simcore.Params{{}, {"m6": text("total")}}},
	} {
		study := Builtin()[slices.IndexFunc(Builtin(), func(s simcore.Study) bool { return s.Describe().Name == c.study })]
		ids, shared := map[string]bool{}, new(simcore.Shared)
		for _, settings := range c.scenarios {
			params := studytest.Params(study, settings)
			model, err := study.Prepare(t.Context(), params, shared)
			if err != nil {
				t.Fatal(err)
			}
			plain := identified(study, params, model)
			ids[describe(study, plain)+plain["alpha"].String()] = true
		}
		if len(ids) != 1 {
			t.Errorf("%s has the ids %v", c.study, ids)
		}
	}
}
