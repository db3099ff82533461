package warehouse

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

const (
	// PseudonymPrefix begins a text that stands in for one that is withheld.
	PseudonymPrefix = "withheld-"
	// extractedPrefix begins the id of an extracted attempt. It sorts after every other id, so the original
	// is shown wherever the two meet.
	extractedPrefix = "packed-"
	// withheldError replaces a failed run's error, which can quote an input, a path or the environment.
	withheldError = "the run failed; a pack leaves out the message"
)

func (a storedAttempt) isExtracted() bool {
	return strings.HasPrefix(a.rank().attemptID, extractedPrefix)
}

// A Disclosure says how much of what runs have stored may go into an extract.
type Disclosure struct {
	// KeptFiles admits the files that the runs keep.
	KeptFiles bool
	// Name reports whether a metric or text that only the runs have named may go in.
	Name func(name string) bool
	// Text returns what stands for a cell of text in a record, or for a command's text.
	Text func(cell string) string
}

// Extract stores a plan in an empty warehouse, with the shown attempt at each of its runs and nothing of any other run.
//
// The plan may differ from the stored one in all but its runs' ids. Runs are shared, and what they say of their parameters
// and files may be another experiment's spelling, so that is written anew from the plan. Hosts and errors are left out.
func (w *Warehouse) Extract(ctx context.Context, plan *plans.Plan, into *Warehouse, disclosure Disclosure) error {
	if _, err := into.SavePlan(plan); err != nil {
		return err
	}
	// A compaction elsewhere makes the reading start again.
	done := map[string]bool{}
	return w.Read(plan, func(outcomes *Outcomes) error {
		x := newExtraction(outcomes, plan, disclosure)
		for _, batch := range x.batches() {
			wanted := func(id string) bool { return x.shown[id].isIn(batch) && !done[id] }
			ids := slices.DeleteFunc(slices.Clone(x.runs[batch]), func(id string) bool { return done[id] })
			if err := x.copyBatch(ctx, into, batch, ids, wanted); err != nil {
				return err
			}
			for _, id := range ids {
				done[id] = true
			}
		}
		return nil
	})
}

// An extraction is one reading of the runs to extract.
type extraction struct {
	Disclosure
	from  *Warehouse
	plan  *plans.Plan
	shown shownAttempts
	runs  map[*store.Manifest][]string
	// scenarios has the first scenario of each run.
	scenarios map[string]int
	// columns has the stored names of the metrics and texts that go in.
	columns map[string]bool
}

func newExtraction(outcomes *Outcomes, plan *plans.Plan, disclosure Disclosure) *extraction {
	x := &extraction{
		Disclosure: disclosure, from: outcomes.warehouse, plan: plan,
		shown: shownAttempts{}, scenarios: map[string]int{}, columns: map[string]bool{},
	}
	for s, scenario := range slices.Backward(plan.Scenarios) {
		for r, run := range scenario.Runs {
			if attempt := outcomes.Run(s, r).attempt; attempt.batch != nil {
				x.shown[run.ID], x.scenarios[run.ID] = attempt, s
			}
		}
	}
	x.runs = x.shown.byBatch()
	for _, metric := range outcomes.plan.Metrics {
		x.columns[schema.MetricPrefix+metric.Name] = plan.MetricIndex(metric.Name) >= 0 || x.Name(metric.Name)
	}
	for _, name := range outcomes.plan.Texts {
		x.columns[schema.TextPrefix+name] = x.Name(name)
	}
	return x
}

// batches lists in order those that have runs to extract.
func (x *extraction) batches() []*store.Manifest {
	return slices.SortedFunc(maps.Keys(x.runs), func(a, b *store.Manifest) int { return strings.Compare(a.ID, b.ID) })
}

// asksFor reports whether the plan has a record. A run may have others, for other experiments.
func (x *extraction) asksFor(record string) bool {
	return slices.ContainsFunc(x.plan.Records, func(r plans.PlanRecord) bool { return r.Name == record })
}

func (x *extraction) copyBatch(ctx context.Context, into *Warehouse, batch *store.Manifest, ids []string, wanted func(string) bool) error {
	if len(ids) == 0 {
		return nil
	}
	tables := map[string][]excerpt{}
	for name := range batch.Tables {
		e := x.from.excerptOf(batch, name, wanted)
		var edit func(columnar.Table) columnar.Table
		switch {
		case name == schema.RunsTable:
			edit = x.editRuns
			e.fields = slices.DeleteFunc(slices.Clone(e.fields), func(f columnar.Field) bool {
				return !x.columns[f.Name] && !slices.Contains(schema.RunFields, f)
			})
		case name == schema.SeriesTable:
			edit = x.editSeries
		case name == schema.FilesTable && x.KeptFiles:
			edit = func(files columnar.Table) columnar.Table { return files }
		case x.asksFor(name):
			edit = x.editRecord
		default:
			continue
		}
		e.edit = func(table columnar.Table) columnar.Table {
			rewrite(table.Column("attempt_id"), func(id string) string {
				return extractedPrefix + strings.TrimPrefix(id, extractedPrefix)
			})
			return edit(table)
		}
		tables[name] = []excerpt{e}
	}
	manifest := &store.Manifest{Study: x.plan.Study, Experiment: x.plan.Experiment}
	manifest.SetRuns(map[int][]string{0: ids})
	return into.Store.Commit(manifest, func(copied *store.Batch) error {
		if err := copyTables(ctx, copied, tables); err != nil || !x.KeptFiles {
			return err
		}
		return into.copyKept(x.from, batch, wanted)
	})
}

// rewrite replaces each text of a column that is not NULL.
func rewrite(column *columnar.Column, replace func(string) string) {
	for row, text := range column.Texts {
		if text != "" {
			column.Texts[row] = replace(text)
		}
	}
}

func (x *extraction) editSeries(series columnar.Table) columnar.Table {
	return filtered(series, "metric", func(name string) bool { return x.columns[schema.MetricPrefix+name] })
}

func (x *extraction) editRecord(record columnar.Table) columnar.Table {
	for _, column := range record[len(schema.KeyFields):] {
		rewrite(column, x.Text)
	}
	return record
}

func (x *extraction) editRuns(runs columnar.Table) columnar.Table {
	clear(runs.Column("host").Texts)
	rewrite(runs.Column("error"), func(string) string { return withheldError })
	for _, column := range runs {
		if x.columns[column.Name] {
			rewrite(column, x.Text)
		}
	}
	type described struct{ params, hashes string }
	byScenario := map[int]described{}
	params, hashes := runs.Column("params").Texts, runs.Column("input_hashes").Texts
	for row, id := range runs.Column("run_id").Texts {
		setRank(runs, row, 0, slices.DeleteFunc(x.shown[id].records(), func(name string) bool { return !x.asksFor(name) }))
		s := x.scenarios[id]
		if byScenario[s].params == "" {
			byScenario[s] = described{x.respellParams(params[row], s), x.respellHashes(hashes[row])}
		}
		params[row], hashes[row] = byScenario[s].params, byScenario[s].hashes
	}
	return runs
}

// respellParams gives a run's parameters as a scenario of the plan spells them. Those that the run did not read stay null.
func (x *extraction) respellParams(stored string, scenario int) string {
	var old map[string]json.RawMessage
	if json.Unmarshal([]byte(stored), &old) != nil {
		return ""
	}
	params := map[string]json.RawMessage{}
	for p, param := range x.plan.Params {
		value := x.plan.Scenarios[scenario].Values[p]
		switch {
		case old[param.Name] == nil:
		case string(old[param.Name]) == "null" || !value.IsSet():
			params[param.Name] = nil
		case param.Kind == simcore.KindText || param.Kind == simcore.KindFile:
			params[param.Name] = json.RawMessage(simcore.Data(value.String()).String())
		default:
			params[param.Name] = json.RawMessage(value.String())
		}
	}
	return simcore.Data(params).String()
}

// respellHashes lists a run's files under the plan's names for them.
func (x *extraction) respellHashes(stored string) string {
	var old map[string]string
	if json.Unmarshal([]byte(stored), &old) != nil {
		return ""
	}
	hashes := map[string]string{}
	for name, sum := range old {
		if x.plan.ParamIndex(name) >= 0 {
			hashes[name] = sum
		} else if i := slices.IndexFunc(x.plan.Files, func(file plans.PlanFile) bool { return file.SHA256 == sum }); i >= 0 {
			hashes[x.plan.Files[i].Path] = sum
		}
	}
	return simcore.Data(hashes).String()
}
