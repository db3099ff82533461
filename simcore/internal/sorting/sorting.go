// Package sorting sorts what may be too long to wait for, such as a value for each of millions of jobs.
package sorting

import (
	"context"
	"slices"
)

// lookEvery is how many comparisons pass between looks at the context.
const lookEvery = 1 << 14

// Sort is slices.SortFunc, but returns the context's error soon after that is cancelled, with the values in any order.
func Sort[T any](ctx context.Context, values []T, compare func(a, b T) int) error {
	var err error
	comparisons := 0
	slices.SortFunc(values, func(a, b T) int {
		comparisons++
		if err == nil && comparisons%lookEvery == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return 0 // Values that all look equal are sorted in a pass or two.
		}
		return compare(a, b)
	})
	return err
}
