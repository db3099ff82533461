package spec

import (
	"cmp"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// Confidences are the levels that intervals can be asked to have.
var Confidences = simcore.Between(0.5, 0.999999)

func (r *resolver) readStudy(studies []simcore.Study) {
	names := make([]string, len(studies))
	for i, study := range studies {
		names[i] = study.Describe().Name
	}
	if r.root.Get("study") == nil {
		r.entries(r.root, slices.Concat(topKeys, commandKeys)...)
		r.fail(r.root, `the spec names no study; start it with a line such as study = "replay"`)
		return
	}
	if i := slices.Index(names, r.choice(r.root.Get("study"), "study", names)); i >= 0 {
		r.Study, r.Description = studies[i], studies[i].Describe()
	}
	r.topKeys = topKeys
	if r.isCommand() {
		r.topKeys = slices.Concat(topKeys, commandKeys)
	}
}

func (r *resolver) checkTopKeys() {
	for _, entry := range r.root.Children {
		if !slices.Contains(r.topKeys, entry.Key) && slices.Contains(r.paramNames(), entry.Key) {
			r.fail(entry, "%s is a parameter; put it under [fixed] or [sweep]", entry.Key)
		}
	}
	r.entries(r.root, r.topKeys...)
}

func (r *resolver) readSettings(overrides Overrides) {
	name := cmp.Or(r.root.Get("name"), &tomltree.Node{Place: r.Source, Text: defaultName(r.Source)})
	if overrides.Name != "" {
		name = &tomltree.Node{Place: "--name", Text: overrides.Name}
	}
	r.Name = r.text(name)
	if err := results.CheckName(r.Name); err != nil {
		r.fail(name, "%w; choose another with name or --name", err)
	}
	r.text(r.root.Get("description"))
	r.Seed = 1
	if seed := r.root.Get("seed"); seed != nil {
		r.Seed = int64(r.integer(seed, simcore.Range{}))
	}
	if overrides.Seed != nil {
		r.Seed = *overrides.Seed
	}
	r.Replications = cmp.Or(overrides.Replications, r.integer(r.root.Get("replications"), simcore.Between(1, MaxRuns)), 1)
	r.Analysis.Confidence = cmp.Or(overrides.Confidence, r.number(r.root.Get("confidence"), Confidences))
	var records []string
	for _, record := range r.Description.Records {
		records = append(records, record.Name)
	}
	r.Records = r.choices(r.root.Get("record"), "record", records)
	slices.Sort(r.Records)
}

func (r *resolver) readWarmup() {
	table := r.root.Get("warmup")
	if table != nil && table.IsScalar() {
		r.Analysis.Warmup.Method = r.choice(table, "warm-up method", analysis.WarmupMethods())
		if r.Analysis.Warmup.Method == analysis.FixedWarmup {
			r.fail(table, "the fixed method needs a time; write a [warmup] table")
		}
		return
	}
	r.entries(table, "method", "time", "metrics")
	warmup := analysis.Warmup{
		Method:  r.choice(table.Get("method"), "warm-up method", analysis.WarmupMethods()),
		Time:    r.number(table.Get("time"), simcore.Between(0, 1e15)),
		Metrics: r.metrics(table.Get("metrics"), true),
	}
	if time := table.Get("time"); time == nil && warmup.Method == analysis.FixedWarmup {
		r.fail(table, "the fixed method needs a time")
	} else if time != nil {
		warmup.Method = cmp.Or(warmup.Method, analysis.FixedWarmup)
		if warmup.Method != analysis.FixedWarmup {
			r.fail(time, "time goes only with the fixed method")
		}
	}
	r.Analysis.Warmup = warmup
}

// metrics reads a metric's name, or a list of them.
func (r *resolver) metrics(n *tomltree.Node, needSeries bool) []string {
	var names []string
	if r.isCommand() {
		// Only its output can tell a command's metrics.
		for _, item := range n.Items() {
			names = append(names, command.MetricName(r.text(item)))
		}
		return names
	}
	for _, metric := range r.Description.Metrics {
		if metric.Weight != "" || !needSeries {
			names = append(names, metric.Name)
		}
	}
	if needSeries {
		return r.choices(n, "metric with a series", names)
	}
	return r.choices(n, "metric", names)
}
