package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A cost is what a whole process took, in seconds and MB, and what it printed.
type cost struct {
	wall, cpu, memory float64
	output            string
}

func measure(name string, args ...string) (cost, error) {
	var stdout, stderr bytes.Buffer
	command, start := exec.Command(name, args...), time.Now()
	command.Stdout = &stdout
	command.Stderr = &stderr
	if err := command.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w: %.300s", name, err, append(stderr.Bytes(), stdout.Bytes()...))
	}
	state := command.ProcessState
	memory := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		memory /= 1024
	}
	return cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), memory, stdout.String()}, nil
}

// best repeats a measurement and keeps the fastest, which other work on the machine disturbed least.
func best(times int, once func() (cost, error)) (least cost, err error) {
	for i := range times {
		c, err := once()
		if err != nil {
			return c, err
		}
		if i == 0 || c.wall < least.wall {
			least = c
		}
	}
	return least, nil
}

func (b *bench) warehouse() string { return filepath.Join(b.scratch, "warehouse") }

// sweep runs a spec, as the experiment "b", into an empty warehouse.
func (b *bench) sweep(spec string, args ...string) (cost, error) {
	if err := os.RemoveAll(b.warehouse()); err != nil {
		return cost{}, err
	}
	if err := os.WriteFile(filepath.Join(b.scratch, "b.toml"), []byte(spec), 0o666); err != nil {
		return cost{}, err
	}
	return b.again(args...)
}

func (b *bench) again(args ...string) (cost, error) {
	run := []string{"run", filepath.Join(b.scratch, "b.toml"), "--no-plots", "-w", b.warehouse()}
	return measure(b.gridsweep, append(run, args...)...)
}

func (b *bench) sql(query string) (cost, error) {
	return measure(b.gridsweep, "sql", "--format", "csv", "-w", b.warehouse(), query)
}

func (b *bench) logPath(name string) string { return filepath.Join(b.data, "swf", name+".swf.gz") }

// goBenchmarks runs a package's Go benchmarks, and returns each figure by "NAME unit".
func goBenchmarks(pkg, pattern, duration string) (map[string]float64, error) {
	result, err := measure("go", "test", "-run", "^$", "-bench", pattern, "-benchtime", duration, "-cpu", "1", "-timeout", "1h", pkg)
	figures := map[string]float64{}
	for line := range strings.Lines(result.output) {
		fields := strings.Fields(line)
		for i := 2; i+1 < len(fields) && strings.HasPrefix(line, "Benchmark"); i += 2 {
			name := strings.TrimPrefix(fields[0], "Benchmark") + " " + fields[i+1]
			figures[name], _ = strconv.ParseFloat(fields[i], 64) // The tool prints numbers here.
		}
	}
	return figures, err
}
