package benchmarks

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gridsweep/gridsweep/harness/internal/search"
)

// An optimiser names its best point. It makes each run through the function given, under a replication of its choice.
type optimiser func(choices []int, budget int, seed uint64, run func(point []float64, replication int) float64) []float64

func ours(choices []int, budget int, seed uint64, run func([]float64, int) float64) []float64 {
	problem := search.Problem{Choices: choices, Key: key, Budget: budget, Batch: search.DefaultBatch, Rand: rand.New(rand.NewPCG(seed, 1))}
	return search.Run(problem, func(trials []search.Trial) (outcomes []search.Outcome) {
		for _, trial := range trials {
			outcomes = append(outcomes, search.Outcome{Cost: run(trial.Point, trial.Replication)})
		}
		return outcomes
	}).Winner.Point
}

// atRandom keeps the best run. Like Optuna here, it uses one seed throughout, which spares it the noise that comes with the seed.
func atRandom(choices []int, budget int, seed uint64, run func([]float64, int) float64) (best []float64) {
	rng := rand.New(rand.NewPCG(seed, 2))
	least := math.Inf(1)
	for range budget {
		point := make([]float64, len(choices))
		for d := range point {
			point[d] = rng.Float64()
		}
		if cost := run(point, 0); cost < least {
			best, least = point, cost
		}
	}
	return best
}

// validation is the number of fresh runs behind a final interval.
const validation = 30

// regretOf returns the median regret over seeds, and how often the interval of fresh runs holds the named point's true value.
func regretOf(o optimiser, f function, budget, seeds int) (regret, covered float64) {
	regrets := make([]float64, seeds)
	for i := range regrets {
		first := uint64(i+1) << 32
		point := o(f.choices, budget, first, func(point []float64, r int) float64 { return f.run(point, first+uint64(r)) })
		regrets[i] = f.regret(point)
		fresh := make([]float64, validation)
		for r := range fresh {
			fresh[r] = f.run(point, first-1-uint64(r))
		}
		mean, deviation := stat.MeanStdDev(fresh, nil)
		halfWidth := distuv.StudentsT{Sigma: 1, Nu: validation - 1}.Quantile(0.975) * stat.StdErr(deviation, validation)
		if math.Abs(mean-regrets[i]) <= halfWidth {
			covered += 1 / float64(seeds)
		}
	}
	slices.Sort(regrets)
	return (regrets[(seeds-1)/2] + regrets[seeds/2]) / 2, covered
}

var (
	searchBudget = flag.Int("budget", 300, "runs for each search")
	optunaPython = flag.String("optuna", "", "a `python` that has Optuna")
)

// BenchmarkSearch sets the search beside random search, and Optuna's TPE if asked, on noisy functions with known optima.
// Each gets the same number of runs and names one point, whose regret is its true value less the optimum.
func BenchmarkSearch(b *testing.B) {
	const seeds = 30
	for _, f := range functions() {
		b.Run(f.name, func(b *testing.B) {
			regret, covered := regretOf(ours, f, *searchBudget, seeds)
			random, _ := regretOf(atRandom, f, *searchBudget, seeds)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(regret, "regret")
			b.ReportMetric(regret/random, "over-random")
			b.ReportMetric(100*covered, "%covered")
			if *optunaPython != "" {
				theirs, _ := regretOf(startOptuna(b, *optunaPython).optimise, f, *searchBudget, seeds)
				b.ReportMetric(regret/theirs, "over-TPE")
			}
		})
	}
}
