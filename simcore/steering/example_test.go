package steering_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/steering"
)

// The paper's job stays on its loaded site, or starts again on a free one.
func ExampleStudy() {
	study, params := steering.Study{}, simcore.Params{}
	for _, param := range study.Describe().Params {
		params[param.Name] = param.Default
	}
	for _, level := range []string{"stay", "restart"} {
		params["strategy"] = simcore.Text(level)
		model, err := study.Prepare(context.Background(), params, &simcore.Shared{})
		if err != nil {
			log.Fatal(err)
		}
		result, err := model.Run(context.Background(), simcore.Replication{Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.2f\n", level, result.Metrics["completion"])
	}
	// Output:
	// stay: 849.00
	// restart: 369.00
}
