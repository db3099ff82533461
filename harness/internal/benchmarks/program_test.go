package benchmarks

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"
)

var (
	thisBuild = flag.String("gridsweep", "", "the absolute path of the program to measure")
	release   = flag.String("released", "", "the absolute path of a build of the release, as the baseline")
)

// A cost is what a whole process took, in seconds and MB, and what it printed.
type cost struct {
	wall, cpu, memory float64
	output            string
}

func measure(b *testing.B, name string, args ...string) cost {
	b.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.Command(name, args...)
	command.Stdout = &stdout
	command.Stderr = &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v: %.300s", name, err, append(stderr.Bytes(), stdout.Bytes()...))
	}
	state := command.ProcessState
	memory := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		memory /= 1024
	}
	return cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), memory, stdout.String()}
}

// fastest repeats a measurement and keeps the one that other work on the machine disturbed least.
func fastest(times int, once func() cost) cost {
	least := once()
	for range times - 1 {
		if next := once(); next.wall < least.wall {
			least = next
		}
	}
	return least
}

// A program is a build of gridsweep, with a folder for its files and its warehouse.
type program struct {
	*testing.B
	path, dir string
}

func newProgram(b *testing.B) program {
	b.Helper()
	if *thisBuild == "" {
		b.Skip("needs a built program; run make bench")
	}
	// Linux counts this process's peak memory in each child's, so the peak of earlier benchmarks is cleared. Others have no such file.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	// The time of a whole benchmark says nothing.
	b.ReportMetric(0, "ns/op")
	return program{b, *thisBuild, b.TempDir()}
}

func (p program) warehouse() string { return filepath.Join(p.dir, "warehouse") }

// call runs one of the program's commands on its warehouse.
func (p program) call(args ...string) cost {
	return measure(p.B, p.path, slices.Concat(args, []string{"-w", p.warehouse()})...)
}

// write makes a file in the program's folder, and returns its path.
func (p program) write(name, content string) string {
	path := filepath.Join(p.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		p.Fatal(err)
	}
	return path
}

func (p program) remove(path string) {
	if err := os.RemoveAll(path); err != nil {
		p.Fatal(err)
	}
}

// run runs a spec as the experiment "b", without figures.
func (p program) run(spec string, args ...string) cost {
	return p.call(slices.Concat([]string{"run", p.write("b.toml", spec), "--no-plots"}, args)...)
}

// sweep is run into an empty warehouse.
func (p program) sweep(spec string, args ...string) cost {
	p.remove(p.warehouse())
	return p.run(spec, args...)
}

func (p program) sql(query string) cost { return p.call("sql", "--format", "csv", query) }
