package hrms

import (
	"sync"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/layout"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
)

// A tariff is all that the price of a step depends on, beside its regrid and layout.
type tariff struct {
	mesh                   *mesh.Mesh
	sites                  string
	unitTime, cellBytes    float64
	latency, uplinkLatency float64
	pageTime               float64
}

func newTariff(params simcore.Params, a *application, p policy) tariff {
	return tariff{
		mesh: a.mesh, sites: params["sites"].String(), unitTime: a.unitTime, cellBytes: a.cellBytes,
		latency: a.latency, uplinkLatency: a.uplinkLatency, pageTime: p.pageTime,
	}
}

// maxPrices keeps a price list within about 15 MB.
const maxPrices = 100_000

// A priceList has the steps that have been priced under one tariff, by any run of a sweep. Scenarios that differ in a threshold
// meet the same local jobs, and so come to many of the same layouts. A price is the same whoever finds it, so no result depends on the list.
type priceList struct {
	mutex  sync.Mutex
	prices map[step]layout.Cost
}

type step struct {
	regrid int
	layout layout.Checksum
}

func (t tariff) priceList(shared *simcore.Shared) (*priceList, error) {
	return simcore.Share(shared, t, func() (*priceList, error) { return &priceList{prices: map[step]layout.Cost{}}, nil })
}

// lookUp calls price if the step is not on the list.
func (l *priceList) lookUp(s step, price func() layout.Cost) layout.Cost {
	l.mutex.Lock()
	cost, isListed := l.prices[s]
	l.mutex.Unlock()
	if isListed {
		return cost
	}
	cost = price()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.prices) < maxPrices {
		l.prices[s] = cost
	}
	return cost
}
