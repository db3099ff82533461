package ems_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/ems"
)

// The meta-scheduler knows all of a job's memory use, or none.
func ExampleStudy() {
	study, params := ems.Study{}, simcore.Params{}
	for _, param := range study.Describe().Params {
		params[param.Name] = param.Default
	}
	params["horizon"] = simcore.Float(20_000)
	for _, level := range []string{"full", "none"} {
		params["info"] = simcore.Text(level)
		model, err := study.Prepare(context.Background(), params, &simcore.Shared{})
		if err != nil {
			log.Fatal(err)
		}
		result, err := model.Run(context.Background(), simcore.Replication{Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.2f\n", level, result.Metrics["cost_per_work"])
	}
	// Output:
	// full: 1.50
	// none: 2.98
}
