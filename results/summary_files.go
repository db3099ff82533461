package results

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// Derived files can be replaced, so unlike stored runs their columns may change with Analyser.Version.
const (
	scenariosFile = "scenarios.parquet"
	estimatesFile = "estimates.parquet"
	steadyFile    = "steady.parquet"
	claimsFile    = "claims.parquet"
)

func (o *Outcomes) summaryDir(analyser Analyser) (string, error) {
	key, err := o.summaryKey(analyser)
	return filepath.Join(o.warehouse.dir, "derived", o.plan.Experiment, key), err
}

// KeepDerived stores an analyser's tables of these outcomes, in place of the experiment's earlier ones.
func (o *Outcomes) KeepDerived(version string, derived Derived) error {
	dir, err := o.summaryDir(Analyser{Version: version})
	if err != nil || hasSummary(dir) {
		return err
	}
	parent := filepath.Dir(dir)
	temporary := store.Temporary(parent)
	defer os.RemoveAll(temporary)
	if err := writeSummary(temporary, o.plan, derived); err != nil {
		return err
	}
	// Another sweep may have stored the same summary meanwhile, and a damaged one must make way.
	err = os.Rename(temporary, dir)
	if err != nil && !hasSummary(dir) {
		err = cmp.Or(store.Discard(dir), os.Rename(temporary, dir))
	}
	if err != nil && !hasSummary(dir) {
		return err
	}
	names, err := store.Names(parent)
	for _, name := range names {
		if path := filepath.Join(parent, name); path != dir && !strings.HasSuffix(name, ".tmp") {
			err = errors.Join(err, store.Discard(path))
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

func writeSummary(dir string, _ *Plan, derived Derived) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, columns := range derived {
		var whole columnar.Table
		for _, c := range columns {
			whole = append(whole, &columnar.Column{Field: field(c.Name, sqlType(c.Kind)), Numbers: c.Numbers, Texts: c.Texts})
		}
		_, err := columnar.WriteFile(filepath.Join(dir, name+".parquet"), whole.Fields(),
			inGroups(whole.Fields(), whole.Len(), func(group columnar.Table, row int) error {
				for i, column := range whole {
					if column.Type == columnar.Varchar {
						group[i].Texts = append(group[i].Texts, column.Texts[row])
					} else {
						group[i].Numbers = append(group[i].Numbers, column.Numbers[row])
					}
				}
				return nil
			}))
		if err != nil {
			return err
		}
	}
	return store.SealFolder(dir)
}

// readSummary leaves each column's Kind unset: its analyser knows it.
func readSummary(dir string) (Derived, error) {
	if err := store.VerifyFolder(dir); err != nil {
		return nil, err
	}
	files, err := store.Names(dir)
	if err != nil {
		return nil, err
	}
	derived := Derived{}
	for _, file := range files {
		name, isTable := strings.CutSuffix(file, ".parquet")
		if !isTable {
			continue
		}
		table, err := columnar.ReadFile(filepath.Join(dir, file))
		if err != nil {
			return nil, err
		}
		for _, column := range table {
			derived[name] = append(derived[name], Column{Name: column.Name, Numbers: column.Numbers, Texts: column.Texts})
		}
	}
	return derived, nil
}
