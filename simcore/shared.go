package simcore

import "sync"

// Shared keeps what the scenarios of one sweep have in common. The zero value is ready to use.
type Shared struct {
	builders sync.Map
}

type sharedKey[K comparable, V any] struct{ key K }

// Share returns what build gave for key, calling it only the first time. It is
// safe for concurrent use. Callers must not change the value.
func Share[K comparable, V any](shared *Shared, key K, build func() (V, error)) (V, error) {
	// The key's type includes V, so the assertion cannot fail.
	once, _ := shared.builders.LoadOrStore(sharedKey[K, V]{key}, sync.OnceValues(build))
	return once.(func() (V, error))()
}
