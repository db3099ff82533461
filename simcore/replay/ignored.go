package replay

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

// ignored lists the parameters that have no effect on the scenario.
func (s *scenario) ignored(params simcore.Params) (list []simcore.Ignored) {
	_, isFile := params["trace"].File()
	if isFile && !s.formulasName("jobs") {
		reason := "it counts generated jobs, and trace is a log; for some of a log's jobs see part_to and window_jobs"
		list = append(list, simcore.Ignored{Param: "jobs", Because: []string{"trace"}, Reason: reason})
	}
	// A parameter at its default asks for nothing, so it is not worth a refusal.
	note := func(isIgnored bool, reason, because string, names ...string) {
		for _, name := range names {
			if isIgnored && params[name] != declared[name].Default && !s.formulasName(name) {
				list = append(list, simcore.Ignored{Param: name, Because: []string{because}, Reason: reason})
			}
		}
	}
	resampling := params["resample"].String()
	note(!isFile, "it is for a log, and the jobs are generated", "trace", "overrun", "columns", "dependencies")
	note(!isFile && resampling == "weeks", "every replication generates its own jobs", "trace", "resample")
	note(resampling == "none" || resampling == "windows", `it is for resample = "weeks" or "user-weeks"`, "resample", "block_weeks")
	note(resampling != "windows", `it is for resample = "windows"`, "resample", "window_jobs", "window_days", "windows", "window_starts")
	note(resampling == "windows" && params["window_starts"].IsSet(), "window_starts places the windows", "window_starts", "windows")
	note(params["shake"].Float() == 0, "shake is 0", "shake", "shake_share")
	note(params["priority"].IsSet(), "priority orders the queue", "priority", "order")
	note(s.config.Rule != sched.EASY, "it is for the policies easy and easy-sjbf", "policy", "backfill_priority")
	note(!s.formulasRead(formula.Usage), "no formula reads usage", "priority", "usage_half_life")
	note(s.config.Rule != sched.Slurm, "it is for the policy slurm", "policy", namesOf(slurmParams())...)
	note(s.site == nil, "it is for a machine of nodes, or the policy slurm", "policy", "slurm_conf")
	note(s.config.Rule == sched.Slurm, "the policy slurm has its own priorities", "policy", "order", "priority", "threshold")
	note(!params["node_count"].IsSet(), "it says what node_count counts, which is not set", "node_count", "node_group")
	note(!params["infer_outages"].Bool(), "it is for infer_outages", "infer_outages", "outage_gap")

	for _, name := range slices.Sorted(maps.Keys(params)) {
		_, isDeclared := declared[name]
		if !isDeclared && !s.formulasName(name) && !hasParam(s.policyParams, name) {
			reason := fmt.Sprintf("it is not the policy %s's, and no formula takes it from the spec", s.policy)
			list = append(list, simcore.Ignored{Param: name, Because: []string{"priority", "backfill_priority", "policy"}, Reason: reason})
		}
	}
	return list
}
