package cli_test

import (
	"github.com/gridsweep/gridsweep/harness/cli"
	"github.com/gridsweep/gridsweep/simcore/studies"
)

// This is all of cmd/gridsweep. A module with studies of its own appends them, and gets every command.
func ExampleMain() {
	cli.Main(studies.Builtin()...)
}
