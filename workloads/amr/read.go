package amr

import (
	"bufio"
	"bytes"
	"context"
	_ "embed" // for the recorded trace
	"errors"
	"io"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/textfile"
)

const (
	maxBytes   = 1 << 30
	maxRegrids = 30_000
	maxBoxes   = 10_000_000
	// headBytes and headLines are how much of a file tells its format.
	headBytes = 1 << 16
	headLines = 50
)

//go:embed rm3d.gridlog.gz
var rm3d []byte

// RM3D returns a 3-D Richtmyer-Meshkov run recorded with AMReX for this project.
// It is not the trace of the HRMS paper, which is not public.
func RM3D() (*Trace, error) { return Read(context.Background(), "rm3d", bytes.NewReader(rm3d)) }

// Read reads an AMReX grid log or a CSV load series, plain or gzipped. Errors begin with name and,
// where there is one, the line. It returns the context's error soon after that is cancelled.
func Read(ctx context.Context, name string, r io.Reader) (trace *Trace, err error) {
	whole, head := peek(r)
	if isGridLog(head) {
		trace, err = readGridLog(ctx, name, whole)
	} else {
		trace, err = readSeries(name, whole)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return trace, err
}

// Recognize reports whether r starts like a grid log, or like a table with a column
// named load. The reader that it returns gives all of r from the start.
func Recognize(r io.Reader) (whole io.Reader, ok bool) {
	whole, head := peek(r)
	return whole, isGridLog(head) || hasLoadColumn(head)
}

// peek returns the first lines. Whoever reads the whole meets any error again.
func peek(r io.Reader) (whole io.Reader, head string) {
	buffered := bufio.NewReaderSize(r, headBytes)
	packed, _ := buffered.Peek(headBytes)
	var text strings.Builder
	_ = textfile.Lines("", bytes.NewReader(packed), maxBytes, func(number int, line []byte) error {
		if number > headLines {
			return errors.New("enough")
		}
		text.Write(line)
		return text.WriteByte('\n')
	})
	return buffered, text.String()
}

func isGridLog(head string) bool {
	for line := range strings.Lines(head) {
		line = strings.Join(strings.Fields(line), " ")
		if line == initialHeading || regridHeading().MatchString(line) || levelHeading().MatchString(line) {
			return true
		}
	}
	return false
}
