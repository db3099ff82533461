package amr

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

const initialHeading = "INITIAL GRIDS"

var (
	regridHeading = lazy.Regexp(`^(?:STEP = (\d{1,12}) )?TIME = (\S+) : REGRID with lbase = (\d{1,2})$`)
	levelHeading  = lazy.Regexp(`^Level (\d{1,2}) (\d{1,12}) grids (\d{1,18}) cells (\S+) % of domain$`)
)

type blockKind int

const (
	regridBlock blockKind = iota
	initialBlock
	// restartBlock has no heading. A restart writes it when it cuts the base grid anew.
	restartBlock
)

// A block is one entry of a grid log, as written.
type block struct {
	kind blockKind
	line int
	step int // -1 where the heading has none
	time float64
	// kept is how many levels carry over from the hierarchy before.
	kept   int
	levels []listedLevel
	// closed says that an empty line follows.
	closed bool
}

// A listedLevel is what a level's heading declares, and the boxes below it.
type listedLevel struct {
	line, count    int
	cells, percent float64
	dimensions     int
	boxes          []Box
	boxLines       []int32
}

// A parser splits a log into blocks, and checks what can be told within one level.
type parser struct {
	blocks []*block
	boxes  int
	// level is the level that still lacks boxes, or nil.
	level *listedLevel
}

func (p *parser) last() *block {
	if len(p.blocks) == 0 {
		return nil
	}
	return p.blocks[len(p.blocks)-1]
}

func (p *parser) line(number int, line []byte) error {
	line = bytes.TrimSpace(line)
	switch {
	case len(line) == 0:
		if b := p.last(); b != nil && p.level == nil {
			b.closed = true
		}
		return nil
	case line[0] == '#':
		return nil
	case '0' <= line[0] && line[0] <= '9':
		return p.box(number, line)
	case bytes.HasPrefix(line, []byte("smallest grid")):
		return errors.New("this summary lists no boxes; have AMReX write a grid log with amr.grid_log = FILE")
	}
	if err := p.complete(); err != nil {
		return err
	}
	text := strings.Join(strings.Fields(string(line)), " ")
	if text == initialHeading {
		return p.open(&block{kind: initialBlock, line: number})
	}
	if fields := regridHeading().FindStringSubmatch(text); fields != nil {
		return p.regrid(number, fields)
	}
	if fields := levelHeading().FindStringSubmatch(text); fields != nil {
		return p.openLevel(number, fields)
	}
	return fmt.Errorf("%.60q is not a heading, a level or a box of a grid log", text)
}

// complete fails while a level lacks boxes.
func (p *parser) complete() error {
	if l := p.level; l != nil {
		return fmt.Errorf("the log is truncated: line %d declares %d boxes, and only %d follow", l.line, l.count, len(l.boxes))
	}
	return nil
}

func (p *parser) open(b *block) error {
	if len(p.blocks) == maxRegrids {
		return fmt.Errorf("more blocks than the limit of %d", maxRegrids)
	}
	p.blocks = append(p.blocks, b)
	return nil
}

func (p *parser) regrid(number int, fields []string) error {
	time, err := strconv.ParseFloat(fields[2], 64)
	if err != nil || !(-1e300 < time && time < 1e300) {
		return fmt.Errorf("the time %.40q is not a finite number", fields[2])
	}
	b := &block{line: number, step: -1, time: time, kept: digits(fields[3]) + 1}
	if fields[1] != "" {
		b.step = digits(fields[1])
	}
	return p.open(b)
}

// digits converts what a pattern has shown to be a short whole number.
func digits(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func (p *parser) openLevel(number int, fields []string) error {
	index := digits(fields[1])
	level := listedLevel{line: number, count: digits(fields[2]), cells: float64(digits(fields[3]))}
	var err error
	level.percent, err = strconv.ParseFloat(fields[4], 64)
	if err != nil || !(level.percent > 0 && level.percent <= 100) {
		return fmt.Errorf("%.40q is not a percentage above 0", fields[4])
	}
	if level.count == 0 {
		return fmt.Errorf("level %d has no boxes", index)
	}
	p.boxes += level.count
	if p.boxes > maxBoxes {
		return fmt.Errorf("more boxes than the limit of %d", maxBoxes)
	}
	b := p.last()
	switch {
	case index == 0 && (b == nil || b.closed && b.kept+len(b.levels) > 0):
		b = &block{kind: restartBlock, line: number, step: -1}
		if err := p.open(b); err != nil {
			return err
		}
	case b == nil:
		return fmt.Errorf("level %d has no heading above it; the start of the log is missing", index)
	case index == 0 && b.kept == 1 && len(b.levels) == 0:
		b.kept = 0
	case index != b.kept+len(b.levels):
		return fmt.Errorf("level %d stands where the block of line %d needs level %d", index, b.line, b.kept+len(b.levels))
	}
	b.levels = append(b.levels, level)
	b.closed = false
	p.level = &b.levels[len(b.levels)-1]
	return nil
}

func (p *parser) box(number int, line []byte) error {
	index, dimensions, box, err := parseBox(line)
	l, b := p.level, p.last()
	switch {
	case err != nil:
		return err
	case l == nil:
		return errors.New("this box is one more than the heading above declares")
	case index != b.kept+len(b.levels)-1:
		return fmt.Errorf("a box of level %d stands under level %d", index, b.kept+len(b.levels)-1)
	case len(l.boxes) > 0 && dimensions != l.dimensions:
		return fmt.Errorf("a %d-D box stands among %d-D ones", dimensions, l.dimensions)
	}
	l.dimensions = dimensions
	l.boxes = append(l.boxes, box)
	l.boxLines = append(l.boxLines, int32(number))
	if len(l.boxes) < l.count {
		return nil
	}
	p.level = nil
	if cells := loadOf([]Level{{1, l.boxes}}); cells != l.cells {
		return fmt.Errorf("line %d declares %.0f cells, and its boxes hold %.0f", l.line, l.cells, cells)
	}
	return nil
}
