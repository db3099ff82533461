package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between two collections the heap may grow by leastGrowth bytes, or by largeGrowth percent of what is live if that is more.
// Go's own rule, to double it, collects a small heap too often and lets a large one take twice the memory that it needs.
const (
	leastGrowth = 64 << 20
	largeGrowth = 25
)

// smallestHeap is the size that Go takes a smaller heap to have when it paces the collector.
const smallestHeap = 4 << 20

// paceCollector sets the garbage collector's pace, now and after each collection, unless the user has set GOGC.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	// Nothing refers to this object, so its cleanup runs after the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func growthPercent(liveBytes uint64) int {
	return int(max(largeGrowth, 100*leastGrowth/max(liveBytes, smallestHeap)))
}
