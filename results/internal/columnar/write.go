package columnar

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
)

// WriteFile writes a new Parquet file, syncs it and counts its rows. Each table
// that fill passes to write has the fields in order, and becomes one row group.
func WriteFile(path string, fields []Field, fill func(write func(Table) error) error) (rows int, err error) {
	for _, field := range fields {
		if !utf8.ValidString(field.Name) {
			return 0, fmt.Errorf("the name of the column %q is not UTF-8", field.Name)
		}
	}
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, target.Close()) }()
	buffer := bufio.NewWriterSize(target, 1<<16)
	settings := properties(fields)
	schema, err := pqarrow.ToParquet(arrowSchema(fields), settings, pqarrow.DefaultWriterProps())
	if err != nil {
		return 0, err
	}
	writer := file.NewParquetWriter(deferredErrors{buffer}, schema.Root(), file.WithWriterProps(settings))
	var columns encoder
	err = fill(func(table Table) error {
		if table.Len() == 0 {
			return nil
		}
		rows += table.Len()
		return cmp.Or(columns.writeGroup(writer, table), buffer.Flush())
	})
	if err != nil {
		return 0, err
	}
	return rows, cmp.Or(writer.Close(), buffer.Flush(), target.Sync())
}

// properties keeps dictionaries to text: on numbers they cost several times the CPU and make larger files.
// Only the key has statistics, by which DuckDB passes over row groups.
func properties(fields []Field) *parquet.WriterProperties {
	options := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false), parquet.WithStats(false),
	}
	for _, field := range fields {
		if field.Type == Varchar {
			options = append(options, parquet.WithDictionaryFor(field.Name, true))
		}
	}
	if key := KeyOf(fields); key != "" {
		options = append(options, parquet.WithStatsFor(key, true))
	}
	return parquet.NewWriterProperties(options...)
}

// deferredErrors hides failed writes from the Parquet library, which panics on
// some and ignores others. The buffer remembers the first for Flush to return.
type deferredErrors struct{ buffer *bufio.Writer }

func (d deferredErrors) Write(p []byte) (int, error) {
	_, _ = d.buffer.Write(p)
	return len(p), nil
}
