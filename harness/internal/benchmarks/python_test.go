package benchmarks

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/harness/internal/python"
)

// BenchmarkPolicyInPython replays KTH under the example EASY. The release runs the example as it was in the release.
func BenchmarkPolicyInPython(b *testing.B) {
	ours := newProgram(b)
	example, err := filepath.Abs("../../../docs/examples/program/easy.py")
	if err != nil {
		b.Fatal(err)
	}
	ours.race(3, func(p program) cost {
		script := example
		if p.path != ours.path {
			script = p.write("easy.py", measure(b, "git", "show", "c919c7b:docs/examples/program/easy.py").output)
		}
		return sweeping(p.asRecorded("KTH", "policy = 'own'", "[policies]", fmt.Sprintf("own = ['python3', %q]", script)))(p)
	})
}

// BenchmarkAgentSteps plays random actions on windows of KTH. The times are of both processes, from their start.
func BenchmarkAgentSteps(b *testing.B) {
	p := newProgram(b)
	script, err := os.ReadFile("testdata/steps.py")
	if err != nil {
		b.Fatal(err)
	}
	p.write("gridsweep.py", python.Module)
	took := fastest(3, func() cost {
		return measure(b, "python3", p.write("steps.py", string(script)), p.path, p.logPath("KTH"), "200")
	})
	steps, err := strconv.ParseFloat(strings.TrimSpace(took.output), 64)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(steps/took.wall, "steps/s")
	b.ReportMetric(steps/took.cpu, "steps/cpu-s")
}
