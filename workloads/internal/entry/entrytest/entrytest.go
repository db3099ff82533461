// Package entrytest lets a reader's tests see the entries that it makes.
package entrytest

import (
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// Entries is an entry.Store that keeps them whole.
type Entries []entry.Entry

// Len implements entry.Store.
func (s *Entries) Len() int { return len(*s) }

// Put implements entry.Store.
func (s *Entries) Put(index int, e *entry.Entry) {
	if index == len(*s) {
		*s = append(*s, *e)
	}
	(*s)[index] = *e
}

// RaiseMemory implements entry.Store.
func (s *Entries) RaiseMemory(index int, kb float64) {
	if e := &(*s)[index]; kb > 0 && !(e.UsedMemory >= kb/e.Processors) {
		e.UsedMemory = kb / e.Processors
	}
}

// Read gives read a log, and returns what it made of it. The test fails if the log's counts do not add up.
func Read(tb testing.TB, skipMalformed bool, read func(*entry.Log) error) (Entries, *entry.Log, error) {
	tb.Helper()
	var jobs Entries
	log := &entry.Log{Name: "log", SkipMalformed: skipMalformed, Store: &jobs}
	err := read(log)
	if err == nil && log.Rows != len(jobs)+log.Steps+log.Repeats+log.Events+log.Remarks+log.Malformed {
		tb.Fatalf("%d jobs do not account for the rows of %+v", len(jobs), log)
	}
	return jobs, log, err
}

// Lines returns the function for Read that passes a text to a reader of lines.
func Lines(newReader func(*entry.Log) entry.Reader, text string) func(*entry.Log) error {
	return func(log *entry.Log) error {
		reader := newReader(log)
		for i, line := range strings.Split(text, "\n") {
			if err := reader.Line(i+1, []byte(line)); err != nil {
				return err
			}
		}
		return reader.Finish()
	}
}
