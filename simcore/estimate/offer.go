package estimate

// Transfer is the transfer time of the GAE paper's section 6.3: size over bandwidth,
// in any one unit of size. Nothing takes no time, even with no bandwidth.
func Transfer(size, bandwidth float64) float64 {
	if size <= 0 {
		return 0
	}
	return size / bandwidth
}

// An Objective is what makes a site the best.
type Objective string

// The objectives of the GAE paper's optimiser.
const (
	Fast  Objective = "fast"
	Cheap Objective = "cheap"
)

// An Offer is what finishing some work at one site is expected to take.
type Offer struct {
	Transfer, Queue, Run float64
	Cost                 float64
}

// Time is the expected execution time of the GAE paper's section 4.2.2.
func (o Offer) Time() float64 { return o.Transfer + o.Queue + o.Run }

// Prefers reports whether a is better than b by more than margin, a fraction of b's
// time or cost. A margin keeps work from moving to and fro on small differences.
// Between equal costs Cheap goes by time, and between equal times Fast goes by cost.
// The caller leaves out sites that have failed or lack the quota.
func (o Objective) Prefers(a, b Offer, margin float64) bool {
	if o == Cheap && a.Cost != b.Cost || o != Cheap && a.Time() == b.Time() {
		return a.Cost < b.Cost*(1-margin)
	}
	return a.Time() < b.Time()*(1-margin)
}
