package sched

import "math"

// Costs are the seconds for which a job holds its resources and does no work.
type Costs struct {
	// Restart is paid at the start of every stint but a job's first.
	Restart float64
	// Checkpoint is paid after each Interval seconds of work in a stint but the job's last. An Interval of 0 means never.
	Interval, Checkpoint float64
}

// writing is the time that checkpoints take in a stint that ends the job after so many seconds of work.
func (k *Costs) writing(working float64) float64 {
	if k.Interval == 0 {
		return 0
	}
	// The margin keeps a rounding error from adding a checkpoint just before the end.
	return max(0, math.Ceil(working/k.Interval-1e-9)-1) * k.Checkpoint
}

// divide returns how much of the seconds since a stint's restart were work, and how much of that its checkpoints have saved.
func (k *Costs) divide(seconds float64) (working, saved float64) {
	if k.Interval == 0 {
		return seconds, 0
	}
	cycle := k.Interval + k.Checkpoint
	cycles := math.Floor(seconds / cycle)
	saved = cycles * k.Interval
	return saved + min(k.Interval, max(0, seconds-cycles*cycle)), saved
}
