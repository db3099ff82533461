package workloads

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"
)

// accountingFields is the length of a line of Grid Engine's accounting file. Univa adds more.
const accountingFields = 45

// accountingNames are the fields that are read, by position from 1, under the names that qacct gives them.
var accountingNames = map[string]int{
	"qname": 1, "group": 3, "owner": 4, "jobname": 5, "jobnumber": 6, "qsub_time": 9, "start_time": 10, "end_time": 11,
	"failed": 12, "exit_status": 13, "ru_wallclock": 14, "ru_maxrss": 17, "slots": 35, "category": 40, "pe_taskid": 42, "maxvmem": 43,
}

// clockRequest is a time in a request, whose colons would read as separators.
var clockRequest = regexp.MustCompile(`(_rt=\d+):(\d\d):(\d\d)\b`)

type accountingReader struct{ namedJobs }

func (r *accountingReader) line(number int, line []byte) error {
	text := strings.TrimSpace(string(line))
	if len(text) <= 1 || text[0] == '#' {
		return nil
	}
	fields := strings.Split(text, ":")
	if len(fields) > accountingFields+1 && strings.Contains(text, "_rt=") {
		fields = strings.Split(clockRequest.ReplaceAllString(text, "$1\xff$2\xff$3"), ":")
	}
	if len(fields) < accountingFields {
		return r.malformed(number, fmt.Errorf("%d fields where Grid Engine's accounting has %d", len(fields), accountingFields))
	}
	// The file itself stands this byte in for a colon.
	return r.addGridEngineJob(number, func(name string) string { return strings.ReplaceAll(fields[accountingNames[name]-1], "\xff", ":") })
}

// qacctReader reads records of "key value" lines, each of which starts with qname.
type qacctReader struct {
	namedJobs
	values map[string]string
	first  int
}

func (r *qacctReader) line(number int, line []byte) error {
	words := strings.Fields(string(line))
	if len(words) < 2 || accountingNames[words[0]] == 0 {
		return nil
	}
	if words[0] == "qname" {
		if err := r.flush(); err != nil {
			return err
		}
		r.values, r.first = map[string]string{}, number
	}
	if r.values != nil {
		r.values[words[0]] = strings.Join(words[1:], " ")
	}
	return nil
}

func (r *qacctReader) flush() error {
	if r.values == nil {
		return nil
	}
	for _, name := range []string{"qsub_time", "slots", "ru_wallclock"} {
		if r.values[name] == "" {
			return r.malformed(r.first, fmt.Errorf("the job has no %s", name))
		}
	}
	return r.addGridEngineJob(r.first, func(name string) string { return r.values[name] })
}

func (r *qacctReader) finish() error { return cmp.Or(r.flush(), r.namedJobs.finish()) }

func (n *namedJobs) addGridEngineJob(line int, field func(name string) string) error {
	// A task of a parallel job is already counted in that job's slots.
	if task := field("pe_taskid"); task != "" && task != "NONE" {
		return nil
	}
	var failure error
	read := func(name string, parse func(string) (float64, error)) float64 {
		x, err := parse(field(name))
		if err != nil && failure == nil {
			failure = fmt.Errorf("%s: %w", name, err)
		}
		return x
	}
	e := newEntry()
	e.id, e.user, e.group, e.queue, e.executable = field("jobnumber"), field("owner"), field("group"), field("qname"), field("jobname")
	e.submit, e.start = read("qsub_time", gridEngineTime), read("start_time", gridEngineTime)
	e.runtime = read("ru_wallclock", func(text string) (float64, error) { return plainNumber(strings.TrimSuffix(text, "s")) })
	e.processors = read("slots", plainNumber)
	if e.status = statusFailed; firstWord(field("failed")) == "0" && firstWord(field("exit_status")) == "0" {
		e.status = statusCompleted
	}
	// maxvmem is sampled, and can miss a short peak. Newer qacct prints ru_maxrss, which is KB, as though it were bytes.
	used := read("maxvmem", byteSize) / 1024
	if resident := read("ru_maxrss", byteSize); resident > used || !(used > 0) {
		used = resident
	}
	if used > 0 {
		e.usedMemory = used / e.processors
	}
	e.requestedTime, e.requestedMemory = gridEngineRequests(field("category"))
	if failure != nil {
		return n.malformed(line, failure)
	}
	return n.addEntry(line, e)
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

func gridEngineTime(text string) (float64, error) {
	if x, err := plainNumber(text); err == nil {
		return epochSeconds(x), nil
	}
	if text == "-/-" {
		return math.NaN(), nil
	}
	// Univa's qacct puts the month first.
	seconds, err := (&calendar{monthFirst: true}).parse(text)
	if seconds < epochFloor {
		// A job that was never queued shows the start of 1970, in local time.
		seconds = math.NaN()
	}
	return seconds, err
}

var resourceRequest = regexp.MustCompile(`\b(h_rt|s_rt|h_vmem|mem_free|m_mem_free|h_data|virtual_free)=([^, ]+)`)

// gridEngineRequests reads the time, and the memory for each slot, from a job's category. What cannot be read, such as INFINITY, is no request.
func gridEngineRequests(category string) (seconds, kb float64) {
	requests := map[string]string{}
	for _, match := range resourceRequest.FindAllStringSubmatch(category, -1) {
		requests[match[1]] = match[2]
	}
	seconds, kb = math.NaN(), math.NaN()
	limit := cmp.Or(requests["h_rt"], requests["s_rt"])
	if x, err := plainNumber(limit); err == nil {
		seconds = x
	} else if x, err := clockDuration(limit, false); err == nil {
		seconds = x
	}
	if x, err := byteSize(cmp.Or(requests["h_vmem"], requests["mem_free"], requests["m_mem_free"], requests["h_data"], requests["virtual_free"])); err == nil {
		kb = x / 1024
	}
	return seconds, kb
}
