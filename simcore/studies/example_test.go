package studies_test

import (
	"fmt"

	"github.com/gridsweep/gridsweep/simcore/studies"
)

func ExampleBuiltin() {
	for _, study := range studies.Builtin() {
		fmt.Println(study.Describe().Name)
	}
	// Unordered output:
	// ems
	// hrms
	// memoir
	// mm1
	// predict
	// replay
	// steering
}
