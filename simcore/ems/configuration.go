package ems

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
)

// A configuration is a way to run a segment: on which cluster, and how wide.
type configuration struct {
	cluster int
	terms
	// isLikeLast says that the one before it in its list has the same terms, and so gets the same proposal.
	isLikeLast bool
	// largest is the most memory that a process can have there, and nodeMemory that of a node.
	largest, nodeMemory int
}

// terms are all of a configuration that a proposal depends on.
type terms struct {
	// width is a place among the application's. size has its processors and their speedup on this cluster, which eq 5 takes.
	width int
	size  width
	// workRate is the reference processor's seconds of work that are done in a second: the speedup of eq 3 and 9.
	workRate float64
	// siteWalltime is the longest that the site allows, and allocation the cluster's default.
	siteWalltime float64
	allocation   int
}

// discover lists the configurations that both the application and a site allow.
func (g *grid) discover(app *application, allowed [][]int) error {
	for _, c := range g.clusters {
		if overhead := app.checkpointCost + app.reconfigureCost; app.checkpoints && overhead+1 > c.walltime {
			return simcore.Errorf("checkpoint_cost", "with reconfigure_cost it is %v s, which leaves nothing of the %v s that %s allows",
				overhead, c.walltime, c.name)
		}
	}
	var highestRate float64
	for w := range slices.Backward(app.widths) {
		for i, c := range g.clusters {
			size := c.widths[w]
			if c.Largest(size.Processors) == 0 || allowed[c.site] != nil && !slices.Contains(allowed[c.site], size.Processors) {
				continue
			}
			t := terms{width: w, size: size, workRate: c.speed * size.Speedup, siteWalltime: c.walltime, allocation: c.allocation}
			config := configuration{cluster: i, terms: t, largest: c.Largest(size.Processors), nodeMemory: c.Memory}
			g.configurations = appendConfiguration(g.configurations, config)
			highestRate = max(highestRate, t.workRate)
		}
	}
	if len(g.configurations) == 0 {
		return simcore.Errorf("clusters", "none offers any of the application's processor counts, %v", app.counts())
	}
	for _, config := range g.configurations {
		if config.workRate >= highestRate-2*tolerance {
			g.fastest = appendConfiguration(g.fastest, config)
		}
	}
	return nil
}

func appendConfiguration(list []configuration, config configuration) []configuration {
	config.isLikeLast = len(list) > 0 && list[len(list)-1].terms == config.terms
	return append(list, config)
}
