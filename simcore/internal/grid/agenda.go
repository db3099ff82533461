package grid

import (
	"math"
	"math/bits"
)

// An agenda has each site's next time. It is a tournament tree: node 1 is the root, the
// second half holds the sites, and a node has the earliest entry under it, of equal ones the first site's.
type agenda []entry

type entry struct {
	time float64
	site int
}

func (a *agenda) reset(sites int) {
	*a = make(agenda, 2<<bits.Len(uint(sites-1)))
	for node := range *a {
		(*a)[node].time = math.Inf(1)
	}
}

func (a agenda) set(site int, time float64) {
	node := len(a)/2 + site
	for earliest := (entry{time, site}); node >= 1 && a[node] != earliest; node /= 2 {
		a[node] = earliest
		if other := a[node^1]; other.time < earliest.time || other.time == earliest.time && node&1 == 1 {
			earliest = other
		}
	}
}

func (a agenda) nextTime() float64 { return a[1].time }
func (a agenda) nextSite() int     { return a[1].site }
