package columnar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
)

// A Reader reads a Parquet file by row group.
type Reader struct {
	path    string
	parquet *file.Reader
	arrow   *pqarrow.FileReader
}

// Open reads a file's footer. The caller must Close it.
func Open(path string) (*Reader, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{path: path}
	if r.parquet, err = file.NewParquetReader(source); err == nil {
		r.arrow, err = pqarrow.NewFileReader(r.parquet, pqarrow.ArrowReadProperties{BatchSize: 1 << 16}, memory.DefaultAllocator)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("read %s: %w", path, err), source.Close())
	}
	return r, nil
}

// Close releases the file.
func (r *Reader) Close() error { return r.parquet.Close() }

// Groups is the number of row groups.
func (r *Reader) Groups() int { return r.parquet.NumRowGroups() }

// Group reads one row group: the named columns that the file has, or all if none is named.
func (r *Reader) Group(group int, names ...string) (Table, error) {
	return r.read([]int{group}, names)
}

func (r *Reader) read(groups []int, names []string) (table Table, err error) {
	defer func() {
		// The library panics on some damaged pages.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("read %s: %w", r.path, err)
		}
	}()
	var wanted []int
	for i, field := range r.arrow.Manifest.Fields {
		if len(names) == 0 || slices.Contains(names, field.Field.Name) {
			wanted = append(wanted, i)
			table = append(table, &Column{Field: Field{Name: field.Field.Name}})
		}
	}
	for _, group := range groups {
		for i, index := range wanted {
			if err := r.appendChunk(table[i], group, index); err != nil {
				return nil, err
			}
		}
	}
	return table, nil
}

func (r *Reader) appendChunk(column *Column, group, index int) error {
	// Each stored field has one leaf, so a field's index is also its leaf's.
	reader, err := r.arrow.GetFieldReader(context.Background(), index, map[int]bool{index: true}, []int{group})
	if err != nil {
		return err
	}
	defer reader.Release()
	chunks, err := reader.NextBatch(r.parquet.MetaData().RowGroup(group).NumRows())
	if err != nil {
		return err
	}
	defer chunks.Release()
	for _, chunk := range chunks.Chunks() {
		if err := column.appendArrow(chunk); err != nil {
			return err
		}
	}
	return nil
}

// ReadFile reads the named columns of a whole file, or all if none is named.
func ReadFile(path string, names ...string) (Table, error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	groups := make([]int, r.Groups())
	for i := range groups {
		groups[i] = i
	}
	return r.read(groups, names)
}

// CopyAsArrow writes any Parquet file in Arrow's file format.
func CopyAsArrow(ctx context.Context, to io.WriteSeeker, parquetPath string) error {
	r, err := Open(parquetPath)
	if err != nil {
		return err
	}
	defer r.Close()
	records, err := r.arrow.GetRecordReader(ctx, nil, nil)
	if err != nil {
		return err
	}
	defer records.Release()
	writer, err := ipc.NewFileWriter(to, ipc.WithSchema(arrow.NewSchema(records.Schema().Fields(), nil)))
	if err != nil {
		return err
	}
	for records.Next() {
		if err := writer.Write(records.Record()); err != nil {
			return err
		}
	}
	if err := records.Err(); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return writer.Close()
}
