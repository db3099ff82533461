package cli

import (
	"errors"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/table"
)

// toBest prints the scenarios that cannot be told from the best, each beside the one with the best mean.
func (c comparing) toBest() error {
	var within []string
	for _, text := range c.within {
		name, err := suggest.Choose("swept parameter", text, sweptNames(c.plan))
		if err != nil {
			return badInput(err)
		}
		within = append(within, name)
	}
	if c.metrics == nil {
		c.inquiry.Metrics = c.inquiry.Metrics[:1]
	}
	direction := analysis.Lowest
	if c.maximise {
		direction = analysis.Highest
	}
	contenders, fields, beaten, err := c.inquiry.Best(direction, within...)
	if err != nil {
		return err
	}
	columns := append(sweptNames(c.plan), "metric", "mean", string(c.measure), "ci_low", "ci_high", "n", "note")
	out := table.NewWriter(c.stdout, *c.format, columns...)
	for _, row := range contenders {
		mean := c.inquiry.Summary.Scenarios[row.Scenario].Estimates[row.Metric].Mean
		out.Row(append(c.levelCells(row.Scenario), c.metricCell(row.Metric), c.number(mean, 4),
			c.number(row.Mean, 4), c.number(row.Low, 4), c.number(row.High, 4), row.N, orNull(row.Caveats()))...)
	}
	if err := out.Close(); err != nil {
		return err
	}
	if len(contenders) == 0 {
		return errors.New("the comparison has no data: no scenario has a value")
	}
	c.say("%s: with %s confidence these include the %s in each of %d group(s); %d others are beaten or have no value. "+
		"Each %s is to the %[3]s mean of its group.",
		c.plan.Experiment, c.percent(), direction, fields, beaten, c.inquiry.Measure)
	return nil
}
