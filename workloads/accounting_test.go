package workloads

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/datatest"
)

// brief writes each record as submit, wait, runtime, processors, limit, requested and used memory, status and user.
func brief(trace *Trace) string {
	text := trace.Format
	for _, r := range trace.Records {
		text += fmt.Sprintf(" [%v %v %v %v %v %.0f %.0f %v %v]",
			r.Submit, r.Wait, r.Runtime, r.Processors, r.RequestedTime, r.RequestedMemory, r.UsedMemory, r.Status, r.User)
	}
	return text
}

const parsable = `JobID|JobName|User|State|Submit|Start|Elapsed|Timelimit|AllocCPUS|NNodes|ReqMem|MaxRSS
7|a|ann|COMPLETED|2024-01-31T23:59:00|2024-02-01T00:00:00|1-00:00:05|2-00:00:00|4|2|1000Mc|
7.batch|batch||COMPLETED|2024-02-01T00:00:00|2024-02-01T00:00:00|1-00:00:05||2|1|1000Mc|400K
7.0|a||COMPLETED|2024-02-01T00:00:00|2024-02-01T00:00:00|00:00:05||4|2|1000Mc|2M
8_1|b|bob|CANCELLED by 5|2024-02-01T00:00:00|2024-02-01T00:00:00|01:30|UNLIMITED|8|2|4Gn|
8_[2-9]|b|bob|PENDING|2024-02-01T00:00:00|Unknown|00:00:00|Partition_Limit|8|2|16G|
9|c|ann|RUNNING|2024-02-01T00:01:00|2024-02-01T00:01:00|00:10:00|00:30:00|1|1|2147486648Mn|
`

const parsableJobs = "sacct [0 60 86405 4 172800 1024000 512 1 1] [60 0 90 8 -1 1048576 -1 5 2] " +
	"[60 -1 -1 8 -1 2097152 -1 -1 2] [120 0 -1 1 1800 3072000 -1 -1 1]"

// eachRow rewrites the cells of every line.
func eachRow(change func(row int, cells []string) string) string {
	var text string
	for row, line := range strings.Split(strings.TrimSpace(parsable), "\n") {
		text += change(row, strings.Split(line, "|")) + "\n"
	}
	return text
}

func fixedWidth(row int, cells []string) string {
	var line, dashes string
	for i, cell := range cells {
		width := []int{12, 10, 9, 10, 19, 19, 10, 10, 10, 8, 12, 10}[i]
		if len(cell) > width {
			cell = cell[:width-1] + "+"
		}
		line, dashes = line+fmt.Sprintf("%*s ", width, cell), dashes+strings.Repeat("-", width)+" "
	}
	if row == 0 {
		return line + "\n" + dashes
	}
	return line
}

func TestSacctReadsTheSameInEveryLayout(t *testing.T) {
	for name, text := range map[string]string{
		"parsable2": parsable, "gzip": packed(parsable), "fixed width": eachRow(fixedWidth),
		"parsable":           strings.ReplaceAll(parsable, "\n", "|\r\n"),
		"other delimiter":    strings.ReplaceAll(parsable, "|", ";|;"),
		"from a spreadsheet": "Our cluster\n\n" + strings.NewReplacer("|", ",", "2024-01-31T", "31/01/2024 ", "2024-02-01T", "01/02/2024 ").Replace(parsable),
		"another order":      eachRow(func(_ int, cells []string) string { return strings.Join(append(cells[5:], cells[:5]...), "|") }),
		"a name with a bar":  strings.ReplaceAll(parsable, "|b|", "|b|c|"),
		"queried twice":      "$ sacct -P\n" + parsable + parsable,
	} {
		if got := brief(mustRead(t, text)); got != parsableJobs {
			t.Errorf("%s gives\n%s, want\n%s", name, got, parsableJobs)
		}
	}
}

func TestCSVReadsTheSameAsSpreadsheetsSaveIt(t *testing.T) {
	const want = "csv [0 -1 90 4 3600 -1 -1 -1 1] [1800 -1 1230 2 -1 -1 -1 -1 2]"
	for _, text := range []string{
		"submit,runtime,processors,requested_time,user\n0,90,4,3600,ann\n1800,1230,2,,bob\n",
		"\ufeffJobs of 2024;;\r\n\r\nUser;Submit Time;Run time (min);CPUs;Walltime [h]\r\n\"a;n\";13.01.2024 10:00;1,5;4;1\r\nbob;13.01.2024 10:30;20,5;2;n/a\r\n;;;;\r\n",
		"arrival\tduration\tcores\testimate\towner\n1/13/24 11:45 PM\t0:01:30\t4\t1:00:00\tx\n1/14/24 12:15 AM\t0:20:30\t2\t-1\ty\n",
		"#submit,walltime,nodes,uid,time_limit\n1700000000000,90,4,1001,3600\n1700001800000,\"1,230\",2.0,1000,\n",
		"submit,runtime,size,user,reqtime\n2024-03-01T10:00:00+01:00,90,4,a,3600\n2024-03-01 09:30:00Z,1230,2,b,\nTotal,1320,6\n",
	} {
		if got := brief(mustRead(t, text)); got != want {
			t.Errorf("%q gives\n%s, want\n%s", text, got, want)
		}
	}
}

const accountingLine = "q:host:g:ann:sim:5:sge:0:1500000000:1500000010:1500000110:0:0:100:1:1:4000:0:0:0:0:0:0:0:0:0:0:0:0:0:0:p:d:mpi:4:0:1:1:1:" +
	"-l h_rt=3600,h_vmem=2G -pe mpi 4:0:NONE:8192000:0:0\n"

func TestGridEngineReadsTheSameInEveryLayout(t *testing.T) {
	const want = " [0 10 100 4 3600 2097152 2000 1 1]"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(accountingLine) }
	inMilliseconds := with("1500000000", "1500000000000", "1500000010", "1500000010000", ":100:", ":100.000:", "\n", ":x:y\n")
	const qacct = "=======\nqname q\nowner ann\njobnumber 5\nqsub_time Sat Sep  7 14:40:00 2019\nstart_time Sat Sep  7 14:40:10 2019\n" +
		"slots 4\nfailed 0    \nexit_status 0\nru_wallclock 100s\nmaxvmem 8000.000KB\n" +
		"category -l h_rt=3600,mem_free=2G\nTotal System Usage\n"
	for text, format := range map[string]string{
		"# Version: 8.1.9\n" + accountingLine + with("NONE", "1.node"): "sge",
		with(":4000:", ":8000:", ":8192000:", ":500000:"):              "sge",
		with("3600", "1:00:00"):                                        "sge",
		inMilliseconds:                                                 "sge",
		qacct:                                                          "qacct",
	} {
		if got := brief(mustRead(t, text)); got != format+want {
			t.Errorf("%q gives\n%s, want\n%s", text, got, format+want)
		}
	}
}

func TestAnUnusableLogSaysWhatToDo(t *testing.T) {
	for text, want := range map[string]string{
		"JobID|JobName|AllocCPUS|State\n1|a|1|COMPLETED\n":      "log:1: this sacct output has no column Submit or Elapsed; run: sacct --allusers",
		strings.SplitN(parsable, "\n", 2)[1]:                    "sacct output with no header",
		strings.Replace(parsable, "01:30", "soon", 1):           `log:5: malformed record: Elapsed: "soon" is not a number`,
		parsable + "10|d\n":                                     "log:8: malformed record: 2 cells where the header has 12",
		"submit,user\n1,a\n":                                    "log:1: no column is named runtime (or start and end) or processors",
		"submit,runtime,cpus\n01/02/2024 10:00,5,1\n":           `log:2: malformed record: submit: "01/02/2024 10:00" could have the day or the month first`,
		"submit,runtime,cpus\n45300.25,5,1\n":                   "look like a spreadsheet's day numbers",
		"id,submit,runtime,cpus\nunits,,,\n":                    "log:2: malformed record: the row has no submit time",
		"submit,runtime,cpus\n0,01:30,1\n":                      "could be hours and minutes",
		"submit,runtime,cpus\n0,5,1.5\n":                        "log:2: malformed record: 1.5 is no number of processors",
		"\nsubmit,runtime,cpus\n0,5,1\n0,5,5,1\n":               "log:4: malformed record: 4 cells where the header has 3",
		accountingLine + accountingLine[:60]:                    "log:2: malformed record: 13 fields",
		strings.Replace(accountingLine, "mpi:4", "mpi:four", 1): `log:1: malformed record: slots: "four" is not a number`,
	} {
		if _, err := Read("log", strings.NewReader(text), ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRealAccountingFilesGiveTheirJobs(t *testing.T) {
	check := func(path, want string) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		trace, w := mustRead(t, string(text)), mustClean(t, string(text), CleanOptions{})
		if got := fmt.Sprintf("%s: %d records, %d jobs", trace.Format, len(trace.Records), len(w.Jobs)); got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
	check("testdata/sacct-parsable2.txt", "sacct: 11 records, 9 jobs")
	check("testdata/qacct.txt", "qacct: 6 records, 4 jobs")
	check(datatest.Path(t, "accounting/sacct-slurm2sql.txt"), "sacct: 2 records, 1 jobs")
	check(datatest.Path(t, "accounting/sge-wynton.accounting"), "sge: 1000 records, 938 jobs")
}

func FuzzSacct(f *testing.F) {
	f.Add(parsable)
	f.Add(eachRow(fixedWidth))
	f.Fuzz(readsBackAsWritten)
}

func FuzzGridEngine(f *testing.F) {
	f.Add(accountingLine)
	f.Add("qname q\nqsub_time 12/25/2026 05:40:43.123\nslots 1\nru_wallclock 5\nru_maxrss 4.6KB\n")
	f.Fuzz(readsBackAsWritten)
}

func FuzzCSV(f *testing.F) {
	f.Add("title\nsubmit;start;end;cpus;memory (MB)\n13.01.2024 10:00;13.01.2024 10:01;14.01.2024;4;1,5\n")
	f.Fuzz(readsBackAsWritten)
}
