package ems

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/ems/internal/lrm"
)

const (
	maxClusters = 200
	maxNodes    = 100_000
)

// A clusterRow is a row of Table 2.
type clusterRow struct {
	Name       string  `json:"name"`
	Site       string  `json:"site"`
	Nodes      int     `json:"nodes"`
	Processors int     `json:"processors"`
	Memory     float64 `json:"memory"`
	Price      float64 `json:"price"`
	// Speed and Speedups are the performance of section 3.3. The paper's own experiment has the same on every cluster.
	Speed    *float64 `json:"speed,omitempty"`
	Speedups []width  `json:"speedups,omitempty"`
}

var table2 = []clusterRow{
	{Name: "lattice", Site: "lattice", Nodes: 96, Processors: 4, Memory: 4, Price: 1},
	{Name: "matrix", Site: "matrix", Nodes: 256, Processors: 2, Memory: 2, Price: 1},
	{Name: "glacier-2gb", Site: "glacier", Nodes: 756, Processors: 2, Memory: 2, Price: 1},
	{Name: "glacier-4gb", Site: "glacier", Nodes: 168, Processors: 2, Memory: 4, Price: 2},
	{Name: "robson", Site: "robson", Nodes: 54, Processors: 2, Memory: 4, Price: 2},
}

// siteLimits is a site's policy. What it leaves out is not limited by the site itself.
type siteLimits struct {
	Name       string  `json:"name"`
	Walltime   float64 `json:"walltime"`
	Processors []int   `json:"processors"`
}

type cluster struct {
	lrm.Shape
	performance
	name     string
	site     int
	price    float64
	walltime float64
	// allocation is the paper's default allocation: a node's memory over its processors.
	allocation int
}

type grid struct {
	sites    []string
	clusters []cluster
	// configurations are those that the sites allow, the widest first. fastest are those of the highest work rate.
	configurations, fastest []configuration
}

func readGrid(params simcore.Params, app *application) (g grid, err error) {
	var rows []clusterRow
	var limits []siteLimits
	if err := cmp.Or(params.Decode("clusters", &rows), params.Decode("sites", &limits)); err != nil {
		return g, err
	}
	if len(rows) == 0 || len(rows) > maxClusters {
		return g, simcore.Errorf("clusters", "there must be from 1 to %d", maxClusters)
	}
	for _, row := range rows {
		if err := g.addCluster(row, params["walltime"].Float(), app); err != nil {
			return g, err
		}
	}
	allowed := make([][]int, len(g.sites))
	for i, limit := range limits {
		site := slices.Index(g.sites, limit.Name)
		if site < 0 || slices.ContainsFunc(limits[:i], func(l siteLimits) bool { return l.Name == limit.Name }) {
			return g, simcore.Errorf("sites", "%q must be one of %q, and listed once", limit.Name, g.sites)
		}
		if limit.Walltime != 0 && limit.Walltime < 60 {
			return g, simcore.Errorf("sites", "the walltime of %s must be at least 60 s", limit.Name)
		}
		allowed[site] = limit.Processors
		for c := range g.clusters {
			if g.clusters[c].site == site {
				g.clusters[c].walltime = cmp.Or(limit.Walltime, g.clusters[c].walltime)
			}
		}
	}
	return g, g.discover(app, allowed)
}

func (g *grid) addCluster(row clusterRow, walltime float64, app *application) error {
	row.Site = cmp.Or(row.Site, row.Name)
	row.Name = cmp.Or(row.Name, row.Site)
	switch {
	case row.Name == "" || slices.ContainsFunc(g.clusters, func(c cluster) bool { return c.name == row.Name }):
		return simcore.Errorf("clusters", "cluster %d needs a name of its own", len(g.clusters)+1)
	case row.Nodes < 1 || row.Nodes > maxNodes || row.Processors < 1 || row.Processors > maxWidth:
		return simcore.Errorf("clusters", "%s needs from 1 to %d nodes, of 1 to %d processors", row.Name, maxNodes, maxWidth)
	case row.Memory < 0.01 || row.Memory > 1e6 || row.Price <= 0:
		return simcore.Errorf("clusters", "%s needs a memory from 0.01 to 1000000 GB a node, and a price above 0", row.Name)
	}
	performance, err := readPerformance(row, app)
	if err != nil {
		return err
	}
	if !slices.Contains(g.sites, row.Site) {
		g.sites = append(g.sites, row.Site)
	}
	shape := lrm.Shape{Nodes: row.Nodes, Processors: row.Processors, Memory: int(math.Round(row.Memory * kibPerGB))}
	g.clusters = append(g.clusters, cluster{
		Shape: shape, performance: performance, name: row.Name, site: slices.Index(g.sites, row.Site),
		price: row.Price, walltime: walltime, allocation: shape.Memory / shape.Processors,
	})
	return nil
}

// checkEveryJobCanRun refuses a set-up in which some job could never end.
func (s *scenario) checkEveryJobCanRun(ctx context.Context) error {
	peak := s.app.peakLevel(1, 0, 1)
	for _, job := range s.workload.hardest() {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		least, timely := math.MaxInt, false
		for _, config := range s.grid.configurations {
			if !s.app.checkpoints && job.work/config.workRate > config.siteWalltime {
				continue
			}
			timely = true
			need := kib(s.app.largestProcess(job.sequential, leastFactor, config.size.Processors) * peak)
			least = min(least, need)
			if need <= config.largest {
				least = 0
				break
			}
		}
		if !timely {
			return simcore.Errorf("checkpoint", "%s cannot do its %.4g hours of work in one segment at any site; raise walltime",
				job.name(), job.work/3600)
		}
		if least > 0 {
			return simcore.Errorf("clusters", "no node can hold %s: with %.4g GB in all it can need %.4g GB for each process even at its widest",
				job.name(), job.sequential/kibPerGB, float64(least)/kibPerGB)
		}
	}
	return nil
}
