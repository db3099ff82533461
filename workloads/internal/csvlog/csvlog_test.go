package csvlog

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/entry/entrytest"
	"github.com/gridsweep/gridsweep/workloads/internal/table"
)

func read(text string) func(*entry.Log) error {
	return func(log *entry.Log) error {
		first, body, _ := strings.Cut(text, "\n")
		header := table.FindHeader(first, table.Choices{})
		if header == nil {
			return errors.New("no header")
		}
		if err := Check(header); err != nil {
			return err
		}
		return table.Read(log, header, table.TextRows(header, body+"\n", 2), New(log))
	}
}

const onNodes = "job_id;submit;runtime (min);nodes\n7;0;1,5;2\n7.0;0;1;2\n8.1;5;2;3\nTotal;;4,5;"

func TestNodesStandForProcessorsAndStepsAndTotalsAreNoJobs(t *testing.T) {
	jobs, log, err := entrytest.Read(t, false, read(onNodes))
	if err != nil || len(jobs) != 2 || log.Steps != 1 || log.Remarks != 1 {
		t.Fatalf("got %d jobs from %+v: %v", len(jobs), log, err)
	}
	got := fmt.Sprint(jobs[0].Runtime, jobs[0].Processors, jobs[1].Runtime, jobs[1].Processors, log.Warnings)
	if want := "90 2 120 3 [no column gives processors, so each node counts as one]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnUnusableTableSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		"submit,user\n0,a":                  "no column is named runtime (or start and end) or processors",
		"submit,runtime,cpus\n45300.25,5,1": "a spreadsheet's day numbers",
		"submit,runtime,cpus\n0,5,1\n1,x,1": "log:3: malformed record: runtime",
	} {
		if _, _, err := entrytest.Read(t, false, read(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzEveryRowIsCounted(f *testing.F) {
	f.Add(onNodes)
	f.Fuzz(func(t *testing.T, text string) { _, _, _ = entrytest.Read(t, true, read(text)) })
}
