package gridengine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// Places in a line of the accounting file, from 0.
const (
	nameField     = 4
	numberField   = 5
	priorityField = 7
	failedField   = 11
	usageField    = 13
	categoryField = 39
	// leastFields are those of versions before 6.2. Later ones have 45, and Univa's more.
	leastFields = 43
)

// positions are those of the fields that are read, from 1.
var positions = map[string]int{
	"qname": 1, "group": 3, "owner": 4, "jobname": 5, "jobnumber": 6, "qsub_time": 9, "start_time": 10, "end_time": 11,
	"failed": 12, "exit_status": 13, "ru_wallclock": 14, "ru_maxrss": 17, "project": 32, "slots": 35, "category": 40,
	"pe_taskid": 42, "maxvmem": 43,
}

var reportingLine = lazy.Regexp(`^\d+:acct:`)

// IsAccounting reports whether a line is from the accounting file.
func IsAccounting(line string) bool {
	return strings.Count(line, ":") >= leastFields-1 && !reportingLine().MatchString(line) &&
		findPriority(strings.Split(line, ":")) > 0
}

type accountingReader struct{ log *entry.Log }

// NewAccountingReader returns the reader of lines with colons.
func NewAccountingReader(log *entry.Log) entry.Reader { return accountingReader{log} }

func (r accountingReader) Line(number int, line []byte) error {
	text := strings.TrimSpace(string(line))
	values := strings.Split(text, ":")
	isComment := len(text) <= 1 || text[0] == '#'
	if isComment && len(values) < leastFields {
		return nil
	}
	r.log.Rows++
	if isComment {
		r.log.Remarks++
		return nil
	}
	values = joinCategory(joinNames(values))
	if len(values) < leastFields {
		return r.log.Reject(number,
			fmt.Errorf("%d fields where Grid Engine's accounting has %d or more", len(values), leastFields))
	}
	return add(r.log, number, func(name string) string {
		if positions[name] == 0 {
			return ""
		}
		// Some versions stand this byte in for a colon.
		return strings.ReplaceAll(values[positions[name]-1], "\xff", ":")
	})
}

func (accountingReader) Finish() error { return nil }

func isNumber(text string) bool {
	_, err := entry.Number(text)
	return err == nil && text != ""
}

// findPriority finds the run of numbers from the priority to the usage, which colons in the fields before it shift.
// It returns 0 for none.
func findPriority(values []string) int {
	for at := priorityField; at+usageField-priorityField < len(values); at++ {
		run := values[at : at+usageField-priorityField+1]
		// One place too early, a time would stand for the small code of failure.
		code, isCode := entry.Digits(run[failedField-priorityField])
		if isCode && code < 10_000 && !slices.ContainsFunc(run, func(text string) bool { return !isNumber(text) }) {
			return at
		}
	}
	return 0
}

// joinNames puts together a job's name and account that hold colons. The job's number stands between them.
func joinNames(values []string) []string {
	priority := findPriority(values)
	if priority <= priorityField {
		return values
	}
	for number := priority - 2; number >= numberField; number-- {
		if _, ok := entry.Digits(values[number]); ok {
			name, account := strings.Join(values[nameField:number], ":"), strings.Join(values[number+1:priority], ":")
			return slices.Replace(values, nameField, priority, name, values[number], account)
		}
	}
	return values
}

var taskID = lazy.Regexp(`^(NONE|\d+\.[A-Za-z][\w.-]*)$`)

// joinCategory puts together a category that holds colons, as a time in a request does. A number and the task's id follow it.
func joinCategory(values []string) []string {
	for next := categoryField + 1; next+1 < len(values); next++ {
		if isNumber(values[next]) && taskID().MatchString(values[next+1]) {
			return slices.Replace(values, categoryField, next, strings.Join(values[categoryField:next], ":"))
		}
		if next == categoryField+1 && !strings.HasPrefix(values[categoryField], "-") {
			break
		}
	}
	return values
}
