// Package limits says how much of the machine a query may take. On a shared node that is far less than the machine has.
package limits

import (
	"runtime"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/procfs"
)

// Limits are what DuckDB may use.
type Limits struct {
	Threads int
	Memory  int64 // bytes
}

const (
	// threadSpace is the address space that a worker and its reader of files reserve, for a stack and a malloc arena each.
	threadSpace = 160 << 20
	// leastMemory is what a small query reserves, though it touches far less.
	leastMemory = 192 << 20
	unlimited   = 1 << 50
)

// OfProcess returns the limits that the machine, the cgroup, the CPU affinity and ulimit -v leave.
func OfProcess() Limits {
	memory := int64(unlimited)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		// An error means that there is no such limit.
		if limit, err := source(); err == nil {
			memory = min(memory, int64(min(limit, unlimited)))
		}
	}
	// Go has already fitted GOMAXPROCS to the cgroup and the affinity.
	return within(runtime.GOMAXPROCS(0), memory, freeAddressSpace())
}

// within leaves room for the rest of the process: a fifth of the memory, and a quarter of the address space.
// Of that space, threads get at most a quarter and memory half.
func within(cores int, memory, addressSpace int64) Limits {
	return Limits{
		Threads: max(1, min(cores, int(addressSpace/4/threadSpace))),
		Memory:  min(memory/5*4, max(leastMemory, addressSpace/2)),
	}
}

// freeAddressSpace is what ulimit -v allows beyond what the process has mapped.
func freeAddressSpace() int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur >= unlimited {
		return unlimited
	}
	return int64(limit.Cur) - mapped()
}

// mapped is the size of the process's address space, or 0 where the system does not tell.
func mapped() int64 {
	self, err := procfs.Self()
	if err != nil {
		return 0
	}
	stat, err := self.Stat()
	if err != nil {
		return 0
	}
	return int64(stat.VirtualMemory())
}
