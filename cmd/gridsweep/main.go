// Gridsweep runs sweeps of scheduling simulations, stores their metrics for SQL and draws their figures.
package main

import (
	"github.com/gridsweep/gridsweep/harness/cli"
	"github.com/gridsweep/gridsweep/simcore/studies"
)

func main() { cli.Main(studies.Builtin()...) }
