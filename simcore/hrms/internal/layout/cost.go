package layout

import (
	"math"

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
		begun := owners[(s.From+parts-1)/parts : (s.To+parts-1)/parts]
		for i := range begun {
			begun[i] = uint16(s.Owner)
		}
		if block := s.From / parts; s.From%parts != 0 && int32(owners[block]) != s.Owner {
			piece := min(s.To, (block+1)*parts) - s.From
			p.exchange(s.Owner, int32(owners[block]), float64(f.Face[block])*p.pieceSurface[piece])
			p.send(s.Owner, int32(owners[block]), f.Exchanges[f.Depth[block]])
		}
	}
	cut := p.cutFaces()
	traffic, siteOf := p.traffic, p.siteOf
	for _, face := range cut {
		a, b := owners[face[0]], owners[face[1]]
		// Sizes are not negative, so their bits are in the same order as they are.
		cells := math.Float32frombits(min(math.Float32bits(f.Face[face[0]]), math.Float32bits(f.Face[face[1]])))
		route := differ(uint16(siteOf[a]), uint16(siteOf[b]))
		traffic[a][route] += float64(cells)
		traffic[b][route] += float64(cells)
	}
	if p.messages == nil {
		return
	}
	for _, face := range cut {
		a, b := face[0], face[1]
		p.send(int32(owners[a]), int32(owners[b]), f.Exchanges[min(f.Depth[a], f.Depth[b])])
	}
}

// differ is 1 or 0. In the hottest loops a branch would often be mispredicted.
func differ(a, b uint16) int { return int((uint32(a^b) + 0xffff) >> 16) }

// cutFaces lists the faces between two owners, along the curve. Most blocks have none, so it first finds those that do.
func (p *Planner) cutFaces() [][2]uint16 {
	owners, border, cut := p.blockOwner, p.border, p.cut
	blocks := 0
	for block := range p.mesh.Ahead {
		ahead, own := &p.mesh.Ahead[block], owners[uint16(block)]
		border[uint16(blocks)] = uint16(block)
		blocks += differ(0, (own^owners[ahead[0]])|(own^owners[ahead[1]])|(own^owners[ahead[2]]))
	}
	faces := 0
	for _, block := range border[:blocks] {
		for _, next := range &p.mesh.Ahead[block] {
			cut[faces] = [2]uint16{block, next}
			faces += differ(owners[block], owners[next])
		}
	}
	return cut[:faces]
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
