package command

import (
	"crypto/rand"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// guardScript outlives this process, however that ends, and then kills what its runs have left.
//
// Each line that it reads has the process groups of the runs under way, so at the end of its input it knows the last.
// A descendant can leave its group, as the timeout command and daemons do, but it keeps the mark, $1, in its
// environment. Those may be starting others as they die, so they are looked for until none is left.
const guardScript = `
while read -r line; do groups=$line; done
[ -z "$groups" ] || kill -s KILL -- $groups
for round in 1 2 3 4 5 6 7 8 9 10; do
	found=$(grep -lsxzF -e "$1" /proc/[0-9]*/environ)
	[ -n "$found" ] || break
	for path in $found; do path=${path%/*}; kill -s KILL "${path##*/}"; done
done`

// children is the process groups of this process's runs, and the one guard that watches over them all.
var children = family{mark: "GRIDSWEEP_PARENT_" + rand.Text() + "=1", groups: map[int]bool{}}

type family struct {
	// mark is a variable in the environment of every run. Its name is its own, so a sweep inside a run adds to it.
	mark string

	mu     sync.Mutex
	groups map[int]bool
	guard  io.Writer // nil until the first run
}

// start starts a child in a process group of its own, which is killed if this process ends first. Forget must follow.
func (f *family) start(child *exec.Cmd) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.guard == nil {
		if err := f.startGuard(); err != nil {
			return fmt.Errorf("start the process that cleans up after a killed sweep: %w", err)
		}
	}
	child.Env, child.SysProcAttr = append(child.Environ(), f.mark), ownGroup()
	if err := child.Start(); err != nil {
		return err
	}
	f.groups[child.Process.Pid] = true
	f.tellGuard()
	return nil
}

func (f *family) forget(group int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.groups, group)
	f.tellGuard()
}

func (f *family) startGuard() error {
	guard := exec.Command("/bin/sh", "-c", guardScript, "gridsweep-guard", f.mark)
	// In a session of its own, it is spared by whatever kills this process's group or terminal.
	guard.Dir, guard.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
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
