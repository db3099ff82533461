package command

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gridsweep/gridsweep/simcore"
)

// A Partner is a program that answers each line of its input with a line of output. It is found, counted in
// a run's id and started as the study's program is, but its Timeout is for each answer.
type Partner struct {
	program *program
	timeout time.Duration
}

// NewPartner finds the program and its files. Each of the parameters is a number, a boolean or text.
func NewPartner(config Config, params simcore.Params) (*Partner, error) {
	timeout := config.Timeout
	// The process as a whole has no limit.
	config.Timeout = 100 * 365 * 24 * time.Hour
	p, err := Study{Config: config}.resolve(params)
	return &Partner{program: p, timeout: timeout}, err
}

// Identity is the command, less the paths of its files.
func (p *Partner) Identity() string { return p.program.identity }

// Inputs are the program and the files that it reads.
func (p *Partner) Inputs() []simcore.File { return p.program.files() }

// ParamsJSON has the parameters as one object.
func (p *Partner) ParamsJSON() string { return p.program.paramsJSON() }

// A Dialogue is one process of a Partner. It must be closed.
type Dialogue struct {
	partner *Partner
	dir     string
	// input and output are our ends of the program's standard streams.
	input, output pipeEnd
	patience      patience
	lines         *bufio.Scanner
	kill          context.CancelFunc
	// exited is closed once the process and its group are gone. Only then may exit and stderr be read.
	exited chan struct{}
	exit   error
	stderr *tail
}

// Start starts the program in a folder of its own. It is killed when the context is cancelled.
func (p *Partner) Start(ctx context.Context, seed uint64) (*Dialogue, error) {
	d := &Dialogue{partner: p, patience: patience{timeout: p.timeout}, exited: make(chan struct{})}
	theirInput, theirOutput, err := d.open()
	if err != nil {
		return nil, errors.Join(err, d.release())
	}
	ctx, d.kill = context.WithCancel(ctx)
	go func() {
		d.stderr, d.exit = p.program.execute(ctx, d.dir, strconv.FormatUint(seed, 10), unwatched{}, streams{in: theirInput, out: theirOutput})
		// With these closed, a read or write on our ends fails at once.
		_ = errors.Join(theirInput.Close(), theirOutput.Close())
		close(d.exited)
	}()
	return d, nil
}

// open makes the folder and the pipes, and returns the program's ends of those.
func (d *Dialogue) open() (theirInput, theirOutput *os.File, err error) {
	d.dir, err = os.MkdirTemp("", "gridsweep-run-")
	if err != nil {
		return nil, nil, err
	}
	if err := d.partner.program.linkInputs(d.dir); err != nil {
		return nil, nil, err
	}
	d.input, theirInput, err = newPipe(true, &d.patience)
	if err != nil {
		return nil, nil, err
	}
	d.output, theirOutput, err = newPipe(false, &d.patience)
	if err != nil {
		return nil, nil, errors.Join(err, theirInput.Close())
	}
	d.lines = bufio.NewScanner(&d.output)
	d.lines.Buffer(nil, maxLineBytes)
	return theirInput, theirOutput, nil
}

// release undoes as much as open did.
func (d *Dialogue) release() error {
	// Either may be nil or closed already.
	_ = errors.Join(d.input.file.Close(), d.output.file.Close())
	return os.RemoveAll(d.dir)
}

// Tell sends a line, which must end in a line feed.
func (d *Dialogue) Tell(line []byte) error {
	defer d.patience.renew()
	if err := d.input.writeAll(line); err != nil {
		return d.explain(err)
	}
	return nil
}

// Ask sends a line, and returns the answer in memory that is good until the next call. An error ends the program.
func (d *Dialogue) Ask(line []byte) ([]byte, error) {
	if err := d.Tell(line); err != nil {
		return nil, err
	}
	defer d.patience.renew()
	if !d.lines.Scan() || d.lines.Err() != nil {
		return nil, d.explain(d.lines.Err())
	}
	return d.lines.Bytes(), nil
}

// exitGrace is how long a program that has closed a stream may take to exit by itself, and so tell its status.
const exitGrace = 2 * time.Second

// explain ends the program, and says why a read or write failed.
func (d *Dialogue) explain(cause error) error {
	switch {
	case errors.Is(cause, os.ErrDeadlineExceeded):
		cause = fmt.Errorf("no answer within %s (does it flush its output after each line?)", d.partner.timeout)
	case errors.Is(cause, bufio.ErrTooLong):
		cause = fmt.Errorf("an answer is past the limit of %d MB", maxLineBytes>>20)
	case !d.awaitExit(exitGrace):
		cause = errors.New("it closed its input or output")
	case d.exit == nil:
		cause = errors.New("it exited before the run was over")
	default:
		cause = d.exit
	}
	return d.fail(cause)
}

// fail ends the program, and adds the end of its error output to the cause.
func (d *Dialogue) fail(cause error) error {
	d.stop()
	return d.partner.program.explain(cause, nil, d.stderr)
}

func (d *Dialogue) awaitExit(patience time.Duration) bool {
	limited, cancel := withRunningTimeout(context.Background(), patience)
	defer cancel()
	select {
	case <-d.exited:
		return true
	case <-limited.Done():
		return false
	}
}

func (d *Dialogue) stop() {
	d.kill()
	<-d.exited
}

// Finish closes the program's input, and waits for it to exit in good order.
func (d *Dialogue) Finish() error {
	if err := d.input.file.Close(); err != nil {
		return err
	}
	if !d.awaitExit(d.partner.timeout) {
		return d.fail(fmt.Errorf("it did not exit within %s of the end of its input", d.partner.timeout))
	}
	if d.exit != nil {
		return d.fail(d.exit)
	}
	return d.partner.program.checkUnchanged()
}

// Close kills whatever is left of the program, and removes its folder.
func (d *Dialogue) Close() error {
	d.stop()
	return d.release()
}
