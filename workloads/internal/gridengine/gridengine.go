// Package gridengine reads Grid Engine's accounting, in its three forms: lines with colons, lines of JSON, and qacct -j.
//
// Each form gives a job's fields under the names that qacct has for them, and add makes the entry.
package gridengine

import (
	"cmp"
	"math"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// add makes the entry of one job, given a way to look its fields up.
func add(log *entry.Log, line int, text func(name string) string) error {
	// A task of a parallel job is already counted in that job's slots.
	if task := text("pe_taskid"); task != "" && task != "NONE" {
		log.Steps++
		return nil
	}
	f := &entry.Fields{Text: text}
	e := entry.New()
	e.ID, e.User, e.Group = text("jobnumber"), text("owner"), text("group")
	e.Queue, e.Executable = text("qname"), text("jobname")
	if project := text("project"); project != "NONE" {
		e.Account = project
	}
	e.Submit = f.Read("qsub_time", readTime)
	e.Start = f.Read("start_time", readTime)
	e.Runtime = f.Read("ru_wallclock", func(text string) (float64, error) { return entry.Number(strings.TrimSuffix(text, "s")) })
	e.Processors = f.Read("slots", entry.Number)
	hasFailed := firstWord(text("failed")) != "0"
	e.Status = entry.StatusFailed
	if !hasFailed && firstWord(text("exit_status")) == "0" {
		e.Status = entry.StatusCompleted
	}
	// A job that failed may have no usage at all, though it held its slots from start to end.
	end, _ := readTime(text("end_time"))
	if hasFailed && e.Runtime == 0 && end > e.Start {
		e.Runtime = entry.Microseconds(end - e.Start)
	}
	// maxvmem is sampled, and can miss a short peak. Newer qacct prints ru_maxrss, which is KB, as though it were bytes.
	used := f.Read("maxvmem", entry.Bytes) / 1024
	resident := f.Read("ru_maxrss", entry.Bytes)
	if resident > used || !(used > 0) {
		used = resident
	}
	e.UsedMemory = entry.Positive(used) / e.Processors
	if f.Failure != nil {
		return log.Reject(line, f.Failure)
	}
	readRequests(&e, text("category"), text("submit_cmd"))
	_, err := log.Add(line, &e)
	return err
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

func readTime(text string) (float64, error) {
	if x, err := entry.Number(text); err == nil {
		return entry.EpochSeconds(x), nil
	}
	if text == "-/-" {
		return math.NaN(), nil
	}
	// Univa's qacct puts the month first.
	seconds, err := (&entry.Calendar{MonthFirst: true}).Parse(text)
	if seconds < entry.EpochFloor {
		// A job that was never queued shows the start of 1970, in local time.
		seconds = math.NaN()
	}
	return seconds, err
}

var request = lazy.Regexp(`\b(h_rt|s_rt|h_vmem|mem_free|m_mem_free|h_data|virtual_free|gpus?|ngpus)=([^,'"]+)`)

// hardRequests finds the resources in qsub's options. Those between -soft and -hard are wishes, and bind nothing.
func hardRequests(options string) map[string]string {
	requests := map[string]string{}
	isSoft := false
	for word := range strings.FieldsSeq(options) {
		if word == "-soft" || word == "-hard" {
			isSoft = word == "-soft"
		}
		if isSoft || !strings.Contains(word, "=") {
			continue
		}
		for _, match := range request().FindAllStringSubmatch(word, -1) {
			requests[match[1]] = match[2]
		}
	}
	return requests
}

// readRequests takes the time, the memory for each slot and the GPUs from a job's category, or with none from its
// command line. What cannot be read, such as INFINITY, is no request.
func readRequests(e *entry.Entry, category, command string) {
	requests := hardRequests(category)
	if len(requests) == 0 {
		requests = hardRequests(command)
	}
	limit := cmp.Or(requests["h_rt"], requests["s_rt"])
	if x, err := entry.Number(limit); err == nil {
		e.RequestedTime = x
	} else if x, err := entry.Clock(limit, false); err == nil {
		e.RequestedTime = x
	}
	memory := cmp.Or(requests["h_vmem"], requests["mem_free"], requests["m_mem_free"], requests["h_data"],
		requests["virtual_free"])
	if x, err := entry.Bytes(memory); err == nil {
		e.RequestedMemory = x / 1024
	}
	e.GPUs, _ = entry.Number(cmp.Or(requests["gpu"], requests["gpus"], requests["ngpus"]))
}
