package batsim

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/entry/entrytest"
)

func withJobs(jobs string) string {
	return `{"nb_res": 4, "profiles": {"a": {"type": "delay", "delay": 20}, "b": {"type": "composed", "repeat": 3, "seq": ["a", "a"]},
		"loop": {"type": "composed", "seq": ["loop"]}, "p": {"type": "parallel"}},
		"jobs": ` + jobs + "}"
}

func read(text string) func(*entry.Log) error {
	return func(log *entry.Log) error { return Read(log, []byte(text)) }
}

const twoJobs = `[{"id": "w!1", "subtime": 2, "res": 3, "profile": "b"}, {"id": 2, "subtime": 3, "res": 1, "profile": "p"}]`

func TestARuntimeIsTheSumOfItsDelays(t *testing.T) {
	jobs, log, err := entrytest.Read(t, false, read(withJobs(twoJobs)))
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(log.Processors, jobs[0].ID, jobs[0].Runtime, jobs[1].Runtime, log.Warnings)
	if !strings.HasPrefix(got, "4 1 120 NaN [1 of 2 jobs have a profile that is no delay") {
		t.Errorf("got %s", got)
	}
}

func TestABadWorkloadIsRefusedByLineAndCause(t *testing.T) {
	for jobs, want := range map[string]string{
		`[{"subtime": 0, "res": 1, "profile": "loop"}]`:      "holds itself",
		`[{"subtime": 0, "res": 1, "profile": "p"}]`:         "all jobs have a profile that is no delay",
		"[\n\n" + `{"id": 9, "subtime": 0, "profile": "a"}]`: `log:5: malformed record: job "9" has no subtime or no res`,
		`{"subtime": 0}`:      "has no list of jobs",
		"[\n," + `"subtime"]`: "log:4: this Batsim workload cannot be read",
	} {
		if _, _, err := entrytest.Read(t, false, read(withJobs(jobs))); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzEveryRowIsCounted(f *testing.F) {
	f.Add(withJobs(twoJobs))
	f.Fuzz(func(t *testing.T, text string) { _, _, _ = entrytest.Read(t, true, read(text)) })
}
