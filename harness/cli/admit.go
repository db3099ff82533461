package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/executor/gate"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// A childStatus is another program's exit status, to be passed on.
type childStatus int

func (childStatus) Error() string { return "the command failed" }

func (a *app) admitCommand() *cobra.Command {
	job := gate.Job{Say: func(line string) { a.say("gridsweep: %s", line) }}
	var source string
	command := &cobra.Command{
		Use:   "admit --name JOB -- COMMAND [ARG...]",
		Short: "Run a command once its predicted memory fits on this host",
		Long: "Run a command once its predicted memory fits beside the other admitted jobs of this host.\n" +
			"A job is predicted by its last runs under the same name, and runs alone the first time.",
		Example: `  gridsweep admit --name align -- ./align genome.fa
  gridsweep admit --name align --memory 48G --history sacct -- ./align genome.fa`,
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&job.Name, "name", "", "the `name` that the job's history goes by")
	memoryFlag(command, &job.Budget, "the `size` that admitted jobs may use together (default: what is free)")
	flags.StringVar(&job.State, "state", "", "the `folder` of histories and shares; "+
		"jobs that give the same one share a budget (default ~/.local/state/gridsweep)")
	flags.StringVar(&source, "history", "", "seed a job that has no history from this `source`: "+
		"qacct, sacct, or a file of their output; with no command, replace its history")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		defer a.finishFirst()()
		if job.Name == "" || len(args) == 0 && source == "" {
			return badInput(errors.New("admit takes --name JOB, and a command after --"))
		}
		if job.State == "" {
			job.State = defaultState()
		}
		if job.State == "" {
			return badInput(errors.New("there is no home folder; give --state"))
		}
		if len(args) == 0 {
			return badInput(a.seed(ctx, &job, source))
		}
		if source != "" && !job.Known() {
			err := a.seed(ctx, &job, source)
			if err != nil && isAccountingTool(source) {
				// A job's first run has no accounting either, and must not fail for that.
				a.warn(job.Name + " gets no history: " + err.Error())
			} else if err != nil {
				return badInput(err)
			}
		}
		return a.admit(ctx, &job, args)
	})
	return command
}

// defaultState is the folder of histories and shares where --state names none. It is empty if the user has no home.
func defaultState() string {
	if state := os.Getenv("XDG_STATE_HOME"); state != "" {
		return filepath.Join(state, "gridsweep")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state", "gridsweep")
}

func isAccountingTool(source string) bool { return source == "qacct" || source == "sacct" }

// seed replaces a job's history by what an accounting tool, or a file of its output, says of it.
func (a *app) seed(ctx context.Context, job *gate.Job, source string) (err error) {
	var log io.Reader
	if isAccountingTool(source) {
		log, err = job.Accounting(ctx, source)
		if err != nil {
			return err
		}
	} else {
		file, err := a.open(source)
		if err != nil {
			return err
		}
		defer file.Close()
		log = file
	}
	runs, peak, err := job.Seed(source, log)
	if err == nil {
		a.say("gridsweep: %s has needed up to %s, by %s in %s", job.Name, gate.Size(peak), plural.Count(runs, "run"), source)
	}
	return err
}

// admit exits as a shell would have for the command.
func (a *app) admit(ctx context.Context, job *gate.Job, args []string) error {
	// A command that cannot start need not wait to learn it.
	if _, err := exec.LookPath(args[0]); err != nil {
		a.say("gridsweep: %v", err)
		if errors.Is(err, fs.ErrPermission) {
			return childStatus(126)
		}
		return childStatus(127)
	}
	child := exec.Command(args[0], args[1:]...)
	child.Stdin, child.Stdout, child.Stderr = a.stdin, a.stdout, a.stderr
	err := job.Run(ctx, child)
	if _, refused := errors.AsType[*gate.TooLarge](err); refused {
		return badInput(err)
	}
	exit, ended := errors.AsType[*exec.ExitError](err)
	if !ended {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return childStatus(128 + int(status.Signal()))
	}
	return childStatus(exit.ExitCode())
}
