package stats

// A SobolDesign has a model's values at pairs of independent points, A and B. Position j of every slice belongs to pair j.
type SobolDesign struct {
	A, B []float64
	// Mixed has, for each factor, the values at A with that one factor taken from B.
	Mixed [][]float64
}

// Indices returns the shares of the variance that a factor causes alone (Saltelli's estimator) and with all its
// interactions (Jansen's). Each is a ratio of two means over the pairs, and has that ratio's interval.
func (d SobolDesign) Indices(factor int) (firstOrder, total Effect) {
	centre := (Describe(d.A).Mean + Describe(d.B).Mean) / 2
	n := len(d.A)
	alone, involved, variance := make([]float64, n), make([]float64, n), make([]float64, n)
	for j := range n {
		a, b := d.A[j]-centre, d.B[j]-centre
		change := d.Mixed[factor][j] - d.A[j]
		alone[j] = b * change
		involved[j] = change * change / 2
		variance[j] = (a*a + b*b) / 2
	}
	share := func(part []float64) Effect {
		return RatioOfMeans([]Side{{Values: part, Sign: 1}, {Values: variance, Sign: -1}})
	}
	return share(alone), share(involved)
}
