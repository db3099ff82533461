package main

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/mm1"
)

// A known is a model and its true mean, which is infinite or NaN if it has none.
type known struct {
	model synthetic.Model
	truth float64
}

// at makes a scenario of the model. The pairs are a parameter's name and then its level.
func (k known) at(pairs ...string) synthetic.Scenario {
	levels := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		levels[pairs[i]] = pairs[i+1]
	}
	return synthetic.Scenario{Levels: levels, Model: k.model}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// singleQueue is the study mm1 itself.
func singleQueue(utilization float64, customers int) known {
	ctx := context.Background()
	params := simcore.Params{"utilization": simcore.Float(utilization), "customers": simcore.Int(customers)}
	prepared := must(mm1.Study{}.Prepare(ctx, params, nil))
	return known{truth: utilization / max(0, 1-utilization), model: func(r simcore.Replication) simcore.Result {
		ran := must(prepared.Run(ctx, r))
		result := synthetic.Number(ran.Metrics["mean_wait"])
		result.Series = map[string]simcore.Series{synthetic.Metric: ran.Series["mean_wait"]}
		return result
	}}
}

// queue gives the waits of Poisson arrivals at servers that start idle. Service has a mean of 1.
func queue(servers int, utilization float64, customers int, service func(*rand.Rand) float64) synthetic.Model {
	return func(r simcore.Replication) simcore.Result {
		gaps, services := r.Stream("arrivals"), r.Stream("service")
		freeAt, waits := make([]float64, servers), make([]float64, customers)
		now := 0.0
		for i := range waits {
			now += gaps.ExpFloat64() / (utilization * float64(servers))
			first := floats.MinIdx(freeAt)
			waits[i] = max(0, freeAt[first]-now)
			freeAt[first] = now + waits[i] + service(services)
		}
		return synthetic.List(1, waits)
	}
}

// manyServers is M/M/c, whose mean wait follows from Erlang's formulas.
func manyServers(servers int, utilization float64, customers int) known {
	c := float64(servers)
	blocked := 1.0
	for k := 1.0; k <= c; k++ {
		blocked = c * utilization * blocked / (k + c*utilization*blocked)
	}
	waiting := blocked / (1 - utilization*(1-blocked))
	return known{queue(servers, utilization, customers, (*rand.Rand).ExpFloat64), waiting / (c * (1 - utilization))}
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
	return known{queue(1, utilization, customers, service), pollaczekKhinchine(utilization, math.Exp(sigma*sigma))}
}

// paretoQueue has waits of infinite variance for a shape of 3 or less.
func paretoQueue(utilization, shape float64, customers int) known {
	least := (shape - 1) / shape
	service := func(rng *rand.Rand) float64 { return least * math.Exp(rng.ExpFloat64()/shape) }
	return known{queue(1, utilization, customers, service), pollaczekKhinchine(utilization, shape*least*least/(shape-2))}
}

// autoregressive is 5,000 steps of AR(1) with φ = 0.9 and variance 1 about 10, plus a trend by the share of the run that has passed.
func autoregressive(truth float64, trend func(share float64) float64) known {
	const phi, steps = 0.9, 5000
	return known{truth: truth, model: func(r simcore.Replication) simcore.Result {
		rng := r.Stream("noise")
		values := make([]float64, steps)
		x := rng.NormFloat64()
		for i := range values {
			x = phi*x + math.Sqrt(1-phi*phi)*rng.NormFloat64()
			values[i] = 10 + x + trend(float64(i)/steps)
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
