package machine

import (
	"iter"
	"math/bits"
)

// A NodeSet has a bit for each node of a machine. The sets in one operation are of the same machine.
type NodeSet []uint64

// Add puts a node in.
func (s NodeSet) Add(node int) { s[node>>6] |= 1 << (node & 63) }

// Has reports whether a node is in.
func (s NodeSet) Has(node int) bool { return s[node>>6]&(1<<(node&63)) != 0 }

func (s NodeSet) put(node int, in bool) {
	s[node>>6] &^= 1 << (node & 63)
	if in {
		s.Add(node)
	}
}

// addRange puts in the nodes from one until another.
func (s NodeSet) addRange(from, to int) {
	for from < to {
		count := min(to-from, 64-from&63)
		s[from>>6] |= (1<<count - 1) << (from & 63)
		from += count
	}
}

// Len counts the nodes.
func (s NodeSet) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Remove takes out the nodes of other, and returns how many are left.
func (s NodeSet) Remove(other NodeSet) (left int) {
	other = other[:len(s)]
	for i := range s {
		s[i] &^= other[i]
		left += bits.OnesCount64(s[i])
	}
	return left
}

// Unite adds the nodes of other.
func (s NodeSet) Unite(other NodeSet) {
	other = other[:len(s)]
	for i := range s {
		s[i] |= other[i]
	}
}

// intersect makes s the nodes that are in both a and b, and returns how many.
func (s NodeSet) intersect(a, b NodeSet) (n int) {
	a, b = a[:len(s)], b[:len(s)]
	for i := range s {
		s[i] = a[i] & b[i]
		n += bits.OnesCount64(s[i])
	}
	return n
}

// intersectWithout makes s the nodes that are in both a and b but not in c, and returns how many.
func (s NodeSet) intersectWithout(a, b, c NodeSet) (n int) {
	a, b, c = a[:len(s)], b[:len(s)], c[:len(s)]
	for i := range s {
		s[i] = a[i] & b[i] &^ c[i]
		n += bits.OnesCount64(s[i])
	}
	return n
}

// All yields the nodes in order.
func (s NodeSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
