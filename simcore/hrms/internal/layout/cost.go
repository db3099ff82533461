package layout

import (
	"math/bits"

	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
)

// A Cost is one step of the base grid, which lasts as long as its slowest processor takes.
type Cost struct {
	// Load is what the processors advance between them.
	Load float64
	// The rest are seconds of the slowest processor.
	Compute, Communication, Paging float64
}

// Time is the length of the step.
func (c Cost) Time() float64 { return c.Compute + c.Communication + c.Paging }

// traffic is the cells that each processor exchanges within its site and with other sites, and the seconds that it loses to latency.
type traffic [][3]float64

const local, remote, delay = 0, 1, 2

func (p *Planner) clearTraffic() {
	clear(p.traffic)
	clear(p.messages)
}

// send notes that two processors swap that many messages. All that they have for each other at one
// moment goes in one message, so a pair swaps as many as its busiest boundary needs, and no more.
func (p *Planner) send(a, b int32, messages float64) {
	if p.messages == nil {
		return
	}
	pair := [2]int32{min(a, b), max(a, b)}
	sent := p.messages[pair]
	if messages <= sent {
		return
	}
	p.messages[pair] = messages
	latency := p.sites[p.siteOf[a]].Latency
	if p.siteOf[a] != p.siteOf[b] {
		latency = max(p.sites[p.siteOf[a]].UplinkLatency, p.sites[p.siteOf[b]].UplinkLatency)
	}
	p.traffic[a][delay] += (messages - sent) * latency
	p.traffic[b][delay] += (messages - sent) * latency
}

func (p *Planner) exchange(a, b int32, cells float64) {
	route := local
	if p.siteOf[a] != p.siteOf[b] {
		route = remote
	}
	p.traffic[a][route] += cells
	p.traffic[b][route] += cells
}

// transferTimes calls visit with the seconds that each processor's traffic takes.
// What leaves a site shares its uplink, and all its processors wait for that.
func (p *Planner) transferTimes(visit func(processor int, site *Site, seconds float64)) {
	for s := range p.sites {
		site, own := &p.sites[s], p.traffic[p.first[s]:][:p.sites[s].Processors]
		var outside float64
		for _, cells := range own {
			outside += cells[remote]
		}
		for i, cells := range own {
			visit(p.first[s]+i, site, cells[local]/site.Bandwidth+outside/site.Uplink+cells[delay])
		}
	}
}

// Step prices one step. A cell that does not fit in its processor's memory costs pageTime seconds.
func (p *Planner) Step(l Layout, f *mesh.Frame, pageTime float64) Cost {
	load, cells := perProcessor(p.load, f.Load, l), perProcessor(p.cells, f.Cells, l)
	p.boundaries(l, f)
	var slowest Cost
	var total float64
	p.transferTimes(func(i int, site *Site, seconds float64) {
		total += load[i]
		own := Cost{Compute: load[i] * site.UnitTime, Communication: seconds}
		if cells[i] > site.Memory {
			own.Paging = (cells[i] - site.Memory) * pageTime
		}
		if own.Time() > slowest.Time() {
			slowest = own
		}
	})
	slowest.Load = total
	return slowest
}

// boundaries makes traffic of every face between two owners, on the levels that both blocks
// have. The owner of a pipelined block's first part serves its faces, and the other parts' surfaces.
func (p *Planner) boundaries(l Layout, f *mesh.Frame) {
	p.clearTraffic()
	owners := p.blockOwner
	for _, s := range l.Segments {
		from, to := s.begunBlocks()
		fill(owners[from:to], uint16(s.Owner))
		if block := s.From / parts; s.From%parts != 0 && int32(owners[block]) != s.Owner {
			piece := min(s.To, (block+1)*parts) - s.From
			p.exchange(s.Owner, int32(owners[block]), float64(f.Face[block])*p.pieceSurface[piece])
			p.send(s.Owner, int32(owners[block]), f.Exchanges[f.Depth[block]])
		}
	}
	// Only a face that leaves its segment can lie between two owners.
	for _, s := range l.Segments {
		from, to := s.begunBlocks()
		for first := from; first < to; first += mesh.MaskBlocks {
			p.exchangeAcross(p.mesh.Faces[3*first:], p.mesh.Leaving(first, from, to), uint16(s.Owner), f.Face)
		}
	}
	if p.messages == nil {
		return
	}
	for _, face := range p.mesh.Faces {
		if a, b := owners[face[0]], owners[face[1]]; a != b {
			p.send(int32(a), int32(b), f.Exchanges[min(f.Depth[face[0]], f.Depth[face[1]])])
		}
	}
}

// fill doubles a long run by copying, which writes many blocks at a time.
func fill(owners []uint16, owner uint16) {
	const short = 16
	for i := range min(short, len(owners)) {
		owners[i] = owner
	}
	for filled := short; filled < len(owners); filled *= 2 {
		copy(owners[filled:], owners[:filled])
	}
}

// exchangeAcross is exchange for each of an owner's faces that the mask marks. Most of a step's price
// is worked out here, so the owner's own sums stay in variables.
func (p *Planner) exchangeAcross(faces []mesh.Face, mask uint64, owner uint16, sizes []float32) {
	owners, traffic, siteOf := p.blockOwner, p.traffic, p.siteOf
	site := siteOf[owner]
	within, between := traffic[owner][local], traffic[owner][remote]
	for ; mask != 0; mask &= mask - 1 {
		face := &faces[bits.TrailingZeros64(mask)]
		other := owners[face[1]]
		if other == owner {
			continue
		}
		cells := float64(min(sizes[face[0]], sizes[face[1]]))
		if siteOf[other] == site {
			within += cells
			traffic[other][local] += cells
		} else {
			between += cells
			traffic[other][remote] += cells
		}
	}
	traffic[owner][local], traffic[owner][remote] = within, between
}

// Migration is the seconds that it takes to move every cell whose owner differs between two layouts.
func (p *Planner) Migration(from, to Layout, f *mesh.Frame) (longest float64) {
	p.clearTraffic()
	for before, after := from.Segments, to.Segments; len(before) > 0 && len(after) > 0; {
		common := Segment{From: max(before[0].From, after[0].From), To: min(before[0].To, after[0].To)}
		if before[0].Owner != after[0].Owner {
			p.exchange(before[0].Owner, after[0].Owner, common.sum(f.Cells))
			p.send(before[0].Owner, after[0].Owner, 1)
		}
		if before[0].To == common.To {
			before = before[1:]
		}
		if after[0].To == common.To {
			after = after[1:]
		}
	}
	p.transferTimes(func(_ int, _ *Site, seconds float64) { longest = max(longest, seconds) })
	return longest
}
