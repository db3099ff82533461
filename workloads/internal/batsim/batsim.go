// Package batsim reads the workloads of the Batsim simulator, which are JSON.
//
// A job names a profile. Only a delay, or a sequence of delays, says how long
// the job runs: other profiles give work whose time depends on a platform.
package batsim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

type workload struct {
	Resources float64            `json:"nb_res"`
	Jobs      json.RawMessage    `json:"jobs"`
	Profiles  map[string]profile `json:"profiles"`
}

type job struct {
	ID        label    `json:"id"`
	Profile   label    `json:"profile"`
	User      label    `json:"user"`
	Submit    *float64 `json:"subtime"`
	Resources *float64 `json:"res"`
	Walltime  float64  `json:"walltime"`
}

type profile struct {
	Type     string   `json:"type"`
	Delay    float64  `json:"delay"`
	Sequence []label  `json:"seq"`
	Repeat   *float64 `json:"repeat"`
	Return   float64  `json:"ret"`
}

// A label is a name that may be written as a number.
type label string

func (l *label) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, (*string)(l))
	}
	*l = label(strings.TrimPrefix(string(text), "null"))
	return nil
}

type reader struct {
	workload
	durations map[label]float64
	// untimed counts the jobs whose runtime depends on a platform.
	untimed int
}

// Read gives the log the jobs of a workload.
func Read(log *entry.Log, content []byte) error {
	r := &reader{durations: map[label]float64{}}
	subtimes := bytes.Count(content, []byte(`"subtime"`))
	if subtimes > entry.MaxRecords {
		return log.Full(1)
	}
	err := json.Unmarshal(content, &r.workload)
	if subtimes == 0 && r.Profiles == nil {
		return fmt.Errorf("%s:1: this JSON is neither a Batsim workload, with jobs and profiles, nor Grid Engine's accounting; "+
			"of Slurm, the output of sacct --parsable2 is read", log.Name)
	}
	if err != nil {
		return fmt.Errorf("%s:%d: this Batsim workload cannot be read: %w", log.Name, faultyLine(content, err), err)
	}
	if r.Resources >= 1 && r.Resources <= math.MaxInt32 {
		log.Processors = int(r.Resources)
	}
	// The jobs are taken one at a time, since a list of all could need many times the memory of the text.
	jobs := json.NewDecoder(bytes.NewReader(r.Jobs))
	if opening, _ := jobs.Token(); opening != json.Delim('[') {
		return fmt.Errorf("%s:1: this Batsim workload has no list of jobs", log.Name)
	}
	for line, rest := 1, content; jobs.More(); {
		var text json.RawMessage
		_ = jobs.Decode(&text) // Unmarshal has checked the syntax.
		before, _, _ := bytes.Cut(rest, text)
		line += bytes.Count(before, []byte("\n"))
		rest = rest[len(before):]
		log.Rows++
		e, err := r.entry(text)
		if err != nil {
			err = log.Reject(line, err)
		} else {
			_, err = log.Add(line, &e)
		}
		if err != nil {
			return err
		}
	}
	const cause = "a profile that is no delay, so that their runtime depends on a platform; " +
		"give the jobs.csv that Batsim writes instead"
	if r.untimed > 0 && r.untimed == log.Rows {
		return fmt.Errorf("%s: all jobs have %s", log.Name, cause)
	}
	if r.untimed > 0 {
		log.Warn("%d of %d jobs have %s", r.untimed, log.Rows, cause)
	}
	return nil
}

func faultyLine(content []byte, err error) int {
	var offset int64
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = fault.Offset
	}
	if fault, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = fault.Offset
	}
	return 1 + bytes.Count(content[:min(int(offset), len(content))], []byte("\n"))
}

func (r *reader) entry(text []byte) (entry.Entry, error) {
	e := entry.New()
	var j job
	if err := json.Unmarshal(text, &j); err != nil {
		return e, err
	}
	if j.Submit == nil || j.Resources == nil {
		return e, fmt.Errorf("job %.40q has no subtime or no res", j.ID)
	}
	runtime, err := r.duration(j.Profile, 0)
	if err != nil {
		return e, fmt.Errorf("job %.40q: %w", j.ID, err)
	}
	if math.IsNaN(runtime) {
		r.untimed++
	}
	// An id may have its workload's name before it, as in "w0!7".
	e.ID = string(j.ID[strings.LastIndexByte(string(j.ID), '!')+1:])
	e.User = string(j.User)
	e.Submit = *j.Submit
	e.Runtime = runtime
	e.Processors = *j.Resources
	e.RequestedTime = entry.Positive(j.Walltime)
	e.Status = entry.StatusCompleted
	if r.Profiles[string(j.Profile)].Return != 0 {
		e.Status = entry.StatusFailed
	}
	return e, nil
}

// maxDepth bounds the nesting of sequences, and so stops one that holds itself.
const maxDepth = 100

// duration is NaN for a profile that depends on a platform.
func (r *reader) duration(name label, depth int) (float64, error) {
	if seconds, ok := r.durations[name]; ok {
		return seconds, nil
	}
	p, ok := r.Profiles[string(name)]
	if !ok {
		return 0, fmt.Errorf("there is no profile %.40q", name)
	}
	if depth > maxDepth {
		return 0, fmt.Errorf("the profile %.40q holds itself, or is nested past the limit of %d", name, maxDepth)
	}
	seconds := math.NaN()
	switch p.Type {
	case "delay", "DelayProfile":
		seconds = p.Delay
	case "composed", "SequentialCompositionProfile":
		seconds = 0
		for _, part := range p.Sequence {
			each, err := r.duration(part, depth+1)
			if err != nil {
				return 0, err
			}
			seconds += each
		}
		if p.Repeat != nil {
			seconds *= *p.Repeat
		}
	}
	r.durations[name] = seconds
	return seconds, nil
}
