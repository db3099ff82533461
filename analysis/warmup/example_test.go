package warmup_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/warmup"
)

func ExampleDetect() {
	series := slices.Concat(slices.Repeat([]float64{9}, 100), slices.Repeat([]float64{2}, 900))
	found, err := warmup.Detect(series, warmup.Yucesan)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Cut, found.Settled)
	// Output: 100 true
}
