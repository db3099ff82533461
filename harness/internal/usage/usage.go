// Package usage measures what a process and its descendants consume, and how much memory is free.
package usage

import (
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// A Sample is the use of a process tree: totals so far, and its memory now.
type Sample struct {
	CPU     float64 `json:"cpu,omitempty"` // s
	Read    int64   `json:"read,omitempty"`
	Written int64   `json:"written,omitempty"`
	// Memory is the sum of proportional set sizes, in which pages that processes share count once.
	Memory int64 `json:"memory,omitempty"`
}

// ErrUnsupported says that this system has no /proc to measure other processes by.
var ErrUnsupported = errors.New("measuring memory needs Linux's /proc")

// Trees samples each of these processes with its descendants. One that has gone is left out.
func Trees(roots ...int) map[int]Sample {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer func(before int64) { ownReading.Add(threadRead() - before) }(threadRead())
	all, _ := procfs.AllProcs() // With no /proc there is nothing to count.
	stats, children := map[int]procfs.ProcStat{}, map[int][]procfs.Proc{}
	processes := map[int]procfs.Proc{}
	for _, process := range all {
		if stat, err := process.Stat(); err == nil {
			stats[process.PID], processes[process.PID] = stat, process
			children[stat.PPID] = append(children[stat.PPID], process)
		}
	}
	samples := map[int]Sample{}
	for _, root := range roots {
		process, alive := processes[root]
		if !alive {
			continue
		}
		var sample Sample
		// The listing is not atomic, so a reused id could make a cycle; the bound ends it.
		for tree, i := []procfs.Proc{process}, 0; i < len(tree) && i < len(all); i++ {
			sample.add(tree[i], stats[tree[i].PID])
			tree = append(tree, children[tree[i].PID]...)
		}
		samples[root] = sample
	}
	return samples
}

// ownReading is the bytes that this process has read in order to measure, which on a busy host would swamp its real input.
var ownReading atomic.Int64

func threadRead() int64 { return numberIn(os.DirFS("/proc/thread-self"), "io", "rchar:") }

func (s *Sample) add(process procfs.Proc, stat procfs.ProcStat) {
	// A parent's counts take in its children's when it reaps them, so nothing counts twice.
	const ticksPerSecond = 100
	s.CPU += stat.CPUTime() + float64(stat.CUTime+stat.CSTime)/ticksPerSecond
	if io, err := process.IO(); err == nil {
		s.Read, s.Written = s.Read+int64(io.RChar), s.Written+int64(io.WChar)
	}
	if rollup, err := process.ProcSMapsRollup(); err == nil {
		s.Memory += int64(rollup.Pss + rollup.SwapPss)
	} else {
		s.Memory += int64(stat.ResidentMemory())
	}
}

// Self samples this process and its descendants. Without /proc it knows only their CPU time.
func Self() Sample {
	sample := Trees(os.Getpid())[os.Getpid()]
	sample.Read = max(0, sample.Read-ownReading.Load())
	var cpu time.Duration
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var used syscall.Rusage
		if syscall.Getrusage(who, &used) == nil {
			cpu += time.Duration(used.Utime.Nano() + used.Stime.Nano())
		}
	}
	sample.CPU = max(sample.CPU, cpu.Seconds())
	return sample
}

// Plus adds another's totals, and keeps the higher memory.
func (s Sample) Plus(other Sample) Sample {
	return Sample{s.CPU + other.CPU, s.Read + other.Read, s.Written + other.Written, max(s.Memory, other.Memory)}
}

// Share is a fraction of what was used since an earlier sample, with all of the memory.
func (s Sample) Share(since Sample, fraction float64) Sample {
	part := func(now, before int64) int64 { return int64(fraction * float64(max(0, now-before))) }
	return Sample{fraction * max(0, s.CPU-since.CPU), part(s.Read, since.Read), part(s.Written, since.Written), s.Memory}
}
