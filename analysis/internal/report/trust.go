package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/trust"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// A setting is the scenarios that differ only in their model of the site. Without an axis of models it is one scenario.
type setting []int

// maxRanges is the most what-ifs on one log whose range is put in words.
const maxRanges = 6

// modelParams returns the parameters that tell the models of a site apart: those on the axis of usable_share.
func (e *Experiment) modelParams() (params []int) {
	share := e.Plan.ParamIndex("usable_share")
	if share < 0 || e.Plan.MetricIndex("logged_mean_wait") < 0 {
		return nil
	}
	for _, p := range e.Plan.Swept() {
		if e.Plan.Params[p].Axis == e.Plan.Params[share].Axis {
			params = append(params, p)
		}
	}
	return params
}

// rivalDimension is design.Rivals of all but the models of a site, none of which is better for having shorter waits.
func (e *Experiment) rivalDimension(dimensions []design.Dimension) int {
	models := e.modelParams()
	at := slices.IndexFunc(dimensions, func(d design.Dimension) bool { return slices.Contains(models, d.Params[0]) })
	if at < 0 {
		return design.Rivals(dimensions)
	}
	rival := design.Rivals(slices.Delete(slices.Clone(dimensions), at, at+1))
	if rival >= at {
		rival++
	}
	return rival
}

// trustRemarks says, for each log that has starts, how far the simulation is from it, and how far its models agree on each what-if.
func (e *Experiment) trustRemarks() (remarks []string) {
	trace := e.Plan.ParamIndex("trace")
	scenarios := slices.DeleteFunc(design.Reported(e.Plan), func(s int) bool { return math.IsNaN(e.check(s).Ratio()) })
	if trace < 0 || len(scenarios) == 0 {
		return nil
	}
	models := e.modelParams()
	whatIfs := slices.DeleteFunc(slices.Clone(e.Plan.Swept()), func(p int) bool { return p == trace || slices.Contains(models, p) })
	logs, namer := design.Group(e.Plan, scenarios, []int{trace}), e.Plan.Namer()
	for _, ofLog := range logs {
		log := "the log"
		if len(logs) > 1 {
			log, _ = namer.Level(ofLog[0], trace)
		}
		var settings []setting
		for _, group := range design.Group(e.Plan, ofLog, whatIfs) {
			settings = append(settings, group)
		}
		varying := design.Varying(e.Plan, whatIfs, ofLog)
		baseline := e.asLogged(settings, varying)
		if baseline == nil {
			const form = "Every scenario changes the load, machine or jobs of %s, so none is checked against its waits: " +
				"trust nothing as a statement on this site until one runs it unchanged."
			remarks = append(remarks, fmt.Sprintf(form, log))
			baseline = settings[0]
		} else {
			remarks = append(remarks, e.verdict(baseline, varying, log))
		}
		remarks = append(remarks, e.ranges(settings, baseline, varying)...)
	}
	return remarks
}

// mean is NaN for a metric that the plan lacks.
func (e *Experiment) mean(scenario int, metric string) float64 {
	if m := e.Plan.MetricIndex(metric); m >= 0 {
		return e.estimate(scenario, m).Mean
	}
	return math.NaN()
}

// check takes the weeks in their own order where they were resampled, since only those can be held against the log.
func (e *Experiment) check(scenario int) trust.Check {
	simulated := e.mean(scenario, "unshuffled_mean_wait")
	if math.IsNaN(simulated) {
		simulated = e.mean(scenario, "mean_wait")
	}
	check := trust.Check{
		Simulated: simulated, Logged: e.mean(scenario, "logged_mean_wait"), Correlation: e.mean(scenario, "wait_rank_correlation"),
	}
	if isPaired := !math.IsNaN(e.mean(scenario, "ranked_wait")); isPaired {
		return check.Paired()
	}
	return check
}

// departs reports whether a scenario is a what-if by its very parameters, and so is not meant to match its log.
func (e *Experiment) departs(scenario int) bool {
	for _, name := range []string{"load", "machine_scale", "reassign", "max_runtime"} {
		if p := e.Plan.ParamIndex(name); p >= 0 {
			unchanged := cmp.Or(e.Plan.Params[p].Unset, "1")
			if design.Level(e.Plan, scenario, p) != unchanged {
				return true
			}
		}
	}
	return false
}

// asLogged returns the setting that stands for the site as it was, or nil. Of each parameter it takes the unset level, or else
// the first, so that a what-if which matches the log by luck earns no trust. Only among choices such as policies does the closest win.
func (e *Experiment) asLogged(settings []setting, params []int) setting {
	keep := func(passes func(scenario int) bool) []setting {
		return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return !passes(s[0]) })
	}
	settings = keep(func(s int) bool { return !e.departs(s) })
	if len(settings) == 0 {
		return nil
	}
	for _, p := range params {
		param, first := e.Plan.Params[p], design.Level(e.Plan, settings[0][0], p)
		if unset := keep(func(s int) bool { return design.Level(e.Plan, s, p) == param.Unset }); len(unset) > 0 {
			settings = unset
		} else if param.Kind != simcore.KindText || param.Unset != "" {
			settings = keep(func(s int) bool { return design.Level(e.Plan, s, p) == first })
		}
	}
	return slices.MinFunc(settings, func(a, b setting) int {
		x, y := e.check(a[0]), e.check(b[0])
		return cmp.Or(cmp.Compare(y.Grade(), x.Grade()), cmp.Compare(x.Factor(), y.Factor()))
	})
}

// verdict grades several models by the worst of them.
func (e *Experiment) verdict(models setting, params []int, log string) string {
	grade := trust.AbsoluteWaits
	var waits, ratios, correlations []float64
	for _, s := range models {
		check := e.check(s)
		grade = min(grade, check.Grade())
		waits = append(waits, check.Simulated)
		ratios = append(ratios, check.Ratio())
		if !math.IsNaN(check.Correlation) {
			correlations = append(correlations, check.Correlation)
		}
	}
	subject := "The model"
	if len(params) > 0 {
		subject += " (" + design.Describe(e.Plan, models[0], params) + ")"
	}
	order := "no rank correlation to check which jobs wait"
	if correlations != nil {
		order = "a rank correlation of " + between(slices.Min(correlations), slices.Max(correlations), 2)
	}
	return fmt.Sprintf("%s gives %s times the mean wait of %s (%s s against %s s), with %s: %s.",
		subject, between(slices.Min(ratios), slices.Max(ratios), 2), log,
		between(slices.Min(waits), slices.Max(waits), 3), roundedTo(e.check(models[0]).Logged, 3), order, grade)
}

// ranges has a sentence for each what-if that several models answer.
func (e *Experiment) ranges(settings []setting, baseline setting, params []int) (sentences []string) {
	models := e.modelParams()
	baselineOf := map[string]int{}
	for _, s := range baseline {
		baselineOf[design.Describe(e.Plan, s, models)] = s
	}
	for _, whatIf := range settings {
		var ratios []float64
		for _, s := range whatIf {
			if before, ok := baselineOf[design.Describe(e.Plan, s, models)]; ok && before != s && e.mean(before, "mean_wait") > 0 {
				ratios = append(ratios, e.mean(s, "mean_wait")/e.mean(before, "mean_wait"))
			}
		}
		if len(ratios) < 2 {
			continue
		}
		low, high := slices.Min(ratios), slices.Max(ratios)
		changed := design.Varying(e.Plan, params, []int{baseline[0], whatIf[0]})
		sentence := fmt.Sprintf("Across %d models of the site, the mean wait with %s is %s times that with %s",
			len(ratios), design.Describe(e.Plan, whatIf[0], changed), between(low, high, 2), design.Describe(e.Plan, baseline[0], changed))
		if low < 1 && high > 1 {
			sentence += ", so they do not agree even on the direction"
		}
		sentences = append(sentences, sentence+".")
	}
	if more := len(sentences) - maxRanges; more > 0 {
		sentences = append(sentences[:maxRanges], "The command compare has each model's ratio for "+plural.Count(more, "more what-if")+".")
	}
	return sentences
}
