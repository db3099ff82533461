// Package pbs reads the accounting logs of PBS Pro, OpenPBS and Torque.
//
// A line is "date;type;id;key=value key=value ...". A line of type E tells of a job that has
// ended, and one of type R with a start and an end of a try that was given up. All others are events.
package pbs

import (
	"cmp"
	"errors"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/lazy"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

var opening = lazy.Regexp(`^\d\d?/\d\d?/\d{4} \d\d?:\d\d:\d\d(\.\d+)?;([A-Za-z]);([^;]*);`)

// Recognize reports whether a line is from an accounting log.
func Recognize(line string) bool { return opening().MatchString(line) }

// A record is a line, with the lines that a line break in a value has cut from it.
type record struct {
	line           int
	kind, id, text string
}

// A run is one try of a job.
type run struct{ id, start string }

type reader struct {
	log     *entry.Log
	pending *record
	seen    map[run]bool
	// open has the jobs that were queued or started, and have not ended or been deleted.
	open map[string]bool
}

// NewReader returns the reader, for one log.
func NewReader(log *entry.Log) entry.Reader {
	return &reader{log: log, seen: map[run]bool{}, open: map[string]bool{}}
}

// maxRecordBytes bounds a record that goes on over several lines.
const maxRecordBytes = 1 << 16

func (r *reader) Line(number int, line []byte) error {
	text := strings.TrimSpace(string(line))
	if text == "" {
		return nil
	}
	match := opening().FindStringSubmatch(text)
	if p := r.pending; match == nil && p != nil && len(p.text) < maxRecordBytes {
		goesOn := strings.Contains(text, "=") && text[0] != '#' || p.kind == "E" && !strings.Contains(p.text, " end=")
		if goesOn && !strings.Contains(text, ";user=") {
			p.text += " " + text
			return nil
		}
	}
	if err := r.flush(); err != nil {
		return err
	}
	r.log.Rows++
	switch {
	case match != nil:
		r.pending = &record{line: number, kind: match[2], id: match[3], text: text[len(match[0]):]}
	case text[0] == '#':
		r.log.Remarks++
	default:
		return r.log.Reject(number, errors.New(`a line of PBS's accounting starts like "01/31/2024 12:00:00;E;17.server;"`))
	}
	return nil
}

func (r *reader) Finish() error {
	if err := r.flush(); err != nil {
		return err
	}
	if len(r.open) > 0 {
		r.log.Warn("%s queued or started in the log with no end in it, and left out", plural.Phrase(len(r.open), "job is", "jobs are"))
	}
	return nil
}

func (r *reader) flush() error {
	p := r.pending
	if p == nil {
		return nil
	}
	r.pending = nil
	// The record of a whole array sums up its tasks, which have their own.
	isArray := strings.Contains(p.id, "[]")
	switch p.kind {
	case "Q", "S":
		if !isArray {
			r.open[strings.Clone(p.id)] = true
		}
	case "E", "D", "A":
		delete(r.open, p.id)
	}
	if isArray || p.kind != "E" && p.kind != "R" {
		r.log.Events++
		return nil
	}
	job := newAttributes(p.text)
	if p.kind == "R" && (job.values["start"] == "" || job.values["end"] == "") {
		r.log.Events++
		return nil
	}
	e := job.entry()
	e.ID, _, _ = strings.Cut(p.id, ".")
	if job.Failure != nil {
		return r.log.Reject(p.line, job.Failure)
	}
	this := run{strings.Clone(p.id), strings.Clone(job.values["start"])}
	if r.seen[this] {
		r.log.Repeats++
		return nil
	}
	r.seen[this] = true
	_, err := r.log.Add(p.line, &e)
	return err
}

var attributeName = lazy.Regexp(`^[A-Za-z_][\w.-]*$`)

// split reads "key=value" pairs. A value may be quoted, and one that is not goes on until the next key.
func split(text string) map[string]string {
	values := map[string]string{}
	last := ""
	for text != "" {
		word, rest, _ := strings.Cut(text, " ")
		key, value, isPair := strings.Cut(word, "=")
		if !isPair || !attributeName().MatchString(key) {
			if word != "" && (last == "jobname" || last == "group") {
				values[last] += " " + word
			}
			text = rest
			continue
		}
		if value != "" && (value[0] == '"' || value[0] == '\'') {
			if inside, after, isClosed := strings.Cut(text[len(key)+2:]+" ", value[:1]+" "); isClosed {
				value, rest = inside, strings.TrimSuffix(after, " ")
			}
		}
		values[key] = value
		last = key
		text = rest
	}
	return values
}

// attributes are the key=value pairs of a record.
type attributes struct {
	entry.Fields
	values map[string]string
}

func newAttributes(text string) *attributes {
	values := split(text)
	return &attributes{Fields: entry.Fields{Text: func(key string) string { return values[key] }}, values: values}
}

func (a *attributes) entry() entry.Entry {
	v := a.values
	e := entry.New()
	e.User, e.Group, e.Queue, e.Executable = v["user"], v["group"], v["queue"], v["jobname"]
	e.Account = cmp.Or(v["account"], strings.TrimPrefix(v["project"], "_pbs_project_default"))
	e.QOS = v["Resource_List.qos"]
	if v["end"] == "" || v["ctime"]+v["qtime"]+v["etime"] == "" {
		a.Failure = errors.New("the job has no end or no time of submission; the line may be cut short")
	}
	e.Start, e.End = a.Read("start", entry.Number), a.Read("end", entry.Number)
	// A job arrives when it became eligible to run. After a rerun that time can be later than this try's start.
	eligible := a.Read("etime", entry.Number)
	if e.Start > 0 && eligible > e.Start {
		eligible = 0
	}
	e.Submit = entry.Positive(eligible, a.Read("qtime", entry.Number), a.Read("ctime", entry.Number))
	// The time used leaves suspensions out, but may count earlier tries in.
	used := a.Read("resources_used.walltime", readDuration)
	if used > 0 && e.Start > 0 && used < e.End-e.Start {
		e.Runtime = used
	}
	e.RequestedTime = a.Read("Resource_List.walltime", readDuration)
	a.readResources(&e)
	e.Status = entry.StatusFailed
	if v["Exit_status"] == "0" {
		e.Status = entry.StatusCompleted
	}
	return e
}

func readDuration(text string) (float64, error) {
	if strings.Contains(text, ":") {
		return entry.Clock(text, true)
	}
	return entry.Number(text)
}
