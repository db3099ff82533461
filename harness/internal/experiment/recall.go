package experiment

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// Recall is Revive for runs that are only to be compared with the stored ones, perhaps on another machine.
//
// It seeks the spec's folder where the plan has it, then around the warehouse, then in the working folder, and takes the
// first whose files have the right content. An installed program, such as an interpreter, may be another build than the
// one that made the runs, with a warning. The experiment's own plan has the files where they were found.
func Recall(ctx context.Context, plan *results.Plan, studies []simcore.Study, shared *simcore.Shared, warehouse string) (*Experiment, error) {
	var failure error
	for _, dir := range likelyDirs(plan, warehouse) {
		located := *plan
		located.Dir = dir
		e, err := recallFrom(ctx, located, studies, shared)
		if err == nil {
			return e, nil
		}
		if ctx.Err() != nil {
			return nil, err
		}
		if failure == nil {
			failure = cmp.Or(lackingFiles(&located), err)
		}
	}
	return nil, failure
}

// likelyDirs lists the folders in which a plan's spec may be, the likeliest first.
func likelyDirs(plan *results.Plan, warehouse string) (dirs []string) {
	for _, dir := range []string{dirOf(plan), filepath.Join(warehouse, ".."), "."} {
		if whole, err := filepath.Abs(dir); err == nil && dir != "" && !slices.Contains(dirs, whole) {
			dirs = append(dirs, whole)
		}
	}
	return dirs
}

// dirOf returns a plan's folder. Earlier releases stored it with each program, and not at all where there was none.
func dirOf(plan *results.Plan) string {
	dir := plan.Dir
	for _, program := range programsOf(plan) {
		dir = cmp.Or(dir, program.Dir)
	}
	return dir
}

// recallFrom is Recall with the spec in the plan's folder.
func recallFrom(ctx context.Context, plan results.Plan, studies []simcore.Study, shared *simcore.Shared) (*Experiment, error) {
	respellAliases(&plan, func(file results.PlanFile) bool {
		_, err := find(&plan, file.SHA256, file.Alias)
		return err != nil
	})
	snapshot := command.OpenSnapshot("")
	snapshot.Assumed = installedSums(&plan)
	e, err := prepareStored(ctx, &plan, studies, shared, snapshot)
	if err != nil {
		return nil, err
	}
	stored := plan.Files
	e.relist()
	// A plan that has lost a path of its ids is held to the rest of what they count: the study's version and the files.
	version, err := versionOf(e.description.Version)
	isRespelt := slices.ContainsFunc(stored, func(file results.PlanFile) bool { return file.Alias != "" && !filepath.IsAbs(file.Alias) })
	isAlike := isRespelt && version == plan.ModelVersion && maps.Equal(sumsOf(stored), sumsOf(plan.Files))
	if !isAlike && !e.givesPlannedRuns() {
		return nil, cmp.Or(err, errOtherRuns(&plan))
	}
	return e, nil
}

func sumsOf(files []results.PlanFile) map[string]bool {
	sums := map[string]bool{}
	for _, file := range files {
		sums[file.SHA256] = true
	}
	return sums
}

// installedSums returns the SHA-256 of each installed program that a plan lists, by its name.
func installedSums(plan *results.Plan) map[string]string {
	sums := map[string]string{}
	for _, file := range plan.Files {
		if file.Role != results.InstalledFile {
			continue
		}
		// Of two programs with one name, nothing tells which is meant.
		if _, isSecond := sums[file.Path]; isSecond {
			file.SHA256 = ""
		}
		sums[file.Path] = file.SHA256
	}
	return sums
}

// maxLacking bounds the files that an error lists.
const maxLacking = 10

// lackingFiles says which of a plan's files are missing or changed.
func lackingFiles(plan *results.Plan) error {
	var lacking []error
	for _, file := range plan.Files {
		if file.Role == results.InstalledFile || len(lacking) == maxLacking {
			continue
		}
		if _, err := find(plan, file.SHA256, file.Path, cmp.Or(file.Alias, filepath.Base(file.Path))); err != nil {
			lacking = append(lacking, err)
		}
	}
	return errors.Join(lacking...)
}

// relist brings a revived plan's paths up to date, and warns of the installed programs that differ.
func (e *Experiment) relist() {
	e.listFiles()
	e.Plan.Inputs = slices.Clone(e.Plan.Inputs)
	for i, input := range e.Plan.Inputs {
		hasContent := func(file results.PlanFile) bool { return file.SHA256 == input.SHA256 }
		isThere := slices.ContainsFunc(e.Plan.Files, func(file results.PlanFile) bool { return file.Path == input.Path })
		if f := slices.IndexFunc(e.Plan.Files, hasContent); f >= 0 && !isThere {
			e.Plan.Inputs[i].Path = e.Plan.Files[f].Path
		}
	}
	for _, path := range e.Snapshot.Differing() {
		e.warn("%s is not the build that made the runs of %s", path, e.Plan.Experiment)
	}
}
