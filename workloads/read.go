package workloads

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/gridsweep/gridsweep/workloads/textfile"
)

const (
	maxTraceBytes = 2 << 30
	maxRecords    = 20_000_000
	maxSeconds    = 1e12
	// undecidedLines is how many lines that tell no format may open a file.
	undecidedLines = 50
)

// ErrMalformed is wrapped by the error for a record that cannot be read.
var ErrMalformed = errors.New("malformed record")

// ReadOptions adjust Read.
type ReadOptions struct {
	// SkipMalformed counts a record that cannot be read instead of failing on it.
	SkipMalformed bool
}

// A reader takes the lines of one format, from the first. Its errors name the file and line.
type reader interface {
	line(number int, line []byte) error
	finish() error
}

// Read parses a log, plain or gzipped, in the format that its content shows: SWF, Slurm's
// sacct, Grid Engine's accounting file or qacct -j, or CSV with named columns. Errors
// begin with name and the line.
func Read(name string, r io.Reader, options ReadOptions) (*Trace, error) {
	d := &detector{builder: &builder{name: name, options: options, trace: &Trace{}}}
	var failure error
	err := textfile.Lines(name, r, maxTraceBytes, func(number int, line []byte) error {
		failure = d.line(number, line)
		return failure
	})
	switch {
	case failure != nil:
		return nil, failure
	case err != nil:
		return nil, err
	}
	if err := d.finish(); err != nil {
		return nil, err
	}
	if len(d.trace.Records) == 0 {
		return nil, fmt.Errorf("%s: no job records in SWF, sacct, Grid Engine or CSV form", name)
	}
	return d.trace, nil
}

// A detector holds back the first lines until one shows the format, and then passes on all.
type detector struct {
	*builder
	chosen  reader
	held    []byte
	strange int
}

func (d *detector) line(number int, line []byte) error {
	if d.chosen != nil {
		return d.chosen.line(number, line)
	}
	d.held = append(append(d.held, line...), '\n')
	text := bytes.TrimSpace(line)
	isComment := len(text) == 0 || text[0] == ';' || text[0] == '#'
	if header, ok := findHeader(string(text)); ok && (!isComment || header.isComplete() && header.separator != " ") {
		return d.choose(header.format(), &tableReader{builder: d.builder, header: header, headerLine: number})
	}
	if isComment {
		return nil
	}
	_, notSWF := parseRecord(text)
	switch {
	case notSWF == nil, d.strange == undecidedLines:
		return d.choose("swf", &swfReader{builder: d.builder})
	case bytes.Count(text, []byte(":")) >= accountingFields-1:
		return d.choose("sge", &accountingReader{namedJobs: namedJobs{builder: d.builder}})
	case bytes.HasPrefix(text, []byte("qname ")), bytes.HasPrefix(text, []byte("qname\t")):
		return d.choose("qacct", &qacctReader{namedJobs: namedJobs{builder: d.builder}})
	}
	d.strange++
	return nil
}

func (d *detector) choose(format string, chosen reader) error {
	if format == "swf" && d.strange > 0 && bytes.Count(d.held, []byte("|")) >= 2*d.strange {
		return fmt.Errorf("%s:1: this looks like sacct output with no header, which names no columns; run: %s", d.name, sacctCommand)
	}
	d.chosen, d.trace.Format = chosen, format
	number := 0
	for line := range bytes.Lines(d.held) {
		if number++; len(line) > 0 {
			if err := chosen.line(number, line[:len(line)-1]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *detector) finish() error {
	if d.chosen == nil {
		if err := d.choose("swf", &swfReader{builder: d.builder}); err != nil {
			return err
		}
	}
	return d.chosen.finish()
}

// A builder gathers the records of any format.
type builder struct {
	name    string
	options ReadOptions
	trace   *Trace
}

func (b *builder) add(line int, record Record) error {
	if len(b.trace.Records) == maxRecords {
		return fmt.Errorf("%s:%d: the log has more than the limit of %d records", b.name, line, maxRecords)
	}
	b.trace.Records = append(b.trace.Records, record)
	return nil
}

// malformed counts a record that cannot be read, or returns the error for it.
func (b *builder) malformed(line int, cause error) error {
	if !b.options.SkipMalformed {
		return fmt.Errorf("%s:%d: %w: %w", b.name, line, ErrMalformed, cause)
	}
	if b.trace.Malformed++; b.trace.Malformed == 1 {
		b.warn("the first malformed record is on line %d: %v", line, cause)
	}
	return nil
}

func (b *builder) warn(format string, args ...any) {
	b.trace.Warnings = append(b.trace.Warnings, fmt.Sprintf(format, args...))
}
