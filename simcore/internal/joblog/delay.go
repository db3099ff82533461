package joblog

import "math"

// DelayScale is how many times start_delay a job is delayed: the processor-hours that it asks for, to a power.
// A job with no request asks for its runtime. A request above a week counts as a week, since it stands for no limit.
func DelayScale(requested, runtime float64, processors int, exponent float64) float64 {
	const hour, week = 3600, 7 * 86400
	seconds := runtime
	if requested > 0 {
		seconds = requested
	}
	return math.Pow(min(seconds, week)/hour*float64(processors), exponent)
}
