package hrms

import (
	"sync"

	"github.com/gridsweep/gridsweep/simcore"
)

// A memo keeps values that the runs of a sweep have worked out. A value is the same whoever finds it, so no result depends on the memo.
//
// A full memo starts again from nothing. A sweep takes a few replications through all its scenarios before it begins the next few,
// so old values are seldom asked for again, and would only keep out the new ones.
type memo[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]V
	// size is the sum of the sizes given to put, in the unit of limit.
	size, limit int
}

// sharedMemo returns the sweep's memo of that name.
func sharedMemo[K comparable, V any, Name comparable](shared *simcore.Shared, name Name, limit int) *memo[K, V] {
	m, _ := simcore.Share(shared, name, func() (*memo[K, V], error) { return &memo[K, V]{values: map[K]V{}, limit: limit}, nil })
	return m
}

func (m *memo[K, V]) get(key K) (value V, isKept bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	value, isKept = m.values[key]
	return value, isKept
}

// put keeps a value, unless it is larger than the whole memo. Nobody may change it afterwards.
func (m *memo[K, V]) put(key K, value V, size int) {
	if size > m.limit {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.size+size > m.limit {
		clear(m.values)
		m.size = 0
	}
	m.values[key] = value
	m.size += size
}
