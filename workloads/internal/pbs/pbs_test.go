package pbs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/internal/entry/entrytest"
)

const ended = `03/04/2024 09:11:00;E;7.s;user=ann account="a b" jobname=two words ctime=1709542700 etime=1709542800 start=1709542860 ` +
	`exec_vnode=(a:ncpus=2:ngpus=1)+(b:ncpus=2) Resource_List.mem=8gb Resource_List.walltime=01:00:00 end=1709543460 Exit_status=0`

func TestOnlyAnEndIsAJob(t *testing.T) {
	text := "03/04/2024 09:00:00;Q;7.s;queue=q\n" + ended + "\n" + ended + "\n03/04/2024 09:12:00;S;8.s;user=bob"
	jobs, log, err := entrytest.Read(t, false, entrytest.Lines(NewReader, text))
	if err != nil || len(jobs) != 1 || log.Events != 2 || log.Repeats != 1 || !strings.Contains(log.Warnings[0], "1 job is queued") {
		t.Fatalf("got %d jobs from %+v: %v", len(jobs), log, err)
	}
	e := jobs[0]
	got := fmt.Sprintln(e.ID, e.Account, e.Executable, e.Wait, e.Runtime, e.RequestedTime, e.Processors, e.GPUs, e.RequestedMemory/1024)
	if want := "7 a b two words 60 600 3600 4 1 2048\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestEachDialectsListOfHostsAddsUp(t *testing.T) {
	for _, c := range []struct{ got, want total }{
		{sumHosts("a/0*4+b/1*4"), total{2, 8, 0}},
		{sumHosts("a/0+a/1"), total{1, 2, 0}},
		{sumHosts("a/0-3,6"), total{1, 5, 0}},
		{sumChunks("2:ncpus=8:ngpus=1+1:ncpus=4", 1), total{3, 20, 2}},
		{sumChunks("3:ppn=2", 1), total{3, 6, 0}},
		{sumChunks("(17:ncpus=8)+(18:ncpus=8)", 0), total{2, 16, 0}},
	} {
		if c.got != c.want {
			t.Errorf("got %+v, want %+v", c.got, c.want)
		}
	}
}

func FuzzEveryRowIsCounted(f *testing.F) {
	f.Add(ended)
	f.Fuzz(func(t *testing.T, text string) { _, _, _ = entrytest.Read(t, true, entrytest.Lines(NewReader, text)) })
}
