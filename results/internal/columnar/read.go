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
	parquet *file.Reader
	arrow   *pqarrow.FileReader
	// The levels of the last column of lists are kept for their memory.
	definitions, repetitions []int16
}

// Open reads a file's footer. The caller must Close it.
func Open(path string) (*Reader, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{}
	if err := r.readFooter(source); err != nil {
		return nil, errors.Join(err, source.Close())
	}
	return r, nil
}

func (r *Reader) readFooter(source *os.File) (err error) {
	defer catch(&err)
	r.parquet, err = file.NewParquetReader(source)
	if err != nil {
		return err
	}
	r.arrow, err = pqarrow.NewFileReader(r.parquet, pqarrow.ArrowReadProperties{BatchSize: 1 << 16}, memory.DefaultAllocator)
	return err
}

// catch turns into an error the panic with which the library meets some damaged files.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// Expect returns an error unless the file has these columns and that many rows.
func (r *Reader) Expect(fields []Field, rows int) error {
	for _, field := range fields {
		present := slices.ContainsFunc(r.arrow.Manifest.Fields, func(found pqarrow.SchemaField) bool {
			return found.Field.Name == field.Name && found.Field.Type.ID() == arrowTypes[field.Type].ID()
		})
		if !present {
			return fmt.Errorf("it has no column %s of the type %s", field.Name, field.Type)
		}
	}
	found := 0
	for _, group := range r.parquet.MetaData().RowGroups {
		found += int(group.NumRows)
	}
	if found != rows {
		return fmt.Errorf("it has %d rows, not %d", found, rows)
	}
	return nil
}

// Close releases the file.
func (r *Reader) Close() error { return r.parquet.Close() }

// Groups is the number of row groups.
func (r *Reader) Groups() int { return r.parquet.NumRowGroups() }

// GroupEnds returns where in a file each row group ends, and then where the footer does.
func GroupEnds(path string) (ends []int64, _ error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	metadata := r.parquet.MetaData()
	for group := 1; group < r.Groups(); group++ {
		ends = append(ends, metadata.RowGroup(group).FileOffset())
	}
	// A file closes with its metadata, their length and "PAR1".
	const closingBytes = 8
	return append(ends, info.Size()-closingBytes-int64(metadata.Size()), info.Size()), nil
}

// Read reads some row groups as one table: the named columns that the file has, or all if none is named.
func (r *Reader) Read(groups []int, names ...string) (table Table, err error) {
	defer catch(&err)
	var wanted []int
	for i, field := range r.arrow.Manifest.Fields {
		if len(names) == 0 || slices.Contains(names, field.Field.Name) {
			wanted = append(wanted, i)
			table = append(table, &Column{Field: Field{Name: field.Field.Name}})
		}
	}
	rows := 0
	for _, group := range groups {
		rows += int(r.parquet.MetaData().RowGroup(group).NumRows())
		for i, index := range wanted {
			if err := r.appendChunk(table[i], group, index); err != nil {
				return nil, err
			}
			if table[i].Len() != rows {
				return nil, fmt.Errorf("the column %s has %d rows, not %d", table[i].Name, table[i].Len(), rows)
			}
		}
	}
	return table, nil
}

func (r *Reader) appendChunk(column *Column, group, index int) error {
	if r.arrow.Manifest.Fields[index].Field.Type.ID() == arrow.LIST {
		return r.appendListChunk(column, group, index)
	}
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
	return r.All(names...)
}

// All reads the named columns of every row group, or all columns if none is named.
func (r *Reader) All(names ...string) (Table, error) {
	groups := make([]int, r.Groups())
	for i := range groups {
		groups[i] = i
	}
	return r.Read(groups, names...)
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
