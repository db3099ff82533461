package predict_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/predict"
)

// Two estimators are scored on the same jobs.
func ExampleStudy() {
	study, params := predict.Study{}, simcore.Params{}
	for _, param := range study.Describe().Params {
		params[param.Name] = param.Default
	}
	params["jobs"] = simcore.Int(500)
	for _, level := range []string{"requested", "gae"} {
		params["estimator"] = simcore.Text(level)
		model, err := study.Prepare(context.Background(), params, &simcore.Shared{})
		if err != nil {
			log.Fatal(err)
		}
		result, err := model.Run(context.Background(), simcore.Replication{Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.2f\n", level, result.Metrics["accuracy"])
	}
	// Output:
	// requested: 0.15
	// gae: 0.52
}
