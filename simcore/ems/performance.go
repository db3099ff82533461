package ems

import (
	"cmp"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
)

// A performance is the model of section 3.3 for one cluster: how fast one of its processors
// is beside the reference processor, and how the application scales there.
type performance struct {
	speed float64
	// widths has an entry for each of the application's, with the speedup over one processor of this cluster.
	widths []width
}

// readPerformance takes the application's own speedup at any count that the cluster's row does not list.
func readPerformance(row clusterRow, app *application) (performance, error) {
	p := performance{speed: 1, widths: slices.Clone(app.widths)}
	if row.Speed != nil {
		p.speed = *row.Speed
	}
	if p.speed < 0.001 || p.speed > 1000 {
		return p, simcore.Errorf("clusters", "%s needs a speed from 0.001 to 1000", row.Name)
	}
	listed := map[int]bool{}
	for _, own := range row.Speedups {
		if !slices.Contains(app.knownCounts, own.Processors) {
			return p, simcore.Errorf("clusters", "%s has a speedup for %d processors, and the parameter speedups has none",
				row.Name, own.Processors)
		}
		if own.Speedup < 0.001 || listed[own.Processors] {
			return p, simcore.Errorf("clusters", "%s needs one speedup for %d processors, of at least 0.001", row.Name, own.Processors)
		}
		listed[own.Processors] = true
		place, usable := slices.BinarySearchFunc(p.widths, own.Processors, func(w width, count int) int {
			return cmp.Compare(w.Processors, count)
		})
		if usable {
			p.widths[place] = own
		}
	}
	return p, nil
}
