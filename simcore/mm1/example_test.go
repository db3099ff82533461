package mm1_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/mm1"
)

// At a utilization of one half, theory gives a mean wait of one service time.
func ExampleStudy() {
	params := simcore.Params{"utilization": simcore.Float(0.5), "customers": simcore.Int(200_000)}
	model, err := mm1.Study{}.Prepare(context.Background(), params, &simcore.Shared{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := model.Run(context.Background(), simcore.Replication{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", result.Metrics["mean_wait"])
	// Output: 1.0
}
