package trust_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/trust"
)

func Example() {
	check := trust.Check{Simulated: 6800, Logged: 15400, Correlation: 0.24}
	fmt.Printf("%.2f: %v\n", check.Ratio(), check.Grade())
	// Output: 0.44: trust only the direction of a change, and not the absolute waits
}

func TestAGradeNeedsBothTheMeanAndTheOrder(t *testing.T) {
	for _, c := range []struct {
		simulated, logged, correlation float64
		want                           trust.Grade
	}{
		{42, 37, 0.8, trust.AbsoluteWaits},
		{100, 100, 0.3, trust.Directions},
		{100, 100, math.NaN(), trust.Directions},
		{50, 100, 0.9, trust.Directions},
		{100, 100, 0.05, trust.Nothing},
		{6870, 60, 0.9, trust.Nothing},
		{58, 16846, 0.9, trust.Nothing},
		{500, 0, math.NaN(), trust.Nothing},
		{math.NaN(), 100, 0.9, trust.Nothing},
	} {
		check := trust.Check{Simulated: c.simulated, Logged: c.logged, Correlation: c.correlation}
		if got := check.Grade(); got != c.want {
			t.Errorf("%+v: %v, want %v", check, got, c.want)
		}
	}
}
