package workloads

import (
	"bytes"
	"fmt"
	"io"

	"github.com/gridsweep/gridsweep/workloads/internal/batsim"
	"github.com/gridsweep/gridsweep/workloads/internal/csvlog"
	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/gridengine"
	"github.com/gridsweep/gridsweep/workloads/internal/parquet"
	"github.com/gridsweep/gridsweep/workloads/internal/plain"
	"github.com/gridsweep/gridsweep/workloads/internal/sacct"
	"github.com/gridsweep/gridsweep/workloads/internal/table"
)

const maxTraceBytes = 2 << 30

// readerVersions has one for each format. Raise it whenever a log in that format could give other jobs than before,
// and raise all when cleaning changes. The golden test in simcore/studies fails if that is forgotten.
var readerVersions = map[string]int{
	"swf": 2, "gwf": 2, "sacct": 2, "csv": 2, "parquet": 2, "sge": 2, "sge-json": 2, "qacct": 2, "pbs": 2, "batsim": 2,
}

// ErrMalformed is wrapped by the error for a record that cannot be read.
var ErrMalformed = entry.ErrMalformed

// ReadOptions adjust Read.
type ReadOptions struct {
	// SkipMalformed counts a record that cannot be read instead of failing on it.
	SkipMalformed bool
	Columns       Columns
}

// Read parses a log, plain or gzipped, in the format that its content shows: SWF, GWF, Slurm's sacct,
// Grid Engine's accounting or qacct -j, PBS's accounting, a Batsim workload, or a table with named
// columns in CSV or Parquet. Errors begin with name and the line.
func Read(name string, r io.Reader, options ReadOptions) (*Trace, error) {
	file, err := plain.Open(name, r, maxTraceBytes)
	if err != nil {
		return nil, err
	}
	trace := &Trace{}
	jobs := &store{trace: trace, texts: map[string]string{}}
	log := &entry.Log{Name: name, SkipMalformed: options.SkipMalformed, Store: jobs}
	current := &reading{log: log, trace: trace, choices: options.Columns.chosen}
	if err := current.read(file); err != nil {
		return nil, err
	}
	if len(trace.Records) == 0 {
		return nil, noJobs(trace.Format, log)
	}
	if trace.Format != "swf" {
		trace.startClock(log)
	}
	if trace.Details != nil {
		jobs.finish(log)
	}
	if options.Columns != (Columns{}) && trace.Columns == nil {
		log.Warn("columns has no effect, since a log in the format %s is no table with a header", trace.Format)
	}
	log.Close()
	trace.Reader = fmt.Sprintf("%s reader %d", trace.Format, readerVersions[trace.Format])
	trace.Processors = log.Processors
	trace.Malformed = log.Malformed
	trace.Warnings = log.Warnings
	trace.Rows = Rows{Read: log.Rows, Steps: log.Steps, Repeats: log.Repeats, Events: log.Events, Remarks: log.Remarks}
	return trace, nil
}

func noJobs(format string, log *entry.Log) error {
	switch {
	case log.Steps > 0:
		return fmt.Errorf("%s: no job records: %d of its %d rows are steps of jobs, by their ids", log.Name, log.Steps, log.Rows)
	case log.Events > 0:
		return fmt.Errorf("%s: no job records: no job ends in this %s log", log.Name, format)
	case log.Malformed > 0:
		return fmt.Errorf("%s: no job records; %s", log.Name, log.Warnings[0])
	}
	return fmt.Errorf("%s: no job records", log.Name)
}

// A reading is one call of Read.
type reading struct {
	log     *entry.Log
	trace   *Trace
	choices table.Choices
}

// read takes the formats that are not made of lines whole, and leaves the others to a detector.
func (r *reading) read(file *plain.File) error {
	if parquet.Recognize(file.Magic()) {
		return r.readParquet(file.Binary())
	}
	text := file.Text()
	head := text.Head()
	if isDocument := bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) && !gridengine.IsJSON(string(head)); !isDocument {
		lines := &detector{reading: r}
		if err := text.Lines(lines.Line); err != nil {
			return err
		}
		return lines.Finish()
	}
	content, err := text.Bytes()
	if err != nil {
		return err
	}
	r.trace.Format = "batsim"
	return batsim.Read(r.log, content)
}

func (r *reading) readParquet(binary *plain.Content) error {
	content, err := binary.Bytes()
	if err != nil {
		return err
	}
	r.trace.Format = "parquet"
	file, err := parquet.Open(r.log.Name, content)
	if err != nil {
		return err
	}
	header := table.NewHeader(",", file.Names(), r.choices)
	if err := checkHeader(header); err != nil {
		return fmt.Errorf("%s: %w", r.log.Name, err)
	}
	return r.readTable(header, file.Rows(header))
}

// checkHeader names the columns that a replay cannot do without.
func checkHeader(header *table.Header) error {
	if header.IsSacct {
		return sacct.Check(header)
	}
	return csvlog.Check(header)
}

func (r *reading) readTable(header *table.Header, rows table.Source) error {
	newDialect := csvlog.New
	if header.IsSacct {
		newDialect = sacct.New
	}
	if err := table.Read(r.log, header, rows, newDialect(r.log)); err != nil {
		return err
	}
	for role, name := range header.Taken() {
		r.trace.Columns = append(r.trace.Columns, Column{Role: role, Name: name})
	}
	return nil
}
