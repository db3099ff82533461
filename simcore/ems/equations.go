package ems

// The quantities that configurations are ranked and billed by. Memory is in KiB for each process.

// workDone is eq 3: the speedup, discounted by the share of time spent waiting.
func workDone(walltime, speedup, wait float64) float64 { return walltime * speedup / (walltime + wait) }

// overallEfficiency is eq 4 with equal weights, as it is when memory use is known.
func overallEfficiency(memory, processor float64) float64 { return 0.5*memory + 0.5*processor }

// processorEfficiency is eq 5.
func processorEfficiency(w width, equivalents int) float64 {
	return w.Speedup / float64(w.Processors*equivalents)
}

// processorEquivalents is eq 6.
func processorEquivalents(requested, allocation int) int {
	return (requested + allocation - 1) / allocation
}

// memoryEfficiency is eq 7.
func memoryEfficiency(used, requested, allocation int) float64 {
	return float64(used) / float64(max(requested, processorEquivalents(requested, allocation)*allocation))
}

// computationCompleted is one segment's term of eq 9.
func computationCompleted(walltime, speedup float64) float64 { return walltime * speedup }

// costIncurred is one segment's term of eq 10.
func costIncurred(walltime, price float64, equivalents, processors int) float64 {
	return walltime * price * float64(equivalents*processors)
}
