// Package layout assigns a mesh's blocks to processors at several sites, and says
// what a step and a change of assignment then cost. Equations are those of the HRMS paper.
package layout

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
)

// A Site is a group of equal processors.
type Site struct {
	Processors int
	// UnitTime is E, the seconds that a processor takes for one unit of load.
	UnitTime float64
	// Bandwidth is each processor's within the site, and Uplink the whole site's to the others, in cells a second.
	Bandwidth, Uplink float64
	// Latency is the seconds for a message within the site, and UplinkLatency for one to or from another.
	Latency, UplinkLatency float64
	// Memory is each processor's, in cells.
	Memory float64
}

// parts is how many pieces pipelining can make of a block. Places on the curve are counted in them.
const parts = 64

// A Segment is the places on the curve from From up to To, and who works on them.
type Segment struct {
	From, To int32
	// Owner numbers the processors of all sites in a row.
	Owner int32
}

// begunBlocks is the range of blocks whose first part is in the segment.
func (s Segment) begunBlocks() (from, to int) {
	return int(uint32(s.From+parts-1) / parts), int(uint32(s.To+parts-1) / parts)
}

// A Layout is an assignment of the whole domain.
type Layout struct {
	// Held is how many of its first processors each site gives.
	Held []int
	// Segments follow one another along the curve.
	Segments []Segment
}

// Processors is the number held at all sites.
func (l Layout) Processors() (count int) {
	for _, held := range l.Held {
		count += held
	}
	return count
}

// A Planner makes and prices layouts for one run.
type Planner struct {
	mesh  *mesh.Mesh
	sites []Site
	// first is the number of each site's first processor, and siteOf the reverse.
	first  []int
	siteOf []uint8
	// pieceSurface is the surface of so many parts of a block, in sides of the block.
	pieceSurface [parts + 1]float64

	// The rest is scratch space.
	load, cells               []float64
	traffic                   traffic
	encoded                   []byte
	starts                    []int32
	ordered, pieces, unsorted []Segment
	regions, dealt            []Segment
	siteRegions               [][]Segment
	// blockOwner has room for any block's number, which spares the hottest loop a test of bounds.
	blockOwner *[mesh.MaxBlocks]uint16
	// messages counts those between each pair of processors, the lower first. It is nil where no link has latency.
	messages map[[2]int32]float64
}

// MaxProcessors and MaxSites let their numbers fit in 16 and 8 bits.
const (
	MaxProcessors = 1 << 16
	MaxSites      = 64
)

// NewPlanner returns a planner, which is not safe for concurrent use.
func NewPlanner(m *mesh.Mesh, sites []Site) *Planner {
	p := &Planner{
		mesh: m, sites: sites, siteRegions: make([][]Segment, len(sites)),
		blockOwner: new([mesh.MaxBlocks]uint16),
	}
	for s, site := range sites {
		if site.Latency > 0 || site.UplinkLatency > 0 {
			p.messages = map[[2]int32]float64{}
		}
		p.first = append(p.first, len(p.siteOf))
		p.siteOf = append(p.siteOf, slices.Repeat([]uint8{uint8(s)}, site.Processors)...)
	}
	for n := range p.pieceSurface {
		p.pieceSurface[n] = 2 * float64(m.Dimensions) * mesh.Side(float64(n)/parts, m.Dimensions)
	}
	p.load = make([]float64, len(p.siteOf))
	p.cells = make([]float64, len(p.siteOf))
	p.traffic = make(traffic, len(p.siteOf))
	return p
}

// A Checksum stands for a layout's segments.
type Checksum [sha256.Size]byte

// Checksum is the same for two layouts only if every place has the same owner.
func (p *Planner) Checksum(l Layout) Checksum {
	encoded := p.encoded[:0]
	for _, s := range l.Segments {
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(s.To))
		encoded = binary.LittleEndian.AppendUint16(encoded, uint16(s.Owner))
	}
	p.encoded = encoded
	return sha256.Sum256(encoded)
}

// upTo reads running totals at a place on the curve. It has no branch, so that its reads of memory can overlap.
func upTo(totals []float64, place int32) float64 {
	block, part := uint32(place)/parts, uint32(place)%parts
	next := (uint32(place) + parts - 1) / parts
	return totals[block] + (totals[next]-totals[block])*float64(part)/parts
}

func (s Segment) sum(totals []float64) float64 { return upTo(totals, s.To) - upTo(totals, s.From) }

// perProcessor sums running totals by owner.
func perProcessor(sums, totals []float64, l Layout) []float64 {
	clear(sums)
	var passed float64
	for _, segment := range l.Segments {
		reached := upTo(totals, segment.To)
		sums[segment.Owner] += reached - passed
		passed = reached
	}
	return sums
}
