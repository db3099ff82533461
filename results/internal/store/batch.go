package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
)

// A Batch is being written. No reader sees it until Commit returns.
type Batch struct {
	store    *Store
	manifest *Manifest
}

// Commit makes a batch of what fill writes, or nothing if any step fails. It gives the manifest its ID and Tables.
//
// The manifest exists as a pending file before any data does. Whoever removes
// that file aborts the batch for certain, because the rename then fails.
func (s *Store) Commit(manifest *Manifest, fill func(*Batch) error) error {
	return s.commit(manifest, pendingSuffix, fill)
}

// Merge is Commit for a batch whose rows are copied from others. It fails if any of those has been deleted meanwhile,
// since it would bring back runs that were removed, perhaps without their kept files.
func (s *Store) Merge(manifest *Manifest, inputs []*Manifest, fill func(*Batch) error) error {
	return s.commit(manifest, mergingSuffix, func(batch *Batch) error {
		if err := fill(batch); err != nil {
			return err
		}
		for _, input := range inputs {
			if s.uncommitted(input.ID) {
				return fmt.Errorf("merge the batch %s: %w", input.ID, fs.ErrNotExist)
			}
		}
		return nil
	})
}

func (s *Store) commit(manifest *Manifest, suffix string, fill func(*Batch) error) error {
	manifest.ID = NewID()
	manifest.Tables = map[string]TableFile{}
	if err := os.MkdirAll(s.manifests(), 0o777); err != nil {
		return err
	}
	pending, err := createNew(s.manifestPath(manifest.ID, suffix))
	if err != nil {
		return err
	}
	text, err := (&Batch{s, manifest}).write(fill)
	if err == nil {
		err = publish(pending, s.manifestPath(manifest.ID, committedSuffix), text)
	} else {
		_ = pending.Close() // Nothing was written to it.
	}
	if err != nil {
		return errors.Join(err, s.discard(manifest.ID))
	}
	if err := SyncDir(s.manifests()); err != nil {
		return err
	}
	// The batch is committed whether or not this succeeds. Without it, a lost manifest only goes unnoticed.
	_ = os.WriteFile(s.WitnessPath(manifest.ID), nil, 0o666)
	return nil
}

// write makes the batch's files durable, and returns the text of its manifest.
func (b *Batch) write(fill func(*Batch) error) ([]byte, error) {
	dir := b.store.batchDir(b.ID())
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if err := fill(b); err != nil {
		return nil, err
	}
	if err := errors.Join(SyncDir(dir), SyncDir(b.store.batches()), SyncDir(b.store.Dir)); err != nil {
		return nil, err
	}
	return EncodeJSON(b.manifest)
}

// ID is the batch's unique name.
func (b *Batch) ID() string { return b.manifest.ID }

// Table adds a file, with a group of rows for each table that fill passes to write.
// A large file of lists is divided into parts by its key.
func (b *Batch) Table(name string, fields []columnar.Field, fill func(write func(columnar.Table) error) error) (err error) {
	path := b.store.TablePath(b.ID(), name)
	file := TableFile{Fields: fields}
	groups := divider{column: columnar.KeyOf(fields)}
	file.Rows, err = columnar.WriteFile(path, fields, func(write func(columnar.Table) error) error {
		groups.write = write
		return fill(func(group columnar.Table) error {
			file.Bins += group.Bins(0)
			return groups.add(group)
		})
	})
	if err == nil && groups.parts != nil {
		file.Parts, err = measureParts(path, groups.parts)
	}
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file.Bytes = info.Size()
	file.Checksum, err = Checksum(path)
	b.manifest.Tables[name] = file
	return err
}
