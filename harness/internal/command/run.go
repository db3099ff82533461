package command

import (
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
	"time"

	"github.com/gridsweep/gridsweep/simcore"
)

const (
	maxLineBytes = 16 << 20
	keptStderr   = 4 << 10
)

func (p *program) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	seed := strconv.FormatUint(replication.Seed, 10)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %s", p.args, p.paramsJSON()))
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
	stdout, stderr := &tail{limit: maxLineBytes}, &tail{limit: keptStderr}
	if err := p.execute(ctx, dir, seed, ticket, streams{out: stdout, err: stderr}); err != nil {
		return simcore.Result{}, stderr.explain(err)
	}
	result, err := p.collect(stdout.lastLine(), dir, seed)
	if err != nil {
		return result, stderr.explain(err)
	}
	return result, nil
}

// collect makes the result of a program that has succeeded, from its last line and its folder.
func (p *program) collect(line []byte, dir, seed string) (simcore.Result, error) {
	if err := p.checkUnchanged(); err != nil {
		return simcore.Result{}, err
	}
	result, err := parseOutput(line, p.params, seed)
	if err != nil {
		return result, err
	}
	files, err := keptFiles(dir, p.Keep)
	attach(&result, filesRecord, files)
	return result, err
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
		if err := os.Symlink(found.Path, link); err != nil && !errors.Is(err, fs.ErrExist) {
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

// streams are a child's standard input, which may be nil, and its outputs.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// execute runs the child in a process group of its own, and leaves nothing of that group running.
func (p *program) execute(ctx context.Context, dir, seed string, ticket Ticket, std streams) error {
	limited, cancel := withRunningTimeout(ctx, p.Timeout)
	defer cancel()
	child := exec.CommandContext(limited, p.path)
	for _, arg := range p.args {
		child.Args = append(child.Args, strings.ReplaceAll(arg, seedMark, seed))
	}
	child.Dir = dir
	child.Stdin, child.Stdout, child.Stderr = std.in, std.out, std.err
	child.Env = append(child.Environ(), "GRIDSWEEP_SEED="+seed, "GRIDSWEEP_PARAMS="+p.paramsJSON())
	killGroup := func() error { return syscall.Kill(-child.Process.Pid, syscall.SIGKILL) }
	child.Cancel = killGroup
	// The delay ends the wait for output from a process that the child left behind.
	child.WaitDelay = 5 * time.Second

	// The signal on a parent's death comes when the starting thread ends, so keep that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := children.start(child); err != nil {
		return err
	}
	defer children.forget(child.Process.Pid)
	ticket.Started(child.Process.Pid)
	err := child.Wait()
	_ = killGroup() // Usually nothing is left to kill.
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("timed out after %s", p.Timeout)
	}
	return err
}
