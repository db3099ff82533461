package joblog

import (
	"math"
	"math/bits"

	"github.com/gridsweep/gridsweep/simcore"
)

// Checksums tell whether two runs were given the same jobs, and the same arrivals.
// Each is a sum of hashes, so the order in which the jobs are added does not matter.
type Checksums struct{ jobs, arrivals uint64 }

// ChecksumMetrics declares what Report reports.
func ChecksumMetrics() []simcore.Metric {
	return []simcore.Metric{
		{Name: "jobs_checksum", Count: true, ChecksumOf: "jobs", Doc: "Equal for runs whose jobs have the same sizes and runtimes."},
		{Name: "arrivals_checksum", Count: true, ChecksumOf: "arrivals", Doc: "Equal for runs that were given the same submit times."},
	}
}

// Add counts one job.
func (c *Checksums) Add(submit, runtime, size float64) {
	c.jobs += hash(runtime, size)
	c.arrivals += hash(submit, 0)
}

// hash folds the 128-bit product of two numbers' bits. The odd constants keep a zero from erasing the other number.
func hash(x, y float64) uint64 {
	high, low := bits.Mul64(math.Float64bits(x)^0x9e3779b97f4a7c15, math.Float64bits(y)^0xd6e8feb86659fd93)
	return high ^ low
}

// Report keeps 48 bits of each sum, which a float64 and its 15 printed digits hold exactly.
func (c *Checksums) Report(metrics map[string]float64) {
	metrics["jobs_checksum"] = float64(c.jobs >> 16)
	metrics["arrivals_checksum"] = float64(c.arrivals >> 16)
}
