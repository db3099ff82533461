package calibrate

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/mm1"
)

// A known is a model and its true mean, which is infinite or NaN if it has none.
type known struct {
	model synthetic.Model
	truth float64
	// A model that can be lengthened has these in place of model.
	atLength func(length int) synthetic.Model
	length   int
}

// at makes a scenario of the model. The pairs are a parameter's name and then its level.
func (k known) at(pairs ...string) synthetic.Scenario {
	levels := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		levels[pairs[i]] = pairs[i+1]
	}
	return synthetic.Scenario{Levels: levels, Model: k.model, AtLength: k.atLength, Length: k.length}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// singleQueue is the study mm1, by Lindley's recursion: the same numbers in a fraction of the time.
func singleQueue(utilization float64, customers int) known {
	return known{truth: utilization / max(0, 1-utilization), length: customers, atLength: func(customers int) synthetic.Model {
		return func(r simcore.Replication) (result simcore.Result) {
			gaps, services := r.Stream("arrivals"), r.Stream("service")
			waits := simcore.NewTally(0, float64(customers)/utilization, 200)
			var now, freeAt float64
			for range customers {
				now += gaps.ExpFloat64() / utilization
				start := max(now, freeAt)
				waits.Observe(now, start-now)
				freeAt = start + services.ExpFloat64()
			}
			result.AddSeries(synthetic.Metric, waits)
			return result
		}
	}}
}

func TestTheSingleQueueIsTheStudy(t *testing.T) {
	replication := simcore.Replication{Seed: 7}
	study := must(mm1.Study{}.Prepare(t.Context(), simcore.Params{"utilization": simcore.Float(0.9), "customers": simcore.Int(5000)}, nil))
	want := must(study.Run(t.Context(), replication)).Series["mean_wait"]
	got := singleQueue(0.9, 5000).atLength(5000)(replication).Series[synthetic.Metric]
	if !floats.EqualApprox(got.Value, want.Value, 1e-9) || !floats.Equal(got.Weight, want.Weight) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// queue gives the waits of Poisson arrivals at servers that start idle. Service has a mean of 1.
func queue(servers int, utilization float64, customers int, service func(*rand.Rand) float64, truth float64) known {
	return known{truth: truth, length: customers, atLength: func(customers int) synthetic.Model {
		return func(r simcore.Replication) (result simcore.Result) {
			gaps, services := r.Stream("arrivals"), r.Stream("service")
			waits := simcore.NewTally(0, float64(customers), 200)
			freeAt := make([]float64, servers)
			now := 0.0
			for i := range customers {
				now += gaps.ExpFloat64() / (utilization * float64(servers))
				first := floats.MinIdx(freeAt)
				start := max(now, freeAt[first])
				waits.Observe(float64(i), start-now)
				freeAt[first] = start + service(services)
			}
			result.AddSeries(synthetic.Metric, waits)
			return result
		}
	}}
}

// manyServers is M/M/c, whose mean wait follows from Erlang's formulas.
func manyServers(servers int, utilization float64, customers int) known {
	c := float64(servers)
	blocked := 1.0
	for k := 1.0; k <= c; k++ {
		blocked = c * utilization * blocked / (k + c*utilization*blocked)
	}
	waiting := blocked / (1 - utilization*(1-blocked))
	return queue(servers, utilization, customers, (*rand.Rand).ExpFloat64, waiting/(c*(1-utilization)))
}

// pollaczekKhinchine is the mean wait of M/G/1, for service of mean 1 with that second moment.
func pollaczekKhinchine(utilization, secondMoment float64) float64 {
	return utilization * secondMoment / (2 * (1 - utilization))
}

// logNormal draws a value of mean 1.
func logNormal(rng *rand.Rand, sigma float64) float64 {
	return math.Exp(sigma*rng.NormFloat64() - sigma*sigma/2)
}

func logNormalQueue(utilization, sigma float64, customers int) known {
	service := func(rng *rand.Rand) float64 { return logNormal(rng, sigma) }
	return queue(1, utilization, customers, service, pollaczekKhinchine(utilization, math.Exp(sigma*sigma)))
}

// paretoQueue has waits of infinite variance for a shape of 3 or less.
func paretoQueue(utilization, shape float64, customers int) known {
	least := (shape - 1) / shape
	service := func(rng *rand.Rand) float64 { return least * math.Exp(rng.ExpFloat64()/shape) }
	return queue(1, utilization, customers, service, pollaczekKhinchine(utilization, shape*least*least/(shape-2)))
}

func weibullQueue(utilization, shape float64, customers int) known {
	scale := 1 / math.Gamma(1+1/shape)
	service := func(rng *rand.Rand) float64 { return scale * math.Pow(rng.ExpFloat64(), 1/shape) }
	return queue(1, utilization, customers, service, pollaczekKhinchine(utilization, scale*scale*math.Gamma(1+2/shape)))
}

// autoregressive is AR(1) with variance 1 about 10, plus a trend by the share of the run that has passed.
func autoregressive(phi float64, steps int, truth float64, trend func(share float64) float64) known {
	trends := make([]float64, steps)
	for i := range trends {
		trends[i] = trend(float64(i) / float64(steps))
	}
	return known{truth: truth, model: func(r simcore.Replication) simcore.Result {
		rng := r.Stream("noise")
		values := make([]float64, steps)
		x := rng.NormFloat64()
		for i := range values {
			x = phi*x + math.Sqrt(1-phi*phi)*rng.NormFloat64()
			values[i] = 10 + x + trends[i]
		}
		return synthetic.List(1, values)
	}}
}

// drawn is one number from a stream. Models that name the same stream share their luck.
func drawn(stream string, truth float64, draw func(*rand.Rand) float64) known {
	return known{truth: truth, model: func(r simcore.Replication) simcore.Result { return synthetic.Number(draw(r.Stream(stream))) }}
}

func normal(stream string, mean float64) known {
	return drawn(stream, mean, func(rng *rand.Rand) float64 { return mean + rng.NormFloat64() })
}

func skewed(stream string, sigma float64) known {
	return drawn(stream, 1, func(rng *rand.Rand) float64 { return logNormal(rng, sigma) })
}

func rareEvent(chance float64) known {
	return drawn("event", chance, func(rng *rand.Rand) float64 { return is(rng.Float64() < chance) })
}

// rareDisaster is mostly near 50, and 1,500 in one run of ten.
func rareDisaster() known {
	return drawn("disaster", 195, func(rng *rand.Rand) float64 {
		if rng.Float64() < 0.1 {
			return 1500
		}
		return 50 + rng.NormFloat64()
	})
}
func TestTheKnownAnswersAreTheTextbooks(t *testing.T) {
	for _, c := range []struct {
		name      string
		got, want float64
	}{
		{"M/M/1 as M/M/c", manyServers(1, 0.8, 1).truth, 4},
		{"M/M/2, which waits ρ²/(1-ρ²)", manyServers(2, 0.5, 1).truth, 1.0 / 3},
		{"M/D/1 as a lognormal with no spread", logNormalQueue(0.5, 0, 1).truth, 0.5},
		{"M/M/1 as a Weibull of shape 1", weibullQueue(0.8, 1, 1).truth, 4},
		{"Pareto of shape 3, whose second moment is 4/3", paretoQueue(0.5, 3, 1).truth, 2.0 / 3},
	} {
		if math.Abs(c.got-c.want) > 1e-12 {
			t.Errorf("%s: got %v, want %v", c.name, c.got, c.want)
		}
	}
}
