package slurm

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/shell"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// An Array is a job array to submit. Zero leaves a choice to Slurm.
type Array struct {
	Name string
	Size int
	// Command gets each member's index as one more argument.
	Command []string
	// Output is the path of each member's output, less its index and ".log".
	Output string
	Dir    string

	Partition, Account string
	CPUs, Throttle     int
	Nice               int
	TimeLimit          time.Duration
	Memory             int64 // bytes
	// After has the ids of arrays that must end before this one starts.
	After []string
}

// A Submission is an array that sbatch has queued.
type Submission struct {
	ID string
	// Cluster is where it went, if sbatch chose among several.
	Cluster string
}

// Submit queues an array. If sbatch refuses, the error is what it said.
func (c Client) Submit(ctx context.Context, a *Array) (Submission, error) {
	output, err := c.call(ctx, 2*time.Minute, a.script(), "sbatch", a.options()...)
	if err != nil {
		return Submission{}, err
	}
	return parseSubmission(output)
}

// submitted passes over any notice that a cluster's own wrapper prints. Such a wrapper may also drop --parsable.
var submitted = lazy.Regexp(`(?m)^(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )([\w.-]*).*)?$`)

func parseSubmission(output string) (Submission, error) {
	match := submitted().FindStringSubmatch(output)
	if match == nil {
		return Submission{}, fmt.Errorf("sbatch gave no job id: %.200q", output)
	}
	return Submission{ID: match[1], Cluster: match[2]}, nil
}

// options are arguments and not #SBATCH lines, so that no value can be read as more than a value.
func (a *Array) options() []string {
	indexes := fmt.Sprintf("--array=0-%d", a.Size-1)
	if a.Throttle > 0 {
		indexes += "%" + strconv.Itoa(a.Throttle)
	}
	output := strings.ReplaceAll(a.Output, "%", "%%") + "%a.log"
	if a.redirects() {
		output = "/dev/null"
	}
	options := []string{
		"--parsable", "--job-name=" + a.Name, indexes, "--nodes=1", "--ntasks=1", "--cpus-per-task=" + strconv.Itoa(a.CPUs),
		"--chdir=" + a.Dir, "--output=" + output, "--error=" + output, "--open-mode=append",
	}
	add := func(given bool, option string) {
		if given {
			options = append(options, option)
		}
	}
	add(a.Partition != "", "--partition="+a.Partition)
	add(a.Account != "", "--account="+a.Account)
	add(a.Nice > 0, "--nice="+strconv.Itoa(a.Nice))
	add(a.TimeLimit > 0, fmt.Sprintf("--time=%d", (a.TimeLimit+time.Minute-1)/time.Minute))
	add(a.Memory > 0, fmt.Sprintf("--mem=%dM", (a.Memory+1<<20-1)>>20))
	add(len(a.After) > 0, "--dependency=afterany:"+strings.Join(a.After, ":"))
	return options
}

// redirects reports whether the script must open the output itself: Slurm has no way to spell a backslash in it.
func (a *Array) redirects() bool { return strings.Contains(a.Output, `\`) }

// script uses exec so that Slurm's signals reach the program and not a shell.
func (a *Array) script() string {
	script := "#!/bin/sh\nexec"
	for _, word := range a.Command {
		script += " " + shell.Quote(word)
	}
	script += ` "$SLURM_ARRAY_TASK_ID"`
	if a.redirects() {
		script += " >>" + shell.Quote(a.Output) + `"$SLURM_ARRAY_TASK_ID".log 2>&1`
	}
	return script + "\n"
}

var arrayLimits = lazy.Regexp(`(?im)(?:^MaxArraySize\s*|max_array_tasks)=\s*(\d+)`)

// MaxArraySize is the most members that an array may have, or Slurm's default if it does not say.
func (c Client) MaxArraySize(ctx context.Context) int {
	config, _ := c.call(ctx, time.Minute, "", "scontrol", "show", "config") // sbatch will say what is wrong.
	return arrayLimit(config)
}

func arrayLimit(config string) int {
	limit := 0
	for _, match := range arrayLimits().FindAllStringSubmatch(config, -1) {
		if n, err := strconv.Atoi(match[1]); err == nil && n > 0 && (limit == 0 || n < limit) {
			limit = n
		}
	}
	if limit == 0 {
		return 1001
	}
	return limit
}
