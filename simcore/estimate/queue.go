package estimate

import (
	"math"
	"slices"
	"sort"
)

// A Task is a job that is running, or waiting ahead of the one asked about.
type Task struct {
	Size      int     // processors
	Predicted float64 // its whole runtime; see Corrected for one that is outlived
	Elapsed   float64 // 0 while it waits
}

func (t Task) remaining() float64 { return max(0, t.Predicted-t.Elapsed) }

// QueueSum is the queue time of the GAE paper's section 6.2: the sum of the remaining
// times of all tasks ahead. That is exact where they run one at a time, and too long elsewhere.
func QueueSum(running, waiting []Task) float64 {
	var sum float64
	for _, tasks := range [...][]Task{running, waiting} {
		for _, task := range tasks {
			sum += task.remaining()
		}
	}
	return sum
}

// QueueReplay is the time until a job of that size starts, if the waiting tasks start
// in their order and all run as predicted. It is +Inf if the job is larger than the
// machine; a waiting task that is larger holds up nobody.
func QueueReplay(running, waiting []Task, size, processors int) float64 {
	if size > processors {
		return math.Inf(1)
	}
	m := machine{free: processors, ends: make([]ending, 0, len(running)+1)}
	for _, task := range running {
		m.start(task)
	}
	for _, task := range waiting {
		if task.Size <= processors {
			m.await(task.Size)
			m.start(task)
		}
	}
	m.await(size)
	return m.now
}

type machine struct {
	now  float64
	free int
	ends []ending // the latest first
}

type ending struct {
	time float64
	size int
}

func (m *machine) start(task Task) {
	end := ending{m.now + task.remaining(), task.Size}
	m.free -= task.Size
	m.ends = slices.Insert(m.ends, sort.Search(len(m.ends), func(i int) bool { return m.ends[i].time <= end.time }), end)
}

func (m *machine) await(size int) {
	for m.free < size {
		next := m.ends[len(m.ends)-1]
		m.now = next.time
		m.free += next.size
		m.ends = m.ends[:len(m.ends)-1]
	}
}
