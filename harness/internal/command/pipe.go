package command

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A pipeEnd is our end of a pipe to a Partner, which waits in poll(2) and is unknown to Go's own poller.
// An answer takes microseconds. Waiting for it in that poller, or under a timer, would wake two more threads each time.
type pipeEnd struct {
	// file is only for closing.
	file     *os.File
	fd       int
	patience *patience
}

// newPipe returns our end, which writes or reads, and the program's.
func newPipe(weWrite bool, p *patience) (ours pipeEnd, theirs *os.File, err error) {
	var fds [2]int
	// No other child may start before both ends are marked.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(fds[:]); err != nil {
		return ours, nil, os.NewSyscallError("pipe", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	own, other := fds[0], fds[1]
	if weWrite {
		own, other = other, own
	}
	// A file that blocks when it is made is not given to the poller.
	ours = pipeEnd{file: os.NewFile(uintptr(own), "pipe"), fd: own, patience: p}
	theirs = os.NewFile(uintptr(other), "pipe")
	return ours, theirs, syscall.SetNonblock(own, true)
}

func (e *pipeEnd) Read(buffer []byte) (int, error) {
	for {
		if err := e.await(unix.POLLIN); err != nil {
			return 0, err
		}
		n, err := syscall.Read(e.fd, buffer)
		switch {
		case isTransient(err):
		case err != nil:
			return 0, err
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (e *pipeEnd) writeAll(data []byte) error {
	for {
		n, err := syscall.Write(e.fd, data)
		if err != nil && !isTransient(err) {
			return err
		}
		data = data[max(0, n):]
		if len(data) == 0 {
			return nil
		}
		if err := e.await(unix.POLLOUT); err != nil {
			return err
		}
	}
}

func isTransient(err error) bool {
	return errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EINTR)
}

// await waits a short while for the pipe to be ready or closed. It may return before either.
func (e *pipeEnd) await(event int16) error {
	const milliseconds = 20
	if e.patience.isSpent() {
		return os.ErrDeadlineExceeded
	}
	_, err := unix.Poll([]unix.PollFd{{Fd: int32(e.fd), Events: event}}, milliseconds)
	if isTransient(err) {
		return nil
	}
	return err
}

// patience limits the time of one exchange, less any pause. Its clock starts only at the second wait, which few exchanges have.
type patience struct {
	timeout time.Duration
	waits   int
	clock   context.Context
	stop    context.CancelFunc
}

func (p *patience) isSpent() bool {
	p.waits++
	if p.waits == 2 {
		p.clock, p.stop = withRunningTimeout(context.Background(), p.timeout)
	}
	return p.clock != nil && p.clock.Err() != nil
}

// renew ends an exchange.
func (p *patience) renew() {
	if p.stop != nil {
		p.stop()
	}
	*p = patience{timeout: p.timeout}
}
