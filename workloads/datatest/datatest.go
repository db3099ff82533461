// Package datatest finds the third-party logs that some tests read. They are not part of the project.
package datatest

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns a file under $GRIDSWEEP_DATA, by default ../shared/data beside the
// module. If the file is absent it skips the test, or under CI=true fails it.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("GRIDSWEEP_DATA")
	if dir == "" {
		dir = filepath.Join("..", "shared", "data")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(moduleRoot(tb), dir)
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") == "true" {
			tb.Fatalf("%v; set GRIDSWEEP_DATA to the folder of test data", err)
		}
		tb.Skipf("%s is absent; set GRIDSWEEP_DATA to run this test", path)
	}
	return path
}

func moduleRoot(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatal("the test does not run inside a module")
	return ""
}
