package hrms

import (
	"context"
	"fmt"
	"io"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/layout"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
	"github.com/gridsweep/gridsweep/workloads/amr"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

const (
	// referenceProcessors of speed 1 run the trace in ideal_time.
	referenceProcessors = 256
	usualBlocks         = 1 << 14
	// maxBlockFrames bounds a mesh, which takes at most 32 bytes for each block of each regrid.
	maxBlockFrames = 1 << 25
)

// An application is a trace at a scale.
type application struct {
	trace *amr.Trace
	mesh  *mesh.Mesh
	// unitTime is E at speed 1, and cellBytes the data that one cell of the trace stands for.
	unitTime, cellBytes float64
	// latency and uplinkLatency are the seconds that one of its messages takes within a site, and between two.
	latency, uplinkLatency float64
	warnings               []string
}

func prepareApplication(ctx context.Context, params simcore.Params, shared *simcore.Shared) (*application, error) {
	trace, err := loadTrace(ctx, params, shared)
	if err != nil {
		return nil, err
	}
	most := maxBlockFrames / len(trace.Regrids)
	blocks := min(usualBlocks, most)
	if params["blocks"].IsSet() {
		blocks = params["blocks"].Int()
		if blocks > most {
			return nil, simcore.Errorf("blocks", "a trace of %d regrids allows at most %d", len(trace.Regrids), most)
		}
	}
	type decomposition struct {
		trace  *amr.Trace
		blocks int
	}
	m, err := simcore.Share(shared, decomposition{trace, blocks}, func() (*mesh.Mesh, error) { return mesh.New(ctx, trace, blocks) })
	if err != nil {
		return nil, err
	}
	a := &application{
		trace: trace, mesh: m,
		unitTime:  params["ideal_time"].Float() * referenceProcessors / trace.Work(),
		cellBytes: params["data_size"].Float() * megabyte / m.PeakCells,
		latency:   params["latency"].Float(), uplinkLatency: params["uplink_latency"].Float(),
	}
	if trace.Superseded > 0 {
		const form = "%s: dropped %s that a restart or a later run did again"
		a.warnings = append(a.warnings, fmt.Sprintf(form, params["trace"], plural.Count(trace.Superseded, "block")))
	}
	if trace.Dimensions == 0 {
		const form = "%s: a load series has no geometry, so its load is spread evenly over the domain"
		a.warnings = append(a.warnings, fmt.Sprintf(form, params["trace"]))
	}
	return a, nil
}

func loadTrace(ctx context.Context, params simcore.Params, shared *simcore.Shared) (*amr.Trace, error) {
	if file, ok := params["trace"].File(); ok {
		return simcore.Share(shared, file.SHA256, func() (trace *amr.Trace, err error) {
			err = file.Read(func(r io.Reader) error {
				trace, err = amr.Read(ctx, file.Path, r)
				return err
			})
			return trace, err
		})
	}
	if params["trace"].String() == "rm3d" {
		return simcore.Share(shared, "rm3d", amr.RM3D)
	}
	return generateTrace(params, shared)
}

// generateTrace makes the synthetic tube, or the cube of separate regions.
func generateTrace(params simcore.Params, shared *simcore.Shared) (*amr.Trace, error) {
	type generation struct {
		model   amr.Synthetic
		seed    uint64
		regions int
	}
	g := generation{
		model: amr.Synthetic{
			Width:   params["synthetic_width"].Int(),
			Levels:  params["synthetic_levels"].Int(),
			Regrids: params["synthetic_regrids"].Int(),
		},
		seed:    uint64(params["synthetic_seed"].Int()),
		regions: params["synthetic_regions"].Int(),
	}
	return simcore.Share(shared, g, func() (*amr.Trace, error) {
		rng := simcore.Replication{Seed: g.seed}.Stream("synthetic")
		if g.regions == 0 {
			return g.model.Generate(rng), nil
		}
		cube := amr.Regions{Side: g.model.Width, Count: g.regions, Levels: g.model.Levels, Regrids: g.model.Regrids}
		trace, err := cube.Generate(rng)
		if err != nil {
			return nil, simcore.Errorf("synthetic_regions", "%w; raise synthetic_width", err)
		}
		return trace, nil
	})
}

// sitesFor puts the sites' properties in the units of the trace.
func (a *application) sitesFor(g grid) []layout.Site {
	cells := megabyte / a.cellBytes
	sites := make([]layout.Site, len(g))
	for i, s := range g {
		sites[i] = layout.Site{
			Processors: s.Processors, UnitTime: a.unitTime / s.Speed,
			Bandwidth: s.Bandwidth * cells, Uplink: s.Uplink * cells, Memory: s.Memory * cells,
			Latency: a.latency, UplinkLatency: a.uplinkLatency,
		}
	}
	return sites
}

func (a *application) cliques(
	ctx context.Context, clustering mesh.Clustering, uniform bool, shared *simcore.Shared,
) ([][]mesh.Stretch, error) {
	type clustered struct {
		mesh       *mesh.Mesh
		clustering mesh.Clustering
		uniform    bool
	}
	return simcore.Share(shared, clustered{a.mesh, clustering, uniform}, func() ([][]mesh.Stretch, error) {
		return a.mesh.Cliques(ctx, clustering, uniform)
	})
}
