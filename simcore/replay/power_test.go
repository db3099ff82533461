package replay_test

import (
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

func TestEnergyAndCarbonEqualSumsWorkedOutByHand(t *testing.T) {
	number, text := simcore.Float, simcore.Text
	// The intensity is 400 g/kWh for two hours, and then 100.
	carbon := studytest.Log(t, "time,carbon\n0,400\n7200,100\n86400,100\n")
	count := simcore.Params{"processors": simcore.Int(4), "idle_watts": number(50), "busy_watts": number(300), "carbon_trace": carbon}
	gpuNode := table{"name": "g", "count": 1, "cores": 32, "gpus": 4, "idle_watts": 400, "busy_watts": 2000}
	for name, c := range map[string]struct {
		rows         string
		base, change simcore.Params
		want         map[string]float64
	}{
		"a count": {
			"0,10800,2,0", count, simcore.Params{"price_trace": text("0.5")},
			map[string]float64{"energy": 0.7 * 3, "carbon": 0.7 * (2*0.4 + 0.1), "energy_cost": 0.7 * 3 * 0.5, "peak_power": 700},
		},
		"a job that is held until the intensity falls": {
			"0,3600,2,0", count, simcore.Params{"hold": text("carbon_intensity > 200")},
			map[string]float64{"mean_wait": 7200, "energy": 0.2*2 + 0.7, "carbon": 0.2*2*0.4 + 0.7*0.1},
		},
		"or for an hour at most, while another passes it": {
			"0,3600,4,0\n0,1800,1,0", count, simcore.Params{"hold": text("processors > 1 and carbon_intensity > 200 and wait < 3600"), "policy": text("fcfs")},
			map[string]float64{"mean_wait": 1800, "carbon": (0.2 + 0.25/2 + 1.2) * 0.4},
		},
		"a cap lets one run at a time": {
			"0,3600,2,0\n0,3600,2,0\n0,60,4,0", count, simcore.Params{"power_cap": number(950)},
			map[string]float64{"mean_wait": 1800, "peak_power": 700, "energy": 1.4, "dropped_count": 1},
		},
		"idle processors are shut down, and boot": {
			"0,3600,1,0\n7200,3600,4,0", count, simcore.Params{"shutdown_after": number(1800), "boot_time": number(360)},
			map[string]float64{"energy": 0.3 + 0.15/2 + 0.05/2 + 1.2*1.1, "mean_turnaround": 3780, "mean_wait": 0},
		},
		"GPUs have half of a node's rise": {
			"0,36000,2,4", nil, simcore.Params{"nodes": tables(gpuNode)}, map[string]float64{"energy": 10 * (0.4 + 0.8 + 0.8*2/32)},
		},
		"or what they are given": {
			"0,36000,2,1", nil,
			simcore.Params{"nodes": tables(table{"name": "g", "cores": 32, "gpus": 4, "idle_watts": 400, "busy_watts": 2000, "gpu_watts": 300})},
			map[string]float64{"energy": 10 * (0.4 + 0.3 + 0.4*2/32)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			log := simcore.Params{"trace": studytest.Log(t, "submit,runtime,cpus,gpus\n"+c.rows)}
			studytest.Expect(t, studytest.Run(t, replay.Study{}, log, c.base, c.change), 1e-12, c.want)
		})
	}
}

func TestFormulasSeeGPUsNamesAndWhatIsFree(t *testing.T) {
	// The jobs can run only one at a time.
	rows := []string{"0,10,10,12,3,0,any", "1,10,10,12,3,0,any,,u,bio", "2,10,10,12,3,0,any,,u,chem", "3,10,10,4,1,2,any,,u,chem"}
	for priority, want := range map[string]string{
		`account == "chem" ? 1 : 0`:                       "0 30 10 20",
		`partition != "any" ? 0 : gpus`:                   "0 20 30 10",
		"free_gpus == 2 and free_nodes == 3 ? -nodes : 0": "0 20 30 10",
	} {
		params := onSmallSite(t, "fcfs", rows...)
		params["priority"] = simcore.Text(priority)
		var starts []string
		for job := range strings.SplitSeq(placed(studytest.Run(t, replay.Study{}, params)), "; ") {
			starts = append(starts, strings.Fields(job)[0])
		}
		if got := strings.Join(starts, " "); got != want {
			t.Errorf("%s starts them at %s, want %s", priority, got, want)
		}
	}
}

func TestBadPowerSettingsAreRefusedByCause(t *testing.T) {
	number, text := simcore.Float, simcore.Text
	log := simcore.Params{"trace": studytest.Log(t, "submit,runtime,cpus\n0,10,1\n9000,10,4")}
	for want, params := range map[string]simcore.Params{
		"carbon_trace: a formula reads what it gives": {"hold": text("carbon_intensity > 1")},
		"hold: column 1":                        {"hold": text("wait")},
		"where text is needed":                  {"hold": text("account == 3")},
		"power_cap: the machine draws no power": {"power_cap": number(5)},
		"draws 40 W with no job":                {"power_cap": number(5), "idle_watts": number(10), "busy_watts": number(20)},
		"idle_watts: busy_watts is":             {"idle_watts": number(10)},
		"it ends at 7200 s, and the run goes on until 9000 s": {
			"busy_watts": number(20), "carbon_trace": studytest.Log(t, "time,value\n0,1\n3600,2"),
		},
	} {
		_, err := studytest.Prepare(t, replay.Study{}, log, params)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
