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
	warnings := slices.Concat(s.notes, s.power.notes, missing)
	if who := s.estimatesReader(); who != "" && s.estimator == joblog.AsRequested && hasOwnRequests {
		warnings = append(warnings, log.Clairvoyance(who)...)
	}
	overruns := s.estimator != joblog.Exact && params["overrun"].String() == "allow" && log.Overrun > 0 && hasOwnRequests
	isConservative := func(m *member) bool { return m.config.Rule == sched.Conservative }
	if s.members.any(isConservative) && (s.estimator.Learns() || overruns) {
		warnings = append(warnings,
			"jobs can outlive their predictions, so conservative cannot keep every promise; late_count says how many it broke")
	}
	if s.dependencies && log.Trace.Precedents == nil {
		warnings = append(warnings, "no job names a preceding job (SWF field 17), so dependencies changes nothing")
	}
	// The margin is for rounding: a load of exactly 1 is too much.
	if load := workloads.OfferedLoad(log.Jobs, 1) / s.capacity / s.stretch; load > 1-1e-9 {
		warnings = append(warnings,
			fmt.Sprintf("an offered load of %.3g is more than the machine can do, so waits grow with the length of the run", load))
	}
	for i := range warnings {
		warnings[i] = name + ": " + warnings[i]
	}
	return append(s.memberNotes(), warnings...), nil
}

// estimatesReader names what goes by predicted runtimes, and is empty if nothing does.
func (s *scenario) estimatesReader() string {
	switch {
	case s.members.any(func(m *member) bool { return m.usesEstimates() && !m.stopsJobs() && m.config.Rule != sched.FCFS }):
		return "backfilling"
	case s.members.any((*member).usesEstimates):
		return "the policy"
	case s.routing.usesEstimates():
		return "routing"
	}
	return ""
}

// memberNotes are about the machines and their local logs.
func (s *scenario) memberNotes() (notes []string) {
	for _, m := range s.members {
		if m.cluster != nil {
			notes = append(notes, m.cluster.Notes...)
		}
		if !m.local.isLog() {
			continue
		}
		for _, note := range m.local.log.Notes() {
			notes = append(notes, fmt.Sprintf("the local log of %s: %s", m.names[0], note))
		}
	}
	return notes
}
