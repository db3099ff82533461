package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

func (a *app) plotCommand() *cobra.Command {
	var specPath, output, metric string
	var where []string
	var figure analysis.Figure
	command := &cobra.Command{
		Use:   "plot [EXPERIMENT]",
		Short: "Redraw figures from stored results, or draw a metric or a query",
		Long: "Redraw the figures of one experiment, or of all, without simulating. With --metric, draw one figure\n" +
			"of an experiment that its spec does not declare. With --query, draw the rows of any SQL.",
		Example: `  gridsweep plot replay
  gridsweep plot --spec mine.toml
  gridsweep plot replay --metric mean_wait --x policy --where load=0.7 --width one-column --style greyscale
  gridsweep plot --query "from replay_summary where metric = 'mean_wait'" --x load --group policy --scale log`,
		Args: needs(0, 1, "at most one experiment"), ValidArgsFunction: a.completeExperiments,
	}
	flags := command.Flags()
	flags.StringVar(&specPath, "spec", "", "take figures and warm-up from this `file`, not from the stored spec")
	flags.StringVar(&figure.Query.SQL, "query", "", "draw the rows of this `SQL`")
	flags.StringVar(&metric, "metric", "", "draw the metric of this `name`; --x and --group then name parameters")
	flags.StringArrayVar(&where, "where", nil, "with --metric, keep the scenarios with this level, given as `key=value`; may be repeated")
	flags.StringVarP(&output, "output", "o", "",
		"the figure of --metric or --query, as a `path` to which .png, .svg, .pdf and .csv are added (default: under WAREHOUSE/figures)")
	figureFlags(command, &figure)
	layoutFlags(command, &figure)
	command.MarkFlagsMutuallyExclusive("query", "metric")
	command.MarkFlagsMutuallyExclusive("query", "where")
	command.MarkFlagsMutuallyExclusive("spec", "metric")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		warehouse, err := a.openWarehouse()
		if err != nil {
			return err
		}
		if flags.Changed("query") {
			if len(args) > 0 || specPath != "" {
				return invalid.Errorf("--query names its own views, and goes with no experiment or --spec")
			}
			return a.plotQuery(ctx, warehouse, figure, output)
		}
		err = checkPlotFlags(flags)
		switch {
		case err != nil:
			return err
		case flags.Changed("metric"):
			return a.withOne(ctx, args, func(e *analysis.Experiment) error {
				chosen, err := report.Figure(e, figure, metric, where)
				if err != nil {
					return badInput(err)
				}
				return a.plotOne(ctx, e, chosen, output)
			})
		}
		return a.plot(ctx, warehouse, args, specPath, figure)
	})
	return command
}

// checkPlotFlags refuses those that would do nothing without --query.
func checkPlotFlags(flags *pflag.FlagSet) (err error) {
	always := []string{"spec", "warehouse", "width", "height", "style", "legend", "no-footer"}
	ofMetric := []string{"metric", "where", "output", "kind", "scale", "x-scale", "x", "group", "free-y", "title", "note", "columns"}
	flags.Visit(func(flag *pflag.Flag) {
		switch {
		case slices.Contains(always, flag.Name):
		case !slices.Contains(ofMetric, flag.Name):
			err = invalid.Errorf("--%s goes with --query", flag.Name)
		case !flags.Changed("metric"):
			err = invalid.Errorf("--%s goes with --metric or --query; an experiment's other figures are declared in its spec", flag.Name)
		}
	})
	return err
}

// figureFlags adds the flags that describe a query's figure.
func figureFlags(command *cobra.Command, figure *analysis.Figure) {
	flags := command.Flags()
	scales := []string{"linear", "log"}
	choiceFlag(command, &figure.Kind, "kind", "the kind of figure", figure.Query.Kinds())
	choiceFlag(command, &figure.Scale, "scale", "the y axis", scales)
	choiceFlag(command, &figure.XScale, "x-scale", "the x axis", scales)
	flags.StringVar(&figure.X, "x", "", "the `column` along the x axis (default: the first)")
	flags.StringVar(&figure.Query.Y, "y", "", "the `column` along the y axis (default: mean, or the next number)")
	flags.StringVar(&figure.Query.Low, "low", "", "the `column` of intervals' lower ends (default: ci_low, beside mean)")
	flags.StringVar(&figure.Query.High, "high", "", "the `column` of intervals' upper ends (default: ci_high, beside mean)")
	flags.StringVar(&figure.Query.Value, "value", "", "the `column` that colours a heat map")
	flags.StringVar(&figure.Query.XEnd, "x-end", "", "the `column` of rectangles' right edges")
	flags.StringVar(&figure.Query.YEnd, "y-end", "", "the `column` of rectangles' top edges")
	flags.StringVar(&figure.Group, "group", "", "a `column` to give each value of a colour")
	flags.StringVar(&figure.Query.Facet, "facet", "", "a `column` to give each value of a panel")
	flags.BoolVar(&figure.FreeY, "free-y", false, "give each panel its own y axis")
	flags.StringVar(&figure.Title, "title", "", "`text` above the figure")
	flags.StringVar(&figure.Note, "note", "", "`text` below the figure")
	flags.StringVar(&figure.Query.XLabel, "x-label", "", "`text` for the x axis")
	flags.StringVar(&figure.Query.YLabel, "y-label", "", "`text` for the y axis")
	countFlag(command, &figure.Columns, "columns", 10, "panels in a row")
	flags.BoolVar(&figure.EqualAxes, "equal-axes", false, "make a unit as long on both axes")
	flags.StringVar(&figure.Query.Band, "band", "", "`text` for the range from the column band_low to band_high, which is shaded")
}

// layoutFlags adds the flags that fit any figure to a page.
func layoutFlags(command *cobra.Command, figure *analysis.Figure) {
	flags := command.Flags()
	choiceFlag(command, &figure.Style, "style", "how groups are told apart", figure.Styles())
	choiceFlag(command, &figure.Legend, "legend", "where the legend is", figure.LegendPlaces())
	flags.BoolVar(&figure.NoFooter, "no-footer", false, "leave out the text under the panels")
	flags.Func("height", "the figure's height in `inches`", func(text string) (err error) {
		figure.Height, err = strconv.ParseFloat(text, 64)
		if err != nil || !spec.Heights.Contains(figure.Height) {
			return fmt.Errorf("it must be inches %s", spec.Heights)
		}
		return nil
	})
	flags.Func("width", "one-column, two-column, or `inches`", func(text string) error {
		figure.Width = spec.PaperWidths[text]
		if figure.Width == 0 {
			figure.Width, _ = strconv.ParseFloat(text, 64) // What is no number is 0, and so out of range.
		}
		if !spec.Widths.Contains(figure.Width) {
			return fmt.Errorf("it must be one-column, two-column, or inches %s", spec.Widths)
		}
		return nil
	})
}

func (a *app) plotQuery(ctx context.Context, warehouse *results.Warehouse, figure analysis.Figure, output string) (err error) {
	figure.Query.SQL, err = a.queryText(figure.Query.SQL)
	if err != nil {
		return err
	}
	rendering, err := figure.RenderQuery(ctx, warehouse, analysis.Analyser())
	if err != nil {
		return err
	}
	return a.writeFigure(rendering, cmp.Or(output, filepath.Join(warehouse.Dir(), "figures", "query")))
}

// plotOne writes into the folder "chosen", so that it never replaces a figure of the spec.
func (a *app) plotOne(ctx context.Context, e *analysis.Experiment, figure analysis.Figure, output string) error {
	rendering, err := e.Render(ctx, figure)
	if err != nil {
		return err
	}
	return a.writeFigure(rendering, cmp.Or(output, filepath.Join(e.Dir(), "chosen", figure.Name)))
}

func (a *app) writeFigure(rendering *analysis.Rendering, stem string) error {
	extension := filepath.Ext(stem)
	if slices.Contains([]string{".png", ".svg", ".pdf", ".csv"}, strings.ToLower(extension)) {
		stem = strings.TrimSuffix(stem, extension)
	}
	a.warn(rendering.Warnings...)
	if err := rendering.Write(stem); err != nil {
		return err
	}
	a.say("the figure is %s.png, .svg, .pdf and .csv", stem)
	if footer := rendering.OmittedFooter(); footer != "" {
		a.say("for its caption: %s", footer)
	}
	return nil
}

// plot redraws the named experiments, or all. With a spec it takes the analysis from that, and by default the name.
func (a *app) plot(ctx context.Context, warehouse *results.Warehouse, names []string, specPath string, layout analysis.Figure) error {
	var other *spec.Spec
	if specPath != "" {
		specs, err := a.runner(warehouse).Load([]string{specPath}, spec.Overrides{SkipFiles: true})
		if err != nil {
			return badInput(err)
		}
		other = specs[0]
		if len(names) == 0 {
			names = []string{other.Name}
		}
	}
	versions, err := experimentsNamed(warehouse, names...)
	if err != nil {
		return err
	}
	var failures []error
	for _, version := range versions {
		plan, err := warehouse.LoadPlan(version)
		if err == nil && other != nil {
			err = takeAnalysis(plan, other, specPath)
		}
		if err == nil {
			err = report.Read(ctx, warehouse, plan, a.studies, func(e *analysis.Experiment) error { return a.redraw(ctx, e, layout) })
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// takeAnalysis gives a plan the analysis that another spec declares. A search or a study of sensitivity stays as it
// was run, with its own figures: only the plan knows which of its scenarios are the winners, or form the design.
func takeAnalysis(plan *results.Plan, other *spec.Spec, specPath string) error {
	if other.Description.Name != plan.Study {
		return invalid.Errorf("%s is for the study %s, and %s ran %s", specPath, other.Description.Name, plan.Experiment, plan.Study)
	}
	plan.Spec = experiment.SpliceAnalysis(plan.Spec, other.Text)
	settings := other.Analysis
	if plan.Question == "" {
		return settings.ApplyTo(plan)
	}
	stored, err := analysis.SettingsOf(plan)
	if err != nil {
		return err
	}
	settings.Search = stored.Search
	settings.Sensitivity = stored.Sensitivity
	settings.Figures = slices.Clone(settings.Figures)
	for _, figure := range stored.Figures {
		isOfQuestion := strings.HasPrefix(figure.Name, string(plan.Question)+"_")
		hasItsName := func(f analysis.Figure) bool { return strings.EqualFold(f.Name, figure.Name) }
		if isOfQuestion && !slices.ContainsFunc(settings.Figures, hasItsName) {
			settings.Figures = append(settings.Figures, figure)
		}
	}
	return settings.ApplyTo(plan)
}

// redraw gives every figure whatever size, style, legend and footer the layout sets.
func (a *app) redraw(ctx context.Context, e *analysis.Experiment, layout analysis.Figure) error {
	for i := range e.Figures {
		f := &e.Figures[i]
		f.Width = cmp.Or(layout.Width, f.Width)
		f.Height = cmp.Or(layout.Height, f.Height)
		f.Style = cmp.Or(layout.Style, f.Style)
		f.Legend = cmp.Or(layout.Legend, f.Legend)
		f.NoFooter = layout.NoFooter || f.NoFooter
	}
	section, err := report.Publish(ctx, e)
	if section == nil {
		return err
	}
	a.warn(section.Omissions...)
	if names := section.FigureNames(); names != "" {
		a.say("%s: figures are in %s, as png, svg, pdf and csv: %s", e.Plan.Experiment, e.Dir(), names)
	}
	return err
}
