package figure

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAGanttChartGivesEachJobTheLowestFreeProcessors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m machine
		busyUntil := make([]float64, 200)
		start := 0.0
		for range 20 {
			start += float64(rapid.IntRange(0, 3).Draw(t, "gap"))
			finish, size := start+float64(rapid.IntRange(1, 9).Draw(t, "runtime")), rapid.IntRange(1, 9).Draw(t, "size")
			next := 0
			for _, b := range m.take(start, finish, size) {
				for processor := b.first; processor < b.end; processor++ {
					for busyUntil[next] > start {
						next++
					}
					if processor != next {
						t.Fatalf("the job has processor %d, and the lowest that is free is %d", processor, next)
					}
					busyUntil[next] = finish
					size--
				}
			}
			if size != 0 {
				t.Fatalf("the job lacks %d processors", size)
			}
		}
	})
}
