// Package reuse lets one run take over the memory of the last.
package reuse

// Emptied returns a slice of no length with room for n elements, which is old's memory if that is enough.
//
// Unlike slices.Grow it writes nothing to new memory. Clearing many megabytes touches pages that may never
// be used, and cannot be interrupted, so the collector spins on another core for as long as it takes.
func Emptied[E any](old []E, n int) []E {
	if cap(old) >= n {
		return old[:0]
	}
	// The next resampled workload may be somewhat longer.
	return make([]E, 0, n+n/4)
}
