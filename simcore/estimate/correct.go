package estimate

// extensions are added in turn to a prediction that its job has outlived.
var extensions = [...]float64{60, 300, 900, 1800, 3600, 7200, 18_000, 36_000, 72_000, 180_000, 360_000}

// Corrected returns what to expect of a job that has run for elapsed and not ended.
// An outlived prediction grows by 1, 5, 15 and 30 minutes, then 1, 2, 5, 10, 20, 50 and
// 100 hours, and then doubles, until it passes elapsed. It stops at the job's
// limit, unless that is 0 or has been outlived too.
func Corrected(predicted, elapsed, limit float64) float64 {
	for step := 0; predicted <= elapsed; step++ {
		if step < len(extensions) {
			predicted += extensions[step]
		} else {
			predicted *= 2
		}
		if limit > elapsed && predicted >= limit {
			return limit
		}
	}
	return predicted
}
