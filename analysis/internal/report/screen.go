package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// These keep what a run ends with to one screen.
const (
	// screenRows is the most scenarios and claims whose tables are printed unasked.
	screenRows = 16
	// screenClaims, screenDoubts and screenScenarios are the most claims that do not hold, doubts, and scenarios in doubt.
	screenClaims, screenDoubts, screenScenarios = 4, 3, 3
	// screenExperiments is the most that are described in full.
	screenExperiments = 2
	// maxListed bounds a list of scenarios on standard error.
	maxListed = 30
)

// A Screen is what a command shows of some experiments: tables, which are data, and sentences about them.
type Screen struct {
	// Plans are those of all the experiments that will be added.
	Plans []*results.Plan
	// Whole shows every table and every doubt. Otherwise the tables are shown only if they are short.
	Whole bool
	// Unabridged names every scenario under each doubt.
	Unabridged bool
	// ForPrograms gathers one table for all experiments, which Estimates returns, in place of a few for each.
	ForPrograms bool

	endings []*ending
}

// An ending is one experiment's part of the screen.
type ending struct {
	Conclusions
	Plan *results.Plan
	// experiment outlives its outcomes here, so only its plan, summary and settings may be read.
	experiment *Experiment
	// report is the path of its report, and is empty if none was made.
	report  string
	figures string
	// hasTables says that its scenarios and verdicts were shown.
	hasTables bool
}

// A Part is what is to be printed of one experiment at once. A grid that is not to be shown has no rows.
type Part struct {
	Scenarios, Verdicts Grid
	// Notes are lines for standard error.
	Notes []string
}

// Add takes in an experiment. Its section is nil unless that was composed, and written as the report at a path.
// An experiment that has been added before gives an empty part.
func (s *Screen) Add(e *Experiment, section *Section, path string) (part Part, err error) {
	name := e.Plan.Experiment
	if slices.ContainsFunc(s.endings, func(other *ending) bool { return other.Plan.Experiment == name }) {
		return part, nil
	}
	end := &ending{Plan: e.Plan, experiment: e}
	if section != nil {
		end.Conclusions, end.report, end.figures = section.Conclusions, path, section.FigureNames()
	} else if end.Conclusions, err = e.conclude(); err != nil {
		return part, err
	}
	s.endings = append(s.endings, end)

	rows := len(end.Claims) * (1 + len(e.Readings)/4)
	for _, plan := range s.Plans {
		rows += len(design.Reported(plan))
	}
	end.hasTables = s.Whole || rows <= screenRows
	if s.ForPrograms {
		for _, verdict := range e.Summary.Verdicts {
			part.Notes = append(part.Notes, fmt.Sprintf("%s: claim %s, %s reading: %s", name, verdict.Claim, verdict.Reading, verdict.Verdict))
		}
	} else if end.hasTables {
		part.Scenarios, part.Verdicts = e.scenarioGrid(), e.verdictGrid()
	}
	if s.Whole {
		part.Notes = append(part.Notes, s.listDoubts(end)...)
	}
	return part, nil
}

// Estimates is the table for programs, with a row for each scenario and headline metric of all the experiments.
func (s *Screen) Estimates() (g Grid) {
	var params []string
	for _, e := range s.endings {
		params = append(params, slices.DeleteFunc(e.experiment.levelNames(), func(name string) bool { return slices.Contains(params, name) })...)
	}
	g.Columns = slices.Concat([]string{"experiment"}, params, estimateColumns)
	for _, e := range s.endings {
		g.Rows = append(g.Rows, e.experiment.estimateRows(params)...)
	}
	return g
}

// listDoubts gives every doubt, with its scenarios.
func (s *Screen) listDoubts(e *ending) (lines []string) {
	name := e.Plan.Experiment
	for _, doubt := range e.Doubts {
		listed := doubt.Scenarios
		if !s.Unabridged && len(listed) > maxListed {
			listed = append(listed[:maxListed:maxListed], fmt.Sprintf("and %d more; %s_summary has them all", len(listed)-maxListed, name))
		}
		line := name + ": " + doubt.Text
		if listed != nil {
			line += ":\n  " + strings.Join(listed, "\n  ")
		}
		lines = append(lines, line)
	}
	return lines
}

// An Item is a heading of the closing screen, with its paragraphs.
type Item struct {
	Heading    string
	Paragraphs []string
}

// Closing is what a run ends with: what was asked and found, what to distrust, and where the rest is.
// It has a block of items for each experiment, or one for them all if they are many. command makes a line that can be pasted.
func (s *Screen) Closing(command func(words ...string) string) (blocks [][]Item) {
	if len(s.endings) > screenExperiments {
		return s.overview(command)
	}
	for _, e := range s.endings {
		blocks = append(blocks, s.describe(e, command))
	}
	return blocks
}

// describe is the block for one experiment.
func (s *Screen) describe(e *ending, command func(words ...string) string) (items []Item) {
	name := e.Plan.Experiment
	add := func(applies bool, heading string, paragraphs ...string) {
		if applies {
			items = append(items, Item{heading, paragraphs})
		}
	}
	isAlone := len(s.endings) == 1
	heading, subject := "Subject", e.experiment.Origin.Description
	if strings.HasSuffix(subject, "?") {
		heading = "Question"
	}
	if !isAlone {
		subject = strings.TrimSuffix(name+": "+subject, ": ")
	}
	add(subject != "", heading, subject)
	add(true, "Found", e.found()...)
	add(!s.Whole, "Distrust", e.distrusted()...)
	add(true, "Report", cmp.Or(e.report, command("report", name)))
	add(isAlone && e.figures != "", "Figures", "beside it, as png, svg, pdf and csv: "+e.figures)
	add(isAlone && (!e.hasTables || len(e.Doubts) > 0 && !s.Whole), "The rest", command("summary", name))
	return items
}

// found leads with the headline claims, and then needs nothing but the tally. Beside a table or a tally, one finding is enough.
func (e *ending) found() (lines []string) {
	if e.Answers != nil {
		if len(e.Claims) > len(e.Answers) {
			lines = []string{e.Tally}
		}
		return slices.Concat(e.Answers, lines, e.Remarks)
	}
	if e.Tally != "" {
		lines = append(lines, e.Tally)
	}
	for _, claim := range e.Claims[:min(len(e.Claims), screenClaims)] {
		standing := claim.Standing
		if claim.Readings != "" && len(claim.Readings) <= 30 {
			standing = claim.Readings
		}
		if !e.hasTables {
			lines = append(lines, fmt.Sprintf("%s (%s): %s", claim.Name, standing, claim.Statement))
		}
	}
	findings := e.Findings
	if e.hasTables || e.Tally != "" {
		findings = findings[:min(1, len(findings))]
	}
	if lines == nil && len(findings) == 0 {
		return []string{"No run has given a value."}
	}
	return slices.Concat(lines, findings, e.Remarks)
}

// distrusted names the scenarios in doubt only if they are few.
func (e *ending) distrusted() (lines []string) {
	inDoubt := 0
	for _, doubt := range e.Doubts {
		inDoubt += len(doubt.Scenarios)
	}
	tooLong := func(scenario string) bool { return len(scenario) > 130 }
	for _, doubt := range e.Doubts[:min(len(e.Doubts), screenDoubts)] {
		if inDoubt > screenScenarios || doubt.Scenarios == nil || slices.ContainsFunc(doubt.Scenarios, tooLong) {
			lines = append(lines, capitalised(doubt.Text)+".")
			continue
		}
		lines = append(lines, doubt.Text+":")
		for _, scenario := range doubt.Scenarios {
			lines = append(lines, "  "+scenario)
		}
	}
	if more := len(e.Doubts) - screenDoubts; more > 0 {
		lines = append(lines, fmt.Sprintf("The summary has %s of doubt.", plural.Count(more, "more kind")))
	}
	if count := len(e.Plan.Warnings); count > 0 {
		lines = append(lines, fmt.Sprintf("The inputs gave %s, shown above and in the report.", plural.Count(count, "warning")))
	}
	return lines
}

// overview has a line for each experiment, with its first conclusion.
func (s *Screen) overview(command func(words ...string) string) [][]Item {
	width := 0
	for _, e := range s.endings {
		width = max(width, len(e.Plan.Experiment))
	}
	var gists, items []Item
	var doubted []string
	for _, e := range s.endings {
		gist := []rune(cmp.Or(e.Tally, e.found()[0]))
		if room := max(40, 98-width); len(gist) > room {
			gist = append(gist[:room-1], '…')
		}
		gists = append(gists, Item{e.Plan.Experiment, []string{string(gist)}})
		if len(e.Doubts) > 0 {
			doubted = append(doubted, e.Plan.Experiment)
		}
	}
	if doubted != nil {
		items = append(items, Item{"Distrust", []string{"Some results never settle, or lack runs, values or intervals, in " + strings.Join(doubted, ", ") + "."}})
	}
	if path := s.endings[0].report; path != "" {
		pattern := filepath.Join(filepath.Dir(filepath.Dir(path)), "NAME", filepath.Base(path))
		items = append(items, Item{"Reports", []string{pattern + ", each beside its figures"}})
	}
	items = append(items, Item{"The rest", []string{command("summary", "NAME") + ", or for one report of all: " + command("report")}})
	return [][]Item{gists, items}
}
