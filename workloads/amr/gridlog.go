package amr

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/gridsweep/gridsweep/workloads/textfile"
)

func readGridLog(ctx context.Context, name string, r io.Reader) (*Trace, error) {
	var p parser
	lastLine := 0
	err := textfile.Lines(name, r, maxBytes, func(number int, line []byte) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		lastLine = number
		return p.line(number, line)
	})
	if err != nil {
		return nil, err
	}
	if err := p.complete(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, lastLine, err)
	}
	trace, err := assemble(ctx, p.blocks)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return trace, nil
}

// faultAt returns an error that begins with a line number.
func faultAt(line int, format string, args ...any) error {
	return fmt.Errorf("%d: %s", line, fmt.Sprintf(format, args...))
}

// A history is the regrids of one run, as far as the log has been followed.
type history struct {
	geometry
	regrids []Regrid
	// steps has the number in each regrid's heading, or -1.
	steps []int
	// restarted is the hierarchy that a restart has just listed, or nil.
	restarted  []Level
	superseded int
}

// assemble follows the last run in a log. AMReX appends, so any before it are superseded.
func assemble(ctx context.Context, blocks []*block) (*Trace, error) {
	first := 0
	for i, b := range blocks {
		if b.kind == initialBlock {
			first = i
		}
	}
	start := blocks[first]
	if start.kept > 0 || len(start.levels) == 0 {
		const form = "the log has no base grid under %s; it is truncated, or a restart that needs the first run's log before it"
		return nil, faultAt(start.line, form, initialHeading)
	}
	var h history
	if err := h.setDomain(&start.levels[0]); err != nil {
		return nil, err
	}
	initial, err := h.build(ctx, nil, start)
	if err != nil {
		return nil, err
	}
	setupFrom := first
	for setupFrom > 0 && blocks[setupFrom-1].kind == regridBlock && blocks[setupFrom-1].step == 0 {
		setupFrom--
	}
	var setup []Regrid
	time := start.time
	for _, b := range blocks[setupFrom:first] {
		levels, err := h.build(ctx, initial[:1], b)
		if err != nil {
			return nil, err
		}
		if err := start.checkEnd(initial, levels); err != nil {
			return nil, err
		}
		setup = append(setup, Regrid{Time: b.time, Load: loadOf(levels), Levels: levels})
		time = b.time
	}
	h.add(time, start.step, initial)
	for _, b := range blocks[first+1:] {
		if err := h.follow(ctx, b); err != nil {
			return nil, err
		}
	}
	h.shareSteps()
	return &Trace{
		Format: "amrex", Dimensions: h.dimensions, Domain: h.domain,
		Regrids: slices.Concat(setup, h.regrids), Superseded: setupFrom + h.superseded,
	}, nil
}

func (h *history) add(time float64, step int, levels []Level) {
	h.regrids = append(h.regrids, Regrid{Time: time, Load: loadOf(levels), Levels: levels})
	h.steps = append(h.steps, step)
}

func (h *history) follow(ctx context.Context, b *block) (err error) {
	if b.kind == restartBlock {
		// It covers the same cells as the checkpoint, whose time only the next heading tells.
		h.restarted, err = h.build(ctx, nil, b)
		return err
	}
	h.rewind(b)
	before := h.regrids[len(h.regrids)-1].Levels
	if h.restarted != nil {
		before = h.restarted
		h.restarted = nil
	}
	levels, err := h.build(ctx, before, b)
	if err != nil {
		return err
	}
	h.add(b.time, b.step, levels)
	return b.checkEnd(levels, before)
}

// checkEnd lets the closing empty line be missing, as editors leave it, unless levels may have gone with it.
func (b *block) checkEnd(levels, before []Level) error {
	if !b.closed && len(levels) < len(before) {
		return faultAt(b.line, "the log is truncated: this block stops after level %d with no empty line", len(levels)-1)
	}
	return nil
}

// rewind drops the regrids that a restart from an earlier checkpoint does again.
// Times are printed to six digits, so an equal time alone is no sign of one.
func (h *history) rewind(b *block) {
	n := len(h.regrids)
	back := b.time < h.regrids[n-1].Time || b.step >= 0 && b.step <= h.lastStep()
	for back && n > 1 && h.regrids[n-1].Time >= b.time {
		n--
	}
	h.superseded += len(h.regrids) - n
	h.regrids, h.steps = h.regrids[:n], h.steps[:n]
}

func (h *history) lastStep() int {
	for _, step := range slices.Backward(h.steps) {
		if step >= 0 {
			return step
		}
	}
	return -1
}

// shareSteps divides the steps between two numbered headings equally among the
// regrids between them. Outside such a pair a regrid lasts as long as the one before it.
func (h *history) shareSteps() {
	each := 1.0
	for from := 0; from < len(h.regrids); {
		to := from + 1
		for to < len(h.steps) && h.steps[to] < 0 {
			to++
		}
		if to < len(h.steps) && h.steps[from] >= 0 && h.steps[to] > h.steps[from] {
			each = float64(h.steps[to]-h.steps[from]) / float64(to-from)
		}
		for ; from < to; from++ {
			h.regrids[from].Steps = each
		}
	}
}
