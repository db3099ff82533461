package steady

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const testBins = 200

// poolOf gathers runs that are made by a function of the run's own stream.
func poolOf(seed, runs int, generate generator) *Pool {
	var pool Pool
	for r := range runs {
		pool.Add(generate(rand.New(rand.NewPCG(uint64(seed), uint64(r)))), slices.Repeat([]float64{1}, testBins))
	}
	return &pool
}

// shaped is unit noise about a function of the share of the run that has passed. Each run is offset by its own normal draw.
func shaped(offsets float64, shape func(share float64) float64) generator {
	return func(rng *rand.Rand) []float64 {
		offset := offsets * rng.NormFloat64()
		values := make([]float64, testBins)
		for i := range values {
			values[i] = shape(float64(i)/testBins) + offset + rng.NormFloat64()
		}
		return values
	}
}

func line(start, end float64) func(float64) float64 {
	return func(share float64) float64 { return start + (end-start)*share }
}

func randomWalk(rng *rand.Rand) []float64 {
	values := make([]float64, testBins)
	for i := 1; i < testBins; i++ {
		values[i] = values[i-1] + rng.NormFloat64()
	}
	return values
}

func TestAChangeIsATroubleOnlyIfItIsLargeBesideTheLevel(t *testing.T) {
	endsHigh := func(share float64) float64 { return 100 + 30*math.Floor(share/0.95) }
	for name, c := range map[string]struct {
		runs    int
		series  generator
		trouble Trouble
		drift   float64
	}{
		"a rise of 8 from 100":              {10, shaped(0, line(100, 108)), "", 2},
		"a fall of 8 from 100":              {10, shaped(0, line(100, 92)), "", -2},
		"a rise of 8 from 10":               {10, shaped(0, line(10, 18)), Diverging, 0},
		"a rise of 40 from 100":             {10, shaped(0, line(100, 140)), Diverging, 0},
		"one run that rises 8 from 1,000":   {1, shaped(0, line(1000, 1008)), "", 2},
		"runs whose own levels differ 3%":   {10, shaped(3, line(100, 100)), "", 0},
		"runs whose own levels differ 30%":  {10, shaped(30, line(100, 100)), TooShort, 0},
		"a small drift, all of it at once":  {10, shaped(0, endsHigh), LateClimb, 0},
		"a slow drift of 1,000 unlike runs": {1000, shaped(30, line(100, 101)), Diverging, 0},
	} {
		for seed := range 3 {
			got, err := poolOf(seed, c.runs, c.series).Find(Yucesan)
			if err != nil || got.Trouble != c.trouble || math.Abs(got.Drift-c.drift) > 0.6 || got.settled() != (got.Stretch == 0) {
				t.Errorf("%s, seed %d: got %+v, %v", name, seed, got, err)
			}
		}
	}
}

func TestALongMemoryAsksForMuchLongerRuns(t *testing.T) {
	for seed := range 5 {
		walks, _ := poolOf(seed, 10, randomWalk).Find(Yucesan)
		offset, _ := poolOf(seed, 10, shaped(30, line(100, 100))).Find(Yucesan)
		if walks.Stretch != 16 || offset.Stretch != 4 || walks.Cut != testBins/2 {
			t.Errorf("seed %d: random walks give %+v, and offset noise %+v", seed, walks, offset)
		}
	}
}

func TestACycleThatAllRunsShareIsNoMemory(t *testing.T) {
	cycle := shaped(0, func(share float64) float64 { return 3 * math.Sin(8*math.Pi*share) })
	if got := memory(poolOf(1, 10, cycle).batchedRuns(0)); math.Abs(got) > 0.15 {
		t.Errorf("ten runs have a memory of %v", got)
	}
	if got := memory(poolOf(1, 1, cycle).batchedRuns(0)); got < maxMemory {
		t.Errorf("one run, in which a cycle cannot be told from memory, has %v", got)
	}
}

func TestACutDecidedByOthersMustComeAfterTheSeriesOwnStart(t *testing.T) {
	pool := poolOf(1, 10, shaped(0, func(share float64) float64 { return 10 + 40*math.Exp(-20*share) }))
	early, _ := pool.FindFrom(Yucesan, 0)
	late, _ := pool.FindFrom(Yucesan, testBins/2)
	if early.Trouble != StillChanging || !late.settled() {
		t.Errorf("an early cut gives %+v, and a late one %+v", early, late)
	}
}

func TestTheShapeHasTheSideOfTheSkewAndTheWeightOfItsTail(t *testing.T) {
	drawn := func(draw func(*rand.Rand) float64) *Pool {
		return poolOf(1, 100, func(rng *rand.Rand) []float64 {
			values := make([]float64, testBins)
			for i := range values {
				values[i] = draw(rng)
			}
			return values
		})
	}
	// The mean of 20,000 exponential values has a skewness of 2/√20000.
	if got := drawn((*rand.Rand).ExpFloat64).Shape(0); math.Abs(got.Skewness-0.014) > 0.007 || got.Tail > 0.4 {
		t.Errorf("exponential values give %+v", got)
	}
	if got := drawn(func(rng *rand.Rand) float64 { return -math.Exp(rng.ExpFloat64() / 1.5) }).Shape(0); got.Skewness > -0.1 || got.Tail < 0.6 {
		t.Errorf("a Pareto tail of shape 1.5, on the low side, gives %+v", got)
	}
}
