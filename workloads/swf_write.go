package workloads

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// WriteSWF writes the trace in the Standard Workload Format, with note in its header.
func (t *Trace) WriteSWF(w io.Writer, note string) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "; Version: 2.2\n; MaxRecords: %d\n", len(t.Records))
	fmt.Fprintf(out, "; Preemption: %s\n", [...]string{noParts: "No", partsOnly: "Yes", partsAndSummary: "Double"}[t.preemption])
	if t.Processors > 0 {
		fmt.Fprintf(out, "; MaxProcs: %d\n", t.Processors)
	}
	fmt.Fprintf(out, "; Note: %s\n", strings.Join(strings.Fields(note), " "))
	var line []byte
	for i, r := range t.Records {
		precedent := t.Precedents.Of(i)
		if precedent.ID == 0 {
			precedent = Precedent{unknown, unknown}
		}
		line = strconv.AppendInt(line[:0], r.ID, 10)
		for _, field := range [...]float64{
			r.Submit, r.Wait, r.Runtime, float64(r.Processors), -1, r.UsedMemory,
			float64(r.RequestedProcessors), r.RequestedTime, r.RequestedMemory, float64(r.Status),
			float64(r.User), float64(r.Group), float64(r.Executable), float64(r.Queue), float64(r.Partition),
			float64(precedent.ID), precedent.ThinkTime,
		} {
			line = strconv.AppendFloat(append(line, ' '), field, 'f', -1, 64)
		}
		line = append(line, '\n')
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}
