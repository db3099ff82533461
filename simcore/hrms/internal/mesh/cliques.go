package mesh

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
)

// A Clustering is a way to find cliques: connected regions of like refinement.
type Clustering int

// The clusterings.
const (
	// NoCliques leaves the domain whole.
	NoCliques Clustering = iota
	// ByLevel splits the domain among the regions of level 1, each part among its regions of level 2, and so on.
	ByLevel
	// BySegmentation splits it once, among the regions whose load is above the threshold that best parts heavy blocks from light.
	BySegmentation
)

// A Stretch is the blocks from the end of the one before up to End, all in one clique.
// Cliques are numbered in the order in which they are dealt out.
type Stretch struct{ End, Clique int }

// Cliques returns the stretches of every frame. A refined region takes with it the coarser blocks that
// lie nearest, unless the cliques are to be uniform; then each connected region of those is a clique too.
func (m *Mesh) Cliques(ctx context.Context, clustering Clustering, uniform bool) ([][]Stretch, error) {
	c := clusterer{
		neighbours: make([][]uint16, m.Blocks), clique: make([]int, m.Blocks),
		next: make([]int, m.Blocks), heavy: make([]bool, m.Blocks),
	}
	c.uniform = uniform
	for _, face := range m.Faces {
		if face[0] == face[1] {
			continue
		}
		c.neighbours[face[0]] = append(c.neighbours[face[0]], face[1])
		c.neighbours[face[1]] = append(c.neighbours[face[1]], face[0])
	}
	all, frame := make([][]Stretch, len(m.Frames)), new(Frame)
	for i := range m.Frames {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		m.Frames[i].Unpack(frame)
		clear(c.clique)
		switch clustering {
		case ByLevel:
			for level := range slices.Max(frame.Depth) {
				c.split(func(b int) bool { return frame.Depth[b] > level })
			}
		case BySegmentation:
			threshold := otsuThreshold(frame)
			c.split(func(b int) bool { return frame.Load[b+1]-frame.Load[b] > threshold })
		}
		all[i] = c.stretches()
	}
	return all, nil
}

// otsuThreshold is the block load that gives the greatest variance between the blocks above it and the rest.
// Loads that differ only by rounding are not parted.
func otsuThreshold(f *Frame) float64 {
	counts, blocks := map[float64]float64{}, len(f.Depth)
	for b := range blocks {
		counts[f.Load[b+1]-f.Load[b]]++
	}
	loads := slices.Sorted(maps.Keys(counts))
	threshold, best := math.Inf(1), 0.0
	var light, lightLoad float64
	for i, load := range loads[:len(loads)-1] {
		light += counts[load]
		lightLoad += counts[load] * load
		heavy := float64(blocks) - light
		gap := (f.TotalLoad()-lightLoad)/heavy - lightLoad/light
		if variance := light * heavy * gap * gap; variance > best && loads[i+1] > load*(1+1e-6) {
			threshold = load
			best = variance
		}
	}
	return threshold
}

type clusterer struct {
	uniform      bool
	neighbours   [][]uint16
	clique, next []int
	heavy        []bool
	queue        []uint16
}

// A core is a connected region of heavy blocks within one clique.
type core struct {
	parent int
	// place is the mean number of its blocks, which moves less between regrids than the first.
	place float64
}

const unclaimed = -1

// split divides each clique among its cores. One that has none stays whole.
func (c *clusterer) split(isHeavy func(block int) bool) {
	for b := range c.next {
		c.next[b] = unclaimed
		c.heavy[b] = isHeavy(b)
	}
	c.queue = c.queue[:0]
	cores := c.claim(nil, true)
	if !c.uniform {
		c.spread(0, false)
	}
	cores = c.claim(cores, false)

	order := make([]int, len(cores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(cores[a].parent, cores[b].parent), cmp.Compare(cores[a].place, cores[b].place))
	})
	rank := make([]int, len(cores))
	for i, core := range order {
		rank[core] = i
	}
	for b, core := range c.next {
		c.clique[b] = rank[core]
	}
}

// claim makes a core of each connected region of unclaimed blocks.
func (c *clusterer) claim(cores []core, heavyOnly bool) []core {
	for b := range c.next {
		if c.next[b] != unclaimed || heavyOnly && !c.heavy[b] {
			continue
		}
		from := len(c.queue)
		c.next[b] = len(cores)
		c.queue = append(c.queue, uint16(b))
		c.spread(from, heavyOnly)
		sum := 0
		for _, member := range c.queue[from:] {
			sum += int(member)
		}
		cores = append(cores, core{c.clique[b], float64(sum) / float64(len(c.queue)-from)})
	}
	return cores
}

// spread passes the queued blocks' cores on to unclaimed neighbours in the same clique, breadth first.
func (c *clusterer) spread(from int, heavyOnly bool) {
	for i := from; i < len(c.queue); i++ {
		b := c.queue[i]
		for _, n := range c.neighbours[b] {
			if c.next[n] == unclaimed && c.clique[n] == c.clique[b] && (c.heavy[n] || !heavyOnly) {
				c.next[n] = c.next[b]
				c.queue = append(c.queue, n)
			}
		}
	}
}

func (c *clusterer) stretches() (stretches []Stretch) {
	for b, clique := range c.clique {
		if b+1 == len(c.clique) || c.clique[b+1] != clique {
			stretches = append(stretches, Stretch{b + 1, clique})
		}
	}
	return stretches
}
