package hrms_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/hrms"
)

// A generated application runs on fixed processors, and under HRMS.
func ExampleStudy() {
	study, params := hrms.Study{}, simcore.Params{}
	for _, param := range study.Describe().Params {
		params[param.Name] = param.Default
	}
	params["trace"], params["synthetic_regrids"] = simcore.Text("synthetic"), simcore.Int(20)
	for _, level := range []string{"baseline", "hrms"} {
		params["scheme"] = simcore.Text(level)
		model, err := study.Prepare(context.Background(), params, &simcore.Shared{})
		if err != nil {
			log.Fatal(err)
		}
		result, err := model.Run(context.Background(), simcore.Replication{Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.2f\n", level, result.Metrics["response"])
	}
	// Output:
	// baseline: 56658.56
	// hrms: 13610.96
}
