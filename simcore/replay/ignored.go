package replay

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/site"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

var ownParams = studyParams(nil)

// ignored lists the parameters that have no effect on the scenario. They are left out
// of its runs' ids, so one that is listed wrongly would give another scenario's results.
func (s *scenario) ignored(params simcore.Params) []simcore.Ignored {
	audit := param.Audit{Declared: ownParams, Given: params}
	auditWorkload(&audit)
	s.auditRules(&audit)
	s.auditSite(&audit)
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !hasParam(ownParams, name) && !hasParam(paramsOf(s.config.Policy), name) {
			reason := fmt.Sprintf("it is not the policy %s's, and no formula takes it from the spec", s.policy)
			because := []string{"priority", "backfill_priority", "policy"}
			audit.Ignored = append(audit.Ignored, simcore.Ignored{Param: name, Because: because, Reason: reason})
		}
	}
	return slices.DeleteFunc(audit.Ignored, func(ignored simcore.Ignored) bool { return s.formulasName(ignored.Param) })
}

func auditWorkload(audit *param.Audit) {
	params := audit.Given
	_, isFile := params["trace"].File()
	if isFile {
		// This one is refused even at its default, since it reads as if it cut the log short.
		reason := "it counts generated jobs, and trace is a log; for some of a log's jobs see part_to and window_jobs"
		audit.Ignored = append(audit.Ignored, simcore.Ignored{Param: "jobs", Because: []string{"trace"}, Reason: reason})
	}
	resampling := params["resample"].String()
	audit.NoteLogOnly(isFile, "overrun", "dependencies")
	audit.Note(!isFile && resampling == "weeks", "trace", "every replication generates its own jobs", "resample", "block_weeks")
	audit.Note(resampling == "none" || resampling == "windows", "resample", `it is for resample = "weeks" or "user-weeks"`, "block_weeks")
	audit.Note(resampling != "windows", "resample", `it is for resample = "windows"`,
		"window_jobs", "window_days", "windows", "window_starts")
	audit.Note(params["window_starts"].IsSet(), "window_starts", "window_starts places the windows", "windows")
	audit.Note(params["shake"].Float() == 0, "shake", "shake is 0", "shake_share")
	audit.Note(params["shake_share"].Float() == 0, "shake_share", "shake_share is 0", "shake")
}

func (s *scenario) auditRules(audit *param.Audit) {
	rule := s.config.Rule
	audit.Note(rule == sched.Slurm, "policy", "the policy slurm has its own priorities", "order", "priority", "threshold")
	audit.Note(audit.Given["priority"].IsSet(), "priority", "priority orders the queue", "order")
	audit.Note(rule != sched.EASY, "policy", "it is for the policies easy and easy-sjbf", "backfill_priority")
	audit.Note(!s.formulasRead(formula.Usage), "priority", "no formula reads usage", "usage_half_life")
	// A user's policy may apply the threshold to an order of its own.
	audit.Note(rule != sched.Custom && s.config.Order.IsArrival(), s.queueParam, "the queue is oldest first already", "threshold")
}

func (s *scenario) auditSite(audit *param.Audit) {
	audit.Note(s.site == nil, "policy", "it is for a machine of nodes, or the policy slurm", "slurm_conf")
	audit.Note(!audit.Given["node_count"].IsSet(), "node_count", "it says what node_count counts, which is not set", "node_group")
	audit.Note(!audit.Given["infer_outages"].Bool(), "infer_outages", "it is for infer_outages", "outage_gap")
	if s.config.Rule != sched.Slurm {
		for _, p := range site.SlurmParams() {
			audit.Note(true, "policy", "it is for the policy slurm", p.Name)
		}
		return
	}
	settings := &s.site.Settings
	audit.Note(settings.AgeWeight == 0, "priority_weight_age", "age has no weight", "priority_max_age")
	audit.Note(settings.FairShareWeight == 0, "priority_weight_fairshare", "fair share has no weight", "priority_decay_half_life")
	audit.Note(settings.BackfillInterval < 0, "bf_interval", "there is no backfilling",
		"bf_window", "bf_resolution", "bf_max_job_test", "bf_max_job_user")
}

// withoutIgnored is what a user's policy may see: anything more could change a result and leave its id alone.
func withoutIgnored(params simcore.Params, list []simcore.Ignored) simcore.Params {
	seen := maps.Clone(params)
	for _, ignored := range list {
		delete(seen, ignored.Param)
	}
	for _, p := range ownParams {
		if _, ok := seen[p.Name]; !ok {
			seen[p.Name] = p.Default
		}
	}
	return seen
}

// canonical gives one spelling to the settings that have several.
func (s *scenario) canonical(params simcore.Params) simcore.Params {
	// A Configurable policy sees the spellings themselves.
	if _, ok := s.config.Policy.(policy.Configurable); ok {
		return nil
	}
	canonical := simcore.Params{"order": simcore.Text("arrival"), "priority": {}, "backfill_priority": {}}
	queue, backfill := s.config.Order.Canonical(), s.config.BackfillOrder.Canonical()
	if !s.config.Order.IsArrival() {
		canonical["priority"] = simcore.Text(queue)
	}
	if backfill != queue {
		canonical["backfill_priority"] = simcore.Text(backfill)
	}
	if s.config.Rule == sched.Slurm {
		canonical["overrun"] = simcore.Text("kill") // The default stands for both, since jobs run for as long as the log says.
	}
	if _, isFile := params["trace"].File(); isFile && hasNodes(s.site) && !params["load"].IsSet() {
		canonical["processors"] = simcore.Value{}
	}
	return canonical
}
