package datatest_test

import (
	"os"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/datatest"
)

// A test that needs a public log is skipped where that is absent.
func ExamplePath() {
	test := func(t *testing.T) {
		t.Helper()
		if _, err := os.Stat(datatest.Path(t, "swf/KTH-SP2-1996-2.swf.gz")); err != nil {
			t.Fatal(err)
		}
	}
	_ = test
}
