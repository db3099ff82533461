package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// A Row reads its cells by role. A quantity that is absent or blank is NaN.
type Row struct {
	*Header
	Line int
	// Failure is about the first cell that could not be read.
	Failure error

	cells    []string
	notation sheet.Notation
	calendar entry.Calendar
	// clocks has one for each column of times that are numbers with no unit, and outcomes the states that are known.
	clocks   [End + 1]clock
	outcomes map[string]outcome
}

func (r *Row) load(record *Record) {
	r.Line = record.Line
	r.cells = record.Cells
	r.Failure = nil
}

// observe learns how the file spells numbers and dates.
func (r *Row) observe() {
	for role := Submit; role <= JobMemory; role++ {
		text := r.Text(role)
		if _, isWhole := entry.Digits(text); isWhole || text == "" {
			continue
		}
		if role <= End {
			r.calendar.Observe(text)
		}
		if !strings.Contains(text, ":") && strings.ContainsAny(text, ".,") {
			r.notation.Observe(text)
		}
	}
}

// Text returns a cell as it stands.
func (r *Row) Text(of Role) string {
	if i := r.columns[of].index; i > 0 {
		return r.cells[i-1]
	}
	return ""
}

// noValue are the words of schedulers, databases and pandas for a value that there is not, some as fixed width cuts them.
var noValue = wordSet("unknown unlimited partition_limit partition+ invalid infinite infinity inf nan nat <na> " +
	`undefined unset missing never nil (null) \n n.a. -- ?`)

// The largest integers of 32 and 64 bits stand for no limit, and Slurm takes those one below for no value.
var (
	noLimit  = wordSet("unlimited infinite infinity inf 2147483647 4294967295 18446744073709551615")
	noNumber = wordSet("2147483647 4294967294 4294967295 18446744073709551614 18446744073709551615")
)

// IsBlank reports whether a cell is empty, or a word for no value.
func IsBlank(text string) bool {
	if text != "" && text[0] >= '0' && text[0] <= '9' {
		// Their first digits tell them from dates, and save a look-up.
		return len(text) >= 10 && (text[0] == '4' || text[:3] == "214" || text[:3] == "184") && noNumber[strings.TrimSuffix(text, ".0")]
	}
	return sheet.IsBlank(text) || noValue[strings.ToLower(text)]
}

// Parse reads a cell that is not blank with parse, and keeps the first failure.
func (r *Row) Parse(of Role, parse func(string) (float64, error)) float64 {
	text := r.Text(of)
	if text == "" || IsBlank(text) {
		return math.NaN()
	}
	x, err := parse(text)
	if err != nil && r.Failure == nil {
		if strings.HasSuffix(text, "+") {
			err = fmt.Errorf("%q was cut to fit its column; use --parsable2", text)
		}
		r.Failure = fmt.Errorf("%s: %w", r.nameOf(of), err)
	}
	return x
}

func (r *Row) number(text string) (float64, error) {
	if n, ok := entry.Digits(text); ok {
		return n, nil
	}
	isFromSpreadsheet := r.separator == "," || r.separator == ";" || r.separator == "\t"
	if r.isVerbatim && (!isFromSpreadsheet || !sheet.IsNumber(text)) {
		return entry.Number(text)
	}
	return r.notation.Number(text, rune(r.separator[0]))
}

func (r *Row) unit(of Role) float64 { return cmp.Or(r.columns[of].unit, 1) }

// Time reads a date, or seconds from 1970 or from the log's start.
func (r *Row) Time(of Role) float64 {
	return r.Parse(of, func(text string) (float64, error) {
		if _, isWhole := entry.Digits(text); !isWhole && (strings.Contains(text, ":") || !sheet.IsNumber(text)) {
			return r.calendar.Parse(text)
		}
		x, err := r.number(text)
		if r.HasUnit(of) || x <= 0 {
			return x * r.unit(of), err
		}
		if r.isVerbatim && x < entry.EpochFloor {
			return 0, errors.New("a number stands where sacct writes a date; a spreadsheet may have converted it")
		}
		c := r.clocks[of]
		if c.perSecond == 0 {
			c = clock{perSecond: 1, isDates: x >= firstDate} // The column has so few numbers that the sample had none.
		}
		if !c.reads(x) {
			return 0, fmt.Errorf("%s is not in the unit of the column's other times; if it is, give %s", text, r.flag(of, "UNIT"))
		}
		return x / c.perSecond, nil
	})
}

// Duration reads seconds.
func (r *Row) Duration(of Role) float64 {
	return r.Parse(of, func(text string) (float64, error) {
		if strings.Contains(text, ":") {
			return entry.Clock(text, r.IsSacct)
		}
		x, err := r.number(text)
		return x * r.unit(of), err
	})
}

// Amount reads a count, which sacct may write as 1.50K.
func (r *Row) Amount(of Role) float64 {
	return r.Parse(of, func(text string) (float64, error) {
		if r.IsSacct && strings.HasSuffix(text, "K") {
			x, err := entry.Bytes(text)
			return math.Round(x), err
		}
		return r.number(text)
	})
}

// Kilobytes reads a size with a suffix, or a bare number of units that have so many KB.
func (r *Row) Kilobytes(text string, bare float64) (float64, error) {
	hasSuffix := text != "" && text[len(text)-1] >= 'A'
	if !hasSuffix && sheet.IsNumber(text) {
		x, err := r.number(text)
		return x * bare, err
	}
	x, err := entry.Bytes(strings.ToUpper(text))
	return x / 1024, err
}

// Memory reads KB, or the column's own unit.
func (r *Row) Memory(of Role) float64 {
	return r.Parse(of, func(text string) (float64, error) { return r.Kilobytes(text, r.unit(of)) })
}

// Entry reads the cells that mean the same in every dialect, which are all but those of memory for each processor.
func (r *Row) Entry() entry.Entry {
	e := entry.New()
	e.ID = r.Text(ID)
	e.User = r.Text(User)
	e.Group = r.Text(Group)
	e.Queue = r.Text(Queue)
	e.Executable = r.Text(Name)
	e.Account = r.Text(Account)
	e.QOS = r.Text(QOS)
	e.Partition = r.Text(Partition)
	e.Constraints = r.Text(Constraints)
	if list := r.Text(NodeList); !IsBlank(list) && list != "None assigned" {
		e.NodeList = list
	}
	e.Submit = r.Time(Submit)
	e.Start = r.Time(Start)
	e.End = r.Time(End)
	e.Wait = r.Duration(Wait)
	e.Runtime = r.Duration(Runtime)
	e.RequestedTime = r.Duration(Limit)
	e.Processors = r.Amount(Processors)
	e.RequestedProcessors = r.Amount(RequestedProcessors)
	e.Nodes = r.optionalAmount(Nodes)
	e.GPUs = r.optionalAmount(GPUs)
	e.HeldMemory = r.Memory(JobMemory)
	e.ThinkTime = r.Duration(ThinkTime)
	e.PrecedingJob = r.optionalAmount(PrecedingJob)
	e.Array = r.array()
	e.IsUnlimited = math.IsNaN(e.RequestedTime) && noLimit[strings.ToLower(strings.TrimSuffix(r.Text(Limit), ".0"))]
	if meaning, isKnown := r.outcomes[r.Text(State)]; isKnown {
		e.Status, e.Unfinished = meaning.status, meaning.unfinished
	}
	if eligible := r.Time(Eligible); eligible > e.Submit && e.Submit > 0 {
		// A job that was held, or waited for another, arrives when the scheduler may start it.
		e.Submit = eligible
		if e.Start < eligible && e.Start > entry.FirstDay {
			e.Submit = e.Start
		}
	}
	return e
}

// array is the id of the array of which the job is a task, or empty.
func (r *Row) array() string {
	id, _, isTask := strings.Cut(r.Text(Array), "_")
	if !isTask && (r.Is(Array, "jobid") || id == "0" || IsBlank(id)) {
		return ""
	}
	return id
}

// optionalAmount is for a column that may hold something else under the same name, such as a list of nodes.
func (r *Row) optionalAmount(of Role) float64 {
	before := r.Failure
	x := r.Amount(of)
	if before == nil && r.Failure != nil && !r.IsChosen(of) {
		r.Failure = nil
		return math.NaN()
	}
	return x
}
