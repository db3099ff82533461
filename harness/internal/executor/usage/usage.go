// Package usage measures what a process and its descendants consume, and how much memory is free.
package usage

import (
	"errors"
	"os"
	"runtime"
	"sync"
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
	// Memory counts once the pages that the processes share: it is the sum of their proportional set sizes.
	Memory int64 `json:"memory,omitempty"`
}

// ErrUnsupported says that this system has no /proc to measure other processes by.
var ErrUnsupported = errors.New("measuring memory needs Linux's /proc")

// Trees samples each of these processes with its descendants. One that has gone is left out.
func Trees(roots ...int) map[int]Sample {
	defer discountReading()()
	listed, children := family()
	samples := map[int]Sample{}
	for _, root := range roots {
		process, alive := listed[root]
		if !alive {
			continue
		}
		var sample Sample
		// The listing is not atomic, so a reused id could make a cycle; the bound ends it.
		for tree, i := []procfs.Proc{process}, 0; i < len(tree) && i < len(listed); i++ {
			if stat, err := tree[i].Stat(); err == nil {
				sample.add(tree[i], stat, proportionalMemory(tree[i], stat))
			}
			tree = append(tree, children[tree[i].PID]...)
		}
		samples[root] = sample
	}
	return samples
}

// parents spares reading every process of a busy host at every sample. An id
// that is in two listings a few seconds apart is taken to be the same process.
var parents struct {
	sync.Mutex
	of   map[int]int
	read time.Time
}

// family lists the host's processes, and the children of each.
func family() (listed map[int]procfs.Proc, children map[int][]procfs.Proc) {
	parents.Lock()
	defer parents.Unlock()
	if time.Since(parents.read) > 5*time.Second {
		parents.of = nil
		parents.read = time.Now()
	}
	all, _ := procfs.AllProcs() // With no /proc there is nothing to count.
	before := parents.of
	listed = map[int]procfs.Proc{}
	children = map[int][]procfs.Proc{}
	parents.of = map[int]int{}
	for _, process := range all {
		parent, known := before[process.PID]
		if !known {
			stat, err := process.Stat()
			if err != nil {
				continue
			}
			parent = stat.PPID
		}
		listed[process.PID] = process
		parents.of[process.PID] = parent
		children[parent] = append(children[parent], process)
	}
	return listed, children
}

// ownReading is the bytes that this process has read in order to measure, which on a busy host would swamp its real input.
var ownReading atomic.Int64

// discountReading adds to ownReading what this goroutine reads until it calls done. It keeps to one thread meanwhile.
func discountReading() (done func()) {
	runtime.LockOSThread()
	before := threadRead()
	return func() {
		ownReading.Add(threadRead() - before)
		runtime.UnlockOSThread()
	}
}

func threadRead() int64 { return numberIn(os.DirFS("/proc/thread-self"), "io", "rchar:") }

func (s *Sample) add(process procfs.Proc, stat procfs.ProcStat, memory int64) {
	// A parent's counts take in its children's when it reaps them, so nothing counts twice.
	const ticksPerSecond = 100
	s.CPU += stat.CPUTime() + float64(stat.CUTime+stat.CSTime)/ticksPerSecond
	if io, err := process.IO(); err == nil {
		s.Read += int64(io.RChar)
		s.Written += int64(io.WChar)
	}
	s.Memory += memory
}

func proportionalMemory(process procfs.Proc, stat procfs.ProcStat) int64 {
	rollup, err := process.ProcSMapsRollup()
	if err != nil {
		return int64(stat.ResidentMemory())
	}
	return int64(rollup.Pss + rollup.SwapPss)
}

// Self samples this process and its descendants. Without /proc it knows only their CPU time.
func Self() Sample {
	sample := ownTree()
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

// ownTree spares a process with no child the reading of every other on the host.
func ownTree() (sample Sample) {
	if !childless() {
		return Trees(os.Getpid())[os.Getpid()]
	}
	defer discountReading()()
	self, err := procfs.Self()
	if err != nil {
		return sample
	}
	// One process counts no page twice, and its resident size takes no walk of its page tables.
	stat, statErr := self.Stat()
	status, statusErr := self.NewStatus()
	if statErr == nil && statusErr == nil {
		sample.add(self, stat, int64(status.VmRSS+status.VmSwap))
	}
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
