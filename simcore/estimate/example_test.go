package estimate_test

import (
	"fmt"

	"github.com/gridsweep/gridsweep/simcore/estimate"
)

func ExampleLastTwo() {
	estimator, job := estimate.LastTwo(), estimate.Job{User: estimate.Name("u1"), Requested: 3600}
	for _, seconds := range []float64{900, 100, 200} {
		estimator.Observe(estimate.Outcome{Job: job, Runtime: seconds})
	}
	fmt.Println(estimator.Predict(job))
	// Output: 150
}

// A job of 8 processors waits for the one that runs, and then for the one ahead of it.
func ExampleQueueReplay() {
	running := []estimate.Task{{Size: 6, Predicted: 100, Elapsed: 40}}
	waiting := []estimate.Task{{Size: 4, Predicted: 30}}
	fmt.Println(estimate.QueueReplay(running, waiting, 8, 8))
	// Output: 90
}
