package swftext

import (
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// A Header holds the "Key: value" comments that bear on reading and cleaning.
type Header struct {
	// Preemption is in lower case: "yes" and "double" say that a job may have several lines.
	Preemption string
	// Records is how many lines the header announces, which need not be true.
	Records int
	// UnixStartTime is the date of time 0, and TimeZone the seconds by which local time was ahead of UTC.
	UnixStartTime, TimeZone float64

	maxProcs, maxNodes []int // real logs sometimes give a key twice
}

// Read takes a comment, without its first semicolon.
func (h *Header) Read(comment string) {
	// A key and its value open a comment. The rest may be a megabyte of prose.
	key, value, _ := strings.Cut(comment[:min(len(comment), 200)], ":")
	// A remark may follow the value, as in "MaxProcs: 1664 (72, 1368, 224)".
	value, _, _ = strings.Cut(value, "(")
	words := strings.Fields(strings.ToLower(value))
	if len(words) == 0 {
		return
	}
	number, _ := entry.Number(strings.ReplaceAll(words[0], ",", ""))
	var count []int
	if number >= 1 && number <= math.MaxInt32 && number == math.Trunc(number) {
		count = []int{int(number)}
	}
	switch strings.ToLower(strings.TrimSpace(strings.TrimLeft(key, ";#"))) {
	case "maxprocs":
		h.maxProcs = append(h.maxProcs, count...)
	case "maxnodes":
		h.maxNodes = append(h.maxNodes, count...)
	case "maxjobs", "maxrecords":
		h.Records = slices.Max(append(count, h.Records))
	case "preemption":
		h.Preemption = words[0]
	case "unixstarttime":
		h.UnixStartTime = number
	case "timezone":
		h.TimeZone = number
	}
}

// Processors returns the smallest and largest size that the header gives the machine, or zeros.
func (h *Header) Processors() (smallest, largest int) {
	sizes := h.maxProcs
	if len(sizes) == 0 {
		sizes = h.maxNodes
	}
	if len(sizes) == 0 {
		return 0, 0
	}
	return slices.Min(sizes), slices.Max(sizes)
}
