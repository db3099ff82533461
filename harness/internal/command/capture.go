package command

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// shownOutput is how many of the last bytes of each stream a failed run keeps.
const shownOutput = 4 << 10

// A tail keeps the end of what is written to it.
type tail struct {
	limit int
	kept  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*t.limit {
		t.kept = append(t.kept[:0], t.last(t.limit)...)
	}
	return len(p), nil
}

func (t *tail) last(count int) []byte { return t.kept[max(0, len(t.kept)-count):] }

// lastLine passes over blank lines. A progress meter ends its lines with a carriage return.
func (t *tail) lastLine() []byte {
	text := bytes.TrimSpace(t.last(t.limit))
	return text[bytes.LastIndexAny(text, "\r\n")+1:]
}

// shown is the end of the text, fit for a message.
func (t *tail) shown() string {
	return strings.ToValidUTF8(string(bytes.TrimSpace(t.last(shownOutput))), "?")
}

// A capture reads one of a child's output streams through a pipe. os/exec would do that too, but it waits until
// the pipe is closed, which a background process of the child's can put off for ever.
type capture struct {
	tail
	ours, theirs *os.File
	// ended is closed when the reading goroutine has returned. Until then the tail is that goroutine's.
	ended chan struct{}
}

func newCapture(limit int) (*capture, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{tail: tail{limit: limit}, ours: ours, theirs: theirs, ended: make(chan struct{})}
	go func() {
		defer close(c.ended)
		_, _ = io.Copy(&c.tail, ours) // It ends with the stream, or at close's deadline.
	}()
	return c, nil
}

// filterGrace is how long a filter such as tee has to pass on the last output of a child that has exited.
const filterGrace = 100 * time.Millisecond

// await waits for the end of the stream, but not for a process that merely holds it open.
func (c *capture) await() {
	_ = c.theirs.Close() // Nothing was written through it.
	select {
	case <-c.ended:
	case <-time.After(filterGrace):
	}
}

// close takes all that is in the pipe by now. The tail may then be read. Closing again does nothing.
func (c *capture) close() {
	_ = errors.Join(c.theirs.Close(), c.ours.SetReadDeadline(time.Now())) // Either may be closed already.
	<-c.ended
	// On a busy machine the goroutine may not have had its turn. The pipe does not block, and holds no more than this.
	rest := make([]byte, 64<<10)
	if pipe, err := c.ours.SyscallConn(); err == nil {
		_ = pipe.Control(func(fd uintptr) {
			count, _ := syscall.Read(int(fd), rest) // It fails if nothing is left.
			_, _ = c.Write(rest[:max(0, count)])
		})
	}
	_ = c.ours.Close() // It was only read.
}

var missingFile = lazy.Regexp(`No such file|No module named|[Cc]annot (open|find module)|Can't locate`)

// explain adds the ends of a program's outputs to the error with which it failed. stdout may be nil.
func (p *program) explain(err error, stdout, stderr *tail) error {
	complaint := p.Snapshot.original(stderr.shown())
	printed := ""
	if stdout != nil {
		printed = p.Snapshot.original(stdout.shown())
	}
	// The error's first line is all that run prints, and the last line of a traceback names the cause.
	var text strings.Builder
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case complaint != "":
		text.WriteString(": " + complaint[strings.LastIndexByte(complaint, '\n')+1:])
	case printed != "" && exited:
		text.WriteString(": " + printed[strings.LastIndexByte(printed, '\n')+1:])
	}
	if complaint != "" {
		text.WriteString("\nThe end of its error output:\n" + complaint)
	}
	if printed != "" {
		text.WriteString("\nThe end of its standard output:\n" + printed)
	}
	if missingFile().MatchString(complaint) {
		text.WriteString("\nA run sees only its program's modules, the files that its arguments name, and those listed under inputs.")
	}
	return fmt.Errorf("%w%s", err, text.String())
}
