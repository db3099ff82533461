package replay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// One generated workload waits less with backfilling than without.
func ExampleStudy() {
	study, params := replay.Study{}, simcore.Params{}
	for _, param := range study.Describe().Params {
		params[param.Name] = param.Default
	}
	params["jobs"] = simcore.Int(500)
	for _, level := range []string{"fcfs", "easy"} {
		params["policy"] = simcore.Text(level)
		model, err := study.Prepare(context.Background(), params, &simcore.Shared{})
		if err != nil {
			log.Fatal(err)
		}
		result, err := model.Run(context.Background(), simcore.Replication{Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.2f\n", level, result.Metrics["mean_wait"])
	}
	// Output:
	// fcfs: 17983.57
	// easy: 2896.32
}
