package mm1

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/simcore"
)

func meanWait(t *testing.T, utilization float64, customers int, seed uint64) float64 {
	t.Helper()
	params := simcore.Params{"utilization": simcore.Float(utilization), "customers": simcore.Int(customers)}
	model, err := Study{}.Prepare(context.Background(), params, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := model.Run(context.Background(), simcore.Replication{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return result.Metrics["mean_wait"]
}

func TestTheMeanWaitIsTheAnalyticOne(t *testing.T) {
	for _, rho := range []float64{0.3, 0.6, 0.8} {
		waits := make([]float64, 20)
		for seed := range waits {
			waits[seed] = meanWait(t, rho, 50_000, uint64(seed))
		}
		mean, deviation := stat.MeanStdDev(waits, nil)
		want, tolerance := rho/(1-rho), 3*deviation/math.Sqrt(20)
		if math.Abs(mean-want) > tolerance || tolerance > 0.05*want {
			t.Errorf("at %v the mean wait is %v ± %v, want %v", rho, mean, tolerance, want)
		}
	}
}

// A change that breaks this test changes stored results: raise the study's version along with the figure.
func TestResultsArePinnedToTheVersion(t *testing.T) {
	if got, version := meanWait(t, 0.8, 1000, 1), (Study{}).Describe().Version; version != "1" || math.Abs(got-2.330784588530949) > 1e-9 {
		t.Errorf("version %s gives %v", version, got)
	}
}
