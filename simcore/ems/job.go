package ems

// information is a row of Table 4: what the meta-scheduler is told.
type information struct{ sequential, scaling, profile bool }

var table4 = map[string]information{
	"full":         {true, true, true},
	"no-seq":       {false, true, true},
	"no-scaling":   {true, false, true},
	"only-profile": {false, false, true},
	"none":         {false, false, false},
}

// A job is the truth about an arrival, and what the meta-scheduler has of it.
type job struct {
	arrival
	// peaks is the real memory of the largest process at each width, at a level of 1.
	peaks []float64
	knowledge
	done      float64 // the work that is checkpointed
	phase     stretch // from there to the end of its phase
	lastWidth int     // of the last segment that succeeded, or -1
	segments  int
	// checkpointFor is the configuration that could resume the job with no preparation.
	checkpointFor *configuration
	// current is the job's one segment: being prepared, queued or running.
	current segment
}

// knowledge is all that a selector may read of a job's memory. Its amounts are
// at a level of 1 where the profile is known, and as they were met where it is not.
type knowledge struct {
	hasProfile, hasScaling bool
	// sequentialKnown is 0 unless it was told.
	sequentialKnown float64
	// model is the memory at each width once sequential use and scaling are both known, and nil before.
	model []float64
	// seen has the highest use of a segment that succeeded at each width, or 0.
	seen []float64
	// insufficient has the largest request known to be too small at each width: what failed there or on more processors.
	insufficient []float64
}

func newJob(a arrival, app *application, told information) job {
	n := len(app.widths)
	memory := make([]float64, 3*n)
	j := job{arrival: a, peaks: memory[:n], phase: app.restOfPhase(a.work, 0), lastWidth: -1}
	j.knowledge = knowledge{hasProfile: told.profile, hasScaling: told.scaling, seen: memory[n : 2*n], insufficient: memory[2*n:]}
	for i, w := range app.widths {
		j.peaks[i] = app.largestProcess(a.sequential, a.factor, w.Processors)
	}
	if told.sequential {
		j.sequentialKnown = a.sequential
		if told.scaling {
			j.model = j.peaks
		}
	}
	return j
}

// learnSuccess is section 3.3.3: with the scaling known, one measurement gives the whole model.
func (j *job) learnSuccess(width, used int, level float64) {
	j.seen[width] = max(j.seen[width], float64(used)/j.levelAsKnown(level))
	if j.hasScaling {
		j.model = j.peaks
	}
}

func (k *knowledge) learnFailure(width, requested int, level float64) {
	for fewer := range width + 1 {
		k.insufficient[fewer] = max(k.insufficient[fewer], float64(requested)/k.levelAsKnown(level))
	}
}

// levelAsKnown is a phase's share of the peak, or 1 for a selector without the profile.
func (k *knowledge) levelAsKnown(level float64) float64 {
	if k.hasProfile {
		return level
	}
	return 1
}

// afterFailures is eq 1, or 0 where it does not apply.
func (k *knowledge) afterFailures(width int) float64 { return 2 * k.insufficient[width] }

// afterSuccesses is eq 2: the least of the peaks seen at this width or a narrower one, or 0.
func (k *knowledge) afterSuccesses(width int) (least float64) {
	for _, peak := range k.seen[:width+1] {
		if peak > 0 && (least == 0 || peak < least) {
			least = peak
		}
	}
	return least
}

// nodeMemMin is eq 2, unless a failure has shown that to be too little; then it is eq 1.
func (k *knowledge) nodeMemMin(width int) float64 {
	if used := k.afterSuccesses(width); used > k.insufficient[width] {
		return used
	}
	return k.afterFailures(width)
}

// conservativeMinimum halves the sequential memory until the largest node holds it.
func conservativeMinimum(sequential float64, largestNode int) int {
	for kib(sequential) > largestNode {
		sequential /= 2
	}
	return kib(sequential)
}
