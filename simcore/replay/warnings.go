package replay

import (
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// warnings also refuses a log that lacks a field which the scenario cannot do without.
func (s *scenario) warnings(params simcore.Params) ([]string, error) {
	log, name := s.runnable, params["trace"].String()
	hasOwnRequests := !s.fModel.IsSet()
	needs := s.needs()
	if s.formulasRead(formula.Requested) && hasOwnRequests {
		needs = append(needs, joblog.Need{Field: joblog.Requested, Otherwise: "formulas see a request of 0"})
	}
	missing, err := log.Check(name, needs...)
	if err != nil {
		return nil, err
	}
	warnings := slices.Concat(s.notes, missing)
	if s.usesEstimates() && s.estimator == joblog.AsRequested && hasOwnRequests {
		who := "backfilling"
		if s.config.Rule == sched.FCFS || s.config.Rule == sched.Custom {
			who = "the policy"
		}
		warnings = append(warnings, log.Clairvoyance(who)...)
	}
	overruns := s.estimator != joblog.Exact && params["overrun"].String() == "allow" && log.Overrun > 0 && hasOwnRequests
	if s.config.Rule == sched.Conservative && (s.estimator.Learns() || overruns) {
		warnings = append(warnings,
			"jobs can outlive their predictions, so conservative cannot keep every promise; late_count says how many it broke")
	}
	if s.dependencies && !slices.ContainsFunc(log.Records, func(r workloads.Record) bool { return r.PrecedingJob > 0 }) {
		warnings = append(warnings, "no job names a preceding job (SWF field 17), so dependencies changes nothing")
	}
	// The margin is for rounding: a load of exactly 1 is too much.
	if load := workloads.OfferedLoad(log.Jobs, s.processors) / s.stretch; load > 1-1e-9 {
		warnings = append(warnings,
			fmt.Sprintf("an offered load of %.3g is more than the machine can do, so waits grow with the length of the run", load))
	}
	for i := range warnings {
		warnings[i] = name + ": " + warnings[i]
	}
	return warnings, nil
}
