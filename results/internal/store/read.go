package store

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
)

// Verify returns a *Damage unless a batch's table is as its manifest says. A batch that has no such table passes.
// If keys are given, it need vouch only for the rows that have one of them.
func (s *Store) Verify(batch *Manifest, table string, keys ...string) error {
	described, has := batch.Tables[table]
	if batch.Damage != nil || !has || keys != nil && !described.MayHave(keys) {
		return batch.Damage
	}
	return verifyFile(s.TablePath(batch.ID, table), described, keys)
}

// Unsound reports whether any table of a batch fails Verify.
func (s *Store) Unsound(batch *Manifest) bool {
	for table := range batch.Tables {
		if s.Verify(batch, table) != nil {
			return true
		}
	}
	return false
}

// verifyFile compares a file with its description, which for a plan's file gives no size.
func verifyFile(path string, described TableFile, keys []string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case described.Bytes != 0 && info.Size() != described.Bytes:
		err = fmt.Errorf("it has %d bytes, not %d", info.Size(), described.Bytes)
	case described.Parts != nil && keys != nil:
		err = verifyParts(path, described.Parts, keys)
	default:
		err = verifyChecksum(path, described.Checksum)
	}
	return Damaged(path, err)
}

// A Reader reads a table that has been verified. Its errors name the file as damaged.
type Reader struct {
	path string
	file *columnar.Reader
	// rowGroups has those of each group.
	rowGroups [][]int
}

// Open verifies a table of a batch and opens it. The caller must Close it.
func (s *Store) Open(batch *Manifest, table string) (*Reader, error) {
	if batch.Damage != nil {
		return nil, batch.Damage
	}
	return OpenFile(s.TablePath(batch.ID, table), batch.Tables[table])
}

// Reopen is Open for a table that the caller has just had open, and does not read it through again.
func (s *Store) Reopen(batch *Manifest, table string) (*Reader, error) {
	return openVerified(s.TablePath(batch.ID, table), batch.Tables[table])
}

// OpenFile is Open for a Parquet file outside the batches.
func OpenFile(path string, described TableFile) (*Reader, error) {
	if err := verifyFile(path, described, nil); err != nil {
		return nil, err
	}
	return openVerified(path, described)
}

func openVerified(path string, described TableFile) (*Reader, error) {
	file, err := columnar.Open(path)
	if err != nil {
		return nil, Damaged(path, err)
	}
	if err := file.Expect(described.Fields, described.Rows); err != nil {
		_ = file.Close() // It was only read.
		return nil, Damaged(path, err)
	}
	return &Reader{path: path, file: file, rowGroups: described.rowGroups(file.Groups())}, nil
}

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

// Groups is the number of tables that were written to the file.
func (r *Reader) Groups() int { return len(r.rowGroups) }

// Group reads one of them: the named columns that the file has, or all if none is named.
// From a divided file the rows come in the order of their keys.
func (r *Reader) Group(group int, names ...string) (columnar.Table, error) {
	table, err := r.file.Read(r.rowGroups[group], names...)
	return table, Damaged(r.path, err)
}

// All is Group for the whole file.
func (r *Reader) All(names ...string) (columnar.Table, error) {
	table, err := r.file.All(names...)
	return table, Damaged(r.path, err)
}

// ErrText says that a file is as it was written, and that DuckDB refuses it all the same.
var ErrText = errors.New("it has text that is not UTF-8")

// CheckText returns a *Damage with the cause ErrText unless every cell of text in these columns is UTF-8.
func (r *Reader) CheckText(fields []columnar.Field) error {
	for _, field := range fields {
		for group := 0; field.Type == columnar.Varchar && group < r.Groups(); group++ {
			table, err := r.Group(group, field.Name)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(table[0].Texts, func(text string) bool { return !utf8.ValidString(text) }) {
				return Damaged(r.path, ErrText)
			}
		}
	}
	return nil
}

// ReadTable reads the named columns of a batch's table.
func (s *Store) ReadTable(batch *Manifest, table string, names ...string) (columnar.Table, error) {
	file, err := s.Open(batch, table)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.All(names...)
}
