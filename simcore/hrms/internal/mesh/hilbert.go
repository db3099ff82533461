package mesh

import (
	"cmp"
	"math/bits"
	"slices"
)

// hilbertOrder lists the points of a grid along a Hilbert curve. A long grid is a
// row of cubes, each of whose curves ends where the next begins.
func hilbertOrder(extent [3]int) [][3]int {
	axes := slices.DeleteFunc([]int{0, 1, 2}, func(axis int) bool { return extent[axis] == 1 })
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(extent[b], extent[a]) })
	order := 0
	if len(axes) > 1 {
		order = bits.Len(uint(extent[axes[1]] - 1))
	}
	type keyed struct {
		key   int
		point [3]int
	}
	all := make([]keyed, extent[0]*extent[1]*extent[2])
	inCube := make([]int, len(axes))
	for i := range all {
		point := [3]int{i % extent[0], i / extent[0] % extent[1], i / extent[0] / extent[1]}
		for k, axis := range axes {
			inCube[k] = point[axis] & (1<<order - 1)
		}
		all[i].point = point
		if len(axes) > 0 {
			all[i].key = point[axes[0]]>>order<<(order*len(axes)) | hilbertIndex(inCube, order)
		}
	}
	slices.SortFunc(all, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	points := make([][3]int, len(all))
	for i := range all {
		points[i] = all[i].point
	}
	return points
}

// hilbertIndex is a point's place on the curve through a cube of side 2^order, which starts at the
// origin and ends at the far end of the first axis. It follows Skilling's method, and overwrites x.
func hilbertIndex(x []int, order int) (index int) {
	top := 1 << order >> 1
	for bit := top; bit > 1; bit >>= 1 {
		for i := range x {
			if x[i]&bit != 0 {
				x[0] ^= bit - 1
			} else {
				swap := (x[0] ^ x[i]) & (bit - 1)
				x[0] ^= swap
				x[i] ^= swap
			}
		}
	}
	// The interleaved bits are now the Gray code of the index.
	for bit := top; bit > 0; bit >>= 1 {
		for i := range x {
			index = index<<1 | (index&1 ^ min(1, x[i]&bit))
		}
	}
	return index
}
