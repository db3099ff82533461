package hrms

import (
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

// maxPrices keeps a price list within about 5 MB.
const maxPrices = 28_000

// A priceList has steps that have been priced under one tariff. Scenarios that differ in a threshold
// meet the same local jobs, and so come to many of the same layouts.
type priceList = memo[step, layout.Cost]

type step struct {
	regrid int
	layout layout.Checksum
}

func (t tariff) priceList(shared *simcore.Shared) *priceList {
	return sharedMemo[step, layout.Cost](shared, t, maxPrices)
}
