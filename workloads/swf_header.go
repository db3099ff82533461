package workloads

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// swfHeader holds the "Key: value" comments that bear on cleaning.
type swfHeader struct {
	maxProcs, maxNodes []int // real logs sometimes give a key twice
	preemption         preemption
}

func (h *swfHeader) read(comment string) {
	key, value, _ := strings.Cut(comment, ":")
	// A remark may follow the value, as in "MaxProcs: 1664 (72, 1368, 224)".
	value, _, _ = strings.Cut(value, "(")
	words := strings.Fields(strings.ToLower(value))
	if len(words) == 0 {
		return
	}
	switch strings.ToLower(strings.TrimSpace(strings.TrimLeft(key, ";#"))) {
	case "maxprocs":
		h.maxProcs = appendSize(h.maxProcs, words[0])
	case "maxnodes":
		h.maxNodes = appendSize(h.maxNodes, words[0])
	case "preemption":
		h.preemption = map[string]preemption{"yes": partsOnly, "double": partsAndSummary}[words[0]]
	}
}

func appendSize(sizes []int, word string) []int {
	size, ok := parseNumber([]byte(strings.ReplaceAll(word, ",", "")))
	if !ok || size < 1 || size > math.MaxInt32 || size != math.Trunc(size) {
		return sizes
	}
	return append(sizes, int(size))
}

func (h *swfHeader) apply(trace *Trace) {
	trace.preemption = h.preemption
	sizes := h.maxProcs
	if len(sizes) == 0 {
		sizes = h.maxNodes
	}
	if len(sizes) == 0 {
		return
	}
	trace.Processors = slices.Max(sizes)
	if smallest := slices.Min(sizes); smallest != trace.Processors {
		trace.Warnings = append(trace.Warnings, fmt.Sprintf(
			"the header gives the machine's size as both %d and %d; the larger counts unless processors is set", smallest, trace.Processors))
	}
}
