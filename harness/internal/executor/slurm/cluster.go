package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A Job is a line of squeue: a job, or one member of an array.
type Job struct {
	ID, State, Partition, Node, Reason, Name string
	Priority                                 int64
	Nice, CPUs                               int
	// Limit is 0 where there is none.
	Elapsed, Limit time.Duration
}

// Pending reports whether the job has yet to start.
func (j *Job) Pending() bool { return j.State == "PENDING" || strings.HasPrefix(j.State, "REQUEUE") }

// Held reports whether the job is kept from starting by its owner.
func (j *Job) Held() bool { return j.Pending() && j.Reason == "JobHeldUser" }

// Ended reports whether the job is over. A state that is not known here counts as running.
func (j *Job) Ended() bool {
	return slices.Contains([]string{
		"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL", "PREEMPTED", "OUT_OF_MEMORY",
		"BOOT_FAIL", "DEADLINE", "REVOKED", "SPECIAL_EXIT",
	}, j.State)
}

// A Partition is a queue and its nodes.
type Partition struct {
	Name    string
	Default bool
	// State is up, down, drain or inact.
	State string
	// CPUs counts those on working nodes, and Idle those of them that no job has.
	CPUs, Idle int
	// Nodes is false if no node is up, or could be powered up.
	Nodes bool
	// TimeLimit is the most that a job may ask for, and DefaultTime what one gets that does not ask. Either is 0 if unset.
	TimeLimit, DefaultTime time.Duration
	// Exclusive says that each job gets whole nodes, the smallest of which has NodeCPUs.
	Exclusive bool
	NodeCPUs  int
}

// Jobs lists everyone's jobs, or only this user's, highest priority first, with those that ended in the last few minutes.
func (c Client) Jobs(ctx context.Context, own bool) ([]Job, error) {
	// The name comes last because it is the one field that users choose.
	args := []string{"--noheader", "--all", "--array", "--states=all", "--sort=i", "--format=%i|%T|%P|%Q|%y|%C|%M|%l|%N|%r|%j"}
	if own {
		// For one user, squeue makes a request that costs the controller far less.
		args = append(args, "--user="+strconv.Itoa(os.Getuid()))
	}
	text, err := c.call(ctx, time.Minute, "", "squeue", args...)
	return parseJobs(text), err
}

// parseJobs passes over what is not a job, such as the rest of a name with a newline in it.
func parseJobs(text string) []Job {
	var jobs []Job
	for line := range strings.Lines(text) {
		f := strings.SplitN(strings.TrimRight(line, "\r\n"), "|", 11)
		if len(f) < 11 || !jobID().MatchString(f[0]) {
			continue
		}
		job := Job{ID: f[0], State: f[1], Partition: f[2], Nice: number(f[4]), CPUs: number(f[5]), Node: f[8], Reason: f[9], Name: f[10]}
		job.Priority, _ = strconv.ParseInt(f[3], 10, 64) // What cannot be read counts as none.
		job.Elapsed, _ = ParseTime(f[6])
		job.Limit, _ = ParseTime(f[7])
		jobs = append(jobs, job)
	}
	index := func(j Job) (int, int) {
		array, member, _ := strings.Cut(j.ID, "_")
		return number(array), number(member)
	}
	slices.SortStableFunc(jobs, func(a, b Job) int {
		arrayA, memberA := index(a)
		arrayB, memberB := index(b)
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), arrayA-arrayB, memberA-memberB)
	})
	return jobs
}

var jobID = lazy.Regexp(`^\d+([_+]\d+)?$`)

func number(text string) int {
	n, _ := strconv.ParseInt(text, 10, 32) // What cannot be read counts as none.
	return max(0, int(n))
}

// Partitions lists the cluster's partitions.
func (c Client) Partitions(ctx context.Context) ([]Partition, error) {
	text, err := c.call(ctx, time.Minute, "", "sinfo", "--noheader", "--all", "--format=%P|%a|%T|%C|%l|%L|%h|%c")
	if err != nil {
		return nil, err
	}
	partitions := parsePartitions(text)
	details, _ := c.call(ctx, time.Minute, "", "scontrol", "--all", "--oneliner", "show", "partition") // Without them sinfo's word stands.
	markExclusive(partitions, details)
	return partitions, nil
}

var exclusivePartition = lazy.Regexp(`(?m)^PartitionName=(\S+).* Exclusive=(?:NODE|TOPO)\b`)

// markExclusive reads scontrol's list of partitions. From Slurm 26.05 only that, and not sinfo, says which are exclusive.
func markExclusive(partitions []Partition, details string) {
	for _, match := range exclusivePartition().FindAllStringSubmatch(details, -1) {
		if i := slices.IndexFunc(partitions, func(p Partition) bool { return p.Name == match[1] }); i >= 0 {
			partitions[i].Exclusive = true
		}
	}
}

// parsePartitions adds up the lines that sinfo gives for each state of a partition's nodes.
func parsePartitions(text string) []Partition {
	var partitions []Partition
	for line := range strings.Lines(text) {
		f := strings.Split(strings.TrimSpace(line), "|")
		if len(f) != 8 {
			continue
		}
		name, isDefault := strings.CutSuffix(f[0], "*")
		i := slices.IndexFunc(partitions, func(p Partition) bool { return p.Name == name })
		if i < 0 {
			p := Partition{Name: name, Default: isDefault, State: f[1], Exclusive: f[6] == "EXCLUSIVE"}
			p.TimeLimit, _ = ParseTime(f[4]) // "infinite" and "n/a" are none.
			p.DefaultTime, _ = ParseTime(f[5])
			i = len(partitions)
			partitions = append(partitions, p)
		}
		// A star marks a node that does not answer. The counts are allocated, idle, other and total.
		if cpus := strings.Split(f[3], "/"); len(cpus) == 4 && !outOfService().MatchString(f[2]) {
			p := &partitions[i]
			p.Nodes = true
			p.CPUs = p.CPUs + number(cpus[0]) + number(cpus[1])
			p.Idle += number(cpus[1])
			// A plus follows the least of several sizes.
			size := number(strings.TrimSuffix(f[7], "+"))
			p.NodeCPUs = min(cmp.Or(p.NodeCPUs, size), size)
		}
	}
	return partitions
}

var (
	outOfService = lazy.Regexp(`^(down|drain|fail|inval|maint|future|n/a)|\*$`)
	timeForm     = lazy.Regexp(`^(?:(\d{1,4})-)?(\d{1,6})(?::(\d{1,6}))?(?::(\d{1,6}))?$`)
)

// ParseTime reads a span as Slurm writes it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
func ParseTime(text string) (time.Duration, error) {
	match := timeForm().FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%.40q is not a time", text)
	}
	units := []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second}
	if match[1] == "" && match[4] == "" {
		units = []time.Duration{0, time.Minute, time.Second, 0}
	}
	var span time.Duration
	for i, unit := range units {
		span += time.Duration(number(match[i+1])) * unit
	}
	return span, nil
}
