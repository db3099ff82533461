package command

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/gridsweep/gridsweep/simcore"
)

// maxLineBytes bounds the line that has a run's metrics, and each answer of a policy.
const maxLineBytes = 16 << 20

func (p *program) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	seed := strconv.FormatUint(replication.Seed, 10)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %s", p.arguments(seedMark, filepath.Clean), p.paramsJSON()))
	key := fmt.Sprintf("%s-%x", filepath.Base(p.path), digest[:8])
	for try := 0; ; try++ {
		ticket, err := admit(ctx, key)
		if err != nil {
			return simcore.Result{}, err
		}
		result, err := p.try(ctx, seed, ticket)
		if err == nil || try == p.Retries || ctx.Err() != nil {
			if err != nil && try > 0 {
				err = fmt.Errorf("after %d tries: %w", try+1, err)
			}
			return result, err
		}
	}
}

func (p *program) try(ctx context.Context, seed string, ticket Ticket) (simcore.Result, error) {
	defer ticket.Done()
	dir, err := os.MkdirTemp("", "gridsweep-run-")
	if err != nil {
		return simcore.Result{}, err
	}
	defer os.RemoveAll(dir)
	if err := p.linkInputs(dir); err != nil {
		return simcore.Result{}, err
	}
	stdout, err := newCapture(maxLineBytes)
	if err != nil {
		return simcore.Result{}, err
	}
	stderr, err := p.execute(ctx, dir, seed, ticket, streams{out: stdout.theirs, flush: stdout.await})
	stdout.close()
	var result simcore.Result
	if err == nil {
		err = p.checkUnchanged()
	}
	if err == nil {
		result, err = parseOutput(stdout.lastLine(), p.params, seed)
	}
	// A failed run keeps its files too, since they often tell why it failed.
	files, keepErr := keptFiles(dir, p.Keep)
	if err = cmp.Or(err, keepErr); err != nil {
		result = simcore.Result{}
		err = p.explain(err, &stdout.tail, stderr)
	}
	attach(&result, filesRecord, files)
	return result, err
}

// arguments fills in the seed, and the place where each file is to be read.
func (p *program) arguments(seed string, locate func(path string) string) []string {
	args := make([]string, len(p.args))
	for i, arg := range p.args {
		args[i] = strings.ReplaceAll(arg.text, seedMark, seed)
		if arg.path != "" {
			args[i] += locate(arg.path)
		}
	}
	return args
}

// environment adds the run's own variables, and leads an interpreter's search path to the snapshot's modules.
func (p *program) environment(seed string) []string {
	added := []string{"GRIDSWEEP_SEED=" + seed, "GRIDSWEEP_PARAMS=" + p.paramsJSON()}
	for _, name := range searchPaths {
		dirs := filepath.SplitList(os.Getenv(name))
		for i, dir := range dirs {
			if p.isOwn(dir) {
				dirs[i] = p.Snapshot.locate(dir)
			}
		}
		if len(dirs) > 0 {
			added = append(added, name+"="+strings.Join(dirs, ":"))
		}
	}
	return added
}

func (p *program) linkInputs(dir string) error {
	for _, found := range p.inputs {
		if found.link == "" {
			continue
		}
		link := filepath.Join(dir, found.link)
		if err := os.MkdirAll(filepath.Dir(link), 0o777); err != nil {
			return err
		}
		if err := os.Symlink(p.Snapshot.locate(found.Path), link); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (p *program) paramsJSON() string {
	values := map[string]any{}
	for name, value := range p.params {
		values[name] = json.RawMessage(value.String())
		if value.Kind() == simcore.KindText {
			values[name] = value.String()
		}
	}
	return simcore.Data(values).String()
}

// streams are a child's standard input, which may be nil, and its standard output.
type streams struct {
	in  io.Reader
	out *os.File
	// flush, if not nil, is called when the child has exited, and before what it has left running is killed.
	flush func()
}

// execute runs the child in a process group of its own, and leaves nothing of that group running.
// It returns the end of the child's error output.
func (p *program) execute(ctx context.Context, dir, seed string, ticket Ticket, std streams) (*tail, error) {
	stderr, err := newCapture(shownOutput)
	if err != nil {
		return &tail{}, err
	}
	defer stderr.close()
	limited, cancel := withRunningTimeout(ctx, p.Timeout)
	defer cancel()
	child := exec.CommandContext(limited, p.Snapshot.locate(p.path), p.arguments(seed, p.Snapshot.locate)...)
	// A compiled program may look beside its name for its data. The kernel gives a script the copy's path in any case.
	child.Args[0] = p.path
	child.Dir = dir
	child.Stdin, child.Stdout, child.Stderr = std.in, std.out, stderr.theirs
	child.Env = append(child.Environ(), p.environment(seed)...)
	killGroup := func() error { return syscall.Kill(-child.Process.Pid, syscall.SIGKILL) }
	child.Cancel = killGroup

	// The signal on a parent's death comes when the starting thread ends, so keep that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := children.start(ctx, child); err != nil {
		return &stderr.tail, err
	}
	defer children.forget(child.Process.Pid)
	ticket.Started(child.Process.Pid)
	err = child.Wait()
	if std.flush != nil {
		std.flush()
	}
	_ = killGroup() // Usually nothing is left to kill.
	awaitOwnTermination(ctx, child.ProcessState)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("timed out after %s", p.Timeout)
	}
	return &stderr.tail, err
}
