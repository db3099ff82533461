package pbs

import (
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// A total is what a list of hosts or of chunks adds up to.
type total struct{ nodes, cpus, gpus float64 }

// readResources takes the largest of the counts that the dialects of PBS keep in different places.
func (a *attributes) readResources(e *entry.Entry) {
	number := func(key string) float64 {
		if x := a.Read(key, entry.Number); x > 0 {
			return x
		}
		return 0
	}
	hosts := sumHosts(a.values["exec_host"])
	vnodes := sumChunks(a.values["exec_vnode"], 0)
	selected := sumChunks(a.values["Resource_List.select"], 1)
	nodes := sumChunks(a.values["Resource_List.nodes"], 1)
	e.Processors = entry.Positive(max(
		hosts.cpus, vnodes.cpus, selected.cpus, nodes.cpus,
		number("total_execution_slots"), number("Resource_List.ncpus"), number("Resource_List.procs"),
	))
	e.Nodes = entry.Positive(number("unique_node_count"), hosts.nodes, number("Resource_List.nodect"), nodes.nodes)
	e.GPUs = max(vnodes.gpus, selected.gpus, nodes.gpus, number("Resource_List.ngpus"))
	e.UsedMemory = entry.Positive(a.Read("resources_used.mem", readKilobytes)) / e.Processors
	e.RequestedMemory = entry.Positive(a.Read("Resource_List.mem", readKilobytes)/e.Processors,
		a.Read("Resource_List.pmem", readKilobytes))
}

// readKilobytes reads sizes such as 664kb and 2GB. A word has eight bytes.
func readKilobytes(text string) (float64, error) {
	text, isWords := strings.CutSuffix(strings.ToUpper(text), "W")
	bytes, err := entry.Bytes(text)
	if isWords {
		bytes *= 8
	}
	return bytes / 1024, err
}

// sumHosts reads PBS Pro's "a/0*4+b/1*4", and Torque's "a/0+a/1" and "a/0-3,6".
func sumHosts(list string) (sum total) {
	if list == "" {
		return sum
	}
	names := map[string]bool{}
	for host := range strings.SplitSeq(list, "+") {
		name, slots, _ := strings.Cut(host, "/")
		names[name] = true
		if _, times, ok := strings.Cut(slots, "*"); ok {
			count, _ := entry.Digits(times)
			sum.cpus += count
			continue
		}
		for span := range strings.SplitSeq(slots, ",") {
			from, to, _ := strings.Cut(span, "-")
			first, _ := entry.Digits(from)
			last, _ := entry.Digits(to)
			sum.cpus += max(1, last-first+1)
		}
	}
	sum.nodes = float64(len(names))
	return sum
}

// sumChunks reads "2:ncpus=8:ngpus=1+1:ncpus=4", "2:ppn=8:gpus=1" and "(a:ncpus=8)+(b:ncpus=8)".
// A chunk that names no CPUs has defaultCPUs.
func sumChunks(list string, defaultCPUs float64) (sum total) {
	if list == "" {
		return sum
	}
	for chunk := range strings.SplitSeq(list, "+") {
		parts := strings.Split(strings.Trim(chunk, "()"), ":")
		count, isCount := entry.Digits(parts[0])
		// In the list of what a job got, a number is the name of a node.
		if !isCount || defaultCPUs == 0 {
			count = 1
		}
		cpus, gpus := defaultCPUs, 0.0
		for _, part := range parts {
			key, text, _ := strings.Cut(part, "=")
			value, _ := entry.Digits(text)
			switch key {
			case "ncpus", "ppn":
				cpus = value
			case "ngpus", "gpus":
				gpus = value
			}
		}
		sum.nodes += count
		sum.cpus += count * cpus
		sum.gpus += count * gpus
	}
	return sum
}
