package workloads

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// A row reads its cells by role, and keeps the first failure. A cell that is absent or blank is NaN.
type row struct {
	*tableJobs
	cells   []string
	failure error
}

func (r *row) text(of role) string {
	if i := r.header.columns[of].index; i > 0 && i <= len(r.cells) {
		return r.cells[i-1]
	}
	return ""
}

// noValue are Slurm's words for a time or a limit that there is not, some as fixed width cuts them.
var noValue = []string{"unknown", "unlimited", "partition_limit", "partition+", "invalid", "infinite", "nan", "nat"}

func (r *row) parse(of role, parse func(string) (float64, error)) float64 {
	text := r.text(of)
	if sheet.IsBlank(text) || text[0] > '9' && slices.Contains(noValue, strings.ToLower(text)) {
		return math.NaN()
	}
	x, err := parse(text)
	if err != nil && r.failure == nil {
		if strings.HasSuffix(text, "+") {
			err = fmt.Errorf("%q was cut to fit its column; use --parsable2", text)
		}
		r.failure = fmt.Errorf("%s: %w", r.header.cells[r.header.columns[of].index-1], err)
	}
	return x
}

func (r *row) number(text string) (float64, error) {
	if r.isSacct {
		return plainNumber(text)
	}
	return r.notation.Number(text, rune(r.header.separator[0]))
}

func (r *row) unit(of role) float64 { return cmp.Or(r.header.columns[of].unit, 1) }

func (r *row) time(of role) float64 {
	return r.parse(of, func(text string) (float64, error) {
		if strings.Contains(text, ":") || !sheet.IsNumber(text) {
			return r.calendar.parse(text)
		}
		x, err := r.number(text)
		if x *= r.unit(of); r.isSacct && x < epochFloor {
			return 0, errors.New("a number stands where sacct writes a date; a spreadsheet may have converted it")
		}
		if x > epochFloor {
			x = epochSeconds(x)
		}
		return x, err
	})
}

func (r *row) duration(of role) float64 {
	return r.parse(of, func(text string) (float64, error) {
		if strings.Contains(text, ":") {
			return clockDuration(text, r.isSacct)
		}
		x, err := r.number(text)
		return x * r.unit(of), err
	})
}

// count reads sacct's 1.50K too.
func (r *row) count(of role) float64 {
	return r.parse(of, func(text string) (float64, error) {
		if r.isSacct && strings.HasSuffix(text, "K") {
			x, err := byteSize(text)
			return math.Round(x), err
		}
		return r.number(text)
	})
}

// kilobytes reads a size with a suffix, or a bare number of that many KB.
func (r *row) kilobytes(text string, bare float64) (float64, error) {
	if sheet.IsNumber(text) {
		x, err := r.number(text)
		return x * bare, err
	}
	x, err := byteSize(strings.ToUpper(text))
	return x / 1024, err
}

func (r *row) usedMemory() float64 {
	bare := r.unit(roleUsedMemory)
	if r.isSacct {
		bare = 1.0 / 1024
	}
	return r.parse(roleUsedMemory, func(text string) (float64, error) { return r.kilobytes(text, bare) })
}

// reqMem reads Slurm's two styles as KB per processor: up to 20.11 a suffix says per CPU or per node, and later it is the job's total.
func (r *row) reqMem(processors float64) float64 {
	nodes := r.count(roleNodes)
	if !(nodes > 0) {
		nodes = 1
	}
	return r.parse(roleRequestedMemory, func(text string) (float64, error) {
		// Some versions leak the flag for "per CPU", 2^31, into a count of MB.
		const perCPUFlag = 1 << 31 * 1024
		kb, err := r.kilobytes(strings.TrimRight(text, "cn?"), 1024)
		switch last := text[len(text)-1]; {
		case !(kb > 0):
			return math.NaN(), err
		case kb >= perCPUFlag && kb < 2*perCPUFlag:
			return kb - perCPUFlag, nil
		case last == 'c':
			return kb, nil
		case last == 'n':
			return kb * nodes / processors, nil
		}
		return kb / processors, nil
	})
}

var tresCPUs = regexp.MustCompile(`(?:^|,)cpu=(\d+)(?:,|$)`)

func (r *row) entry() entry {
	e := newEntry()
	e.id, e.user, e.group, e.queue, e.executable = r.text(roleID), r.text(roleUser), r.text(roleGroup), r.text(roleQueue), r.text(roleName)
	e.submit, e.start, e.end = r.time(roleSubmit), r.time(roleStart), r.time(roleEnd)
	e.wait, e.runtime, e.requestedTime = r.duration(roleWait), r.duration(roleRuntime), r.duration(roleLimit)
	e.processors, e.requestedProcessors = r.count(roleProcessors), r.count(roleRequestedProcessors)
	if match := tresCPUs.FindStringSubmatch(r.text(roleTRES)); match != nil && math.IsNaN(e.processors) {
		e.processors, _ = strconv.ParseFloat(match[1], 64) // It is all digits.
	} else if !r.header.has(roleProcessors) && !r.header.has(roleRequestedProcessors) && !r.isSacct {
		e.processors = r.count(roleNodes)
	}
	e.status, e.unfinished = readState(r.text(roleState))
	if e.usedMemory = r.usedMemory(); !r.isSacct {
		e.requestedMemory = r.parse(roleRequestedMemory, func(text string) (float64, error) { return r.kilobytes(text, r.unit(roleRequestedMemory)) })
		return e
	}
	size := e.requestedProcessors
	if !(size > 0) {
		size = e.processors
	}
	e.usedMemory, e.requestedMemory = e.usedMemory/size, r.reqMem(size)
	e.unfinished = e.unfinished || strings.EqualFold(r.text(roleEnd), "unknown")
	return e
}

// readState takes Slurm's states, which may be cut, and SWF's numbers.
func readState(text string) (status int32, unfinished bool) {
	text = strings.ToUpper(text)
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	}
	switch {
	case starts("PENDING", "RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING"):
		return unknown, true
	case text == "", text == "-1":
		return unknown, false
	case starts("COMPLETE", "DONE", "SUCCE", "FINISHED"), text == "1", text == "OK":
		return statusCompleted, false
	case starts("CANCEL"), text == "5":
		return statusCancelled, false
	}
	return statusFailed, false
}
