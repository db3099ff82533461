// Package pack makes a folder that others can verify and redraw one experiment from. docs/guides/sharing.md describes it.
//
// The folder is a warehouse, with the spec and its files under study/. Nothing is copied wholesale: the plan is respelt
// so that it names no place on this machine (experiment.Portable), the runs are extracted row by row, and the figures and
// report are made anew from the result. So they can show nothing that the pack itself lacks.
//
// files.go chooses which files go in. If any data is withheld, so are the names that may have come from it (names.go).
package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Request says what to pack, and where.
type Request struct {
	Warehouse *results.Warehouse
	Plan      *results.Plan
	Studies   []simcore.Study
	// Output is a folder that is empty or does not exist.
	Output string
	// Inputs admits logs and other data, and all that runs have taken from them.
	Inputs bool
}

// stageName is the folder, inside the output, that holds a pack until it is whole.
const stageName = ".packing"

// Make writes the pack, or nothing if it fails. It returns what the user should know before sending it.
func Make(ctx context.Context, request Request) (notes []string, err error) {
	entries, err := os.ReadDir(request.Output)
	isNew := errors.Is(err, os.ErrNotExist)
	switch {
	case err != nil && !isNew:
		return nil, invalid.Errorf("--output: %w", err)
	case slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() != stageName }):
		return nil, invalid.Errorf("%s is not empty; a pack needs a folder of its own", request.Output)
	}
	p := &packer{Request: request}
	p.stage, err = filepath.Abs(filepath.Join(request.Output, stageName))
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(p.prepare(ctx), os.RemoveAll(p.stage)); err != nil {
		return nil, err
	}
	err = p.write(ctx)
	if err == nil {
		err = moveUp(p.stage)
	}
	err = errors.Join(err, os.RemoveAll(p.stage))
	if err != nil && isNew {
		_ = os.Remove(request.Output) // It goes only if it is empty.
	}
	return p.notes, err
}

// moveUp moves all that a folder has into the folder above.
func moveUp(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(dir, entry.Name()), filepath.Join(dir, "..", entry.Name())))
	}
	return err
}

// A packer makes one pack.
type packer struct {
	Request
	stage string
	// packed is the plan as the pack has it, and specDir the way from the top of the pack to its spec's folder.
	packed  *results.Plan
	specDir string
	files   []file
	// recalled says that the runs could be prepared again from the original files.
	recalled bool
	// renamed says that the spec has lost some names, and so no longer gives the runs' ids.
	renamed bool
	// notes are for the author and for the pack's page.
	notes []string
}

func (p *packer) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// prepare finds the files and decides what goes in. It writes nothing.
func (p *packer) prepare(ctx context.Context) error {
	recalled, err := experiment.Recall(ctx, p.Plan, p.Studies, &simcore.Shared{}, p.Warehouse.Dir())
	switch {
	case err == nil:
		p.Plan, p.recalled = recalled.Plan, true
	case !p.hasSources() || ctx.Err() != nil:
		return fmt.Errorf("%s cannot be packed: %w", p.Plan.Experiment, err)
	default:
		p.note("The runs could not be prepared again when this pack was made: an input was absent, or their study has changed.")
	}
	if hasSecret([]byte(p.Plan.Spec)) {
		return invalid.Errorf("the spec of %s seems to hold a password or key; pass that in the environment, and run it again", p.Plan.Experiment)
	}
	p.packed = experiment.Portable(p.Plan)
	if err := p.chooseFiles(); err != nil {
		return err
	}
	climbs := 0
	for _, f := range p.files {
		climbs = max(climbs, experiment.Climbs(f.Path))
	}
	p.specDir = "study" + strings.Repeat("/spec", climbs)
	p.packed.Dir = filepath.Join(p.stage, p.specDir)
	p.hidePlaces()
	if p.withholdsData() {
		p.hideNames()
	}
	return nil
}

func (p *packer) write(ctx context.Context) error {
	if err := os.MkdirAll(p.packed.Dir, 0o777); err != nil {
		return err
	}
	if err := p.copyFiles(ctx); err != nil {
		return err
	}
	extract, err := p.Warehouse.Extract(ctx, p.packed, p.stage, p.disclosure())
	if err != nil {
		return err
	}
	version, err := extract.Version(p.packed.Experiment)
	if err != nil {
		return err
	}
	plan, err := extract.LoadPlan(version)
	if err != nil {
		return err
	}
	var section *analysis.Section
	err = extract.Read(plan, func(outcomes *results.Outcomes) (err error) {
		section, err = p.present(ctx, outcomes)
		return err
	})
	if err != nil {
		return err
	}
	p.checkRepeatable(ctx, plan)
	return cmp.Or(ctx.Err(), p.writePage(section))
}

// present stores the summary, draws the figures, and writes the report and the spec.
func (p *packer) present(ctx context.Context, outcomes *results.Outcomes) (*analysis.Section, error) {
	summary, err := analysis.Summarise(ctx, outcomes)
	if err != nil {
		return nil, err
	}
	if err := analysis.KeepSummary(outcomes, summary); err != nil {
		return nil, err
	}
	e, err := report.Present(outcomes, summary, p.Studies)
	if err != nil {
		return nil, err
	}
	// A program may read a file that has the name which the spec would get.
	if origin := &e.Origin; slices.ContainsFunc(p.files, func(f file) bool { return f.Path == origin.File }) {
		name := p.packed.Experiment
		origin.Command = strings.Replace(origin.Command, origin.File, name+".spec.toml --name "+name, 1)
		origin.File = name + ".spec.toml"
	}
	section, err := report.Publish(ctx, e)
	if section == nil {
		return nil, err
	}
	if err != nil {
		p.note("Some figures could not be drawn from this experiment alone; the report names them.")
	}
	if section.Finished == 0 {
		return nil, invalid.Errorf("%s has no finished run to pack", p.packed.Experiment)
	}
	html, err := os.ReadFile(filepath.Join(e.Dir(), report.File))
	if err != nil {
		return nil, err
	}
	return section, errors.Join(
		os.WriteFile(filepath.Join(p.stage, report.File), html, 0o666),
		os.WriteFile(filepath.Join(p.packed.Dir, e.Origin.File), []byte(e.Origin.Spec), 0o666))
}

// checkRepeatable derives the run ids of a complete pack from its own files, and notes it if they differ or need any other file.
func (p *packer) checkRepeatable(ctx context.Context, plan *results.Plan) {
	if !p.recalled || len(p.withheld()) > 0 || len(p.files) == 0 {
		return
	}
	e, err := experiment.Recall(ctx, plan, p.Studies, &simcore.Shared{}, p.stage)
	isElsewhere := func(found results.PlanFile) bool {
		return !slices.ContainsFunc(p.files, func(f file) bool { return f.Path == found.Path })
	}
	if err != nil || e.Plan.Dir != plan.Dir || slices.ContainsFunc(e.Plan.Files, isElsewhere) {
		p.note("The programs or inputs name a file by a path that a pack cannot change, so the runs can be repeated only where it exists.")
	}
}
