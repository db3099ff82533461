package gridengine

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/entry/entrytest"
)

// forms has one job as each form of accounting writes it. Its name and its category hold colons.
var forms = []struct {
	newReader func(*entry.Log) entry.Reader
	text      string
}{
	{NewAccountingReader, "all.q:n1:staff:ann:a:b:7:sge:0:1709542800:1709542860:1709543460:0:0:600" + strings.Repeat(":0", 17) +
		":bio:dept:mpi:4:0:0:0:0:-l h_rt=1:00:00,h_vmem=2G:0:NONE:4194304:0:0"},
	{NewJSONReader, `{"job_number":7,"job_name":"a:b","owner":"ann","project":"bio","submission_time":1709542800000000,"slots":4,` +
		`"start_time":1709542860000000,"failed":0,"exit_status":0,"category":"-l h_rt=3600,h_vmem=2G",` +
		`"usage":{"rusage":{"ru_wallclock":600},"eusage":{"maxvmem":4194304}}}`},
	{NewQacctReader, "qname all.q\nowner ann\nproject bio\njobname a:b\njobnumber 7\nqsub_time Mon Mar  4 09:00:00 2024\n" +
		"start_time Mon Mar  4 09:01:00 2024\nslots 4\nfailed 0\nexit_status 0\nru_wallclock 600s\nmaxvmem 4.000MB\n" +
		"category -l h_rt=3600,h_vmem=2G"},
}

func TestEveryFormGivesTheSameJob(t *testing.T) {
	for _, form := range forms {
		jobs, _, err := entrytest.Read(t, false, entrytest.Lines(form.newReader, form.text))
		if err != nil || len(jobs) != 1 {
			t.Fatalf("%.30q gives %d jobs: %v", form.text, len(jobs), err)
		}
		e := jobs[0]
		got := fmt.Sprintln(e.ID, e.Executable, e.Account, e.Wait, e.Runtime, e.RequestedTime, e.Processors, e.UsedMemory, e.RequestedMemory/1024)
		if want := "7 a:b bio 60 600 3600 4 1024 2048\n"; got != want || e.Status != entry.StatusCompleted {
			t.Errorf("%.30q gives %swant %s", form.text, got, want)
		}
	}
}

func TestSoftRequestsBindNothing(t *testing.T) {
	got := hardRequests("-l h_rt=60 -soft -l h_vmem=9G -hard -l gpu=2")
	if !maps.Equal(got, map[string]string{"h_rt": "60", "gpu": "2"}) {
		t.Errorf("got %v", got)
	}
}

func FuzzEveryRowIsCounted(f *testing.F) {
	for _, form := range forms {
		f.Add(form.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, form := range forms {
			_, _, _ = entrytest.Read(t, true, entrytest.Lines(form.newReader, text))
		}
	})
}
