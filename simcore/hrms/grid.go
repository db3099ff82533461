package hrms

import (
	"cmp"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/layout"
)

const (
	day      = 86400
	megabyte = 1e6
)

// A siteSpec is one entry of the parameter sites.
type siteSpec struct {
	Processors int     `json:"processors"`
	Speed      float64 `json:"speed"`
	Bandwidth  float64 `json:"bandwidth"` // MB/s for each processor, within the site
	Uplink     float64 `json:"uplink"`    // MB/s for the whole site, to the others
	Memory     float64 `json:"memory"`    // MB for each processor
}

type grid []siteSpec

var defaultGrid = grid{
	{Processors: 128, Speed: 0.7, Bandwidth: 50, Uplink: 250, Memory: 512},
	{Processors: 128, Speed: 0.9, Bandwidth: 100, Uplink: 500, Memory: 512},
	{Processors: 128, Speed: 1.1, Bandwidth: 150, Uplink: 750, Memory: 1024},
	{Processors: 128, Speed: 1.3, Bandwidth: 200, Uplink: 1000, Memory: 1024},
}

func readGrid(params simcore.Params) (grid, error) {
	var g grid
	if err := params.Decode("sites", &g); err != nil {
		return nil, err
	}
	if len(g) == 0 || len(g) > layout.MaxSites {
		return nil, simcore.Errorf("sites", "there must be 1 to %d sites, not %d", layout.MaxSites, len(g))
	}
	for i, s := range g {
		for _, field := range []struct {
			key     string
			value   float64
			allowed simcore.Range
		}{
			{"processors", float64(s.Processors), simcore.Between(1, layout.MaxProcessors)},
			{"speed", s.Speed, simcore.Between(0.001, 1000)},
			{"bandwidth", s.Bandwidth, simcore.Between(0.001, 1e12)},
			{"uplink", s.Uplink, simcore.Between(0.001, 1e12)},
			{"memory", s.Memory, simcore.Between(0.001, 1e12)},
		} {
			if !field.allowed.Contains(field.value) {
				return nil, simcore.Errorf("sites", "site %d needs %s, %s", i+1, field.key, field.allowed)
			}
		}
	}
	if g.processors() > layout.MaxProcessors {
		return nil, simcore.Errorf("sites", "%d processors in all are past the limit of %d", g.processors(), layout.MaxProcessors)
	}
	return g, nil
}

func (g grid) processors() (count int) {
	for _, s := range g {
		count += s.Processors
	}
	return count
}

func (g grid) sizes() []int {
	sizes := make([]int, len(g))
	for i, s := range g {
		sizes[i] = s.Processors
	}
	return sizes
}

// capacity is RC: the speeds of so many processors at each site, added up.
func (g grid) capacity(counts []int) (capacity float64) {
	for i, count := range counts {
		capacity += float64(count) * g[i].Speed
	}
	return capacity
}

// meanSpeed is the unit of equation 6's normalised capacity, so that the whole grid counts as its processors.
func (g grid) meanSpeed() float64 { return g.capacity(g.sizes()) / float64(g.processors()) }

// memory is the bytes of so many processors at each site.
func (g grid) memory(counts []int) (bytes float64) {
	for i, count := range counts {
		bytes += float64(count) * g[i].Memory * megabyte
	}
	return bytes
}

// apportion divides processors among the sites in proportion to their size.
func (g grid) apportion(processors int) []int {
	counts := make([]int, len(g))
	passed, all := 0, g.processors()
	for i, s := range g {
		counts[i] = (passed+s.Processors)*processors/all - passed*processors/all
		passed += s.Processors
	}
	return counts
}

// without gives up that many processors, the slowest first.
func (g grid) without(counts []int, processors int) []int {
	order := make([]int, len(g))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(g[a].Speed, g[b].Speed) })
	counts = slices.Clone(counts)
	for _, i := range order {
		given := min(counts[i], processors)
		counts[i] -= given
		processors -= given
	}
	return counts
}

func total(counts []int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}
