package plural_test

import (
	"fmt"

	"github.com/gridsweep/gridsweep/workloads/plural"
)

func Example() {
	for n := range 3 {
		fmt.Println(plural.Count(n, "run")+";", plural.Phrase(n, "job waits", "jobs wait"))
	}
	// Output:
	// 0 runs; 0 jobs wait
	// 1 run; 1 job waits
	// 2 runs; 2 jobs wait
}
