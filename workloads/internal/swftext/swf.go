// Package swftext reads the lines of the Standard Workload Format, and of the Grid Workloads Format,
// which has the same first sixteen fields.
package swftext

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// The fields of a line, in order.
const (
	ID = iota
	Submit
	Wait
	Runtime
	Processors
	CPUTime
	UsedMemory
	RequestedProcessors
	RequestedTime
	RequestedMemory
	Status
	User
	Group
	Executable
	Queue
	Partition
	PrecedingJob
	ThinkTime
	fieldCount
)

var fields = [fieldCount]struct {
	name  string
	limit float64
	whole bool
}{
	{"job number", 1 << 53, true},
	{"submit time", entry.MaxSeconds, false},
	{"wait time", entry.MaxSeconds, false},
	{"run time", entry.MaxSeconds, false},
	{"allocated processors", math.MaxInt32, true},
	{"CPU time", math.MaxFloat64, false},
	{"used memory", math.MaxFloat64, false},
	{"requested processors", math.MaxInt32, true},
	{"requested time", entry.MaxSeconds, false},
	{"requested memory", math.MaxFloat64, false},
	{"status", math.MaxInt32, true},
	{"user", math.MaxInt32, true},
	{"group", math.MaxInt32, true},
	{"executable", math.MaxInt32, true},
	{"queue", math.MaxInt32, true},
	{"partition", math.MaxInt32, true},
	{"preceding job", math.MaxFloat64, false},
	{"think time", math.MaxFloat64, false},
}

// A Line is one job.
type Line struct {
	// IsGrid says that the line is in the Grid Workloads Format, where the fields after Partition mean other things and are not read.
	IsGrid bool
	Values [fieldCount]float64
	// Names are the fields from User to Partition that hold a name or a very long number. Their Values are -1.
	Names []Name
}

// A Name stands in a field that the format wants a number in.
type Name struct {
	Field int
	Text  string
}

// Parse reads a line that is no comment.
func (l *Line) Parse(text []byte) error {
	l.Names = l.Names[:0]
	at := 0
	count := fieldCount
	if l.IsGrid {
		count = Partition + 1
		l.Values[PrecedingJob], l.Values[ThinkTime] = -1, -1
	}
	for field := range count {
		at = skipBlanks(text, at)
		// Nearly all fields are integers, which are read in this one scan. Those of nine digits are within every limit.
		start := at
		sign := 1
		if at < len(text) && text[at] == '-' {
			sign = -1
			at++
		}
		firstDigit, n := at, 0
		for at < len(text) && text[at]-'0' <= 9 {
			n = n*10 + int(text[at]-'0')
			at++
		}
		if digits := at - firstDigit; digits > 0 && (digits <= 9 || digits <= 15 && float64(n) < fields[field].limit) {
			if at == len(text) || text[at] <= ' ' {
				l.Values[field] = float64(sign * n)
				continue
			}
			value, end := withFraction(n, text, at)
			if end > at && !fields[field].whole {
				l.Values[field] = float64(sign) * value
				at = end
				continue
			}
		}
		for at < len(text) && text[at] > ' ' && text[at] != ';' {
			at++
		}
		if err := l.parseField(field, text[start:at]); err != nil {
			return l.explain(text, err)
		}
	}
	return nil
}

// skipBlanks passes over padding eight bytes at a time, since the archive's logs are mostly that.
func skipBlanks(text []byte, at int) int {
	const spaces = 0x2020202020202020
	if at+8 <= len(text) {
		at += bits.TrailingZeros64(binary.LittleEndian.Uint64(text[at:])^spaces) / 8
	}
	for at < len(text) && text[at] <= ' ' {
		at++
	}
	return at
}

// withFraction reads a point and up to six digits that end a field, after a whole part below 9e9. It returns
// where they end, or at if there is anything else. Both terms of its division are exact, so it rounds as ParseFloat does.
func withFraction(whole int, text []byte, at int) (value float64, end int) {
	if text[at] != '.' || whole >= 9e9 {
		return 0, at
	}
	n, scale := whole, 1
	for end = at + 1; end < len(text) && text[end] > ' '; end++ {
		if text[end]-'0' > 9 || scale == 1e6 {
			return 0, at
		}
		n = n*10 + int(text[end]-'0')
		scale *= 10
	}
	return float64(n) / float64(scale), end
}

func (l *Line) parseField(i int, word []byte) error {
	field := &fields[i]
	text := string(word)
	mayBeName := i >= User && i <= Partition && text != ""
	if mayBeName && text[0] >= 'A' {
		return l.addName(i, text)
	}
	value, err := entry.Number(text)
	var fault string
	switch {
	case err != nil, text == "":
		fault = "not a number"
	case math.Abs(value) > field.limit:
		fault = fmt.Sprintf("past the limit of %g", field.limit)
	case field.whole && value != math.Trunc(value):
		fault = "not a whole number"
	default:
		l.Values[i] = value
		return nil
	}
	if mayBeName {
		return l.addName(i, text)
	}
	return fmt.Errorf("field %d (%s) is %.40q, %s", i+1, field.name, text, fault)
}

func (l *Line) addName(field int, text string) error {
	l.Values[field] = -1
	l.Names = append(l.Names, Name{field, strings.TrimSuffix(text, ".0")})
	return entry.CheckName(text)
}

// explain names the likeliest cause of a line's failure.
func (l *Line) explain(text []byte, cause error) error {
	words := len(bytes.Fields(text))
	switch {
	case words >= fieldCount:
		return cause
	case l.IsGrid:
		return fmt.Errorf("%d fields where GWF has %d (a comment starts with #)", words, gridFieldCount)
	case bytes.Count(text, []byte(","))+bytes.Count(text, []byte(";")) >= fieldCount-1:
		return errors.New("the fields are separated by commas or semicolons; SWF separates them by spaces or tabs, " +
			"and CSV needs a header with submit, runtime and processors")
	}
	return fmt.Errorf("%d fields where SWF has %d (a comment starts with a semicolon)", words, fieldCount)
}

const gridFieldCount = 29

// IsGrid reports whether a line is a job in the Grid Workloads Format. Some such logs have a field more or fewer.
func IsGrid(text []byte) bool {
	words := len(bytes.Fields(text))
	if words < gridFieldCount-1 || (&Line{IsGrid: true}).Parse(text) != nil {
		return false
	}
	return words == gridFieldCount || new(Line).Parse(text) != nil
}

// Resembles reports whether a line that does not parse was meant as SWF: it has many words, and nearly all are numbers.
func Resembles(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' || r == ',' || r == ';' })
	numbers := 0
	for _, word := range words {
		if _, err := entry.Number(word); err == nil {
			numbers++
		}
	}
	return len(words) >= fieldCount/2 && len(words) <= 2*fieldCount && 4*numbers >= 3*len(words)
}
