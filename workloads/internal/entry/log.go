package entry

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/workloads/plural"
)

// MaxRecords is the most jobs that a log may have.
const MaxRecords = 20_000_000

// ErrMalformed is wrapped by the error for a record that cannot be read.
var ErrMalformed = errors.New("malformed record")

// A Store keeps a log's jobs, in a smaller form than entries.
type Store interface {
	Len() int
	// Put replaces a job, or appends one if index is Len.
	Put(index int, e *Entry)
	// RaiseMemory notes that the whole job used at least that many KB.
	RaiseMemory(index int, kb float64)
}

// A Reader takes the lines of one format, from the first. Its errors name the file and line.
type Reader interface {
	Line(number int, line []byte) error
	Finish() error
}

// A Log is a file being read.
type Log struct {
	Name          string
	SkipMalformed bool
	Store         Store

	// Rows counts what was read. Each row is then a job in Store, or in one of the other counts.
	Rows                                       int
	Steps, Repeats, Events, Remarks, Malformed int

	// Processors is the machine's size, where the file gives it.
	Processors int
	Warnings   []string

	unfinished, neverStarted int
}

// Add appends a job. It returns the job's index, or -1 if the job was malformed.
func (l *Log) Add(line int, e *Entry) (int, error) {
	index := l.Store.Len()
	if index == MaxRecords {
		return -1, l.Full(line)
	}
	if err := l.complete(e); err != nil {
		return -1, l.Reject(line, err)
	}
	l.Store.Put(index, e)
	return index, nil
}

// Conclude replaces a job that had not ended by a later row about it, which counts as a repeat.
func (l *Log) Conclude(line, index int, e *Entry) error {
	if err := l.complete(e); err != nil {
		return l.Reject(line, err)
	}
	l.Store.Put(index, e)
	l.Repeats++
	l.unfinished--
	return nil
}

// complete works out the wait and the runtime, and checks the entry's bounds.
func (l *Log) complete(e *Entry) error {
	neverStarted := e.Start == 0 && e.Submit > 0 || e.Start <= FirstDay && e.Submit > EpochFloor
	if neverStarted {
		e.Start = math.NaN()
		if e.Runtime > EpochFloor {
			e.Runtime = math.NaN() // The log itself took the start from the end.
		}
	}
	if math.IsNaN(e.Runtime) {
		e.Runtime = between(e.Start, e.End)
	}
	if math.IsNaN(e.Wait) {
		e.Wait = between(e.Submit, e.Start)
	}
	if err := e.check(); err != nil {
		return err
	}
	if neverStarted {
		l.neverStarted++
	}
	if e.Unfinished {
		e.Runtime = math.NaN()
		l.unfinished++
	}
	return nil
}

func between(from, to float64) float64 {
	span := to - from
	if from > EpochFloor && span != math.Trunc(span) {
		return Microseconds(span)
	}
	return span
}

func (e *Entry) check() error {
	for _, count := range []float64{e.Processors, e.RequestedProcessors} {
		if count > math.MaxInt32 || count > math.Trunc(count) {
			return fmt.Errorf("%v is no number of processors", count)
		}
	}
	for _, name := range [...]string{e.User, e.Group, e.Queue, e.Account, e.QOS, e.Partition, e.Constraints} {
		if err := CheckName(name); err != nil {
			return err
		}
	}
	for _, seconds := range []float64{e.Submit, e.Wait, e.Runtime, e.RequestedTime} {
		if seconds > MaxSeconds {
			return fmt.Errorf("%v s is past the limit of %g", seconds, MaxSeconds)
		}
	}
	return nil
}

// CheckName refuses a name that results could not hold, and that would match none in another file.
func CheckName(name string) error {
	if !utf8.ValidString(name) {
		return fmt.Errorf("the name %.40q is not UTF-8; save the file in UTF-8, or convert it as with iconv -f latin1 -t utf-8", name)
	}
	return nil
}

// Full is the error for a record past MaxRecords.
func (l *Log) Full(line int) error {
	return fmt.Errorf("%s:%d: the log has more than the limit of %d records", l.Name, line, MaxRecords)
}

// Reject counts a row that cannot be read, or returns the error for it.
func (l *Log) Reject(line int, cause error) error {
	if !l.SkipMalformed {
		return fmt.Errorf("%s:%d: %w: %w", l.Name, line, ErrMalformed, cause)
	}
	if l.Store.Len()+l.Malformed >= MaxRecords {
		return l.Full(line)
	}
	l.Malformed++
	if l.Malformed == 1 {
		l.Warn("the first malformed record is on line %d: %v", line, cause)
	}
	return nil
}

// Warn adds a warning about the whole log.
func (l *Log) Warn(format string, args ...any) {
	l.Warnings = append(l.Warnings, fmt.Sprintf(format, args...))
}

// Close adds the warnings that the counts call for.
func (l *Log) Close() {
	if l.Repeats > 0 {
		l.Warn("%s a job, as overlapping queries do; each job counts once", plural.Phrase(l.Repeats, "line repeats", "lines repeat"))
	}
	if l.unfinished > 0 {
		l.Warn("%s no runtime", plural.Phrase(l.unfinished, "job had not ended, and so has", "jobs had not ended, and so have"))
	}
	if l.neverStarted > 0 {
		l.Warn("%d of %d jobs have a start of 0 or 1970, which is read as never started", l.neverStarted, l.Store.Len())
	}
}
