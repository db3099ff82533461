package studies

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

var pin = flag.Bool("pin", false, "write what a new version, parameter or case gives to testdata")

// checkPinned holds facts to a file in testdata that is named for a version. The flag -pin adds new facts
// and never changes one, so a change of result can pass only under a new version.
func checkPinned(t *testing.T, version string, facts map[string]string) {
	t.Helper()
	path := filepath.Join("testdata", strings.ReplaceAll(version, " ", "-")+".txt")
	text, _ := os.ReadFile(path) // A new version has no file yet.
	pinned := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " => ")
		pinned[name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		want, isPinned := pinned[name]
		switch {
		case isPinned && want != facts[name]:
			t.Errorf("%s: %s is %s, and was %s; raise the version, delete %s and run go test -pin", version, name, facts[name], want, path)
		case !isPinned && *pin:
			text = fmt.Appendf(text, "%s => %s\n", name, facts[name])
		case !isPinned:
			t.Errorf("%s: %s is not pinned; run go test -pin", version, name)
		}
	}
	if *pin {
		if err := os.WriteFile(path, text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// declared lists the defaults, and the names of all that a run can return.
func declared(d simcore.Description) map[string]string {
	facts := map[string]string{}
	for _, param := range d.Params {
		facts["default of "+param.Name] = fmt.Sprintf("%q", param.Default)
	}
	var metrics, columns []string
	for _, metric := range d.Metrics {
		metrics = append(metrics, metric.Name)
	}
	for _, record := range d.Records {
		for _, column := range record.Columns {
			columns = append(columns, record.Name+"."+column.Name)
		}
	}
	facts["metrics"] = fmt.Sprint(slices.Sorted(slices.Values(metrics)))
	facts["records"] = fmt.Sprint(slices.Sorted(slices.Values(columns)))
	return facts
}

// around returns a scenario and, for each parameter and value of the space, the one that differs from it in that alone.
// They are named by their settings, so a new parameter at its default renames none.
func (s space) around(base simcore.Params) map[string]simcore.Params {
	scenarios := map[string]simcore.Params{"as it is": base}
	for name, values := range s {
		for _, value := range values {
			if value != base[name] {
				changed := maps.Clone(base)
				changed[name] = value
				scenarios[name+"="+value.String()] = changed
			}
		}
	}
	return scenarios
}

// modes has settings under which more of a study's parameters act than in the first scenario of its space.
// Each number is a place in the parameter's list.
var modes = map[string][]map[string]int{
	"replay": {
		{"trace": 1, "processors": 1, "order": 3, "shake": 1},
		{"trace": 1, "processors": 1, "resample": 2, "window_jobs": 1, "priority": 4},
		{"trace": 1, "machine": 1, "policy": 4, "priority_weight_age": 1, "priority_weight_fairshare": 1},
		{"trace": 1, "processors": 1, "load": 1, "policy": 8, "sites": 2, "node_mtbf": 1, "checkpoint_interval": 1, "move_after": 1},
	},
	"ems":      {{"info": 1, "selector": 1, "site_uptime": 1}},
	"hrms":     {{"scheme": 1, "data_size": 1}},
	"predict":  {{"window": 1, "queue_estimator": 2}},
	"steering": {{"workload": 2, "strategy": 2, "max_tasks": 1, "failure_interval": 1, "queue_priorities": 1, "sites": 1}},
	"memoir":   {{"workload": 2, "noise": 1}},
}

func TestAStudyChangesOnlyWithItsVersion(t *testing.T) {
	for _, study := range Builtin() {
		d := study.Describe()
		t.Run(d.Name, func(t *testing.T) {
			t.Parallel()
			facts := declared(d)
			// Elsewhere the last bits differ, as multiplications and additions are fused.
			if runtime.GOARCH == "amd64" {
				addResults(t, facts, study)
			}
			checkPinned(t, d.Name+" "+d.Version, facts)
		})
	}
}

func addResults(t *testing.T, facts map[string]string, study simcore.Study) {
	t.Helper()
	values, shared := spaceOf(t, study), new(simcore.Shared)
	for number, mode := range append([]map[string]int{nil}, modes[study.Describe().Name]...) {
		base := simcore.Params{}
		for name := range values {
			base[name] = values[name][mode[name]]
		}
		for name, params := range values.around(base) {
			model, err := study.Prepare(t.Context(), params, shared)
			if err != nil {
				continue // A refusal stores nothing.
			}
			result, err := run(t, study, model)
			if err != nil {
				t.Fatalf("%s: %v", describe(study, params), err)
			}
			facts[fmt.Sprintf("mode %d, %s", number, name)] = checksum(result)
		}
	}
}

func TestAReaderChangesOnlyWithItsVersion(t *testing.T) {
	logs, _ := filepath.Glob("../../workloads/testdata/*.*")
	cases, _ := filepath.Glob("../../workloads/testdata/cases/*")
	facts := map[string]map[string]string{}
	for _, path := range slices.Concat(logs, cases) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		trace, err := workloads.Read(path, bytes.NewReader(content), workloads.ReadOptions{})
		if err != nil {
			continue // Some cases are refusals.
		}
		hash := sha256.New()
		fmt.Fprint(hash, trace.Records, trace.Precedents, trace.Details, trace.Origin)
		if workload, err := trace.Clean(workloads.CleanOptions{}); err == nil {
			fmt.Fprint(hash, workload.Jobs, workload.Processors)
		}
		if facts[trace.Reader] == nil {
			facts[trace.Reader] = map[string]string{}
		}
		facts[trace.Reader][filepath.Base(path)] = fmt.Sprintf("%.8x", hash.Sum(nil))
	}
	const readers = 10
	if len(facts) != readers {
		t.Errorf("the logs reach only %v", slices.Sorted(maps.Keys(facts)))
	}
	for reader := range facts {
		checkPinned(t, reader, facts[reader])
	}
}
