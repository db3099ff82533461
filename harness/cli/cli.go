// Package cli is the gridsweep program. A module with studies or policies of its
// own gets every command by passing them to Main.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/buildinfo"
	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/runner"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// The exit statuses.
const (
	exitFailed      = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

const defaultWarehouse = "./warehouse"

// Main runs the command in os.Args with these studies, and exits.
func Main(studies ...simcore.Study) {
	paceCollector()
	stopping := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup a closed terminal must not end the sweep.
	if !signal.Ignored(syscall.SIGHUP) {
		stopping = append(stopping, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopping...)
	// The first signal lets finished runs be stored; a second one kills.
	context.AfterFunc(ctx, stop)
	a := newApp(studies, os.Stdin, os.Stdout, os.Stderr)
	context.AfterFunc(ctx, func() {
		// A command that is deep in a study or a statistic has nothing to lose, and is not waited for.
		time.Sleep(interruptPatience)
		a.finishing.Lock()
		a.say("gridsweep: interrupted")
		os.Exit(exitInterrupted)
	})
	status := a.execute(ctx, os.Args[1:])
	a.finishing.RLock()
	os.Exit(status)
}

// interruptPatience is how long a command has to end by itself after a signal.
const interruptPatience = 600 * time.Millisecond

// finishFirst keeps a signal from ending the process until release is called. It is for work that has something to
// store or clean up, and that ends by itself when its context does.
func (a *app) finishFirst() (release func()) {
	a.finishing.RLock()
	return a.finishing.RUnlock
}

// An app is one invocation of the program.
type app struct {
	studies        []simcore.Study
	stdin          io.Reader
	stdout, stderr io.Writer
	warehouseDir   string
	// started is set once the arguments have been accepted: an error before that is one of usage.
	started bool
	// finishing is held to read by finishFirst, and to write by the process's exit on a signal.
	finishing sync.RWMutex
}

func newApp(studies []simcore.Study, stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{studies: append(slices.Clip(studies), command.Study{}), stdin: stdin, stdout: stdout, stderr: stderr}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gridsweep",
		Short: "Sweep scheduling simulations, query their results with SQL, and draw the figures",
		Example: `  gridsweep run replay                 run a built-in experiment
  gridsweep init replay > mine.toml    start a spec of your own
  gridsweep sql "from replay_summary"  query the results`,
		Version: buildinfo.Revision(), SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().StringVarP(&a.warehouseDir, "warehouse", "w", defaultWarehouse, "the `folder` of results")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, member := range commands {
			member.GroupID = title
			root.AddCommand(member)
		}
	}
	group("Prepare", a.listCommand(), a.describeCommand(), a.initCommand(), a.traceCommand(), a.fitCommand(), a.pythonCommand())
	group("Simulate", a.runCommand(), a.statusCommand(), a.steerCommand(), a.serveCommand())
	group("Read the results", a.summaryCommand(), a.compareCommand(), a.tableCommand(), a.plotCommand(), a.reportCommand(), a.sqlCommand())
	group("Share them", a.packCommand(), a.mergeCommand(), a.exportCommand(), a.verifyCommand())
	group("Keep the warehouse", a.plansCommand(), a.checkCommand(), a.removeCommand())
	group("Use without a spec", a.warmupCommand(), a.admitCommand())
	root.AddCommand(a.internalCommand(), a.episodesCommand())
	return root
}

// execute runs one command line, says any error, and returns the exit status.
func (a *app) execute(ctx context.Context, args []string) int {
	err := runner.CheckStudies(a.studies)
	root := a.rootCommand()
	chosen := root
	if err == nil {
		root.SetArgs(args)
		root.SetOut(a.stdout)
		root.SetErr(a.stderr)
		chosen, err = root.ExecuteContextC(ctx)
	}
	if status, ok := errors.AsType[childStatus](err); ok {
		return int(status)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		a.say("gridsweep: interrupted")
		return exitInterrupted
	case !a.started:
		a.say("gridsweep: %v\nRun '%s --help' for usage.", err, chosen.CommandPath())
		return exitBadInput
	}
	a.say("gridsweep: %v", err)
	if errors.Is(err, invalid.Err) {
		return exitBadInput
	}
	return exitFailed
}

// action makes a function the body of a command. From its start, an error is no longer taken for one of usage.
func (a *app) action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(chosen *cobra.Command, args []string) error {
		a.started = true
		return run(chosen.Context(), args)
	}
}

// badInput marks an error as the user's input, for exit status 2.
func badInput(err error) error {
	if err == nil {
		return nil
	}
	return invalid.Errorf("%w", err)
}

// say writes a line to standard error.
func (a *app) say(format string, args ...any) { fmt.Fprintf(a.stderr, format+"\n", args...) }

func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		a.say("warning: %s", warning)
	}
}
