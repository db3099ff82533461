package experiment

import (
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

var sample = simcore.Description{Name: "sample", Version: "3", Params: []simcore.Param{
	{Name: "trace", Kind: simcore.KindFile},
	{Name: "load", Kind: simcore.KindFloat, Default: simcore.Float(1)},
	{Name: "policy", Kind: simcore.KindText, Default: simcore.Text("easy")},
	{Name: "size", Kind: simcore.KindInt, Unset: "auto"},
}}

func sampleParams() simcore.Params {
	trace := simcore.FileValue("a", simcore.File{Path: "a", SHA256: "c0ffee"})
	return simcore.Params{"trace": trace, "load": simcore.Float(0.5), "policy": simcore.Text("easy")}
}

func idOf(t *testing.T, study simcore.Description, params simcore.Params, model simcore.Model) string {
	t.Helper()
	identity, err := identify(study, params, model, "/")
	if err != nil {
		t.Fatal(err)
	}
	return identity.runID(7, 0)
}

// Stored runs are found by these ids, so a change here would have every user simulate everything again.
func TestRunIDsAndSeedsArePinned(t *testing.T) {
	model := simcore.Model{Extensions: []string{"mine 2"}, Inputs: []simcore.File{{SHA256: "beef"}}}
	const want = "gridsweep scenario 1\nstudy 6:sample\nversion 1:3\nversion 6:mine 2\ninput 4:beef\n" +
		"param load 10:number 0.5\nparam trace 11:file c0ffee"
	if got, _ := encode(sample, sampleParams(), model); got != want {
		t.Errorf("the encoding is %q", got)
	}
	if got := idOf(t, sample, sampleParams(), model); got != "ca1e1ac4c05c6701288381a062fa371e" {
		t.Errorf("the id is %s", got)
	}
	if got := [2]uint64{replicationSeed(1, 1), replicationSeed(-5, 20)}; got != [2]uint64{137107128, 221107324} {
		t.Errorf("the seeds are %v", got)
	}
}

func TestOnlyWhatCanChangeAResultChangesTheID(t *testing.T) {
	base := idOf(t, sample, sampleParams(), simcore.Model{})
	for name, c := range map[string]struct {
		change func(*simcore.Description, simcore.Params, *simcore.Model)
		same   bool
	}{
		"a file's path": {func(_ *simcore.Description, p simcore.Params, _ *simcore.Model) {
			p["trace"] = simcore.FileValue("b", simcore.File{Path: "b", SHA256: "c0ffee"})
		}, true},
		"a new parameter at its default": {func(d *simcore.Description, p simcore.Params, _ *simcore.Model) {
			d.Params = append([]simcore.Param{{Name: "new", Kind: simcore.KindFloat, Default: simcore.Int(2)}}, d.Params...)
			p["new"] = simcore.Float(2)
		}, true},
		"a file's content": {func(_ *simcore.Description, p simcore.Params, _ *simcore.Model) {
			p["trace"] = simcore.FileValue("a", simcore.File{Path: "a", SHA256: "decaf"})
		}, false},
		"zero for unset":           {func(_ *simcore.Description, p simcore.Params, _ *simcore.Model) { p["size"] = simcore.Int(0) }, false},
		"the version":              {func(d *simcore.Description, _ simcore.Params, _ *simcore.Model) { d.Version = "4" }, false},
		"an unversioned extension": {func(_ *simcore.Description, _ simcore.Params, m *simcore.Model) { m.Extensions = []string{""} }, false},
	} {
		study, params, model := sample, sampleParams(), simcore.Model{}
		c.change(&study, params, &model)
		if (idOf(t, study, params, model) == base) != c.same {
			t.Errorf("%s: the id is the same: %t, want %t", name, !c.same, c.same)
		}
	}
}

func TestReplicationsNeverShareASeed(t *testing.T) {
	seen := map[uint64]bool{0: true}
	for replication := 1; replication <= 300_000; replication++ {
		seed := replicationSeed(1, replication)
		if seen[seed] || seed >= 1<<31 {
			t.Fatalf("replication %d has the seed %d", replication, seed)
		}
		seen[seed] = true
	}
}

func TestAParameterThatTheRunDoesNotReadIsNotInItsID(t *testing.T) {
	model := simcore.Model{Ignored: []simcore.Ignored{{Param: "size"}}}
	small, large := sampleParams(), sampleParams()
	small["size"] = simcore.Int(1)
	large["size"] = simcore.Int(2)
	if idOf(t, sample, small, model) != idOf(t, sample, large, model) {
		t.Error("two levels of an ignored parameter are two runs")
	}
}

func TestTwoSpellingsOfOneSettingAreOneRun(t *testing.T) {
	synonym := sampleParams()
	synonym["policy"] = simcore.Text("backfill")
	model := simcore.Model{Canonical: simcore.Params{"policy": simcore.Text("easy")}}
	if idOf(t, sample, synonym, model) != idOf(t, sample, sampleParams(), simcore.Model{}) {
		t.Error("the synonym is another run")
	}
}
