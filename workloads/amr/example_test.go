package amr_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/amr"
)

// A trace can be a plain series of loads, with no boxes.
func ExampleRead() {
	trace, err := amr.Read(context.Background(), "load.csv", strings.NewReader("step,load\n0,1000\n1,4000\n2,2000\n"))
	if err != nil {
		log.Fatal(err)
	}
	for _, regrid := range trace.Regrids {
		fmt.Println(regrid.Load)
	}
	// Output:
	// 1000
	// 4000
	// 2000
}
