package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/shell"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// A screen prints what analysis has to show of some experiments.
// The tables are data and go to standard output. The sentences are about them, and go to standard error.
type screen struct {
	analysis.Screen
	app    *app
	format table.Format
}

// newClosing is the screen that run ends on. With whole it has every table and every doubt.
func (a *app) newClosing(plans []*results.Plan, format table.Format, whole bool) *screen {
	return &screen{analysis.Screen{Plans: plans, Whole: whole, ForPrograms: format.ForPrograms()}, a, format}
}

// showing returns the function that publishes an experiment, and adds it to the closing screen.
func (a *app) showing(ctx context.Context, s *screen, draw bool) func(*results.Outcomes, *analysis.Summary) error {
	return func(outcomes *results.Outcomes, summary *analysis.Summary) error {
		e, err := report.Present(outcomes, summary, a.studies)
		if err != nil {
			return err
		}
		var section *analysis.Section
		if draw {
			section, err = report.Publish(ctx, e)
		}
		if section != nil {
			a.warn(section.Omissions...)
		}
		return errors.Join(err, s.add(e, section))
	}
}

// add prints those of an experiment's tables that are to be shown. Its section is nil unless it was published.
func (s *screen) add(e *analysis.Experiment, section *analysis.Section) error {
	part, err := s.Add(e, section, filepath.Join(e.Dir(), report.File))
	out := s.app.stdout
	if part.Scenarios.Rows != nil {
		if len(s.Plans) > 1 {
			fmt.Fprintf(out, "\n%s\n\n", e.Plan.Experiment)
		}
		err = table.WriteGrid(out, s.format, part.Scenarios)
		printWinners(out, e)
	}
	if part.Verdicts.Rows != nil {
		fmt.Fprintln(out)
		err = errors.Join(err, table.WriteGrid(out, s.format, part.Verdicts))
	}
	for _, note := range part.Notes {
		s.app.say("%s", note)
	}
	return err
}

// endTables prints the one table that programs get for all experiments.
func (s *screen) endTables() error {
	if !s.ForPrograms {
		return nil
	}
	return table.WriteGrid(s.app.stdout, s.format, s.Estimates())
}

// close ends the tables, and says the closing sentences beside their headings.
func (s *screen) close() error {
	err := s.endTables()
	for _, block := range s.Closing(s.command) {
		width := 8
		for _, item := range block {
			width = max(width, utf8.RuneCountInString(item.Heading))
		}
		s.app.say("")
		for _, item := range block {
			for _, paragraph := range item.Paragraphs {
				line := fmt.Sprintf("%-*s  %s", width, item.Heading, table.Printable(paragraph))
				s.app.say("%s", table.Folded(line, strings.Repeat(" ", width+4)))
				item.Heading = ""
			}
		}
	}
	return err
}

// command is one that the user can paste.
func (s *screen) command(words ...string) string {
	if s.app.warehouseDir != defaultWarehouse {
		words = append(words, "-w", shell.Word(s.app.warehouseDir))
	}
	return "gridsweep " + strings.Join(words, " ")
}

// printWinners gives each winner of a search as lines for a spec, under what its final test found.
func printWinners(out io.Writer, e *analysis.Experiment) {
	plan := e.Plan
	for _, optimum := range e.Summary.Optima {
		fmt.Fprintf(out, "\n# The winner: %s = %s", optimum.Metric, table.Rounded(optimum.Mean))
		if !math.IsNaN(optimum.Low) {
			fmt.Fprintf(out, " [%s, %s]", table.Rounded(optimum.Low), table.Rounded(optimum.High))
		}
		fmt.Fprintf(out, " in %s of the final test\n", plural.Count(optimum.N, "run"))
		if optimum.Note != "" {
			fmt.Fprintf(out, "# %s\n", table.Printable(optimum.Note))
		}
		fmt.Fprintln(out, "[fixed]")
		for _, p := range plan.Swept() {
			param := plan.Params[p]
			if param.Axis != plan.Params[plan.ParamIndex(plan.Stage)].Axis || slices.Contains(e.Search.Over, param.Name) {
				fmt.Fprintf(out, "%s = %s\n", param.Name, inTOML(plan.Scenarios[optimum.Scenario].Values[p], param.Unset))
			}
		}
	}
}
