package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A study gives the outcome of a point, and may draw on its run's own luck.
type study func(point []float64, luck *rand.Rand) Outcome

// searchOf returns a search's result and the trials that it asked for. Outcomes are lacking from the round numbered stop on.
func searchOf(f study, choices []int, budget int, seed uint64, stop int) (result Result, asked []string) {
	problem := Problem{
		Choices: choices, Budget: budget, Batch: DefaultBatch, Rand: rand.New(rand.NewPCG(seed, 0)),
		Key: func(point []float64) string { return fmt.Sprintf("%.4f", point) },
	}
	result = Run(problem, func(trials []Trial) (outcomes []Outcome) {
		for _, trial := range trials {
			asked = append(asked, fmt.Sprint(trial.Key, trial.Replication))
			outcomes = append(outcomes, f(trial.Point, rand.New(rand.NewPCG(seed, uint64(len(asked))))))
		}
		stop--
		if stop == 0 {
			return nil
		}
		return outcomes
	})
	return result, asked
}

func distanceTo(target float64, point []float64) (squares float64) {
	for _, x := range point {
		squares += (x - target) * (x - target)
	}
	return math.Sqrt(squares)
}

func noisyBowl(point []float64, luck *rand.Rand) Outcome {
	return Outcome{Cost: math.Pow(distanceTo(0.3, point), 2) + 0.02*luck.NormFloat64()}
}

func TestTheWinnerIsFarCloserThanOneRunCouldTell(t *testing.T) {
	for seed := range uint64(20) {
		result, asked := searchOf(noisyBowl, make([]int, 4), 1000, seed, -1)
		if regret := math.Pow(distanceTo(0.3, result.Winner.Point), 2); !result.Done || len(asked) != 1000 || regret > 0.01 {
			t.Errorf("seed %d: a regret of %v after %d runs", seed, regret, len(asked))
		}
	}
}

func TestALargerBudgetOrAWaitChangesNoEarlierTrial(t *testing.T) {
	_, all := searchOf(noisyBowl, []int{0, 0, 3}, 900, 1, -1)
	if len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
		t.Error("a trial was asked for twice")
	}
	for budget := FirstRound(DefaultBatch); budget < 900; budget += 37 {
		result, asked := searchOf(noisyBowl, []int{0, 0, 3}, budget, 1, -1)
		if !slices.Equal(asked, all[:budget]) || result.Winner == nil {
			t.Fatalf("a budget of %d takes another course", budget)
		}
	}
	for stop := 1; stop < 30; stop += 3 {
		result, asked := searchOf(noisyBowl, []int{0, 0, 3}, 900, 1, stop)
		if !slices.Equal(asked, all[:len(asked)]) || result.Done {
			t.Fatalf("a wait in round %d takes another course", stop)
		}
	}
}

func TestTheWinnerKeepsItsConstraintAndAvoidsFailures(t *testing.T) {
	f := func(point []float64, luck *rand.Rand) Outcome {
		return Outcome{Cost: point[0] + point[1], Excess: []float64{0.6 - point[0] + 0.05*luck.NormFloat64()}, Failed: point[1] < 0.2}
	}
	inside := 0
	for seed := range uint64(20) {
		result, _ := searchOf(f, make([]int, 2), 1500, seed, -1)
		point := result.Winner.Point
		if point[0] < 0.57 || point[0] > 0.7 || point[1] < 0.2 || point[1] > 0.3 {
			t.Errorf("seed %d: the winner is %v", seed, point)
		}
		if point[0] >= 0.6 {
			inside++
		}
	}
	if inside < 16 {
		t.Errorf("only %d of 20 winners are truly inside the bound", inside)
	}
}

func TestASearchEndsWhenNothingIsLeftToTryOrAllFails(t *testing.T) {
	exact := func(point []float64, _ *rand.Rand) Outcome {
		return Outcome{Cost: distanceTo(0.5, point), Replications: 1}
	}
	result, asked := searchOf(exact, []int{3, 5}, 1000, 1, -1)
	if !result.Done || len(asked) > 15 || distanceTo(0.5, result.Winner.Point) != 0 {
		t.Errorf("%d runs of 15 settings gave %+v", len(asked), result.Winner)
	}
	result, asked = searchOf(func([]float64, *rand.Rand) Outcome { return Outcome{Failed: true} }, []int{0}, 1000, 1, -1)
	if !result.Done || result.Winner != nil || len(asked) > 130 {
		t.Errorf("%d failed runs gave %+v", len(asked), result)
	}
}

func TestRandomFailuresLeaveASoundWinnerNearTheBest(t *testing.T) {
	flaky := func(point []float64, luck *rand.Rand) Outcome {
		return Outcome{Cost: point[0] + 0.01*luck.Float64(), Failed: luck.IntN(10) == 0}
	}
	for seed := range uint64(200) {
		result, _ := searchOf(flaky, make([]int, 1), 300, seed, -1)
		// The first round alone has three candidates under 0.1.
		if winner := result.Winner; winner == nil || winner.failed || winner.Point[0] > 0.1 {
			t.Errorf("seed %d: the winner is %+v", seed, winner)
		}
	}
}
