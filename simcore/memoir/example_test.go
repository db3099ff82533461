package memoir_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/memoir"
)

// The same jobs are admitted by the load alone, and by their memory profiles.
func ExampleStudy() {
	study, params := memoir.Study{}, simcore.Params{}
	for _, param := range study.Describe().Params {
		params[param.Name] = param.Default
	}
	for _, level := range []string{"load-average", "profile"} {
		params["admission"] = simcore.Text(level)
		model, err := study.Prepare(context.Background(), params, &simcore.Shared{})
		if err != nil {
			log.Fatal(err)
		}
		result, err := model.Run(context.Background(), simcore.Replication{Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.2f\n", level, result.Metrics["makespan"])
	}
	// Output:
	// load-average: 20322.88
	// profile: 3720.00
}
