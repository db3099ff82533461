package ems

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
)

const (
	kibPerGB = 1 << 20
	maxWidth = 4096
)

// A width is a number of processors that the application can use.
type width struct {
	Processors int     `json:"processors"`
	Speedup    float64 `json:"speedup"`
}

// A phase is a part of a job's work, and its memory as a share of the job's peak.
type phase struct {
	Share  float64 `json:"share"`
	Memory float64 `json:"memory"`
}

var (
	table5Speedups = []width{{2, 2}, {4, 4}, {8, 8}, {16, 13.8}}
	table5Phases   = []phase{{0.1, 1}, {0.4, 0.7}, {0.5, 0.9}}
)

// An application is the paper's application and memory models.
type application struct {
	widths []width // rising
	// knownCounts are those of the parameter speedups, before processor_counts leaves some out.
	knownCounts []int
	// multiples are the memories of a job's first processes over that of eq 8, or nil where all are alike.
	multiples []float64
	steps     []step
	phases    []phase
	// phaseEnds are the running sums of the shares; the last is exactly 1.
	phaseEnds                       []float64
	powerScaling, checkpoints       bool
	checkpointCost, reconfigureCost float64
}

func readApplication(params simcore.Params) (application, error) {
	a := application{
		powerScaling: params["scaling"].String() == "power", checkpoints: params["checkpoint"].Bool(),
		checkpointCost: params["checkpoint_cost"].Float(), reconfigureCost: params["reconfigure_cost"].Float(),
	}
	if err := a.readWidths(params); err != nil {
		return a, err
	}
	if err := cmp.Or(a.readProcessMemory(params), a.readSteps(params), params.Decode("phases", &a.phases)); err != nil {
		return a, err
	}
	total := 0.0
	for i, p := range a.phases {
		if p.Share <= 0 || p.Memory <= 0 || p.Memory > 1 {
			return a, simcore.Errorf("phases", "phase %d needs a share above 0, and a memory above 0 and at most 1", i+1)
		}
		total += p.Share
		a.phaseEnds = append(a.phaseEnds, min(total, 1))
	}
	if math.Abs(total-1) > 1e-6 {
		return a, simcore.Errorf("phases", "the shares sum to %.6g, and must sum to 1", total)
	}
	a.phaseEnds[len(a.phases)-1] = 1
	return a, nil
}

func (a *application) readWidths(params simcore.Params) error {
	if err := params.Decode("speedups", &a.widths); err != nil {
		return err
	}
	slices.SortStableFunc(a.widths, func(x, y width) int { return x.Processors - y.Processors })
	for i, w := range a.widths {
		if w.Processors < 1 || w.Processors > maxWidth || w.Speedup < 0.001 || i > 0 && w.Processors == a.widths[i-1].Processors {
			return simcore.Errorf("speedups", "the entry for %d processors needs a count of its own, from 1 to %d, and a speedup of at least 0.001",
				w.Processors, maxWidth)
		}
	}
	if len(a.widths) == 0 {
		return simcore.Errorf("speedups", "the list is empty")
	}
	a.knownCounts = a.counts()
	if !params["processor_counts"].IsSet() {
		return nil
	}
	var allowed []int
	if err := params.Decode("processor_counts", &allowed); err != nil {
		return err
	}
	for _, count := range allowed {
		if !slices.Contains(a.knownCounts, count) {
			return simcore.Errorf("processor_counts", "speedups has no entry for %d processors", count)
		}
	}
	a.widths = slices.DeleteFunc(a.widths, func(w width) bool { return !slices.Contains(allowed, w.Processors) })
	if len(a.widths) == 0 {
		return simcore.Errorf("processor_counts", "the list is empty")
	}
	return nil
}

func (a *application) counts() []int {
	counts := make([]int, len(a.widths))
	for i, w := range a.widths {
		counts[i] = w.Processors
	}
	return counts
}

// memoryPerProcess is eq 8. As printed it can be read as a fraction or as a power.
func (a *application) memoryPerProcess(sequential, factor float64, processors int) float64 {
	switch {
	case processors == 1:
		return sequential
	case a.powerScaling:
		return sequential / math.Pow(float64(processors), factor)
	}
	return sequential / float64(processors) / factor
}

// A stretch is the part of a job's work, in serial seconds, that lies in one phase.
type stretch struct {
	from, to float64
	level    float64 // the phase's memory
}

// stretches visits the parts of a job of that total work that lie between from and to.
func (a *application) stretches(work, from, to float64) func(yield func(stretch) bool) {
	return func(yield func(stretch) bool) {
		for i, share := range a.phaseEnds {
			if end := min(share*work, to); end > from {
				if !yield(stretch{from, end, a.phases[i].Memory}) {
					return
				}
				from = end
			}
		}
	}
}

// peakLevel is the highest memory of the phases between from and to.
func (a *application) peakLevel(work, from, to float64) (level float64) {
	for s := range a.stretches(work, from, to) {
		level = max(level, s.level)
	}
	return level
}

// restOfPhase is what is left of the phase that a job resumes in.
func (a *application) restOfPhase(work, done float64) stretch {
	for s := range a.stretches(work, done, work) {
		return s
	}
	return stretch{from: work, to: work}
}

// kib rounds memory up to what can be requested.
func kib(memory float64) int { return max(1, int(math.Ceil(min(memory, 1<<50)))) }
