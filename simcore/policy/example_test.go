package policy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// inOrder starts jobs as they came, and lets none pass another.
type inOrder struct{}

func (inOrder) Name() string { return "in-order" }

func (inOrder) Schedule(machine policy.Machine) {
	for _, job := range machine.Waiting() {
		if !machine.Fits(job) {
			return
		}
		machine.Start(job)
	}
}

// A policy becomes a level of the replay study's parameter. This one gives the same waits as the built-in FCFS.
func ExamplePolicy() {
	study, params := replay.Study{Policies: []policy.Policy{inOrder{}}}, simcore.Params{}
	for _, param := range study.Describe().Params {
		params[param.Name] = param.Default
	}
	params["jobs"] = simcore.Int(500)
	var waits []float64
	for _, name := range []string{"in-order", "fcfs"} {
		params["policy"] = simcore.Text(name)
		model, err := study.Prepare(context.Background(), params, &simcore.Shared{})
		if err != nil {
			log.Fatal(err)
		}
		result, err := model.Run(context.Background(), simcore.Replication{Seed: 1})
		if err != nil {
			log.Fatal(err)
		}
		waits = append(waits, result.Metrics["mean_wait"])
	}
	fmt.Println(waits[0] > 0 && waits[0] == waits[1])
	// Output: true
}
