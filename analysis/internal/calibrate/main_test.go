package main

import (
	"math"
	"strings"
	"testing"
)

// So few trials find only a gross fault; make calibrate runs a thousand.
func TestEveryRateIsNearItsGoal(t *testing.T) {
	if testing.Short() {
		t.Skip("it simulates for some seconds")
	}
	for _, s := range sections() {
		var table strings.Builder
		if missed := s.print(&table, 20); len(missed) > 0 {
			t.Errorf("%s\n%s", strings.Join(missed, "\n"), &table)
		}
	}
}

func TestTheKnownAnswersAreTheTextbooks(t *testing.T) {
	for _, c := range []struct {
		name      string
		got, want float64
	}{
		{"M/M/1 as M/M/c", manyServers(1, 0.8, 1).truth, 4},
		{"M/M/2, which waits ρ²/(1-ρ²)", manyServers(2, 0.5, 1).truth, 1.0 / 3},
		{"M/D/1 as a lognormal with no spread", logNormalQueue(0.5, 0, 1).truth, 0.5},
		{"Pareto of shape 3, whose second moment is 4/3", paretoQueue(0.5, 3, 1).truth, 2.0 / 3},
	} {
		if math.Abs(c.got-c.want) > 1e-12 {
			t.Errorf("%s: got %v, want %v", c.name, c.got, c.want)
		}
	}
}
