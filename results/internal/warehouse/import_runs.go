package warehouse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// importRuns copies the planned runs that this warehouse lacks, a batch at a time.
func (m *importer) importRuns(ctx context.Context, lineages []*lineage) error {
	var planned store.RunSet
	for _, l := range lineages {
		planned = store.Union(planned, l.runs)
	}
	// A compaction in either warehouse makes a file vanish, and the comparison start again.
	return m.from.WithListing(func(there []*store.Manifest) error {
		return m.into.WithListing(func(here []*store.Manifest) error {
			pass := &importPass{importer: m, lineages: lineages, here: shownAttempts{}, there: shownAttempts{}}
			err := pass.run(ctx, here, there, planned)
			return errors.Join(append(pass.damage, err)...)
		})
	})
}

// An importPass compares one listing of each warehouse.
type importPass struct {
	*importer
	lineages    []*lineage
	here, there shownAttempts

	mu sync.Mutex
	// damage has what was wrong with the batches that could not be copied.
	damage []error
}

func (p *importPass) run(ctx context.Context, here, there []*store.Manifest, planned store.RunSet) error {
	for _, batch := range there {
		if batch.MayHold(planned) {
			if err := p.passOver(p.there.add(p.from, batch, planned.Has)); err != nil {
				return err
			}
		}
	}
	for _, batch := range here {
		if batch.MayHold(planned) {
			if err := p.here.add(p.into, batch, planned.Has); err != nil {
				return err
			}
		}
	}
	maps.DeleteFunc(p.there, func(id string, attempt storedAttempt) bool { return !p.adds(attempt, p.here[id]) })
	copiers, ctx := errgroup.WithContext(ctx)
	copiers.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	for batch, ids := range p.there.byBatch() {
		copiers.Go(func() error { return p.passOver(p.copyBatch(ctx, batch, ids)) })
	}
	return copiers.Wait()
}

// passOver notes an error if it is damage, and returns any other.
func (p *importPass) passOver(err error) error {
	if !store.IsDamage(err) {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.damage = append(p.damage, err)
	return nil
}

// adds reports whether the other warehouse's attempt at a run has anything that the one here lacks.
// A failure never takes the place of a result, whatever its generation.
func (p *importPass) adds(there, here storedAttempt) bool {
	switch {
	case here.batch == nil:
		return true
	case there.ok() != here.ok():
		return there.ok()
	case here.isExtracted() && !there.isExtracted():
		return true
	case !there.ok():
		return there.rank().failedAt > here.rank().failedAt
	}
	return there.generation() > here.generation() || len(p.recordsOf(there, here)) > len(here.records())
}

// recordsOf names the records that either attempt has, as they are called here.
func (p *importPass) recordsOf(there, here storedAttempt) []string {
	records := here.records()
	for _, record := range there.records() {
		records = append(records, p.recordName(record))
	}
	slices.Sort(records)
	return slices.Compact(records)
}

// generationOf is that of a run's copy, which must not rank below the attempt here.
func (p *importPass) generationOf(id string) int {
	if p.here[id].batch == nil {
		return p.there[id].generation()
	}
	return max(p.there[id].generation(), p.here[id].generation())
}

// staysFromHere reports whether a run's copy takes a record from the attempt here. It does if the other attempt lacks
// the record, or has it only as an extract does.
func (p *importPass) staysFromHere(id, record string) bool {
	there := p.there[id]
	isThere := slices.ContainsFunc(there.records(), func(name string) bool { return p.recordName(name) == record })
	return slices.Contains(p.here[id].records(), record) && (!isThere || there.isExtracted())
}

// tableName matches the name of any table that a batch can have. It becomes the name of a file.
var tableName = lazy.Regexp(`^[a-z_][a-z0-9_]*$`)

// copyBatch commits here some runs of one of the other warehouse's batches.
func (p *importPass) copyBatch(ctx context.Context, batch *store.Manifest, ids []string) error {
	wanted := func(id string) bool { return p.there[id].isIn(batch) }
	tables := p.stayingRecords(ids, wanted)
	for name := range batch.Tables {
		e := p.from.excerptOf(batch, name, wanted)
		switch name {
		case schema.RunsTable:
			e.edit = p.editRuns
		case schema.SeriesTable, schema.FilesTable:
		default:
			e, name = p.asRecord(e), p.recordName(name)
		}
		if !tableName().MatchString(name) {
			return fmt.Errorf("the batch %s of %s has a table with the impossible name %q", batch.ID, p.from.Path(), name)
		}
		tables[name] = append(tables[name], e)
	}
	generations := map[int][]string{}
	for _, id := range ids {
		generations[p.generationOf(id)] = append(generations[p.generationOf(id)], id)
	}
	manifest := &store.Manifest{Study: batch.Study}
	for _, l := range p.lineages {
		if l.Name == batch.Experiment {
			manifest.Experiment = l.NameHere
		}
	}
	manifest.SetRuns(generations)
	err := p.into.Store.Commit(manifest, func(copied *store.Batch) error {
		if err := copyTables(ctx, copied, tables); err != nil {
			return err
		}
		return p.into.copyKept(p.from, batch, wanted)
	})
	if err == nil {
		p.count(manifest.RunSet())
	}
	return err
}

// stayingRecords returns, by table, the excerpts of this warehouse's records that the copies of some runs must have too.
// Views show one attempt at a run, so they would otherwise lose those rows.
func (p *importPass) stayingRecords(ids []string, wanted func(string) bool) map[string][]excerpt {
	tables := map[string][]excerpt{}
	for _, id := range ids {
		for _, record := range p.here[id].records() {
			batch := p.here[id].batch.manifest
			_, isStored := batch.Tables[record]
			isListed := slices.ContainsFunc(tables[record], func(e excerpt) bool { return e.batch == batch })
			if isStored && !isListed && p.staysFromHere(id, record) {
				tables[record] = append(tables[record], p.into.excerptOf(batch, record, func(id string) bool {
					return wanted(id) && p.here[id].isIn(batch) && p.staysFromHere(id, record)
				}))
			}
		}
	}
	return tables
}

// asRecord gives the excerpt of a record the names that its columns have here, and leaves out the runs that have it from here.
func (p *importPass) asRecord(e excerpt) excerpt {
	wanted, record := e.wanted, p.recordName(e.table)
	e.wanted = func(id string) bool { return wanted(id) && (p.here[id].batch == nil || !p.staysFromHere(id, record)) }
	e.fields = slices.Clone(e.fields)
	for i, field := range e.fields {
		e.fields[i].Name = p.columnName(e.table, field)
	}
	e.edit = func(table columnar.Table) columnar.Table {
		for _, column := range table {
			column.Name = p.columnName(e.table, column.Field)
		}
		return table
	}
	return e
}

func (p *importPass) editRuns(runs columnar.Table) columnar.Table {
	for row, id := range runs.Column("run_id").Texts {
		setRank(runs, row, p.generationOf(id), p.recordsOf(p.there[id], p.here[id]))
	}
	return runs
}

func (p *importPass) count(copied store.RunSet) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.lineages {
		l.Runs += len(copied.Within(l.runs))
	}
}
