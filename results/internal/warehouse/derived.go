package warehouse

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

// Derived is an analyser's tables, by name. The views read the columns that schema.DerivedFields lists, and any other
// is only stored. A column that has a metric's value for each run is named "metric_" and the metric.
type Derived map[string][]Column

// A Column holds its cells in Texts if its Kind is text, and otherwise in Numbers. NaN and "" are NULL.
type Column struct {
	Name    string
	Kind    simcore.Kind
	Numbers []float64
	Texts   []string
}

// DerivedDir is the folder for the tables that an analyser of that version derives from these outcomes. Its name
// changes with the plan, with the attempt shown of any run and with the version, so stale tables are never found.
func (o *Outcomes) DerivedDir(version string) (dir string, stored bool, _ error) {
	digest, err := plans.Digest(o.plan)
	if err != nil {
		return "", false, err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %q ", digest, version)
	for _, attempt := range o.attempts {
		id := "-"
		if attempt.batch != nil {
			id = attempt.rank().attemptID
		}
		_, _ = io.WriteString(hash, id) // A hash never fails.
	}
	dir = o.warehouse.Path("derived", o.plan.Experiment, hex.EncodeToString(hash.Sum(nil)[:12]))
	return dir, isSound(dir), nil
}

func isSound(dir string) bool { return store.VerifyFolder(dir) == nil }

// Derived returns the stored tables of that version, or nil. It leaves each column's Kind unset, which the analyser knows.
// Tables can be derived again, so those that cannot be read count as absent.
func (o *Outcomes) Derived(version string) Derived {
	dir, stored, _ := o.DerivedDir(version)
	files := store.Glob(dir, "*.parquet")
	if !stored || files == nil {
		return nil
	}
	derived := Derived{}
	for _, file := range files {
		table, err := columnar.ReadFile(file)
		if err != nil {
			return nil
		}
		name := strings.TrimSuffix(filepath.Base(file), ".parquet")
		for _, column := range table {
			derived[name] = append(derived[name], Column{Name: column.Name, Numbers: column.Numbers, Texts: column.Texts})
		}
	}
	return derived
}

// KeepDerived stores an analyser's tables of these outcomes, in place of the experiment's earlier ones.
func (o *Outcomes) KeepDerived(version string, derived Derived) error {
	dir, stored, err := o.DerivedDir(version)
	if err != nil || stored {
		return err
	}
	parent := filepath.Dir(dir)
	temporary := store.Temporary(parent)
	defer os.RemoveAll(temporary)
	if err := WriteDerived(temporary, derived); err != nil {
		return err
	}
	// Another sweep may have stored the same tables meanwhile, and damaged ones must make way.
	err = os.Rename(temporary, dir)
	if err != nil && !isSound(dir) {
		err = cmp.Or(store.Discard(dir), os.Rename(temporary, dir))
	}
	if err != nil && !isSound(dir) {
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

// WriteDerived makes a folder with a Parquet file for each table, and their checksums.
func WriteDerived(dir string, derived Derived) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, columns := range derived {
		var whole columnar.Table
		for _, c := range columns {
			whole = append(whole, &columnar.Column{Field: schema.Of(c.Name, c.Kind), Numbers: c.Numbers, Texts: c.Texts})
		}
		addRow := func(group columnar.Table, row int) error {
			for i, column := range whole {
				if column.Type == columnar.Varchar {
					group[i].Texts = append(group[i].Texts, column.Texts[row])
				} else {
					group[i].Numbers = append(group[i].Numbers, column.Numbers[row])
				}
			}
			return nil
		}
		_, err := columnar.WriteFile(filepath.Join(dir, name+".parquet"), whole.Fields(), inGroups(whole.Fields(), whole.Len(), addRow))
		if err != nil {
			return err
		}
	}
	return store.WriteChecksums(dir)
}
