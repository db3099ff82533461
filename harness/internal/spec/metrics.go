package spec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

const maxOwnMetrics = 200

var metricKeys = []string{"value", "where", "take", "by", "better", "unit", "label"}

// readOwnMetrics gives the replay study the metrics that the spec defines. The command study reads the same table by itself.
func (r *resolver) readOwnMetrics(assignments []Assignment) {
	table := r.root.Get("metrics")
	study, ok := r.Study.(replay.Study)
	if !ok {
		if table != nil && !r.isCommand() {
			r.fail(table, "only the studies replay and command take metrics")
		}
		return
	}
	for i, n := range r.entries(table) {
		if i == maxOwnMetrics {
			r.fail(n, "more than the limit of %d metrics", maxOwnMetrics)
			return
		}
		study.Metrics = append(slices.Clip(study.Metrics), r.ownMetric(n))
		r.check(n, results.CheckStudy(study.Describe()))
	}
	study.Metrics = slices.Concat(study.Metrics, r.classMetricsInUse(assignments))
	r.Study = study
	r.Description = study.Describe()
	r.Metrics = study.Metrics
	if slices.ContainsFunc(r.Metrics, func(m replay.Metric) bool { return len(m.By) > 0 }) {
		r.Records = append(r.Records, replay.BreakdownRecord)
		slices.Sort(r.Records)
	}
}

func (r *resolver) ownMetric(n *tomltree.Node) replay.Metric {
	r.entries(n, metricKeys...)
	m := replay.Metric{
		Name: n.Key, Value: r.formulaText(n.Get("value")), Where: r.formulaText(n.Get("where")),
		Take: strings.ToLower(r.text(n.Get("take"))), By: r.choices(n.Get("by"), "grouping", replay.Groupings()),
		Unit: r.text(n.Get("unit")), Label: r.text(n.Get("label")),
	}
	if better := r.choice(n.Get("better"), "direction", []string{"lower", "higher", "neither"}); better != "neither" {
		m.Better = simcore.Direction(better)
	}
	for _, key := range metricKeys {
		r.Places[m.Blamed(key)] = cmp.Or(n.Get(key), n).Place
	}
	if blamed, ok := errors.AsType[*simcore.ParamError](m.Check()); ok {
		r.check(&tomltree.Node{Place: r.Places[blamed.Param]}, blamed)
	}
	return m
}

// formulaText refuses empty text, which would read as a key that is left out.
func (r *resolver) formulaText(n *tomltree.Node) string {
	text := r.text(n)
	if n != nil && text == "" {
		r.fail(n, "the formula is empty")
	}
	return text
}

// classMetricsInUse returns the ready-made metrics that the spec names outside [metrics], or whose parameters it sets.
func (r *resolver) classMetricsInUse(assignments []Assignment) (used []replay.Metric) {
	words := map[string]bool{}
	addWords(words, r.root)
	set := map[string]bool{}
	for _, n := range r.settings() {
		param, _ := r.declaredAs(n.Key)
		set[param.Name] = true
	}
	for _, a := range assignments {
		param, _ := r.declaredAs(a.Key)
		set[param.Name] = true
	}
	for _, m := range replay.ClassMetrics() {
		isSet := set["short_runtime"] || set["narrow_processors"]
		if (words[m.Name] || isSet) && r.root.Get("metrics").Get(m.Name) == nil {
			used = append(used, replay.Metric{Name: m.Name})
		}
	}
	return used
}

// addWords takes those of all keys and values below a node.
func addWords(words map[string]bool, n *tomltree.Node) {
	for _, w := range word().FindAllString(n.Key+" "+n.Text, -1) {
		words[strings.ToLower(w)] = true
	}
	for _, child := range n.Children {
		addWords(words, child)
	}
}

// metricWords lists the words in the formulas of the spec's metrics.
func (r *resolver) metricWords() (words []string) {
	for _, m := range r.Metrics {
		words = append(words, word().FindAllString(m.Value+" "+m.Where, -1)...)
	}
	return words
}

// readBreakdown reads the key by of a figure, which shows one metric for each user, account or the like.
func (r *resolver) readBreakdown(n *tomltree.Node, metrics []string) (by string) {
	by = r.choice(n.Get("by"), "grouping", replay.Groupings())
	for _, key := range []string{"kind", "x", "baseline", "metrics"} {
		if n.Get(key) != nil {
			r.fail(n.Get(key), "a figure with by takes no %s", key)
		}
	}
	if len(metrics) != 1 {
		r.fail(n, "a figure with by has one metric")
		return by
	}
	if !slices.ContainsFunc(r.Metrics, func(m replay.Metric) bool { return m.Name == metrics[0] && slices.Contains(m.By, by) }) {
		r.fail(n.Get("by"), "%s is not broken down by %s; add by = %[2]q under [metrics.%[1]s]", metrics[0], by)
	}
	return by
}
