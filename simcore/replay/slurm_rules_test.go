package replay_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// underSlurm gives parameters files of a folder in testdata, as pairs of names.
func underSlurm(t *testing.T, folder string, pairs ...string) simcore.Params {
	t.Helper()
	params := simcore.Params{"policy": simcore.Text("slurm")}
	for pair := range slices.Chunk(pairs, 2) {
		file, err := simcore.HashFile(filepath.Join("testdata", folder, pair[1]))
		if err != nil {
			t.Fatal(err)
		}
		params[pair[0]] = simcore.FileValue(pair[1], file)
	}
	return params
}

const sacctHeader = "JobID|User|Account|Partition|QOS|Submit|Elapsed|Timelimit|NNodes|AllocCPUS|AllocTRES\n"

// hourJobs is a log of jobs that come at once, and hold one CPU for an hour.
func hourJobs(t *testing.T, count int) simcore.Params {
	t.Helper()
	log := sacctHeader
	for i := range count {
		log += fmt.Sprintf("%d|u1|acct|batch|normal|2024-01-01T00:00:00|01:00:00|01:00:00|1|1|\n", i+1)
	}
	return simcore.Params{"trace": studytest.Log(t, log)}
}

func jobColumn(result simcore.Result, name string) []float64 {
	return studytest.Numbers(result.Records["jobs"], name)
}

func warningsOf(t *testing.T, layers ...simcore.Params) string {
	t.Helper()
	model, err := studytest.Prepare(t, replay.Study{}, layers...)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(model.Warnings, "\n")
}

func TestAsManyJobsStartAtOnceAsUnderSlurm(t *testing.T) {
	const memory, limits = "default-and-whole-node-memory", "limit-precedence"
	for _, c := range []struct {
		folder string
		files  []string
		want   int
	}{
		{"core-spec-count", nil, 14},
		{memory, []string{"trace", "sacct.txt"}, 2},
		{memory, []string{"trace", "whole_node.txt", "machine", "no_default.conf"}, 1},
		{memory, []string{"trace", "whole_node.txt"}, 1},
		{limits, []string{"qos", "two_qos.qos", "accounts", "two_qos.assoc"}, 8},
		{limits, []string{"qos", "qos_over_assoc.qos", "accounts", "qos_over_assoc.assoc"}, 8},
		{limits, []string{"qos", "over_part_qos.qos", "accounts", "over_part_qos.assoc"}, 8},
		{limits, []string{"qos", "max_jobs_pa.qos", "accounts", "max_jobs_pa.assoc"}, 8},
		{"name-case-and-unknown-qos", []string{"trace", "sacct.txt", "qos", "qos.txt"}, 2},
		{"node-limit-distinct-nodes", []string{"qos", "qos.txt"}, 16},
	} {
		files := underSlurm(t, "rules/"+c.folder, append([]string{"machine", "slurm.conf"}, c.files...)...)
		result := studytest.Run(t, replay.Study{}, hourJobs(t, 16), files)
		early := slices.DeleteFunc(jobColumn(result, "start"), func(start float64) bool { return start > 600 })
		if len(early) != c.want || result.Metrics["dropped_count"] > 0 {
			t.Errorf("%s %v: %d start at once, want %d; %v are dropped", c.folder, c.files, len(early), c.want, result.Metrics["dropped_count"])
		}
	}
}

func TestALongArrayDoesNotUseUpABackfillCycle(t *testing.T) {
	log := sacctHeader
	for i := range 600 {
		log += fmt.Sprintf("100_%d|u1|acct|batch|normal|2024-01-01T00:00:00|01:00:00|01:00:00|1|8|\n", i)
	}
	log += "800|u2|acct|batch|normal|2024-01-01T00:01:00|00:01:00|00:02:00|1|1|\n"
	params := underSlurm(t, "rules/array-backfill-depth", "machine", "slurm.conf")
	params["trace"] = studytest.Log(t, log)
	if start := jobColumn(studytest.Run(t, replay.Study{}, params), "start")[600]; start > 60+30 {
		t.Errorf("the small job starts at %v", start)
	}
}

func TestSlurmKillsAJobAtItsLimitAsOtherPoliciesDo(t *testing.T) {
	log := underSlurm(t, "rules/overrun-ignored", "trace", "jobs.swf")
	studytest.Expect(t, studytest.Run(t, replay.Study{}, log), 0, map[string]float64{"mean_wait": 495})
	allowed := studytest.Run(t, replay.Study{}, log, simcore.Params{"overrun": simcore.Text("allow")})
	studytest.Expect(t, allowed, 0, map[string]float64{"mean_wait": 2495})
}

func TestWithNoMainSchedulerOnlyBackfillStartsJobs(t *testing.T) {
	params := underSlurm(t, "rules/sched-interval-off", "trace", "sacct.txt", "machine", "slurm.conf")
	starts := jobColumn(studytest.Run(t, replay.Study{}, params), "start")
	for i := 1; i < len(starts); i++ {
		if gap := starts[i] - starts[i-1] - 610; math.Abs(gap-290) > 1e-6 {
			t.Errorf("job %d starts %v s after the one before ends", i+1, gap)
		}
	}
}

func TestAJobWithNoLimitIsPlannedAsSlurmPlansIt(t *testing.T) {
	const folder = "rules/unlimited-time-limit"
	unlimited := underSlurm(t, folder, "trace", "sacct.txt", "machine", "slurm.conf")
	result := studytest.Run(t, replay.Study{}, unlimited)
	if start, planned := jobColumn(result, "start")[2], jobColumn(result, "predicted_time")[2]; start < 7200 || planned != 365*86400 {
		t.Errorf("the unlimited job starts at %v, planned for %v s", start, planned)
	}
	if warnings := warningsOf(t, unlimited); strings.Contains(warnings, "requested time") {
		t.Errorf("it is not planned by its runtime, but: %s", warnings)
	}
	byDefault := underSlurm(t, folder, "machine", "default_time.conf")
	byDefault["trace"] = studytest.Log(t, strings.Replace(testdata(t, folder, "sacct.txt"), "UNLIMITED", "", 1))
	result = studytest.Run(t, replay.Study{}, byDefault)
	if start, planned := jobColumn(result, "start")[2], jobColumn(result, "predicted_time")[2]; start > 20+30 || planned != 600 {
		t.Errorf("the job with no limit starts at %v, planned for %v s", start, planned)
	}
}

func TestWhatIsNotModelledIsNamed(t *testing.T) {
	settings := underSlurm(t, "rules/silently-ignored-settings", "machine", "slurm.conf", "qos", "qos.txt")
	settings["accounts"] = studytest.Log(t, "Account|User|GrpJobsAccrue|MaxSubmit|Novelty\nacct|u1|1|9|1\n")
	settings["slurm_conf"] = simcore.Text("Epilog=/etc/clean\nPartitionName=kind Nodes=n1 GraceTime=60 Hidden=YES")
	warnings := warningsOf(t, hourJobs(t, 2), settings)
	for _, word := range []string{
		"a100", "billing", "MaxTRESRunMins", "Relative", "LimitFactor", "MaxJobsAccruePU", "NoReserve", "OverTimeLimit", "PreemptMode",
		"CR_Memory", "AccountingStorageTRES", "GrpJobsAccrue", "Novelty", "Epilog", "GraceTime",
	} {
		if !strings.Contains(warnings, word) {
			t.Errorf("%s is not named in %s", word, warnings)
		}
	}
	if strings.Contains(warnings, "MaxSubmit") || strings.Contains(warnings, "Hidden") {
		t.Errorf("a harmless setting is named in %s", warnings)
	}
	names := underSlurm(t, "rules/name-case-and-unknown-qos", "trace", "sacct.txt", "machine", "slurm.conf", "qos", "qos.txt")
	if warnings := warningsOf(t, names); !strings.Contains(warnings, "lacks the QOS retired, whose") {
		t.Errorf("the unknown QOS is not named in %s", warnings)
	}
}

func TestALineOfSpecTurnsPreemptionOn(t *testing.T) {
	const log = sacctHeader + "1|a|x|low|slow|2024-01-01T00:00:00|00:16:40|01:00:00|1|4|\n2|b|x|high|fast|2024-01-01T00:01:40|00:00:50|01:00:00|1|4|\n"
	base := simcore.Params{"policy": simcore.Text("slurm"), "trace": studytest.Log(t, log)}
	const site = "NodeName=n1 CPUs=4\nPartitionName=low Nodes=n1\nPartitionName=high Nodes=n1"
	byPartition := simcore.Params{"machine": studytest.Log(t, site+" PriorityTier=2")}
	byQOS := simcore.Params{"machine": studytest.Log(t, site), "qos": studytest.Log(t, "Name|Priority\nslow|1\nfast|2\n")}
	for mode, want := range map[string]string{
		"off": "[1000 1050] 0 0", "cancel": "[100 150] 1 1", "requeue": "[1221 150] 1 0", "suspend": "[1050 150] 1 0",
	} {
		for _, by := range []simcore.Params{byPartition, byQOS} {
			result := studytest.Run(t, replay.Study{}, base, by, simcore.Params{"preempt_mode": simcore.Text(mode)})
			if got := fmt.Sprint(jobColumn(result, "finish"), result.Metrics["preemption_count"], result.Metrics["cancelled_count"]); got != want {
				t.Errorf("%s gives %s, want %s", mode, got, want)
			}
		}
	}
	if warnings := warningsOf(t, base, byQOS, simcore.Params{"preempt_mode": simcore.Text("suspend")}); !strings.Contains(warnings, "take turns") {
		t.Errorf("the warnings are %s", warnings)
	}
	futile := simcore.Params{"machine": studytest.Log(t, site), "preempt_mode": simcore.Text("cancel")}
	if warnings := warningsOf(t, base, futile); !strings.Contains(warnings, "no job may pre-empt another") {
		t.Errorf("the warnings are %s", warnings)
	}
}

func testdata(t *testing.T, folder, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A course is when a job first started and last ended, in seconds from the first submission.
type course struct{ start, end float64 }

// recording returns the jobs of a run of real Slurm as they were submitted, and what became of each.
// A job's name is the seconds that it needs, and a requeued one has a row for each try.
func recording(t *testing.T, folder string) (log string, courses []course) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(testdata(t, folder, "sacct.txt")), "\n")
	header := strings.Split(lines[0], "|")
	at := func(name string) int { return slices.Index(header, name) }
	var rows [][]string
	for _, line := range lines[1:] {
		rows = append(rows, strings.Split(line, "|"))
	}
	slices.SortStableFunc(rows, func(a, b []string) int { return strings.Compare(a[at("Submit")], b[at("Submit")]) })
	origin, _ := time.Parse("2006-01-02T15:04:05", rows[0][at("Submit")])
	seconds := func(text string) float64 {
		date, err := time.Parse("2006-01-02T15:04:05", text)
		if err != nil {
			t.Fatal(err)
		}
		return date.Sub(origin).Seconds()
	}
	var ids []string
	log = lines[0] + "\n"
	for _, row := range rows {
		if i := slices.Index(ids, row[0]); i >= 0 {
			courses[i].end = seconds(row[at("End")])
			continue
		}
		ids = append(ids, row[0])
		courses = append(courses, course{seconds(row[at("Start")]), seconds(row[at("End")])})
		needed, _ := strconv.Atoi(row[at("JobName")])
		row[at("Elapsed")] = fmt.Sprintf("00:%02d:%02d", needed/60, needed%60)
		log += strings.Join(row, "|") + "\n"
	}
	return log, courses
}

// In these runs a wrong rule moves some job by 8 s or more. Slurm takes a second or two to see that a job has ended.
func TestArraysLimitsAndPreemptionGoAsUnderRealSlurm(t *testing.T) {
	const latency = 4
	for _, name := range []string{"arrays", "limits", "preempt-partition", "preempt-qos", "suspend-partition", "suspend-qos"} {
		folder := "recorded/" + name
		log, want := recording(t, folder)
		params := underSlurm(t, folder, "machine", "slurm.conf", "qos", "qos.txt", "accounts", "assoc.txt")
		params["trace"] = studytest.Log(t, log)
		result := studytest.Run(t, replay.Study{}, params)
		starts, ends := jobColumn(result, "start"), jobColumn(result, "finish")
		var worst float64
		for i, real := range want {
			off := max(math.Abs(starts[i]-real.start), math.Abs(ends[i]-real.end))
			worst = max(worst, off)
			if off > latency {
				t.Errorf("%s: job %d runs from %.0f to %.0f, and under Slurm %v", name, i+1, starts[i], ends[i], real)
			}
		}
		t.Logf("%s: %d jobs, within %.1f s", name, len(want), worst)
		if warnings := warningsOf(t, params); strings.Contains(warnings, "not modelled") {
			t.Errorf("%s: %s", name, warnings)
		}
	}
}
