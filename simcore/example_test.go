package simcore_test

import (
	"fmt"

	"github.com/gridsweep/gridsweep/simcore"
)

func ExampleEvents() {
	var events simcore.Events[string]
	events.At(2, "second arrival")
	events.At(0, "first arrival")
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		fmt.Println(events.Now(), event)
		if event == "first arrival" {
			events.After(5, "departure")
		}
	}
	// Output:
	// 0 first arrival
	// 2 second arrival
	// 5 departure
}

// A series keeps its bins' weights, so that the mean over any later window can be taken without another run.
func ExampleTally() {
	waits := simcore.NewTally(0, 20, 2)
	waits.Observe(1, 9)
	waits.Observe(11, 2)
	waits.Observe(12, 4)
	fmt.Println(waits.Mean(), waits.Series().MeanFrom(10))
	// Output: 5 3
}
