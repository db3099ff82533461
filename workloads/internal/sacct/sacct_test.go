package sacct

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

const withSteps = `JobID|Submit|Elapsed|AllocCPUS|NNodes|NTasks|ReqMem|MaxRSS|AllocTRES
7.0|2024-03-04T09:00:00|00:00:05|4|2|4||2M|
7|2024-03-04T09:00:00|00:10:00|4|2||1000Mc||gres/gpu=2
7.batch|2024-03-04T09:00:00|00:10:00|2|1|1||400K|
8|2024-03-04T09:01:00|01:30|8|2||4Gn||
8|2024-03-04T09:01:00|01:30|8|2||4Gn||
9|2024-03-04T09:02:00|1-00:00:00|2|1||16G||`

func TestARowIsAJobAStepOrARepeat(t *testing.T) {
	jobs, log, err := entrytest.Read(t, false, read(withSteps))
	if err != nil || log.Steps != 2 || log.Repeats != 1 {
		t.Fatalf("got %+v: %v", log, err)
	}
	var got string
	for _, e := range jobs {
		got += fmt.Sprintln(e.ID, e.Runtime, e.GPUs, e.RequestedMemory/1024, e.UsedMemory)
	}
	if want := "7 600 2 1000 2048\n8 90 NaN 1024 NaN\n9 86400 NaN 8192 NaN\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAMissingColumnIsNamedWithTheCommand(t *testing.T) {
	_, _, err := entrytest.Read(t, false, read("JobID|Elapsed|AllocCPUS\n1|00:00:05|1"))
	if !strings.Contains(fmt.Sprint(err), "no column Submit; run: sacct") {
		t.Errorf("got %v", err)
	}
}

func FuzzEveryRowIsCounted(f *testing.F) {
	f.Add(withSteps)
	f.Fuzz(func(t *testing.T, text string) { _, _, _ = entrytest.Read(t, true, read(text)) })
}
