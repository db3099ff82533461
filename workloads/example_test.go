package workloads_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/gridsweep/gridsweep/workloads"
)

func ExampleRead() {
	const swf = `; MaxProcs: 8
1  0 0 100 4 -1 -1 4 200 -1 1 1 1 -1 1 -1 -1 -1
2 50 0  50 8 -1 -1 8  60 -1 1 2 1 -1 1 -1 -1 -1
`
	trace, err := workloads.Read("two.swf", strings.NewReader(swf), workloads.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	workload, err := trace.Clean(workloads.CleanOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(workload.Jobs), "jobs on", workload.Processors, "processors")
	// Output: 2 jobs on 8 processors
}
