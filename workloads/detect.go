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
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

const (
	// undecidedLines is how many lines that tell no format may open a file, and undecidedBytes how much text, comments included.
	undecidedLines = 50
	undecidedBytes = 1 << 20
	// maxIdleLines is by how many a log's empty lines and comments may outnumber twice its other lines.
	maxIdleLines = 1_000_000
)

const formatsRead = "SWF, GWF, Slurm's sacct, Grid Engine's accounting and qacct -j, PBS and Torque accounting, " +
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
	// header names enough columns, but the line below it has yet to show whether the file is a table.
	header          *table.Header
	headerLine      int
	isHeaderComment bool
	// hasSWFComment says that a comment began with a semicolon.
	hasSWFComment bool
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
		d.hasSWFComment = d.hasSWFComment || text[0] == ';'
	case !d.hasSWFComment && swftext.IsGrid(line):
		return d.chooseFields("gwf", text)
	case new(swftext.Line).Parse(line) == nil:
		return d.chooseFields("swf", text)
	case d.header != nil && !d.isHeaderComment:
		return d.chooseTable()
	case pbs.Recognize(text):
		return d.choose("pbs", pbs.NewReader(d.log))
	case gridengine.IsJSON(text):
		return d.choose("sge-json", gridengine.NewJSONReader(d.log))
	case gridengine.IsAccounting(text):
		return d.choose("sge", gridengine.NewAccountingReader(d.log))
	}
	header := table.FindHeader(string(line), d.choices)
	isWhole := header != nil && checkHeader(header) == nil
	switch {
	case isWhole && (!isComment || !header.IsFixedWidth() && (d.header == nil || d.isHeaderComment)):
		d.header, d.headerLine, d.isHeaderComment = header, number, isComment
		return nil
	case isComment:
		return nil
	case d.header != nil && d.header.Splits(text):
		return d.chooseTable()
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

// chooseFields is for a first job that reads as SWF or GWF. It is that, unless a header above it gives its cells other meanings.
func (d *detector) chooseFields(format, job string) error {
	reader := &swfReader{log: d.log, trace: d.trace, line: swftext.Line{IsGrid: format == "gwf"}}
	switch {
	case d.header != nil && d.header.Splits(job) && !d.header.NamesSWF():
		return d.chooseTable()
	case d.header != nil && !d.isHeaderComment && d.header.NamesSWF():
		reader.namesLine = d.headerLine
	case len(d.strange) == 1 && table.NewHeader(" ", strings.Fields(d.strange[0]), d.choices).NamesSWF():
		reader.namesLine = d.firstStrange
	}
	return d.choose(format, reader)
}

func (d *detector) chooseSWF() error {
	return d.choose("swf", &swfReader{log: d.log, trace: d.trace})
}

func (d *detector) chooseTable() error {
	return d.choose(d.header.Format(), &tableReader{reading: d.reading, header: d.header, headerLine: d.headerLine})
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
	pattern func() *regexp.Regexp
}{
	{"LSF's lsb.acct or lsb.events", lazy.Regexp(`^"(JOB|EVENT|MBD)_[A-Z_]+" "`)},
	{"the output of LSF's bacct or bhist", lazy.Regexp(`^(Job <\d+.*User <|Accounting information about jobs)`)},
	{"HTCondor's history", lazy.Regexp(`^(ClusterId|GlobalJobId|QDate|JobStatus) = `)},
	{"Slurm's job completion log, or the output of scontrol", lazy.Regexp(`^JobId=\d+ `)},
	{"the output of qstat -f", lazy.Regexp(`^Job Id: `)},
	{"Grid Engine's reporting file", lazy.Regexp(`^\d+:(acct|job_log|new_job|host|queue):`)},
	{"XML", lazy.Regexp(`^<\??[a-zA-Z]`)},
	{"a list in JSON", lazy.Regexp(`^\[\s*(\{|$)`)},
}

// giveUp says what a file of no known format seems to be.
// Only one that looks like SWF is left to that reader to find fault with.
func (d *detector) giveUp() error {
	if d.header != nil {
		return d.chooseTable()
	}
	if len(d.strange) == 0 {
		return d.chooseSWF()
	}
	if d.partial != nil {
		return fmt.Errorf("%s:%d: %w", d.log.Name, d.partialLine, checkHeader(d.partial))
	}
	at := fmt.Sprintf("%s:%d", d.log.Name, d.firstStrange)
	for _, other := range otherFormats {
		for _, line := range d.strange {
			if other.pattern().MatchString(line) {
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
