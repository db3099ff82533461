package results

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

// Derived files can be replaced, so unlike stored runs their columns may change with Analyser.Version.
const (
	scenariosFile = "scenarios.parquet"
	estimatesFile = "estimates.parquet"
	steadyFile    = "steady.parquet"
	claimsFile    = "claims.parquet"
)

var (
	scenarioFields = []columnar.Field{
		field("scenario", columnar.Bigint), field("n_failed", columnar.Bigint), field("n_planned", columnar.Bigint),
		field("warmup_end", columnar.Double), field("settled", columnar.Boolean),
		field("warmup_method", columnar.Varchar), field("warmup_note", columnar.Varchar), field("warmup_reason", columnar.Varchar),
	}
	estimateFields = []columnar.Field{
		field("metric", columnar.Varchar), field("scenario", columnar.Bigint), field("has_series", columnar.Boolean),
		field("mean", columnar.Double), field("ci_low", columnar.Double), field("ci_high", columnar.Double), field("n", columnar.Bigint),
		field("warmup_end", columnar.Double), field("warmup_share", columnar.Double),
		field("warmup_method", columnar.Varchar), field("warmup_note", columnar.Varchar),
	}
	claimFields = []columnar.Field{
		field("experiment", columnar.Varchar), field("claim", columnar.Varchar), field("reading", columnar.Varchar),
		field("statement", columnar.Varchar), field("verdict", columnar.Varchar), field("evidence", columnar.Varchar),
	}
)

func (p *Plan) steadyFields() []columnar.Field {
	return columnar.Union([]columnar.Field{field("run_id", columnar.Varchar)}, p.metricFields())
}

func (o *Outcomes) summaryDir(analyser Analyser) (string, error) {
	key, err := o.summaryKey(analyser)
	return filepath.Join(o.warehouse.dir, "derived", o.plan.Experiment, key), err
}

// KeepSummary stores a summary of these outcomes, in place of the experiment's earlier ones.
func (o *Outcomes) KeepSummary(analyser Analyser, summary *Summary) error {
	dir, err := o.summaryDir(analyser)
	if err != nil || hasSummary(dir) {
		return err
	}
	parent := filepath.Dir(dir)
	temporary := dir + "." + store.NewID() + ".tmp"
	defer os.RemoveAll(temporary)
	if err := writeSummary(temporary, o.plan, summary); err != nil {
		return err
	}
	// Another sweep may have stored the same summary first.
	removeErr := os.RemoveAll(dir)
	renameErr := os.Rename(temporary, dir)
	if err := cmp.Or(removeErr, renameErr); err != nil && !hasSummary(dir) {
		return err
	}
	names, err := store.Names(parent)
	for _, name := range names {
		path := filepath.Join(parent, name)
		if path != dir && (!strings.HasSuffix(name, ".tmp") || store.IdleFor(grace, path)) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

// summaryFiles are those that the summaries of every release have.
func summaryFiles(dir string) (paths []string) {
	for _, name := range []string{scenariosFile, estimatesFile, steadyFile, claimsFile} {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func hasSummary(dir string) bool { return store.VerifyFolder(dir) == nil }

func writeSummary(dir string, plan *Plan, summary *Summary) error {
	err := os.MkdirAll(dir, 0o777)
	write := func(name string, fields []columnar.Field, n int, add func(columnar.Table, int)) {
		if err == nil {
			_, err = columnar.WriteFile(filepath.Join(dir, name), fields, inGroups(fields, n, func(table columnar.Table, i int) error {
				add(table, i)
				return nil
			}))
		}
	}
	write(scenariosFile, scenarioFields, len(plan.Scenarios), func(table columnar.Table, s int) {
		warmup := summary.Scenarios[s].Warmup
		addRow(table).numbers(float64(s), float64(summary.Scenarios[s].Failed), float64(len(plan.Scenarios[s].Runs)), warmup.End).
			value(warmup.Settled).texts(warmup.Method, warmup.Note, warmup.Reason)
	})
	write(estimatesFile, estimateFields, len(plan.Scenarios), func(table columnar.Table, s int) {
		for m, e := range summary.Scenarios[s].Estimates {
			cut := summary.Scenarios[s].Cut(m)
			addRow(table).texts(plan.Metrics[m].Name).numbers(float64(s)).value(simcore.Bool(plan.Metrics[m].Weight != "")).
				numbers(e.Mean, e.Low, e.High, float64(e.N), cut.End, cut.Share).texts(cut.Method, cut.Note)
		}
	})
	write(steadyFile, plan.steadyFields(), len(plan.Scenarios), func(table columnar.Table, s int) {
		for r, run := range plan.Scenarios[s].Runs {
			row := addRow(table).texts(run.ID)
			for _, estimate := range summary.Scenarios[s].Estimates {
				row.numbers(estimate.Values[r])
			}
		}
	})
	write(claimsFile, claimFields, len(summary.Verdicts), func(table columnar.Table, i int) {
		v := summary.Verdicts[i]
		addRow(table).texts(plan.Experiment, v.Claim, v.Reading, v.Statement, v.Verdict, v.Evidence)
	})
	write(optimaFile, optimumFields, len(summary.Optima), func(table columnar.Table, i int) {
		summary.Optima[i].addTo(table, plan.Experiment)
	})
	write(influencesFile, influenceFields, len(summary.Influences), func(table columnar.Table, i int) {
		summary.Influences[i].addTo(table, plan.Experiment)
	})
	if err != nil {
		return err
	}
	return store.SealFolder(dir)
}

func readSummary(dir string, plan *Plan) (*Summary, error) {
	if err := store.VerifyFolder(dir); err != nil {
		return nil, err
	}
	var tables []columnar.Table
	for _, path := range append(summaryFiles(dir), filepath.Join(dir, optimaFile), filepath.Join(dir, influencesFile)) {
		table, err := columnar.ReadFile(path)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	scenarios, estimates, steady := tables[0], tables[1], tables[2]
	claims, optima, influences := tables[3], tables[4], tables[5]
	summary := &Summary{Scenarios: make([]ScenarioSummary, len(plan.Scenarios))}
	firstRun := 0
	for s := range summary.Scenarios {
		scenario := &summary.Scenarios[s]
		runs := len(plan.Scenarios[s].Runs)
		scenario.Failed = int(scenarios.Column("n_failed").Number(s))
		scenario.Warmup = Warmup{
			Method: scenarios.Column("warmup_method").Texts[s], End: scenarios.Column("warmup_end").Number(s),
			Settled: cellValue(scenarios.Column("settled"), s), Note: scenarios.Column("warmup_note").Texts[s],
			Reason: scenarios.Column("warmup_reason").Texts[s],
		}
		for m := range plan.Metrics {
			row := s*len(plan.Metrics) + m
			number := func(name string) float64 { return estimates.Column(name).Number(row) }
			scenario.Cuts = append(scenario.Cuts, Cut{
				Method: estimates.Column("warmup_method").Texts[row], Note: estimates.Column("warmup_note").Texts[row],
				End: number("warmup_end"), Share: number("warmup_share"),
			})
			scenario.Estimates = append(scenario.Estimates, Estimate{
				Mean: number("mean"), Low: number("ci_low"), High: number("ci_high"), N: int(number("n")),
				Values: steady[1+m].Numbers[firstRun : firstRun+runs],
			})
		}
		firstRun += runs
	}
	for row := range claims.Len() {
		text := func(name string) string { return claims.Column(name).Texts[row] }
		summary.Verdicts = append(summary.Verdicts, Verdict{
			Claim: text("claim"), Reading: text("reading"), Statement: text("statement"),
			Verdict: text("verdict"), Evidence: text("evidence"),
		})
	}
	for row := range optima.Len() {
		summary.Optima = append(summary.Optima, readOptimum(optima, row))
	}
	for row := range influences.Len() {
		summary.Influences = append(summary.Influences, readInfluence(influences, row))
	}
	return summary, nil
}
