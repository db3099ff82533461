package clock

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// A Quantity is what a table has values of.
type Quantity struct {
	// words are those of which the name of its column has one.
	words []string
	// units has the factor for a column whose name has that word. The first that fits counts.
	units []unit
}

type unit struct {
	word   string
	factor float64
}

// The quantities. Carbon is read into g/kWh, which is also kg/MWh, and Price into that of a kWh.
var (
	Carbon = Quantity{[]string{"carbon", "co2", "intensity"}, []unit{{"lb", 0.45359237}}}
	Price  = Quantity{[]string{"price", "cost", "lmp"}, []unit{{"mwh", 0.001}}}
)

var timeWords = []string{"time", "date", "start", "from", "second"}

// columnsWith returns the places of the names that have one of the words.
func columnsWith(header, words []string) (places []int) {
	for i, name := range header {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) }) {
			places = append(places, i)
		}
	}
	return places
}

// A row is one of a table, with its cells as they are written.
type row struct {
	line        int
	time, value string
}

// Read reads a table with a column of times and one of values. Errors begin with name.
func (q Quantity) Read(name string, r io.Reader) (*Curve, error) {
	table, err := sheet.Read(name, r, func(cells []string) bool { return len(cells) > 1 && columnsWith(cells, timeWords) != nil })
	if errors.Is(err, sheet.ErrNoHeader) {
		err = fmt.Errorf("%w; it needs one such as time,value", err)
	}
	if err != nil {
		return nil, err
	}
	times := columnsWith(table.Header, timeWords)[0]
	values := slices.DeleteFunc(columnsWith(table.Header, q.words), func(place int) bool { return place == times })
	if len(table.Header) == 2 {
		values = []int{1 - times}
	}
	if len(values) != 1 {
		const form = "%s:%d: of the columns %.300q just one must have %s in its name; keep only the times and the values that you mean"
		return nil, fmt.Errorf(form, name, table.HeaderLine, table.Header, strings.Join(q.words, " or "))
	}
	p := parser{separator: table.Separator, factor: q.factorOf(table.Header[values[0]])}
	var rows []row
	err = table.Rows(func(line int, cells []string) error {
		rows = append(rows, row{line, cells[times], cells[values[0]]})
		p.notation.Observe(cells[values[0]])
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(rows) < 2 {
		return nil, fmt.Errorf("%s: a trace needs two rows or more; for a constant give the number itself", name)
	}
	if line, err := p.parse(rows); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, line, err)
	}
	return &p.curve, nil
}

func (q Quantity) factorOf(column string) float64 {
	for _, u := range q.units {
		if strings.Contains(strings.ToLower(column), u.word) {
			return u.factor
		}
	}
	return 1
}

type parser struct {
	curve     Curve
	notation  sheet.Notation
	separator rune
	factor    float64
	// zone is that of the first date that has one. The others are moved into it.
	zone *time.Location
}

// parse makes the curve, or returns the line that is at fault.
func (p *parser) parse(rows []row) (line int, _ error) {
	c := &p.curve
	first, _ := p.timeOf(rows[0].time)
	if last, err := p.timeOf(rows[len(rows)-1].time); err == nil && last < first {
		slices.Reverse(rows) // Some operators put the newest first.
	}
	var lines []int
	for _, r := range rows {
		at, badTime := p.timeOf(r.time)
		value, badValue := p.notation.Number(r.value, p.separator)
		if sheet.IsBlank(r.value) || badValue == nil && (math.IsNaN(value) || math.Abs(value) > 1e15) {
			badValue = fmt.Errorf("the value %.40q leaves a gap", r.value)
		}
		if err := cmp.Or(badTime, badValue); err != nil {
			return r.line, err
		}
		c.isDated = c.isDated || at >= firstDate
		if n := len(c.times); n > 0 && at <= c.times[n-1] {
			if p.changesClocks(at) && c.times[n-1]-at <= hour {
				continue
			}
			return r.line, fmt.Errorf("%.40q is not after the time before it", r.time)
		}
		c.times = append(c.times, at)
		c.values = append(c.values, value*p.factor)
		lines = append(lines, r.line)
	}
	if len(c.times) < 2 {
		return rows[1].line, errors.New("the rows all have one time")
	}
	c.end = 2*c.times[len(c.times)-1] - c.times[len(c.times)-2]
	if after := p.findGap(); after > 0 {
		return lines[after], fmt.Errorf("there is a gap from %s to %s", c.show(c.times[after-1]), c.show(c.times[after]))
	}
	return 0, nil
}

// findGap returns the first row that comes late in a table whose steps are nearly all equal, or 0.
func (p *parser) findGap() int {
	times := p.curve.times
	steps := make([]float64, len(times)-1)
	for i := range steps {
		steps[i] = times[i+1] - times[i]
	}
	usual := slices.Sorted(slices.Values(steps))[len(steps)/2]
	others := slices.DeleteFunc(slices.Clone(steps), func(step float64) bool { return step == usual })
	if 5*len(others) > len(steps) {
		return 0
	}
	for i, step := range steps {
		isSkippedHour := step == usual+hour && p.changesClocks(times[i])
		// Months differ in length by a tenth.
		if step > 1.2*usual && !isSkippedHour {
			return i + 1
		}
	}
	return 0
}

// changesClocks reports whether local clocks may skip or repeat an hour at a date: early on a Sunday in spring or autumn.
func (p *parser) changesClocks(at float64) bool {
	date := dateOf(at)
	months := []time.Month{time.March, time.April, time.September, time.October, time.November}
	return p.curve.isDated && p.zone == nil && date.Weekday() == time.Sunday && date.Hour() < 4 && slices.Contains(months, date.Month())
}

// firstDate is the least number that is taken for seconds since 1970. No log lasts that long.
const firstDate = 5e8

// timeOf reads seconds, or a date as seconds since 1970 by the table's own clock.
func (p *parser) timeOf(cell string) (float64, error) {
	if seconds, err := new(sheet.Notation).Number(cell, p.separator); err == nil && seconds >= 0 && seconds < 1e11 {
		return seconds, nil
	}
	text := strings.Replace(strings.ReplaceAll(cell, "/", "-"), " ", "T", 1)
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if date, err := time.Parse(layout, text); err == nil {
			return float64(date.Unix()), nil
		}
		if date, err := time.Parse(layout+"Z07:00", text); err == nil {
			_, offset := date.Zone()
			p.zone = cmp.Or(p.zone, time.FixedZone("", offset))
			_, offset = date.In(p.zone).Zone()
			return float64(date.Unix() + int64(offset)), nil
		}
	}
	return 0, fmt.Errorf("%.40q is no time; write seconds, or a date such as 2024-03-04 08:00", cell)
}
