package ems

import "github.com/gridsweep/gridsweep/simcore"

// Section 3.2.3 lets the processes of one job differ in memory. A configuration still requests one amount
// for every process, so the largest decides what is requested and what fails, and the mean what is really used.

// readProcessMemory requires the first process to be the largest, so that the largest is there at every width.
// The selectors rely on that: they assume that no process needs more when processors are added.
func (a *application) readProcessMemory(params simcore.Params) error {
	if !params["process_memory"].IsSet() {
		return nil
	}
	err := params.Decode("process_memory", &a.multiples)
	if err != nil {
		return err
	}
	if len(a.multiples) == 0 || len(a.multiples) > maxWidth {
		return simcore.Errorf("process_memory", "the list needs from 1 to %d entries", maxWidth)
	}
	if a.multiples[0] < 1 {
		return simcore.Errorf("process_memory", "the first entry is the largest process, so it must be at least 1, as those not listed are")
	}
	for i, multiple := range a.multiples {
		if multiple <= 0 || multiple > a.multiples[0] {
			return simcore.Errorf("process_memory", "entry %d must be above 0 and at most the first, which is the largest process", i+1)
		}
	}
	return nil
}

// largestProcess is the peak memory of a job's largest process. None holds more than the whole job does on one processor.
func (a *application) largestProcess(sequential, factor float64, processors int) float64 {
	usual := a.memoryPerProcess(sequential, factor, processors)
	if a.multiples == nil {
		return usual
	}
	return min(sequential, usual*a.multiples[0])
}

// evenness is the mean memory of a job's processes over that of its largest.
func (a *application) evenness(job *arrival, processors int) float64 {
	if a.multiples == nil || processors == 1 {
		return 1
	}
	usual := a.memoryPerProcess(job.sequential, job.factor, processors)
	listed := a.multiples[:min(processors, len(a.multiples))]
	total := usual * float64(processors-len(listed))
	for _, multiple := range listed {
		total += min(job.sequential, usual*multiple)
	}
	return total / float64(processors) / a.largestProcess(job.sequential, job.factor, processors)
}
