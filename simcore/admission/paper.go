package admission

// lookAhead is the paper's two minutes.
const lookAhead = 120

// paperDemand is m5 = m1 + m2 + m3 + m4 of the paper's steps 4 and 5. It counts every
// job twice, reads a history by wall time, and counts a job without one as nothing.
func paperDemand(running []Running, job Profile) float64 {
	m1, m4 := job.At(0), job.highest(0, lookAhead)
	var m2, m3 float64
	for _, r := range running {
		m2 += r.History.At(r.Elapsed)
		m3 += r.History.At(r.Elapsed + lookAhead)
	}
	return m1 + m2 + m3 + m4
}

// paperFree is m6 of step 4e, the memory available at present. Taking
// the running jobs from it counts each of them a third time.
func paperFree(memory float64, running []Running) float64 {
	for _, r := range running {
		memory -= r.Memory
	}
	return memory
}
