package experiment

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

func TestAPortableCommandChangesOnlyThePathsThatAreNoPartOfItsIds(t *testing.T) {
	config := command.Config{
		Argv:   []string{"/home/me/venv/bin/python", "/home/me/p/sim.py", "--log=/data/{site}/log", "../shared.csv", "/home/me/p/tables"},
		Inputs: []string{"/home/me/p/tables", "/data/*/extra"},
	}
	plan := &results.Plan{
		Dir: "/home/me/p", OpenMetrics: true, Setup: []byte(simcore.Data(config).String()), Spec: `command = ['/home/me/p/sim.py']`,
		Params: []results.PlanParam{{Name: "site"}}, Scenarios: []results.Scenario{{Values: []simcore.Value{simcore.Text("a")}}},
		Files: []results.PlanFile{{Path: "python", Role: results.InstalledFile}},
	}
	for _, path := range []string{"sim.py", "../shared.csv", "/data/a/log", "/data/a/extra", "tables/t.csv"} {
		plan.Files = append(plan.Files, results.PlanFile{Path: path, Role: results.ProgramFile})
	}
	portable := Portable(plan)
	got := programsOf(portable)[""]
	const want = "[python sim.py --log=../outside1/{site}/log ../shared.csv /home/me/p/tables] [/home/me/p/tables ../outside1/*/extra]"
	if text := fmt.Sprint(got.Argv, got.Inputs); text != want || portable.Files[3].Path != "../outside1/a/log" || portable.Spec != "command = ['sim.py']" {
		t.Errorf("got %s, %v and %s", text, portable.Files, portable.Spec)
	}
	if !slices.Equal(programsOf(plan)[""].Argv, config.Argv) || plan.Files[3].Path != "/data/a/log" {
		t.Error("the stored plan has changed")
	}
}

func TestFarLogsOfOneNameGetPlacesOfTheirOwn(t *testing.T) {
	plan := &results.Plan{Dir: "/home/me/p"}
	for _, path := range []string{"/data/a/jobs.swf", "/data/b/jobs.swf", "/data/c/other.swf"} {
		plan.Files = append(plan.Files, results.PlanFile{Path: path, Role: results.StudyFile})
	}
	var got []string
	for _, file := range Portable(plan).Files {
		got = append(got, file.Path)
	}
	if want := []string{"jobs.swf", "inputs2/jobs.swf", "other.swf"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestASplicedSpecHasEachKeyFromItsOwnSide(t *testing.T) {
	const runs = "study = 'mm1'\nwarmup = 'none'\ndescription = '''\n[warmup]\n# no comment'''\n[[figure]]\nname = 'old'\n\n# Kept.\n[sweep]\nload = [\n1,\n]"
	const analysis = "study = 'mm1'\nconfidence = 0.9\n[sweep]\nload = [2]\n[warmup]\ntime = 6\n[figure.where]\nload = 1\n"
	const want = "study = 'mm1'\ndescription = '''\n[warmup]\n# no comment'''\nconfidence = 0.9\n" +
		"\n# Kept.\n[sweep]\nload = [\n1,\n]\n[warmup]\ntime = 6\n[figure.where]\nload = 1\n"
	if got := SpliceAnalysis(runs, analysis); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
