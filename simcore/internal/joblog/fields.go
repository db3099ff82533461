package joblog

import (
	"fmt"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

// A Field is something that a log may not record.
type Field struct {
	name, place string
	known       func(*workloads.Record) bool
}

// The fields that studies need.
var (
	User      = Field{"user", "SWF field 12", func(r *workloads.Record) bool { return r.User >= 0 }}
	Wait      = Field{"wait time", "SWF field 3", func(r *workloads.Record) bool { return r.Wait >= 0 }}
	Requested = Field{"requested time", "SWF field 9", func(r *workloads.Record) bool { return r.RequestedTime > 0 }}
	Memory    = Field{"used or requested memory", "SWF fields 7 and 10", func(r *workloads.Record) bool { return MemoryOf(r) > 0 }}
)

// MemoryOf is what one processor of a job used, or else asked for; it is not positive if the log has neither.
func MemoryOf(record *workloads.Record) float64 {
	if record.UsedMemory > 0 {
		return record.UsedMemory
	}
	return record.RequestedMemory
}

// A Need is a field that something relies on.
type Need struct {
	Field Field
	// By names what cannot do without the field. If it is empty, a log that lacks the field gets only a warning.
	By string
	// Otherwise ends the sentence "3 of 10 jobs have no user, so".
	Otherwise string
}

// Check refuses a log in which no job has a needed field, and returns a note where some lack one.
func (l Log) Check(name string, needs ...Need) (notes []string, _ error) {
	for _, need := range needs {
		missing := 0
		for i := range l.Jobs {
			if !need.Field.known(l.Record(i)) {
				missing++
			}
		}
		if missing == len(l.Jobs) && need.By != "" {
			return nil, simcore.Errorf("trace", "%s records no %s (%s), which %s needs", name, need.Field.name, need.Field.place, need.By)
		}
		if missing > 0 {
			notes = append(notes, fmt.Sprintf("%d of %d jobs have no %s, so %s", missing, len(l.Jobs), need.Field.name, need.Otherwise))
		}
	}
	return notes, nil
}

// Known is a record's cell that is NULL where the log does not say.
func Known(isKnown bool, value simcore.Value) simcore.Value {
	if isKnown {
		return value
	}
	return simcore.Value{}
}
