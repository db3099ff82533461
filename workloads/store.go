package workloads

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// unknown is SWF's value for a field that a log does not have.
const unknown = -1

// A store makes records of entries. Names become numbers, in order of first appearance.
type store struct {
	trace                                      *Trace
	users, groups, queues, executables, arrays numbering
	// texts has one copy of each text of the details, so that they do not keep the whole file in memory.
	texts map[string]string
	// renumber is set once an id is no number.
	renumber bool
}

// A numbering gives names the numbers from 1, as they first appear.
type numbering map[string]int32

func (n *numbering) of(name string) int32 {
	if name == "" || name == "-1" {
		return unknown
	}
	if *n == nil {
		*n = numbering{}
	}
	// An accent may be one character or two.
	name = norm.NFC.String(name)
	number := (*n)[name]
	if number == 0 {
		number = int32(len(*n) + 1)
		(*n)[strings.Clone(name)] = number
	}
	return number
}

func (s *store) Len() int { return len(s.trace.Records) }

func (s *store) Put(index int, e *entry.Entry) {
	id, err := strconv.ParseInt(e.ID, 10, 53)
	s.renumber = s.renumber || err != nil
	record := Record{
		ID: id, Submit: known(e.Submit), Wait: known(e.Wait), Runtime: known(e.Runtime), RequestedTime: known(e.RequestedTime),
		UsedMemory: known(e.UsedMemory), RequestedMemory: known(e.RequestedMemory),
		Processors: int32(known(e.Processors)), RequestedProcessors: int32(known(e.RequestedProcessors)), Status: e.Status,
		User: s.users.of(e.User), Group: s.groups.of(e.Group), Executable: s.executables.of(e.Executable),
		Queue:     s.queues.of(e.Queue),
		Partition: unknown,
	}
	requestedMemory := max(0, record.RequestedMemory) * float64(record.size())
	detail := Detail{
		User: s.text(e.User), Account: s.text(e.Account), QOS: s.text(e.QOS), Partition: s.text(cmp.Or(e.Partition, e.Queue)),
		Constraints: s.text(e.Constraints), GPUType: s.text(e.GPUType), NodeList: s.text(e.NodeList), Nodes: count(e.Nodes), GPUs: count(e.GPUs),
		RequestedProcessors: count(e.AskedProcessors),
		Array:               max(0, s.arrays.of(e.Array)), IsUnlimited: e.IsUnlimited, AsksAllMemory: e.AsksAllMemory,
		Memory: max(0, known(entry.Positive(e.HeldMemory, requestedMemory))),
	}
	t := s.trace
	t.Precedents.set(index, e.PrecedingJob, known(e.ThinkTime))
	if index < len(t.Records) {
		t.Records[index], t.Details[index] = record, detail
		return
	}
	t.Records = append(withRoom(t.Records, 0), record)
	t.Details = append(withRoom(t.Details, 0), detail)
}

// withRoom returns a list of records that can take one more. It makes room for as many as a header announces, unless
// they are very many: those must first be borne out by a part of them.
//
// Doubling copies less than append's own growth, and make leaves the new pages untouched. The last step goes
// straight to the limit, so that a log past the limit is refused before it needs twice that memory.
func withRoom[T any](list []T, announced int) []T {
	if len(list) < cap(list) {
		return list
	}
	const trusted, part = 1 << 20, 1 << 14
	room := 2*len(list) + 1
	switch {
	case announced > len(list) && (announced <= trusted || len(list) >= part):
		room = announced
	case room > entry.MaxRecords/4:
		room = entry.MaxRecords
	}
	return append(make([]T, 0, min(room, entry.MaxRecords)), list...)
}

func (s *store) RaiseMemory(index int, kb float64) {
	record := &s.trace.Records[index]
	if kb > 0 && record.size() > 0 {
		record.UsedMemory = max(record.UsedMemory, known(kb/float64(record.size())))
	}
}

func (s *store) text(text string) string {
	kept, ok := s.texts[text]
	if !ok {
		kept = strings.Clone(text)
		s.texts[kept] = kept
	}
	return kept
}

// known turns an entry's NaN, or any other value that a record cannot have, into unknown.
func known(x float64) float64 {
	if x >= 0 && !math.IsInf(x, 1) {
		return x
	}
	return unknown
}

// count rounds a share of a GPU up to a whole one, and takes what is no count for 0.
func count(x float64) int32 {
	if x > 0 && x <= math.MaxInt32 {
		return int32(math.Ceil(x))
	}
	return 0
}

// finish numbers the jobs unless their ids are distinct numbers.
func (s *store) finish(log *entry.Log) {
	records := s.trace.Records
	ids := make([]int64, len(records))
	for i := range records {
		ids[i] = records[i].ID
	}
	slices.Sort(ids)
	if !s.renumber && len(slices.Compact(ids)) == len(records) {
		return
	}
	if s.trace.Precedents != nil {
		log.Warn("the jobs' ids are not distinct numbers, so the preceding jobs cannot be found and are left out")
		s.trace.Precedents = nil
	}
	for i := range records {
		records[i].ID = int64(i + 1)
	}
}

// startClock counts time from the first submission, in a log of dates.
func (t *Trace) startClock(log *entry.Log) {
	dropUndated(t.Records, log)
	origin := math.Inf(1)
	for i := range t.Records {
		if submit := t.Records[i].Submit; submit >= 0 {
			origin = min(origin, submit)
		}
	}
	for i := range t.Records {
		if r := &t.Records[i]; r.Submit >= 0 && origin > entry.EpochFloor {
			t.Origin = origin
			r.Submit = entry.Microseconds(r.Submit - origin)
		}
	}
}

// dropUndated takes a submit time of 0 or 1970 for none, in a log whose other submit times are all decades later.
func dropUndated(records []Record, log *entry.Log) {
	const year1990 = 631_152_000
	undated, dated := 0, 0
	for i := range records {
		switch submit := records[i].Submit; {
		case submit > year1990:
			dated++
		case submit > entry.FirstDay:
			return
		case submit >= 0:
			undated++
		}
	}
	if undated == 0 || dated == 0 {
		return
	}
	for i := range records {
		if r := &records[i]; r.Submit <= entry.FirstDay {
			r.Submit, r.Wait = unknown, unknown
		}
	}
	log.Warn("%d of %d jobs have a submit time of 0 or 1970, which is read as none", undated, len(records))
}
