package slurm

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	squeue = `7_10|PENDING|main|50|0|1|0:00|1:00:00||Resources|a|b
7_2|PENDING|main|50|0|1|0:00|1:00:00||Resources|two
lines
7_0|RUNNING|main|90|0|4|1-02:03:04|UNLIMITED|n1|None|x
`
	sinfo = `main*|up|mixed|1/3/0/4|2:00:00|10:00|EXCLUSIVE|4
main*|up|idle*|0/4/0/4|2:00:00|10:00|EXCLUSIVE|1
main*|up|idle~|0/2/0/2|2:00:00|10:00|EXCLUSIVE|2+
old|up|drained|0/0/4/4|infinite|n/a|NO|4
`
)

func TestJobsComeInTheOrderThatTheyWillStart(t *testing.T) {
	jobs := parseJobs(squeue)
	if len(jobs) != 3 || jobs[0].Elapsed != 93784*time.Second || jobs[0].Limit != 0 || jobs[2].ID != "7_10" || jobs[2].Name != "a|b" {
		t.Fatalf("the jobs are %+v", jobs)
	}
}

func TestOnlyNodesInServiceCount(t *testing.T) {
	want := []Partition{{
		Name: "main", Default: true, State: "up", CPUs: 6, Idle: 5, Nodes: true,
		TimeLimit: 2 * time.Hour, DefaultTime: 10 * time.Minute, Exclusive: true, NodeCPUs: 2,
	}, {Name: "old", State: "up"}}
	if got := parsePartitions(sinfo); !slices.Equal(got, want) {
		t.Errorf("the partitions are %+v", got)
	}
}

func TestScontrolTellsTheExclusivePartitionsThatSinfoDoesNot(t *testing.T) {
	partitions := []Partition{{Name: "whole"}, {Name: "shared"}, {Name: "private"}}
	markExclusive(partitions, "PartitionName=shared Exclusive=NO\nPartitionName=whole OverSubscribe=NO Exclusive=NODE State=UP\n"+
		"PartitionName=private Exclusive=USER\n")
	if !partitions[0].Exclusive || partitions[1].Exclusive || partitions[2].Exclusive {
		t.Errorf("the partitions are %+v", partitions)
	}
}

func TestTheClusterThatSbatchNamesIsKept(t *testing.T) {
	for output, want := range map[string]Submission{
		"12\n": {"12", ""}, "a notice\n12;big-2\n": {"12", "big-2"}, "Submitted batch job 12 on cluster big\n": {"12", "big"},
	} {
		if got, err := parseSubmission(output); err != nil || got != want {
			t.Errorf("%q gives %+v (%v)", output, got, err)
		}
	}
}

func TestReasonsTellAWaitThatEndsFromOneThatDoesNot(t *testing.T) {
	for want, reasons := range map[string][]string{
		"never": {"PartitionTimeLimit", "QOSMaxWallDurationPerJobLimit", "AssocMaxCpuPerJobLimit", "QOSMinGRES", "QOSMaxMemoryPerNode"},
		"stuck": {"PartitionNodeLimit", "JobHeldAdmin", "AssocGrpCPUMinutesLimit", "ReqNodeNotAvail, UnavailableNodes:n1"},
		"launch": {
			"launch failed requeued held", "launch_failed_requeued_held",
			"launch failure limit exceeded requeued held", "user env retrieval failed requeued held",
		},
		"": {"Resources", "Priority", "JobHeldUser", "QOSMaxJobsPerUserLimit", "QOSMaxCpuPerUserLimit", "AssocMaxJobsLimit", "Dependency"},
	} {
		for _, reason := range reasons {
			job := Job{State: "PENDING", Reason: reason}
			if job.NeverStarts() != (want == "never") || job.Stuck() != (want == "stuck") || job.LaunchFailed() != (want == "launch") {
				t.Errorf("%s is not taken for %q alone", reason, want)
			}
		}
	}
}

func TestTimesAreReadAsSbatchReadsThem(t *testing.T) {
	for text, want := range map[string]time.Duration{"90": 5400, "2:30": 150, "1:02:03": 3723, "2-12": 216000, "1-0:30": 88200} {
		if got, err := ParseTime(text); err != nil || got != want*time.Second {
			t.Errorf("%s is %s, %v", text, got, err)
		}
	}
}

func TestTheLowerArrayLimitHolds(t *testing.T) {
	const config = "MaxArraySize            = 4000\nSchedulerParameters     = defer,max_array_tasks=300\n"
	if got := arrayLimit(config); got != 300 || arrayLimit("") != 1001 {
		t.Errorf("the limit is %d", got)
	}
}

func TestTheScriptKeepsTextAsText(t *testing.T) {
	word := "it's $HOME `id`\n#SBATCH --x \\ \""
	shell := exec.Command("sh")
	shell.Stdin = strings.NewReader((&Array{Command: []string{"printf", "%s|%s", word}}).script())
	shell.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=3")
	if got, err := shell.Output(); err != nil || string(got) != word+"|3" {
		t.Errorf("the command got %q, %v", got, err)
	}
}

func FuzzListings(f *testing.F) {
	for _, seed := range []string{squeue, sinfo, "9999-999999:1:1", "MaxArraySize = 0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if slices.ContainsFunc(parseJobs(text), func(j Job) bool { return !jobID().MatchString(j.ID) || j.CPUs < 0 }) {
			t.Error("a job could be taken for an option")
		}
		if slices.ContainsFunc(parsePartitions(text), func(p Partition) bool { return p.Idle > p.CPUs }) {
			t.Error("more CPUs are idle than there are")
		}
		if span, _ := ParseTime(text); span < 0 || arrayLimit(text) < 1 {
			t.Errorf("the time is %s and the limit %d", span, arrayLimit(text))
		}
	})
}
