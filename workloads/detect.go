package workloads

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/gridengine"
	"github.com/gridsweep/gridsweep/workloads/internal/pbs"
	"github.com/gridsweep/gridsweep/workloads/internal/plain"
	"github.com/gridsweep/gridsweep/workloads/internal/sacct"
	"github.com/gridsweep/gridsweep/workloads/internal/swftext"
	"github.com/gridsweep/gridsweep/workloads/internal/table"
)

const (
	// undecidedLines is how many lines that tell no format may open a file, and undecidedBytes how much text, comments included.
	undecidedLines = 50
	undecidedBytes = 1 << 20
	// maxIdleLines is by how many a log's empty lines and comments may outnumber twice its other lines.
	maxIdleLines = 1_000_000
)

const formatsRead = "SWF, Slurm's sacct, Grid Engine's accounting and qacct -j, PBS and Torque accounting, " +
	"Batsim workloads, and tables in CSV or Parquet"

// A detector holds back the first lines until one shows the format, and then passes on all.
type detector struct {
	*reading
	chosen entry.Reader
	held   []byte
	// idleLines counts the empty lines and comments.
	idleLines int
	// strange are the lines so far that are neither comments nor of a known format.
	strange      []string
	firstStrange int
	// partial is the fullest of the lines that name some columns but not enough.
	partial     *table.Header
	partialLine int
}

func (d *detector) Line(number int, line []byte) error {
	trimmed := bytes.TrimSpace(line)
	isComment := len(trimmed) > 0 && (trimmed[0] == ';' || trimmed[0] == '#')
	if len(trimmed) == 0 || isComment {
		d.idleLines++
		if d.idleLines > maxIdleLines+2*(number-d.idleLines) {
			return fmt.Errorf("%s:%d: the log has more than the limit of %d comments and empty lines", d.log.Name, number, maxIdleLines)
		}
	}
	if d.chosen == nil && len(d.held) > undecidedBytes {
		if err := d.giveUp(); err != nil {
			return err
		}
	}
	if d.chosen != nil {
		return d.chosen.Line(number, line)
	}
	d.held = append(append(d.held, line...), '\n')
	if len(trimmed) == 0 {
		return nil
	}
	return d.detect(number, line, isComment)
}

// detect chooses the reader if the line shows the format.
func (d *detector) detect(number int, line []byte, isComment bool) error {
	text := string(bytes.TrimSpace(line))
	switch {
	case isComment:
	case new(swftext.Line).Parse([]byte(text)) == nil:
		return d.chooseSWF()
	case pbs.Recognize(text):
		return d.choose("pbs", pbs.NewReader(d.log))
	case gridengine.IsJSON(text):
		return d.choose("sge-json", gridengine.NewJSONReader(d.log))
	case gridengine.IsAccounting(text):
		return d.choose("sge", gridengine.NewAccountingReader(d.log))
	}
	header := table.FindHeader(string(line), d.choices)
	if header != nil && checkHeader(header) == nil && (!isComment || !header.IsFixedWidth()) {
		return d.choose(header.Format(), &tableReader{reading: d.reading, header: header, headerLine: number})
	}
	switch {
	case isComment:
		return nil
	case header != nil && (d.partial == nil || header.Count() > d.partial.Count()):
		d.partial, d.partialLine = header, number
	case header == nil && gridengine.IsQacct(text):
		return d.choose("qacct", gridengine.NewQacctReader(d.log))
	}
	if len(d.strange) == 0 {
		d.firstStrange = number
	}
	d.strange = append(d.strange, text)
	if len(d.strange) > undecidedLines {
		return d.giveUp()
	}
	return nil
}

func (d *detector) chooseSWF() error {
	return d.choose("swf", &swfReader{log: d.log, trace: d.trace})
}

func (d *detector) choose(format string, chosen entry.Reader) error {
	d.chosen = chosen
	d.trace.Format = format
	number := 0
	for line := range bytes.Lines(d.held) {
		number++
		if err := chosen.Line(number, line[:len(line)-1]); err != nil {
			return err
		}
	}
	return nil
}

func (d *detector) Finish() error {
	if d.chosen == nil {
		if err := d.giveUp(); err != nil {
			return err
		}
	}
	return d.chosen.Finish()
}

// otherFormats are logs that are known by sight, and not read.
var otherFormats = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"LSF's lsb.acct or lsb.events", regexp.MustCompile(`^"(JOB|EVENT|MBD)_[A-Z_]+" "`)},
	{"the output of LSF's bacct or bhist", regexp.MustCompile(`^(Job <\d+.*User <|Accounting information about jobs)`)},
	{"HTCondor's history", regexp.MustCompile(`^(ClusterId|GlobalJobId|QDate|JobStatus) = `)},
	{"Slurm's job completion log, or the output of scontrol", regexp.MustCompile(`^JobId=\d+ `)},
	{"the output of qstat -f", regexp.MustCompile(`^Job Id: `)},
	{"Grid Engine's reporting file", regexp.MustCompile(`^\d+:(acct|job_log|new_job|host|queue):`)},
	{"XML", regexp.MustCompile(`^<\??[a-zA-Z]`)},
	{"a list in JSON", regexp.MustCompile(`^\[\s*(\{|$)`)},
}

// giveUp says what a file of no known format seems to be.
// Only one that looks like SWF is left to that reader to find fault with.
func (d *detector) giveUp() error {
	if len(d.strange) == 0 {
		return d.chooseSWF()
	}
	if d.partial != nil {
		return fmt.Errorf("%s:%d: %w", d.log.Name, d.partialLine, checkHeader(d.partial))
	}
	at := fmt.Sprintf("%s:%d", d.log.Name, d.firstStrange)
	for _, other := range otherFormats {
		for _, line := range d.strange {
			if other.pattern.MatchString(line) {
				return fmt.Errorf("%s: this looks like %s, which is not read; the formats read are %s",
					at, other.name, formatsRead)
			}
		}
	}
	first := d.strange[0]
	hasSWFHeader := bytes.Contains(d.held, []byte("MaxProcs:")) || bytes.Contains(d.held, []byte("MaxNodes:"))
	switch {
	case swftext.Resembles(first), hasSWFHeader:
		return d.chooseSWF()
	case strings.Count(first, "|") >= 2 && strings.ContainsAny(first, "0123456789"):
		return fmt.Errorf("%s: this looks like sacct output with no header, which names no columns; run: %s", at, sacct.Command)
	case strings.ContainsAny(first, ",;\t|"):
		return fmt.Errorf("%s: if this is a table, no column is named submit, runtime or processors in %.300q; %s. "+
			"The formats read are %s",
			at, first, table.Advice, formatsRead)
	}
	return fmt.Errorf("%s: this is no job log of a known format; those read are %s. Unpack a zip archive first", at, formatsRead)
}

// A tableReader keeps the text below a header, since what a date or a number means can depend on later rows.
type tableReader struct {
	*reading
	header     *table.Header
	headerLine int
	body       plain.Buffer
	rows       int
}

func (t *tableReader) Line(number int, line []byte) error {
	if number <= t.headerLine {
		return nil
	}
	if len(line) > 0 {
		t.rows++
	}
	if t.rows > entry.MaxRecords {
		return t.log.Full(number)
	}
	t.body.AddLine(line)
	return nil
}

func (t *tableReader) Finish() error {
	return t.readTable(t.header, table.TextRows(t.header, t.body.Take(), t.headerLine+1))
}
