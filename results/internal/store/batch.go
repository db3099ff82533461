package store

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
)

// A Batch is being written. No reader sees it until Commit returns.
type Batch struct {
	store    Store
	manifest Manifest
}

// Commit makes a batch of what fill writes, or nothing if any step fails.
//
// The manifest exists as a pending file before any data does. Whoever removes
// that file aborts the batch for certain, because the rename then fails.
func (s Store) Commit(study string, replaces []string, fill func(*Batch) error) error {
	b := &Batch{store: s, manifest: Manifest{ID: NewID(), Study: study, Tables: map[string]TableFile{}, Replaces: replaces}}
	if err := os.MkdirAll(s.manifests(), 0o777); err != nil {
		return err
	}
	pending, err := createNew(s.manifestPath(b.ID(), pendingSuffix))
	if err != nil {
		return err
	}
	var text []byte
	if err = b.write(fill); err == nil {
		text, err = sealed(&b.manifest)
	}
	if err == nil {
		err = publish(pending, s.manifestPath(b.ID(), committedSuffix), text)
	} else {
		_ = pending.Close() // Nothing was written to it.
	}
	if err != nil {
		return errors.Join(err, s.discard(b.ID()))
	}
	return SyncDir(s.manifests())
}

func (b *Batch) write(fill func(*Batch) error) error {
	dir := filepath.Join(b.store.batches(), b.ID())
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := fill(b); err != nil {
		return err
	}
	return errors.Join(SyncDir(dir), SyncDir(b.store.batches()), SyncDir(b.store.Dir))
}

// ID is the batch's unique name.
func (b *Batch) ID() string { return b.manifest.ID }

// Table adds a file, with a row group for each table that fill passes to write.
func (b *Batch) Table(name string, fields []columnar.Field, fill func(write func(columnar.Table) error) error) error {
	path := b.store.TablePath(b.ID(), name)
	rows, err := columnar.WriteFile(path, fields, fill)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	b.manifest.Tables[name] = TableFile{Rows: rows, Bytes: info.Size(), Fields: fields}
	return nil
}
