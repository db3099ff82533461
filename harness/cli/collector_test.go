package cli

import "testing"

func TestASmallHeapGrowsByAFixedSizeAndALargeOneByAQuarter(t *testing.T) {
	for megabytes, want := range map[uint64]int{0: 1600, 4: 1600, 64: 100, 128: 50, 256: 25, 4096: 25} {
		if got := growthPercent(megabytes << 20); got != want {
			t.Errorf("a heap of %d MB may grow by %d%%, want %d%%", megabytes, got, want)
		}
	}
}
