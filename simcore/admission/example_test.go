package admission_test

import (
	"fmt"

	"github.com/gridsweep/gridsweep/simcore/admission"
)

// Beside a job that will need 600 MB of the host's 1,000, a small job starts and a second large one waits.
func ExampleGate_Admit() {
	gate := admission.Gate{Rule: admission.ByProfile, Memory: 1000, Overtakes: 1}
	large, small := admission.Flat(600, 60), admission.Flat(300, 60)
	running := []admission.Running{{History: large, Memory: 100}}
	for _, verdict := range gate.Admit(running, []admission.Waiting{{History: large}, {History: small}}) {
		fmt.Println(verdict == admission.Start)
	}
	// Output:
	// false
	// true
}
