package table

import (
	"math"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// Resources are what one of Slurm's lists gives. What it leaves out is 0.
type Resources struct {
	CPUs, Nodes, GPUs float64
	Memory            float64 // KB
	GPUType           string
}

// Resources reads a list of trackable resources, such as "cpu=8,gres/gpu=2,gres/gpu:a100=2,mem=16G,node=1".
// An item that cannot be read, as the last is where fixed width has cut it, counts as left out.
func (r *Row) Resources(of Role) (list Resources) {
	if r.Text(of) == "" {
		return list
	}
	var typedGPUs float64
	for item := range strings.SplitSeq(r.Text(of), ",") {
		key, text, _ := strings.Cut(item, "=")
		value, err := entry.Bytes(text)
		if err != nil || !(value > 0) {
			continue
		}
		switch {
		case key == "cpu":
			list.CPUs = math.Round(value)
		case key == "node":
			list.Nodes = math.Round(value)
		case key == "mem" && text[len(text)-1] <= '9':
			list.Memory = value * 1024 // A bare number is in MB.
		case key == "mem":
			list.Memory = value / 1024
		case key == "gres/gpu":
			list.GPUs = value
		case strings.HasPrefix(key, "gres/gpu:"):
			typedGPUs += value
			list.GPUType = strings.TrimPrefix(key, "gres/gpu:")
		}
	}
	list.GPUs = max(list.GPUs, typedGPUs)
	return list
}

// gpuItem matches "gpu", "gpu:2" and "gpu:a100:2". Some versions write the number that Slurm knows "gpu" by.
var gpuItem = lazy.Regexp(`^(?:PER_NODE:|PER_JOB:|gres[:/])?(?:gpu|7696487)` +
	`(?::([^:=(]*[^:=(\d][^:=(]*))?(?:[:=](\d+))?(?:\(.*)?$`)

// GenericResources reads the GPUs in a list of the form that Slurm wrote before version 20.11.
func (r *Row) GenericResources(of Role) (list Resources) {
	if r.Text(of) == "" {
		return list
	}
	for item := range strings.SplitSeq(r.Text(of), ",") {
		match := gpuItem().FindStringSubmatch(item)
		if match == nil {
			continue
		}
		count, isGiven := entry.Digits(match[2])
		if !isGiven {
			count = 1
		}
		list.GPUs += count
		list.GPUType = match[1]
	}
	return list
}
