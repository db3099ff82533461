package command

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// signalMarked defines a shell function that sends a signal to every process with the mark, $1, in its environment.
// A descendant can leave its process group, as the timeout command and daemons do, but it keeps that mark.
// The function fails if there is none.
const signalMarked = `
mark=$1
signal_marked() {
	found=$(grep -lsxzF -e "$mark" /proc/[0-9]*/environ)
	for path in $found; do path=${path%/*}; kill -s "$1" "${path##*/}"; done
	[ -n "$found" ]
}
`

// guardScript outlives this process, however that ends, and then kills what its runs have left.
// Each line that it reads has the process groups of the runs under way, so at the end of its input it knows the last.
// Processes may be starting others as they die, so they are looked for until none is left.
const guardScript = signalMarked + `
while read -r line; do groups=$line; done
[ -z "$groups" ] || kill -s KILL -- $groups
for round in 1 2 3 4 5 6 7 8 9 10; do signal_marked KILL || break; done`

// children is the process groups of this process's runs, and the one guard that watches over them all.
var children = family{mark: "GRIDSWEEP_PARENT_" + rand.Text() + "=1", groups: map[int]bool{}}

type family struct {
	// mark is a variable in the environment of every run. Its name is its own, so a sweep inside a run adds to it.
	mark string

	mu     sync.Mutex
	groups map[int]bool
	guard  io.Writer // nil until the first run
	paused bool
}

// start starts a child in a process group of its own, which is killed if this process ends first. A call of forget must follow.
// During a pause it waits.
func (f *family) start(ctx context.Context, child *exec.Cmd) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.paused && ctx.Err() == nil {
		f.mu.Unlock()
		time.Sleep(50 * time.Millisecond)
		f.mu.Lock()
	}
	if f.guard == nil {
		if err := f.startGuard(); err != nil {
			return fmt.Errorf("start the process that cleans up after a killed sweep: %w", err)
		}
	}
	child.Env = append(child.Environ(), f.mark)
	child.SysProcAttr = ownGroup()
	if err := child.Start(); err != nil {
		return err
	}
	// Until the guard is told, it can find the child's descendants only by their mark.
	f.groups[child.Process.Pid] = true
	f.tellGuard()
	return nil
}

// SetPaused stops or continues every program that this process's runs have started, and their timeouts with them.
func SetPaused(paused bool) { children.setPaused(paused) }

func (f *family) setPaused(paused bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.paused = paused
	signal, name := syscall.SIGCONT, "CONT"
	if paused {
		signal, name = syscall.SIGSTOP, "STOP"
	}
	// Each of these fails where there is nothing to signal.
	for group := range f.groups {
		_ = syscall.Kill(-group, signal)
	}
	if f.guard != nil {
		_ = exec.Command("/bin/sh", "-c", signalMarked+"signal_marked "+name, "gridsweep-pause", f.mark).Run()
	}
}

func (f *family) isPaused() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.paused
}

func (f *family) forget(group int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.groups, group)
	f.tellGuard()
}

func (f *family) startGuard() error {
	guard := exec.Command("/bin/sh", "-c", guardScript, "gridsweep-guard", f.mark)
	guard.Dir = "/"
	// In a session of its own, it is spared by whatever kills this process's group or terminal.
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := guard.StdinPipe()
	if err != nil {
		return err
	}
	if err := guard.Start(); err != nil {
		return err
	}
	go func() { _ = guard.Wait() }() // It ends before this process only if it is killed.
	f.guard = input
	return nil
}

func (f *family) tellGuard() {
	if f.guard == nil {
		return
	}
	var line strings.Builder
	for group := range f.groups {
		fmt.Fprintf(&line, " -%d", group)
	}
	if _, err := fmt.Fprintln(f.guard, line.String()); err != nil {
		f.guard = nil // The next run starts another.
	}
}
