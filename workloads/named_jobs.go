package workloads

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// unknown is SWF's value for a field that a log does not have.
const unknown = -1

// The statuses of SWF that accounting logs can tell.
const (
	statusFailed    = 0
	statusCompleted = 1
	statusCancelled = 5
)

// An entry is a job as an accounting log names it. Times are seconds, memory is KB per processor, and NaN is not known.
type entry struct {
	id, user, group, queue, executable string
	submit, start, end, wait, runtime  float64
	requestedTime                      float64
	processors, requestedProcessors    float64
	usedMemory, requestedMemory        float64
	status                             int32
	unfinished                         bool
}

func newEntry() entry {
	nan := math.NaN()
	return entry{
		submit: nan, start: nan, end: nan, wait: nan, runtime: nan, requestedTime: nan,
		processors: nan, requestedProcessors: nan, usedMemory: nan, requestedMemory: nan, status: unknown,
	}
}

// namedJobs makes records of entries. Names become numbers, in order of first appearance.
type namedJobs struct {
	*builder
	users, groups, queues, executables numbering
	ids                                map[int64]bool
	// renumber is set once an id is no number, or repeats as those of an array's tasks do.
	renumber   bool
	unfinished int
}

type numbering map[string]int32

func (n *numbering) of(name string) int32 {
	if name == "" || name == "-1" {
		return unknown
	}
	if *n == nil {
		*n = numbering{}
	}
	// An accent may be one character or two.
	if name = norm.NFC.String(name); (*n)[name] == 0 {
		(*n)[strings.Clone(name)] = int32(len(*n) + 1)
	}
	return (*n)[name]
}

func (n *namedJobs) addEntry(line int, e entry) error {
	if math.IsNaN(e.runtime) {
		e.runtime = e.end - e.start
	}
	if math.IsNaN(e.wait) {
		e.wait = e.start - e.submit
	}
	for _, count := range []float64{e.processors, e.requestedProcessors} {
		if count > math.MaxInt32 || count > math.Trunc(count) {
			return n.malformed(line, fmt.Errorf("%v is no number of processors", count))
		}
	}
	for _, seconds := range []float64{e.submit, e.wait, e.runtime, e.requestedTime} {
		if seconds > maxSeconds {
			return n.malformed(line, fmt.Errorf("%v s is past the limit of %g", seconds, maxSeconds))
		}
	}
	if e.unfinished {
		e.runtime, n.unfinished = unknown, n.unfinished+1
	}
	id, err := strconv.ParseInt(e.id, 10, 53)
	if n.renumber = n.renumber || err != nil || n.ids[id]; !n.renumber {
		if n.ids == nil {
			n.ids = map[int64]bool{}
		}
		n.ids[id] = true
	}
	return n.add(line, Record{
		ID: id, Submit: known(e.submit), Wait: known(e.wait), Runtime: known(e.runtime), RequestedTime: known(e.requestedTime),
		UsedMemory: known(e.usedMemory), RequestedMemory: known(e.requestedMemory),
		Processors: int32(known(e.processors)), RequestedProcessors: int32(known(e.requestedProcessors)), Status: e.status,
		User: n.users.of(e.user), Group: n.groups.of(e.group), Executable: n.executables.of(e.executable), Queue: n.queues.of(e.queue), Partition: unknown,
		PrecedingJob: unknown, ThinkTime: unknown,
	})
}

func known(x float64) float64 {
	if x >= 0 && !math.IsInf(x, 1) {
		return x
	}
	return unknown
}

// epochFloor is in 1973: a first submit time past it is a date, and not seconds from the log's start.
const epochFloor = 1e8

// finish starts the clock at the first submission.
func (n *namedJobs) finish() error {
	origin := math.Inf(1)
	for _, r := range n.trace.Records {
		if r.Submit >= 0 {
			origin = min(origin, r.Submit)
		}
	}
	for i := range n.trace.Records {
		r := &n.trace.Records[i]
		if r.Submit >= 0 && origin > epochFloor {
			// Rounding to microseconds sheds the error of subtracting such large numbers.
			r.Submit = math.Round((r.Submit-origin)*1e6) / 1e6
		}
		if n.renumber {
			r.ID = int64(i + 1)
		}
	}
	if n.unfinished > 0 {
		n.warn("%d job(s) had not ended, and so have no runtime", n.unfinished)
	}
	return nil
}

// epochSeconds reads a time since 1970 in seconds, or in milliseconds as Univa writes it. 0 is never.
func epochSeconds(x float64) float64 {
	switch {
	case x <= 0:
		return math.NaN()
	case x > 1e11:
		return x / 1000
	}
	return x
}
