package results

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/results/invalid"
)

// Version finds the current plan of the experiment NAME, or for NAME@N its plan number N, and reads no other.
// A name that fits no plan gives an error that wraps invalid.Err.
func (w *Warehouse) Version(name string) (*PlanVersion, error) {
	experiment, suffix, numbered := strings.Cut(name, "@")
	files, err := w.planFiles(experiment)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, invalid.Errorf("the warehouse %s has no experiment %q", w.dir, experiment)
	}
	latest := files[len(files)-1]
	if !numbered {
		return w.readVersion(experiment, latest)
	}
	number, err := strconv.Atoi(suffix)
	if err != nil {
		return nil, invalid.Errorf("%q needs a plan's number after the @; gridsweep plans %s lists them", name, experiment)
	}
	// Two sweeps can save the same number at once. The last in order is the one that owned the name.
	for _, file := range slices.Backward(files) {
		if planNumber(file) == number {
			return w.readVersion(experiment, file)
		}
	}
	return nil, invalid.Errorf("%s has no plan %d; its latest is %d", experiment, number, planNumber(latest))
}

// planNumber is the number with which the name of a plan's file begins.
func planNumber(file string) int {
	digits, _, _ := strings.Cut(file, "-")
	number, _ := strconv.Atoi(digits) // No plan has the number 0.
	return number
}
