package workloads

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Lublin is the model of rigid parallel jobs by Lublin and Feitelson (JPDC 63,
// 2003). It has a daily cycle but no weekly one, and gives no requested times.
type Lublin struct {
	Processors int
	// Typed merges a stream of interactive jobs (queue 0) with one of batch
	// jobs (queue 1), where the default is one stream fitted to all jobs.
	Typed bool
	// GapFactor stretches the gaps between arrivals before the daily cycle shapes them, so a day stays a day. 0 is 1.
	GapFactor float64
}

// Generate draws a trace of that many jobs. A longer trace begins with the shorter one.
func (l Lublin) Generate(jobs int, rng *rand.Rand) *Trace {
	classes := []lublinClass{typeless}
	if l.Typed {
		classes = []lublinClass{interactive, batch}
	}
	streams := make([]*arrivals, len(classes))
	for i := range classes {
		streams[i] = newArrivals(&classes[i])
		streams[i].gapFactor = cmp.Or(l.GapFactor, 1)
		streams[i].advance(rng)
	}
	trace := &Trace{Format: "lublin", Processors: l.Processors, Records: make([]Record, jobs)}
	for i := range trace.Records {
		queue := 0
		if l.Typed && streams[1].clock < streams[0].clock {
			queue = 1
		}
		size := classes[queue].size(l.Processors, rng)
		trace.Records[i] = Record{
			ID: int64(i + 1), Submit: streams[queue].clock, Runtime: classes[queue].runtime(size, rng),
			Processors: int32(size), Status: 1, Queue: int32(queue),
			Wait: -1, RequestedTime: -1, UsedMemory: -1, RequestedMemory: -1,
			RequestedProcessors: -1, User: -1, Group: -1, Executable: -1, Partition: -1,
		}
		streams[queue].advance(rng)
	}
	return trace
}

// lublinClass holds the model's parameters for one type of job on 128 processors.
type lublinClass struct {
	serial, powerOfTwo      float64 // shares of all jobs
	uLow, uMed, uHi, uProb  float64 // two-stage uniform of log2 size
	shortRun, longRun       gamma   // ln runtime
	pa, pb                  float64 // the chance of a short run is pa·size + pb
	gap                     gamma   // ln time between arrivals
	arrivalsByHalfHourOfDay gamma
}

var (
	typeless = lublinClass{
		serial: 0.244, powerOfTwo: 0.576, uLow: 0.8, uMed: 4.5, uHi: 7, uProb: 0.86,
		shortRun: gamma{4.2, 0.94}, longRun: gamma{312, 0.03}, pa: -0.0054, pb: 0.78,
		gap: gamma{10.2303 * 1.0225, 0.4871}, arrivalsByHalfHourOfDay: gamma{8.1737, 3.9631},
	}
	batch = lublinClass{
		serial: 0.2927, powerOfTwo: 0.6686, uLow: 1.2, uMed: 5, uHi: 7, uProb: 0.875,
		shortRun: gamma{6.57, 0.823}, longRun: gamma{639.1, 0.0156}, pa: -0.003, pb: 0.6986,
		gap: gamma{6.0415 * 1.0519, 0.8531}, arrivalsByHalfHourOfDay: gamma{6.1271, 5.2740},
	}
	interactive = lublinClass{
		serial: 0.1541, powerOfTwo: 0.625, uLow: 1, uMed: 3, uHi: 5.5, uProb: 0.705,
		shortRun: gamma{3.8351, 0.6605}, longRun: gamma{7.073, 0.6856}, pa: -0.0118, pb: 0.9156,
		gap: gamma{6.5510 * 0.9797, 0.6621}, arrivalsByHalfHourOfDay: gamma{8.9186, 3.6680},
	}
)

// size draws a job's processors. On another machine uMed and uHi move with log2 of its size.
func (c *lublinClass) size(processors int, rng *rand.Rand) int {
	u := rng.Float64()
	if u <= c.serial {
		return 1
	}
	shift := math.Log2(float64(processors) / 128)
	low, high := c.uLow, max(c.uLow, c.uMed+shift)
	if rng.Float64() >= c.uProb {
		low, high = high, max(high, c.uHi+shift)
	}
	x := low + rng.Float64()*(high-low)
	if u <= c.serial+c.powerOfTwo {
		x = math.Round(x)
	}
	return min(processors, int(math.Round(math.Exp2(x))))
}

// runtime draws whole seconds from a hyper-gamma in which larger jobs run longer.
func (c *lublinClass) runtime(size int, rng *rand.Rand) float64 {
	for {
		branch := c.longRun
		if rng.Float64() < c.pa*float64(size)+c.pb {
			branch = c.shortRun
		}
		if h := branch.draw(rng); h <= 12 {
			return math.Floor(math.Exp(h))
		}
	}
}

type gamma struct{ shape, scale float64 }

func (g gamma) draw(rng *rand.Rand) float64 {
	return distuv.Gamma{Alpha: g.shape, Beta: 1 / g.scale, Src: rng}.Rand()
}

func (g gamma) cdf(x float64) float64 {
	return distuv.Gamma{Alpha: g.shape, Beta: 1 / g.scale}.CDF(x)
}

const (
	bucketSeconds = 1800
	bucketsPerDay = 48
)

// arrivals is one stream of submit times. Each gap buys credit, which a busy
// half hour of the day uses up faster than a quiet one.
type arrivals struct {
	gap              gamma
	gapFactor        float64
	weights          [bucketsPerDay]float64 // mean 1; bucket 0 starts at midnight
	bucket           int
	credit, fraction float64
	clock            float64
}

func newArrivals(c *lublinClass) *arrivals {
	a := &arrivals{gap: c.gap}
	var total float64
	for i := 11; i < 11+bucketsPerDay; i++ {
		weight := c.arrivalsByHalfHourOfDay.cdf(float64(i)+0.5) - c.arrivalsByHalfHourOfDay.cdf(float64(i)-0.5)
		a.weights[(i-1)%bucketsPerDay] = weight
		total += weight
	}
	for i := range a.weights {
		a.weights[i] *= bucketsPerDay / total
	}
	return a
}

func (a *arrivals) advance(rng *rand.Rand) {
	g := a.gap.draw(rng)
	for g > 13 {
		g = a.gap.draw(rng)
	}
	a.credit += a.gapFactor * math.Exp(g) / bucketSeconds
	var gap float64
	for a.credit > a.weights[a.bucket] {
		a.credit -= a.weights[a.bucket]
		a.bucket = (a.bucket + 1) % bucketsPerDay
		gap += bucketSeconds
	}
	fraction := a.credit / a.weights[a.bucket]
	gap += bucketSeconds * (fraction - a.fraction)
	a.fraction = fraction
	// The authors' program keeps an integer clock.
	a.clock = math.Floor(a.clock + gap)
}
