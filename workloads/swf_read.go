package workloads

import (
	"bytes"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/swftext"
)

// swfReader makes records of the lines of SWF or GWF. They need no entries, as they hold numbers already.
type swfReader struct {
	log    *entry.Log
	trace  *Trace
	header swftext.Header
	line   swftext.Line
	// namesLine is that of a row of column names, if there is one.
	namesLine int

	// names numbers, from 1, the names in each field. named says where each stood.
	names [swftext.Partition + 1]numbering
	named []namedField
}

type namedField struct {
	record int
	field  uint8
	number int32
}

func (r *swfReader) Line(number int, text []byte) error {
	text = bytes.TrimSpace(text)
	if len(text) == 0 || number == r.namesLine {
		return nil
	}
	if text[0] == ';' || text[0] == '#' {
		r.header.Read(string(text[1:]))
		return nil
	}
	r.log.Rows++
	if err := r.line.Parse(text); err != nil {
		return r.log.Reject(number, err)
	}
	records := r.trace.Records
	if len(records) == entry.MaxRecords {
		return r.log.Full(number)
	}
	records = withRoom(records, r.header.Records)
	for _, name := range r.line.Names {
		r.named = append(r.named, namedField{len(records), uint8(name.Field), r.names[name.Field].of(name.Text)})
	}
	v := &r.line.Values
	r.trace.Precedents.set(len(records), v[swftext.PrecedingJob], v[swftext.ThinkTime])
	records = append(records, Record{
		ID: int64(v[swftext.ID]), Submit: v[swftext.Submit], Wait: v[swftext.Wait], Runtime: v[swftext.Runtime],
		RequestedTime: v[swftext.RequestedTime],
		Processors:    int32(v[swftext.Processors]), RequestedProcessors: int32(v[swftext.RequestedProcessors]),
		UsedMemory: v[swftext.UsedMemory], RequestedMemory: v[swftext.RequestedMemory], Status: int32(v[swftext.Status]),
		User: int32(v[swftext.User]), Group: int32(v[swftext.Group]), Executable: int32(v[swftext.Executable]),
		Queue: int32(v[swftext.Queue]), Partition: int32(v[swftext.Partition]),
	})
	r.trace.Records = records
	return nil
}

func (r *swfReader) Finish() error {
	r.trace.preemption = map[string]preemption{"yes": partsOnly, "double": partsAndSummary}[r.header.Preemption]
	if r.header.UnixStartTime > 0 && len(r.trace.Records) > 0 && r.trace.Records[0].Submit < r.header.UnixStartTime {
		r.trace.Origin = r.header.UnixStartTime + r.header.TimeZone
	}
	smallest, largest := r.header.Processors()
	r.log.Processors = largest
	if smallest != largest {
		r.log.Warn("the header gives the machine's size as both %d and %d; the larger counts unless processors is set",
			smallest, largest)
	}
	for field, names := range r.names {
		if len(names) > 0 {
			r.numberNames(field)
		}
	}
	return nil
}

// numberNames gives the names in a field the lowest numbers that the log does not use there itself.
func (r *swfReader) numberNames(field int) {
	of := func(record int) *int32 {
		x := &r.trace.Records[record]
		return [...]*int32{&x.User, &x.Group, &x.Executable, &x.Queue, &x.Partition}[field-swftext.User]
	}
	used := map[int32]bool{}
	for i := range r.trace.Records {
		used[*of(i)] = true
	}
	var free []int32
	for number := int32(1); len(free) < len(r.names[field]); number++ {
		if !used[number] {
			free = append(free, number)
		}
	}
	for _, name := range r.named {
		if int(name.field) == field && name.number > 0 {
			*of(name.record) = free[name.number-1]
		}
	}
}
