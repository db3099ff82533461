package admission

import (
	"slices"
	"sort"
)

// A Point is a job's memory after it has used that much CPU time.
type Point struct {
	CPU    float64 `json:"cpu"` // s
	Memory float64 `json:"memory"`
}

// A Profile is a job's memory over one past run, straight between its points. CPU
// never falls, and the last point is the job's end. It goes by CPU time because wall
// time stretches when the host is busy or paging. An empty Profile is no history.
type Profile []Point

// Flat is the profile of a job of which only the peak is known, as from qacct or sacct.
func Flat(memory, cpu float64) Profile { return Profile{{0, memory}, {cpu, memory}} }

// Length is the CPU time of the whole run.
func (p Profile) Length() float64 {
	if len(p) == 0 {
		return 0
	}
	return p[len(p)-1].CPU
}

// Peak is the most memory of the whole run.
func (p Profile) Peak() float64 { return p.highest(0, p.Length()) }

// At is the memory after that much CPU time, and 0 past the end. At a step it is the later value.
func (p Profile) At(cpu float64) float64 {
	if len(p) == 0 || cpu > p.Length() {
		return 0
	}
	next := sort.Search(len(p), func(i int) bool { return p[i].CPU > cpu })
	if next == 0 || next == len(p) {
		return p[max(0, next-1)].Memory
	}
	a, b := p[next-1], p[next]
	return a.Memory + (b.Memory-a.Memory)*(cpu-a.CPU)/(b.CPU-a.CPU)
}

// highest is the most memory between two CPU times, both included.
func (p Profile) highest(from, to float64) float64 {
	most := max(p.At(from), p.At(to))
	first := sort.Search(len(p), func(i int) bool { return p[i].CPU >= from })
	for i := first; i < len(p) && p[i].CPU <= to; i++ {
		most = max(most, p[i].Memory)
	}
	return most
}

// Envelope returns a profile of at most 65 points that is nowhere below any of the given
// ones, and as long as the longest. It thins a run's samples, and merges several runs.
func Envelope(profiles ...Profile) Profile {
	const parts = 64
	var times []float64
	for _, p := range profiles {
		for _, point := range p {
			times = append(times, point.CPU)
		}
	}
	slices.Sort(times)
	times = slices.Compact(times)
	if len(times) > parts+1 {
		length := times[len(times)-1]
		times = times[:parts+1]
		for i := range times {
			times[i] = length * float64(i) / parts
		}
	}
	// A point that is as high as the parts on both its sides keeps the lines above them.
	var envelope Profile
	for i, cpu := range times {
		point := Point{CPU: cpu}
		for _, p := range profiles {
			point.Memory = max(point.Memory, p.highest(times[max(0, i-1)], times[min(len(times)-1, i+1)]))
		}
		envelope = append(envelope, point)
	}
	return envelope
}
