package lrm

// places keeps the largest places for processes that some nodes have. A node has a place of its free memory / k for
// each k up to its free processors, since it holds k processes of some size exactly when that quotient is at least the size.
// So the most memory that each of n processes can have is the n-th largest place.
type places struct {
	// tiers fall in memory. They have count places in all, which is no more than wanted but for the last tier.
	tiers         []tier
	count, wanted int
	// toBeat is the memory that a further place must exceed to matter.
	toBeat int
}

// A tier is some places of one size.
type tier struct{ memory, count int }

// reset prepares to keep that many places, of at least the floor.
func (p *places) reset(wanted, floor int) {
	p.tiers = p.tiers[:0]
	p.count = 0
	p.wanted = wanted
	p.toBeat = floor - 1
}

// add takes the places of that many nodes with the same free.
func (p *places) add(free node, nodes int) {
	for k := 1; k <= free.processors && free.memory >= k*(p.toBeat+1); k++ {
		memory := free.memory >> (k - 1)
		if k > 2 {
			memory = free.memory / k
		}
		p.tiers = append(p.tiers, tier{})
		i := len(p.tiers) - 1
		for ; i > 0 && p.tiers[i-1].memory < memory; i-- {
			p.tiers[i] = p.tiers[i-1]
		}
		p.tiers[i] = tier{memory, nodes}
		p.count += nodes
		if p.count >= p.wanted {
			p.dropNeedless()
		}
	}
}

func (p *places) dropNeedless() {
	last := len(p.tiers) - 1
	for ; p.count-p.tiers[last].count >= p.wanted; last-- {
		p.count -= p.tiers[last].count
	}
	p.tiers = p.tiers[:last+1]
	p.toBeat = p.tiers[last].memory
}

// fill gives each of the rising widths the room for that many processes, or 0 if there are too few places.
func (p *places) fill(rooms, widths []int) {
	i, places := 0, 0
	for _, t := range p.tiers {
		places += t.count
		for ; i < len(widths) && widths[i] <= places; i++ {
			rooms[i] = t.memory
		}
	}
	for ; i < len(widths); i++ {
		rooms[i] = 0
	}
}
