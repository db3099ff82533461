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

	"golang.org/x/sync/errgroup"
)

// Installed says what is missing, if this host cannot submit jobs.
func Installed() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on the PATH; run this on a host that can submit to Slurm")
	}
	return nil
}

var errNoAnswer = errors.New("gave no answer")

// A Client talks to one cluster.
type Client struct {
	// Cluster is its name in a site that has several, or empty for the one that the environment gives.
	Cluster string
}

// call runs a command. Its failure is told in its own words.
func (c Client) call(ctx context.Context, limit time.Duration, input, name string, args ...string) (string, error) {
	if c.Cluster != "" {
		args = append([]string{"--clusters=" + c.Cluster}, args...)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, name, args...)
	command.Stdin = strings.NewReader(input)
	command.Stderr = &stderr
	command.WaitDelay = time.Second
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
		return "", fmt.Errorf("%s %w in %s", name, errNoAnswer, limit)
	case said != "":
		return "", errors.New(said)
	}
	return "", fmt.Errorf("%s: %w", name, err)
}

// An Action changes jobs. It is a command, before or around their ids.
type Action struct{ name, option, value string }

// The actions. Ordinary users may not suspend a job, but may stop it with a signal.
// Quieten is a signal that a job can catch, to prepare for that.
var (
	Cancel   = Action{name: "scancel"}
	Stop     = Action{"scancel", "--full", "--signal=STOP"}
	Quieten  = Action{"scancel", "--full", "--signal=TSTP"}
	Continue = Action{"scancel", "--full", "--signal=CONT"}
	Hold     = Action{name: "scontrol", option: "uhold"}
	Release  = Action{name: "scontrol", option: "release"}
)

// Renice is the action that puts jobs behind the user's others by that much.
func Renice(nice int) Action { return Action{"scontrol", "update", "nice=" + strconv.Itoa(nice)} }

// Apply acts on jobs. It may fail for some only, such as one that has just ended, so the caller must look again.
func (c Client) Apply(ctx context.Context, a Action, jobs []string) error {
	size, limit := 500, 30*time.Second
	signals := a.name == "scancel" && a != Cancel
	// While an array has pending members, scancel delivers a signal at once, but is told that it
	// failed and retries for a minute and a half, on up to ten jobs at a time. So it is cut short.
	if signals {
		size, limit = 8, 2*time.Second
	}
	var calls errgroup.Group
	calls.SetLimit(8)
	for ids := range slices.Chunk(jobs, size) {
		calls.Go(func() error {
			_, err := c.call(ctx, limit, "", a.name, a.arguments(ids)...)
			if signals && errors.Is(err, errNoAnswer) {
				return nil
			}
			return err
		})
	}
	return calls.Wait()
}

// String is the command, without the jobs.
func (a Action) String() string { return strings.TrimSpace(a.name + " " + a.option + " " + a.value) }

func (a Action) arguments(ids []string) []string {
	switch list := strings.Join(ids, ","); {
	case a == Cancel:
		return ids
	case a.name == "scancel":
		return append([]string{a.option, a.value}, ids...)
	case a.option == "update":
		return []string{a.option, "jobid=" + list, a.value}
	default:
		return []string{a.option, list}
	}
}
