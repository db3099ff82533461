package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/buildinfo"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/shell"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// fillOrigin finds the flags that changed a plan by reading its spec again, and seeing where the two differ.
// The spec and the command name every file from the spec's folder, so that they serve on any machine.
func fillOrigin(e *analysis.Experiment, studies []simcore.Study) {
	plan, r := experiment.Portable(e.Plan), &e.Origin
	r.Files = plan.Files
	r.File, r.Spec, r.Revision = plan.Experiment+".toml", plan.Spec, buildinfo.Revision()
	if i := slices.IndexFunc(studies, func(study simcore.Study) bool { return study.Describe().Name == plan.Study }); i >= 0 {
		r.Metrics = studies[i].Describe().Metrics
	}
	written := &spec.Spec{} // A spec that needs its flags to be read at all gets them all.
	document, err := spec.Read(r.File, strings.NewReader(plan.Spec))
	if err == nil {
		r.Description = document.Summary()
		resolved, err := document.Resolve(studies, spec.Overrides{SkipFiles: true})
		if err == nil {
			written = resolved
		}
	}
	words := append([]string{"gridsweep", "run", r.File}, settingFlags(e, written)...)
	for p, param := range plan.Params {
		value := plan.Scenarios[0].Values[p]
		level := param.Level(value)
		if param.Name == plan.Length {
			level = cmp.Or(plan.AskedLengths[0], level)
		}
		stated, isFixed := written.Fixed[param.Name]
		unchanged := isFixed && param.Level(stated) == level || written.Fixed == nil && !value.IsSet()
		if param.Axis > 0 || unchanged {
			continue
		}
		if param.Kind == simcore.KindData && value.IsSet() {
			level = asTOML(level)
		}
		words = append(words, "--set", shell.Word(param.Name+"="+level))
	}
	r.Command = strings.Join(words, " ")
}

// settingFlags are those that give a plan's name, seed, replications and confidence, where its spec gives others.
func settingFlags(e *analysis.Experiment, written *spec.Spec) (words []string) {
	plan := e.Plan
	if written.Name != plan.Experiment {
		words = append(words, "--name", plan.Experiment)
	}
	if written.Seed != plan.Seed {
		words = append(words, fmt.Sprint("--seed=", plan.Seed))
	}
	// A spec that gives no number takes all the windows of a log, so there one replication has to be asked for.
	random := slices.ContainsFunc(plan.Scenarios, func(s results.Scenario) bool { return !s.Deterministic() })
	justOne := !written.HasReplications && random && plan.RunCount() == len(plan.Scenarios)
	if written.Replications != plan.Replications || justOne {
		words = append(words, "--replications", fmt.Sprint(plan.Replications))
	}
	settings, _ := analysis.SettingsOf(plan) // Settings that cannot be read give no report.
	if settings.Confidence != written.Analysis.Confidence {
		words = append(words, "--confidence", fmt.Sprint(e.Confidence))
	}
	return words
}

var jsonTextOrColon = lazy.Regexp(`"(\\.|[^"\\])*"|:`)

// asTOML turns JSON into a TOML value, which differs only in what follows a key.
func asTOML(json string) string {
	return jsonTextOrColon().ReplaceAllStringFunc(json, func(match string) string {
		if match == ":" {
			return "="
		}
		return match
	})
}
