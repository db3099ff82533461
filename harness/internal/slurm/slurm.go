// Package slurm drives Slurm through its commands, as an ordinary user. It needs no accounting database.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Installed says what is missing, if this host cannot submit jobs.
func Installed() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on the PATH; run this on a host that can submit to Slurm")
	}
	return nil
}

// call runs a command. Its failure is told in its own words.
func call(ctx context.Context, limit time.Duration, input, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, name, args...)
	command.Stdin, command.Stderr, command.WaitDelay = strings.NewReader(input), &stderr, time.Second
	// Ctrl-C at the terminal must not leave it unknown whether a job was submitted.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// A user's own defaults for listings would hide jobs, and for scancel would make it ask.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SINFO_") ||
			strings.HasPrefix(variable, "SCANCEL_") || strings.HasPrefix(variable, "SBATCH_WAIT=")
	})
	output, err := command.Output()
	switch said := strings.TrimSpace(stderr.String()); {
	case err == nil:
		return string(output), nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("%s gave no answer in %s", name, limit)
	case said != "":
		return "", errors.New(said)
	}
	return "", fmt.Errorf("%s: %w", name, err)
}

// An Action changes jobs. It is a command, before or around their ids.
type Action struct{ name, option, value string }

// The actions. Ordinary users may not suspend a job, but may stop it with a signal.
var (
	Cancel   = Action{name: "scancel"}
	Stop     = Action{"scancel", "--full", "--signal=STOP"}
	Continue = Action{"scancel", "--full", "--signal=CONT"}
	Hold     = Action{name: "scontrol", option: "uhold"}
	Release  = Action{name: "scontrol", option: "release"}
)

// Renice is the action that puts jobs behind the user's others by that much.
func Renice(nice int) Action { return Action{"scontrol", "update", "nice=" + strconv.Itoa(nice)} }

// Apply acts on jobs. It may fail for some only, such as one that has just ended.
func (a Action) Apply(ctx context.Context, jobs []*Job) error {
	var failures []error
	for chunk := range slices.Chunk(jobs, 500) {
		var ids []string
		for _, job := range chunk {
			ids = append(ids, job.address())
		}
		args := slices.DeleteFunc([]string{a.option, a.value}, func(arg string) bool { return arg == "" })
		switch {
		case a.name == "scancel":
			args = append(args, ids...)
		case a.option == "update":
			args = slices.Insert(args, 1, "jobid="+strings.Join(ids, ","))
		default:
			args = append(args, strings.Join(ids, ","))
		}
		// scancel would retry for minutes on a job that is changing state.
		_, err := call(ctx, 10*time.Second, "", a.name, args...)
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
