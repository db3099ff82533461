package estimate

// extensions are tried in turn on a prediction that its job has outlived.
var extensions = [...]float64{60, 300, 900, 1800, 3600, 7200, 18_000, 36_000, 72_000, 180_000, 360_000}

// Corrected returns what to expect of a job that has run for elapsed and not ended.
// An outlived prediction is extended by the least that passes elapsed of 1, 5, 15 and 30
// minutes, 1, 2, 5, 10, 20, 50 and 100 hours, and doublings of that. It stops at the
// job's limit, unless that is 0 or has been outlived too.
func Corrected(predicted, elapsed, limit float64) float64 {
	if predicted > elapsed {
		return predicted
	}
	var extension float64
	for step := 0; predicted+extension <= elapsed; step++ {
		extension *= 2
		if step < len(extensions) {
			extension = extensions[step]
		}
	}
	if limit > elapsed {
		return min(predicted+extension, limit)
	}
	return predicted + extension
}
