package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/runner"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// These keep what run ends with to one screen.
const (
	// screenRows is the most scenarios and claims whose tables are printed unasked.
	screenRows = 16
	// screenClaims, screenDoubts and screenScenarios are the most claims that do not hold, doubts, and scenarios in doubt.
	screenClaims, screenDoubts, screenScenarios = 4, 3, 3
)

const noValue = "No run has given a value."

// A closing is the screen that run ends on: what was found, what to distrust, and where the rest is.
// The tables are data and go to standard output. The screen is about them, and goes to standard error.
type closing struct {
	*summaryPrinter
	// whole prints the tables and every doubt, because --format asked for them. brief leaves the tables out.
	whole, brief bool
	endings      []*ending
}

// An ending is one experiment's part of it.
type ending struct {
	report.Conclusions
	plan *results.Plan
	// dir has its figures and report, and is empty if none were made.
	dir     string
	figures []string
}

func (a *app) newClosing(plans []*results.Plan, format table.Format, formatGiven bool) *closing {
	rows := 0
	for _, plan := range plans {
		settings, _ := analysis.SettingsOf(plan) // The plan has just been made from them.
		rows += len(analysis.Reported(plan)) + len(settings.Claims)*(1+len(settings.Readings)/4)
	}
	printer := &summaryPrinter{app: a, format: format, titled: len(plans) > 1}
	return &closing{summaryPrinter: printer, whole: formatGiven, brief: !formatGiven && rows > screenRows}
}

// add takes in an experiment's conclusions, and prints those of its tables that are to be shown.
func (c *closing) add(outcomes *results.Outcomes, summary *results.Summary) (*ending, error) {
	conclusions, err := report.Conclude(outcomes, summary)
	if err != nil {
		return nil, err
	}
	e := &ending{Conclusions: conclusions, plan: outcomes.Plan()}
	c.endings = append(c.endings, e)
	if !c.brief {
		err = c.print(e.plan, summary)
	} else if c.showsVerdicts(e) {
		err = c.printVerdicts(summary.Verdicts)
	}
	if c.whole {
		c.app.sayDoubts(e.plan.Experiment, e.Doubts, maxListed)
	}
	return e, err
}

// showing returns the function that adds an experiment's summary to the closing screen, and draws its figures.
func (a *app) showing(ctx context.Context, screen *closing, draw bool) func(*results.Outcomes, *results.Summary) error {
	// The warehouse reads again if a file goes meanwhile, and the summary must not be printed twice.
	endings := map[string]*ending{}
	return func(outcomes *results.Outcomes, summary *results.Summary) (err error) {
		name := outcomes.Plan().Experiment
		if endings[name] == nil {
			endings[name], err = screen.add(outcomes, summary)
		}
		if err != nil || !draw {
			return err
		}
		e := endings[name]
		e.figures, err = a.draw(ctx, outcomes, summary)
		if err == nil || errors.Is(err, invalid.Err) {
			e.dir = outcomes.Warehouse().FigureDir(name)
		}
		return err
	}
}

// showsVerdicts reports whether an experiment's table of claims is printed.
func (c *closing) showsVerdicts(e *ending) bool {
	few := len(e.Claims) <= screenClaims && (e.Claims == nil || len(e.Claims[0].Verdicts) <= 2)
	return !c.brief || few && !c.titled
}

// close ends the tables, and says the screen.
func (c *closing) close() error {
	err := c.summaryPrinter.close()
	switch {
	case len(c.endings) == 0:
	case len(c.endings) == 1:
		c.sayOne(c.endings[0])
	default:
		c.saySeveral()
	}
	return err
}

// item says some lines beside a heading.
func (c *closing) item(heading string, lines ...string) {
	const indent = "          "
	for _, line := range lines {
		c.app.say("%s", report.Folded(fmt.Sprintf("%-*s%s", len(indent), heading, table.Printable(line)), indent+"  "))
		heading = ""
	}
}

// command is one that the user can paste.
func (c *closing) command(words ...string) string {
	if c.app.warehouseDir != defaultWarehouse {
		words = append(words, "-w", runner.ShellWord(c.app.warehouseDir))
	}
	return "gridsweep " + strings.Join(words, " ")
}

// sayOne is the screen for a single experiment.
func (c *closing) sayOne(e *ending) {
	name := e.plan.Experiment
	c.app.say("")
	c.item("Found", c.found(e)...)
	if !c.whole {
		c.sayDistrusted(e)
	}
	if e.dir == "" {
		c.item("Report", c.command("report", name))
	} else {
		c.item("Report", filepath.Join(e.dir, reportFile))
	}
	if len(e.figures) > 0 {
		c.item("Figures", "beside it, as png, svg, pdf and csv: "+strings.Join(e.figures, ", "))
	}
	if c.brief || len(e.Doubts) > 0 && !c.whole {
		c.item("The rest", c.command("summary", name))
	}
}

// found has the lines on claims and findings. Beside a table or a tally, one finding is enough.
func (c *closing) found(e *ending) (lines []string) {
	if e.Tally != "" {
		lines = append(lines, e.Tally)
	}
	if !c.showsVerdicts(e) {
		lines = append(lines, claimLines(e.Claims)...)
	}
	findings := e.Findings
	if !c.brief || e.Tally != "" {
		findings = findings[:min(1, len(findings))]
	}
	if lines == nil && len(findings) == 0 {
		return []string{noValue}
	}
	return append(lines, findings...)
}

// claimLines has the first claims, which are those that do not hold.
func claimLines(claims []report.Claim) (lines []string) {
	for _, claim := range claims[:min(len(claims), screenClaims)] {
		standing := claim.Standing
		if claim.Readings != "" && len(claim.Readings) <= 30 {
			standing = claim.Readings
		}
		lines = append(lines, fmt.Sprintf("%s (%s): %s", claim.Name, standing, claim.Statement))
	}
	return lines
}

// sayDistrusted names the scenarios in doubt only if they are few.
func (c *closing) sayDistrusted(e *ending) {
	inDoubt := 0
	for _, doubt := range e.Doubts {
		inDoubt += len(doubt.Scenarios)
	}
	tooLong := func(scenario string) bool { return len(scenario) > 130 }
	heading := "Distrust"
	var lines []string
	for _, doubt := range e.Doubts[:min(len(e.Doubts), screenDoubts)] {
		if inDoubt > screenScenarios || doubt.Scenarios == nil || slices.ContainsFunc(doubt.Scenarios, tooLong) {
			lines = append(lines, doubt.Text+".")
			continue
		}
		c.app.say("%-10s%s:\n  %s", heading, doubt.Text, strings.Join(doubt.Scenarios, "\n  "))
		heading = ""
	}
	if more := len(e.Doubts) - screenDoubts; more > 0 {
		lines = append(lines, fmt.Sprintf("There are %d more kinds of doubt.", more))
	}
	if count := len(e.plan.Warnings); count > 0 {
		lines = append(lines, fmt.Sprintf("The inputs gave %d warning(s), which are above and in the report.", count))
	}
	c.item(heading, lines...)
}

// saySeveral has a line for each experiment.
func (c *closing) saySeveral() {
	width := 0
	for _, e := range c.endings {
		width = max(width, len(e.plan.Experiment))
	}
	c.app.say("")
	var doubted []string
	for _, e := range c.endings {
		c.app.say("%-*s  %s", width, e.plan.Experiment, table.Printable(gist(e, max(40, 98-width))))
		scenarios := map[string]bool{}
		for _, doubt := range e.Doubts {
			for _, scenario := range doubt.Scenarios {
				name, _, _ := strings.Cut(scenario, " (")
				scenarios[name] = true
			}
		}
		if len(scenarios) > 0 {
			doubted = append(doubted, fmt.Sprintf("%d of %d in %s", len(scenarios), len(e.plan.Scenarios), e.plan.Experiment))
		}
	}
	if doubted != nil {
		c.item("Distrust", "Scenarios that never settle, or have runs missing or cut short: "+strings.Join(doubted, ", ")+".")
	}
	if dir := c.endings[0].dir; dir != "" {
		c.item("Reports", filepath.Join(filepath.Dir(dir), "NAME", reportFile)+", each beside its figures")
	}
	c.item("The rest", c.command("summary", "NAME")+", or for one report of all: "+c.command("report"))
}

// gist is an experiment's first conclusion, shortened to a width.
func gist(e *ending, width int) string {
	text := noValue
	if e.Tally != "" {
		text = e.Tally
	} else if len(e.Findings) > 0 {
		text = e.Findings[0]
	}
	runes := []rune(text)
	if len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}
