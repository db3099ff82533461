package workloads

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// swfReader reads the Standard Workload Format.
type swfReader struct {
	*builder
	header swfHeader
}

func (r *swfReader) line(number int, line []byte) error {
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return nil
	}
	if line[0] == ';' || line[0] == '#' {
		r.header.read(string(line[1:]))
		return nil
	}
	record, err := parseRecord(line)
	if err != nil {
		return r.malformed(number, err)
	}
	return r.add(number, record)
}

func (r *swfReader) finish() error {
	r.header.apply(r.trace)
	return nil
}

// swfFields are the columns of the format, in order.
var swfFields = [...]struct {
	name  string
	limit float64
	whole bool
}{
	{"job number", 1 << 53, true},
	{"submit time", maxSeconds, false},
	{"wait time", maxSeconds, false},
	{"run time", maxSeconds, false},
	{"allocated processors", math.MaxInt32, true},
	{"CPU time", math.MaxFloat64, false},
	{"used memory", math.MaxFloat64, false},
	{"requested processors", math.MaxInt32, true},
	{"requested time", maxSeconds, false},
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

// typography undoes what pasting through a document does to a line of numbers.
var typography = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2212", "-", "\u2013", "-")

func parseRecord(line []byte) (Record, error) {
	var v [len(swfFields)]float64
	rest := line
	for i := range swfFields {
		var word []byte
		word, rest = nextWord(rest)
		var err error
		if v[i], err = parseField(i, word); err != nil {
			return reparse(line, err)
		}
	}
	return Record{
		ID: int64(v[0]), Submit: v[1], Wait: v[2], Runtime: v[3], Processors: int32(v[4]),
		UsedMemory: v[6], RequestedProcessors: int32(v[7]), RequestedTime: v[8], RequestedMemory: v[9],
		Status: int32(v[10]), User: int32(v[11]), Group: int32(v[12]), Executable: int32(v[13]),
		Queue: int32(v[14]), Partition: int32(v[15]), PrecedingJob: precedingJob(v[16]), ThinkTime: v[17],
	}, nil
}

// precedingJob takes whatever is no job's number for none.
func precedingJob(field float64) int64 {
	if field < 1 || field > 1<<53 || field != math.Trunc(field) {
		return unknown
	}
	return int64(field)
}

// reparse is the slow path for a line that failed: it repairs typography, or names the likeliest cause.
func reparse(line []byte, cause error) (Record, error) {
	if plain := typography.Replace(string(line)); utf8.Valid(line) && plain != string(line) {
		return parseRecord([]byte(plain))
	}
	words := len(bytes.Fields(line))
	switch {
	case words >= len(swfFields):
		return Record{}, cause
	case bytes.Count(line, []byte(","))+bytes.Count(line, []byte(";")) >= len(swfFields)-1:
		return Record{}, errors.New("the fields are separated by commas or semicolons; SWF separates them by spaces or tabs, and CSV needs a header with submit, runtime and processors")
	}
	return Record{}, fmt.Errorf("%d fields where SWF has %d (a comment starts with a semicolon)", words, len(swfFields))
}

func nextWord(line []byte) (word, rest []byte) {
	start := 0
	for start < len(line) && line[start] <= ' ' {
		start++
	}
	end := start
	for end < len(line) && line[end] > ' ' && line[end] != ';' {
		end++
	}
	return line[start:end], line[end:]
}

func parseField(i int, word []byte) (float64, error) {
	field := &swfFields[i]
	value, ok := parseNumber(word)
	var fault string
	switch {
	case !ok:
		fault = "not a number"
	case math.Abs(value) > field.limit:
		fault = fmt.Sprintf("past the limit of %g", field.limit)
	case field.whole && value != math.Trunc(value):
		fault = "not a whole number"
	default:
		return value, nil
	}
	return 0, fmt.Errorf("field %d (%s) is %.40q, %s", i+1, field.name, word, fault)
}

// parseNumber reads a finite number. Nearly all fields are short integers, which need no strconv.
func parseNumber(word []byte) (float64, bool) {
	digits, sign := word, int64(1)
	if len(word) > 0 && word[0] == '-' {
		digits, sign = word[1:], -1
	}
	var n int64
	i := 0
	for ; i < len(digits) && digits[i]-'0' <= 9; i++ {
		n = n*10 + int64(digits[i]-'0')
	}
	if i == len(digits) && i > 0 && i <= 15 {
		return float64(sign * n), true
	}
	value, err := strconv.ParseFloat(string(word), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}
