// Package sorting orders a value for each of millions of jobs: by a sort that can be cancelled, or only as far as quantiles need.
package sorting

import (
	"context"
	"slices"
)

// checkEvery is how many comparisons pass between checks of the context.
const checkEvery = 1 << 14

// Sort is slices.SortFunc, but returns the context's error soon after that is cancelled, with the values in any order.
func Sort[T any](ctx context.Context, values []T, compare func(a, b T) int) error {
	var err error
	comparisons := 0
	slices.SortFunc(values, func(a, b T) int {
		comparisons++
		if err == nil && comparisons%checkEvery == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return 0 // Values that all look equal are sorted in a pass or two.
		}
		return compare(a, b)
	})
	return err
}
