package mesh

// A Face is a block and its neighbour further along one axis or, at the edge of the domain, the block itself.
type Face [2]uint16

// A packed word has a block's three neighbours, each in a lane of its own. A lane is wider than a block's number,
// so one addition compares all three with a bound, and leaves each answer in the top bit of its lane.
const (
	laneBits = 21
	laneOnes = 1 | 1<<laneBits | 1<<(2*laneBits)
	laneTops = laneOnes << (laneBits - 1)
	// Multiplying by gatherTops moves the lanes' top bits to the word's three highest.
	gatherTops = 1<<41 | 1<<21 | 1<<1
)

// MaskBlocks is how many blocks have room for their faces in one mask.
const MaskBlocks = 64 / 3

// connect lists the faces of every block.
func (m *Mesh) connect(t *tiling) {
	for block, point := range t.order {
		var packed uint64
		for axis := range point {
			next := point
			next[axis] = min(next[axis]+1, t.count[axis]-1)
			neighbour := t.number[t.offset(next)]
			m.Faces = append(m.Faces, Face{uint16(block), neighbour})
			packed |= uint64(neighbour) << (axis * laneBits)
		}
		m.neighbours = append(m.neighbours, packed)
	}
}

// Leaving marks the faces that lead out of the blocks from from up to to. It looks at up to MaskBlocks
// of those blocks, beginning with first: bit i of the mask stands for Faces[3*first+i].
//
//go:noinline
func (m *Mesh) Leaving(first, from, to int) (mask uint64) {
	// Inlined, this loop would keep its variables on the stack, and take twice as long.
	lower, upper := laneTops-uint64(from)*laneOnes, laneTops-uint64(to)*laneOnes
	words := m.neighbours[first:min(to, first+MaskBlocks)]
	for i := len(words) - 1; i >= 0; i-- {
		outside := ((words[i] + lower) ^ (words[i] + upper) ^ laneTops) & laneTops
		mask = mask<<3 | outside*gatherTops>>61
	}
	return mask
}
