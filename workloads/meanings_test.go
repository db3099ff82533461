package workloads

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// each lists one thing of every record.
func each[T any](trace *Trace, of func(i int, r Record) T) string {
	var values []T
	for i, r := range trace.Records {
		values = append(values, of(i, r))
	}
	return fmt.Sprint(values)
}

func readWith(t *testing.T, text string, columns ...string) (*Trace, error) {
	t.Helper()
	return Read("log", strings.NewReader(text), chosen(t, columns...))
}

func TestEachColumnHasOneMeaning(t *testing.T) {
	const (
		inMinutes = "0 -1 600 2 -1; 60 -1 1200 2 -1; 120 -1 1800 4 -1"
		threeJobs = "0 0 100 4 200; 10 0 100 4 200; 20 80 100 4 200"
		grid      = "gwf 0 5 100 2 600; 60 5 200 4 600; 120 5 300 1 600"
		fixed     = "JobID    JobName              Submit    Elapsed AllocCPUS\n" +
			"----- ---------- ------------------- ---------- ---------\n"
	)
	for _, c := range []struct {
		text    string
		columns []string
		want    string
	}{
		{caseText(t, "duration-includes-wait.csv"), nil, "csv 0 600 100 16 -1; 3600 1200 200 16 -1; 7200 1800 300 16 -1"},
		{"submit,start,end,elapsed,cpus\n0,0,9,9,1\n1,1,9,8,1\n2,50,59,57,1\n", nil, "csv 0 0 9 1 -1; 1 0 8 1 -1; 2 48 9 1 -1"},
		{caseText(t, "bare.gwf"), nil, grid},
		{caseText(t, "named.gwf"), nil, grid},
		{strings.Replace(caseText(t, "named.gwf"), "# JobID", "JobID", 1), nil, grid},
		{strings.ReplaceAll(caseText(t, "bare.gwf"), "\t", "  "), nil, grid},
		{
			caseText(t, "htcondor-undefined.csv"), []string{"submit=QDate", "start=JobStartDate", "end=CompletionDate", "processors=RequestCpus"},
			"csv 0 10 100 1 -1; 20 -1 -1 1 -1; 40 10 200 2 -1",
		},
		{
			caseText(t, "microsecond-times.csv"), []string{"submit=submit_time (us)", "start=start_time (us)", "end=end_time (us)"},
			"csv 600 1 60 1 -1; 90000 1 60 1 -1; 200000 1 60 1 -1; 900000 1 60 1 -1",
		},
		{"submit,start,end,cpus\n1700000000000,1700000001,1700000061000000,1\n1700000002000,0,0,1\n", nil, "csv 0 1 60 1 -1; 2 -1 -1 1 -1"},
		{caseText(t, "no-size-no-hint.csv"), []string{"processors=gpu_num"}, "csv 0 -1 100 4 -1; 10 -1 100 8 -1; 20 -1 100 2 -1"},
		{
			caseText(t, "numeric-slurm-states.csv"), nil,
			"csv 0 10 30 4 3600; 100 10 30 4 3600; 200 10 30 4 3600; 300 10 60 4 60; 400 10 30 4 -1",
		},
		{caseText(t, "comment-names-bars.swf"), nil, "swf " + threeJobs},
		{caseText(t, "comment-names-commas.swf"), nil, "swf " + threeJobs},
		{"# submit, runtime, cpus are below\n# submit,runtime,cpus\ncpus,runtime,submit\n1,2,3\n", nil, "csv 3 -1 2 1 -1"},
		{"#cpus\truntime\tsubmit" + strings.Repeat("\tx", 15) + "\n1\t2\t3" + strings.Repeat("\t4", 15) + "\n", nil, "csv 3 -1 2 1 -1"},
		{caseText(t, "units-row.csv"), nil, "csv " + inMinutes},
		{caseText(t, "units-row-commented.csv"), nil, "csv " + inMinutes},
		{"submit;runtime;cpus\n# checked\n[date];(Hour);-\n2024-01-01;1,5;2\n", nil, "csv 0 -1 5400 2 -1"},
		{"submit,runtime,cpus\ns,ticks,\n0,2,1\n", []string{"runtime=runtime (min)"}, "csv 0 -1 120 1 -1"},
		{"submit,runtime,cpus\n,-,-\n0,2,1\n", nil, "csv 0 -1 2 1 -1"},
		{"submit,runtime,size_mb,nodes\n0,5,512,2\n", nil, "csv 0 -1 5 2 -1"},
		{"\ufeffsubmit,runtime,cpus\n0,5,1\n\ufeffsubmit,runtime,cpus\n1,5,1\n", nil, "csv 0 -1 5 1 -1; 1 -1 5 1 -1"},
		{"job_name,submit,runtime,cpus\ncaf\xe9,0,5,1\n", nil, "csv 0 -1 5 1 -1"},
		{fixed + "1     a日本\xe8\xaa+ 2024-03-04T09:00:00   00:10:00         4\n", nil, "sacct 0 -1 600 4 -1"},
	} {
		trace, err := readWith(t, c.text, c.columns...)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := trace.Format + " " + outline(trace); got != c.want {
			t.Errorf("%q gives %s, want %s", c.text, got, c.want)
		}
	}
	if rows := mustRead(t, caseText(t, "units-row-commented.csv")).Rows; rows != (Rows{Read: 3}) {
		t.Errorf("the units count as a row: %+v", rows)
	}
}

func TestWhereTwoReadingsRemainTheChoiceIsAskedFor(t *testing.T) {
	dates := "submit,runtime,cpus\n" + strings.Repeat("1700000000,5,1\n", 2000)
	for _, c := range [][2]string{
		{caseText(t, "microsecond-times.csv"), `--column "submit=submit_time (UNIT)" --column "start=start_time (UNIT)"`},
		{"submit,runtime,cpus\n1700000000,5,1\n1700000000000,5,1\n", "nor dates in one unit"},
		{dates + "1700000000000,5,1\n", "log:2002: malformed record: submit: 1700000000000 is not in the unit"},
		{"submit_ms,start,runtime,cpus\n1000,2000,5,1\n", `"start" has no unit`},
		{"submit,start,end,runtime,cpus\n0,1,601,10,1\n", `log:2: "runtime" gives 10 s and "end" less "start" gives 600 s`},
		{"submit,start,wait,runtime,cpus\n0,7200,2,10,1\n", `--column "wait=wait (min)"`},
		{"submit,start,end,cpus\n0,900,100,1\n", `log:2: "end" is before "start"`},
		{"submit,runtime,cpus\ns,ticks,\n0,2,1\n", `log:2: "ticks" under "runtime" is no unit`},
		{"submit,runtime_h,cpus\ns,min,\n0,2,1\n", "disagree"},
		{caseText(t, "latin1-partition.txt"), `log:2: malformed record: the name "g\xe9n" is not UTF-8`},
		{caseText(t, "bare.gwf") + "4\t5\n", "log:5: malformed record: 2 fields where GWF has 29"},
	} {
		if _, err := readWith(t, c[0]); !strings.Contains(fmt.Sprint(err), c[1]) {
			t.Errorf("%.200q gives %v, want %s", c[0], err, c[1])
		}
	}
	_, err := mustRead(t, caseText(t, "no-size-no-hint.csv")).Clean(CleanOptions{})
	if want := `the size was read from "cpu_num", and --column processors=NAME`; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAStateThatIsNotKnownIsUnknown(t *testing.T) {
	states := func(column string, cells ...string) string {
		return "submit,runtime,cpus," + column + "\n0,1,1," + strings.Join(cells, "\n0,1,1,") + "\n"
	}
	for text, want := range map[string]string{
		caseText(t, "numeric-slurm-states.csv"):             "[1 5 0 0 1]",
		caseText(t, "status-words-philly.csv"):              "[1 5 0]",
		caseText(t, "status-words-pai.csv"):                 "[1 0]",
		states("status", "Zombie", "TIMEOUT", "OUT_OF_ME+"): "[-1 0 0]",
		states("status", "1", "0", "5.0", "-1"):             "[1 0 5 -1]",
		states("state", "3", "3", "5"):                      "[1 1 0]",
		states("status", "4", "4", "3"):                     "[-1 -1 -1]",
		states("status", "0", "0", "1", "137"):              "[-1 -1 -1 -1]",
	} {
		if got := each(mustRead(t, text), func(_ int, r Record) int32 { return r.Status }); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestMemoryIsTheJobsUnlessItsNameSaysOtherwise(t *testing.T) {
	for text, want := range map[string]string{
		caseText(t, "memory-per-job.csv"):                             "[32768 16384 2048]",
		"submit,runtime,cpus,mem\n0,1,4,2G\n":                         "[2048]",
		"submit,runtime,cpus,mem_per_cpu_mb\n0,1,4,100\n":             "[400]",
		"submit,runtime,cpus,mem_gb,requested_memory\n0,1,4,9,1024\n": "[4]",
		"submit,runtime,cpus,mem\n0,1,4,2\n":                          "[0]",
	} {
		trace := mustRead(t, text)
		if got := each(trace, func(i int, _ Record) float64 { return trace.Details[i].Memory / 1024 }); got != want {
			t.Errorf("%q gives %s MB, want %s", text, got, want)
		}
	}
}

func TestAColumnOfWaitsIsNoQueue(t *testing.T) {
	if got := each(mustRead(t, caseText(t, "duration-includes-wait.csv")), func(_ int, r Record) int32 { return r.Queue }); got != "[-1 -1 -1]" {
		t.Errorf("the queues are %s", got)
	}
}

func TestARowOfNamesAboveSWFLosesNothing(t *testing.T) {
	named := caseText(t, "header-row.swf")
	_, bare, _ := strings.Cut(named, "\n")
	want := mustRead(t, bare).Records
	for _, text := range []string{named, strings.ReplaceAll(named, "\t", " ")} {
		if got := mustRead(t, text).Records; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if r := mustRead(t, strings.ReplaceAll(named, "\t", ",")).Precedents.Of(2); r.ID != 2 || r.ThinkTime != 50 {
		t.Errorf("between commas the job is %+v", r)
	}
	if r := mustRead(t, strings.ReplaceAll(caseText(t, "bare.gwf"), "siteA", "1")).Precedents.Of(2); r.ID != 0 {
		t.Errorf("a site was read as a preceding job: %+v", r)
	}
}

func TestSacctTellsArraysAndRequestsWithNoBound(t *testing.T) {
	trace := mustRead(t, strings.ReplaceAll("JobID|JobIDRaw|Timelimit|ReqMem|Submit|Elapsed|AllocCPUS\n"+
		"7_1|8|UNLIMITED|0n@7_2|7|Partition_Limit|1G@9|9||@10_1|10|00:01:00|0?@", "@", "|2024-03-04T09:00:00|00:01:00|1\n"))
	got := each(trace, func(i int, _ Record) string {
		return fmt.Sprint(trace.Details[i].Array, trace.Details[i].IsUnlimited, trace.Details[i].AsksAllMemory)
	})
	if want := "[1 true true 1 false false 0 false false 2 false false]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheNodesThatAJobRanOnAreKept(t *testing.T) {
	trace := mustRead(t, strings.ReplaceAll("JobID|NodeList|Submit|Elapsed|AllocCPUS\n1|n[1,3]@2|None assigned@", "@", "|2024-03-04T09:00:00|00:01:00|2\n"))
	if got := each(trace, func(i int, _ Record) string { return trace.Details[i].NodeList }); got != "[n[1,3] ]" {
		t.Errorf("the lists are %s", got)
	}
}

func FuzzGWF(f *testing.F) {
	f.Add("1 1100000000 5 100 2 -1 -1 2 600 -1 1 U1 G1 X1 Q1 -1 a a UNITARY" + strings.Repeat(" -1", 10) + "\n")
	f.Fuzz(readsBackAsWritten)
}

func BenchmarkReadTable(b *testing.B) {
	for name, text := range map[string]string{
		"csv": "job_id,user,submit,start,end,runtime,cpus,state\n" +
			strings.Repeat("1,ann,1700000000,1700000060,1700000660,600,4,COMPLETED\n", 50_000),
		"sacct": "JobID|User|Partition|State|Submit|Start|End|Elapsed|Timelimit|AllocCPUS\n" +
			strings.Repeat("1|ann|main|COMPLETED|2024-03-04T09:00:00|2024-03-04T09:01:00|2024-03-04T09:11:00|00:10:00|01:00:00|4\n", 50_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Read("log", strings.NewReader(text), ReadOptions{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
