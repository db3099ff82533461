package hrms

import (
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
)

func off(name string) settings { return settings{name: simcore.Bool(false)} }

// strips has two refined strips along the whole of a tube, which the curve crosses by turns.
const strips = `INITIAL GRIDS
  Level 0   1 grids  1024 cells  100 % of domain
 0: ((0,0) (63,15) (0,0))   64 16 :: 0
  Level 1   2 grids  16384 cells  25 % of domain
 1: ((0,16) (511,31) (0,0))   512 16 :: 0
 1: ((0,96) (511,111) (0,0))   512 16 :: 0

`

func TestCliquesKeepTheBoundaryBetweenSitesOutOfRefinedRegions(t *testing.T) {
	twoSites := settings{"trace": studytest.Log(t, strips), "sites": simcore.Data(grid{{8, 1, 1e6, 10, 1e6}, {8, 1, 1e6, 10, 1e6}})}
	with := func(cliques string) map[string]float64 {
		return measure(t, small, twoSites, settings{"cliques": simcore.Text(cliques)})
	}
	none := with("none")
	for _, cliques := range []string{"level", "segmentation"} {
		// Across the tube lie 4 refined faces of weight 65 and 12 of weight 1; along it, 64 of weight 1.
		if m := with(cliques); m["communication_time"] > 0.25*none["communication_time"] || m["execution"] >= none["execution"] {
			t.Errorf("%s: %v, and with none %v", cliques, m, none)
		}
	}
}

func TestALPUsesProcessorsThatHeavyBlocksLeaveIdle(t *testing.T) {
	on, without := measure(t, small, off("release")), measure(t, small, off("release"), off("alp"))
	if on["execution"] > 0.8*without["execution"] || on["work"] != without["work"] {
		t.Errorf("with ALP %v, without %v", on, without)
	}
}

func TestALPRestsWhenProcessorsAreFew(t *testing.T) {
	few := settings{"sites": simcore.Data(grid{{4, 1, 100, 100, 1e6}}), "min_processors": simcore.Int(1), "ideal_time": simcore.Float(60)}
	if on, without := measure(t, small, few), measure(t, small, few, off("alp")); on["execution"] != without["execution"] {
		t.Errorf("with ALP %v, without %v", on, without)
	}
}

func TestReleaseGivesUpProcessorsThatWouldBeUsedPoorly(t *testing.T) {
	on, without := measure(t, small, off("alp")), measure(t, small, off("alp"), off("release"))
	if !near(without["mean_processors"], 512) || on["mean_processors"] > 400 || on["processor_time"] > 0.9*without["processor_time"] {
		t.Errorf("with release %v, without %v", on, without)
	}
}

func TestALOCSurvivesAShortageOfMemory(t *testing.T) {
	// The grid has 393 GB, which the growing hierarchy passes.
	large := settings{"data_size": simcore.Float(500_000)}
	on, without := measure(t, small, large), measure(t, small, large, off("aloc"))
	if on["stopped"] != 0 || on["paging_time"] == 0 || without["stopped"] != 1 || without["suspended_time"] < 4*day {
		t.Errorf("with ALOC %v, without %v", on, without)
	}
}

func TestALOCPagesMoreCheaplyThanTheSystem(t *testing.T) {
	uneven := settings{"sites": simcore.Data(grid{{16, 1, 100, 100, 1}, {16, 1, 100, 100, 1e6}})}
	on, without := measure(t, small, uneven, off("release")), measure(t, small, uneven, off("release"), off("aloc"))
	if on["paging_time"] == 0 || without["paging_time"] < 9*on["paging_time"] {
		t.Errorf("with ALOC %v, without %v", on, without)
	}
}

func TestGammaTradesMigrationForBalance(t *testing.T) {
	with := func(gamma float64, lif string) map[string]float64 {
		return measure(t, small, schemeNamed("baseline"), settings{"gamma": simcore.Float(gamma), "lif": simcore.Text(lif)})
	}
	eager, never := with(0, "mean"), with(1e9, "mean")
	if eager["repartitions"] != 19 || eager["migration_time"] == 0 ||
		never["repartitions"]+never["migration_time"] != 0 || never["execution"] < 2*eager["execution"] {
		t.Errorf("at 0 %v, and never %v", eager, never)
	}
	if literal, usual := with(0.5, "sum"), with(0.5, "mean"); literal["repartitions"] >= usual["repartitions"] {
		t.Errorf("over the sum %v, over the mean %v", literal, usual)
	}
}

func TestBetaTradesReschedulingForDelayToLocalJobs(t *testing.T) {
	with := func(beta float64) map[string]float64 {
		busy := settings{"local_load": simcore.Float(0.3), "beta": simcore.Float(beta), "synthetic_regrids": simcore.Int(100)}
		return measure(t, small, busy)
	}
	eager, never := with(0), with(1e9)
	delaysLess := 0 < eager["local_delay"] && 2*eager["local_delay"] < never["local_delay"]
	if eager["reschedules"] == 0 || never["reschedules"] != 0 || !delaysLess {
		t.Errorf("at 0 %v, and never %v", eager, never)
	}
}

// Two processors share an even load, so each of the trace's two steps has one message between them.
func TestLatencyIsPaidForEachMessageOnItsOwnLink(t *testing.T) {
	even := settings{
		"trace": studytest.Log(t, "load\n1\n1\n"), "ideal_time": simcore.Float(1), "data_size": simcore.Float(0.001),
		"latency": simcore.Float(3), "uplink_latency": simcore.Float(50),
		"min_processors": simcore.Int(2), "baseline_processors": simcore.Int(2),
	}
	one := siteSpec{1, 1, 1e12, 1e12, 1}
	for want, sites := range map[float64]grid{2 * 3: {{2, 1, 1e12, 1e12, 1}}, 2 * 50: {one, one}} {
		for _, scheme := range []string{"baseline", "hrms"} {
			m := measure(t, small, even, schemeNamed(scheme), settings{"sites": simcore.Data(sites)})
			if !near(m["communication_time"], want) || !near(m["execution"], 128+want) {
				t.Errorf("%s on %v: %v, want %v s of communication", scheme, sites, m, want)
			}
		}
	}
}

func TestEveryPartitionerDoesAllTheWorkOfSeparateRegions(t *testing.T) {
	regions := settings{"synthetic_regions": simcore.Int(5), "synthetic_width": simcore.Int(16), "synthetic_regrids": simcore.Int(4)}
	curve := measure(t, small, regions)
	for _, partitioner := range []string{"bisection", "by-character"} {
		chosen := settings{"partitioner": simcore.Text(partitioner), "uniform_cliques": simcore.Bool(true)}
		if m := measure(t, small, regions, chosen); !near(m["work"], curve["work"]) || m["execution"] == curve["execution"] {
			t.Errorf("%s gives %v, and the curve %v", partitioner, m, curve)
		}
	}
}
