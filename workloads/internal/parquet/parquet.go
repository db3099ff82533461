// Package parquet gives the rows of a Parquet file as text, for package table to read like those of a CSV file.
package parquet

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/parquet/file"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/table"
)

// batchRows is how many rows are decoded at a time.
const batchRows = 4096

// Recognize reports whether a file starts as Parquet does.
func Recognize(head []byte) bool { return bytes.HasPrefix(head, []byte("PAR1")) }

// A File is an open table.
type File struct {
	name   string
	reader *file.Reader
	// columns are the indexes of those with at most one value in a row. Lists are left out.
	columns []int
	names   []string
	// tickSeconds has the unit of each column of durations, which Parquet itself stores as bare integers.
	tickSeconds map[string]float64
}

// Open reads a file's description. Errors begin with name.
func Open(name string, content []byte) (*File, error) {
	f := &File{name: name, tickSeconds: map[string]float64{}}
	err := f.guard(func() (err error) {
		f.reader, err = file.NewParquetReader(bytes.NewReader(content))
		if err != nil {
			return err
		}
		schema := f.reader.MetaData().Schema
		for i := range schema.NumColumns() {
			if column := schema.Column(i); column.MaxRepetitionLevel() == 0 {
				f.columns = append(f.columns, i)
				f.names = append(f.names, column.Path())
			}
		}
		return f.findDurations()
	})
	if err == nil && f.reader.NumRows() > entry.MaxRecords {
		return nil, fmt.Errorf("%s: the log has more than the limit of %d records", name, entry.MaxRecords)
	}
	return f, err
}

// guard names the file in an error of the library, which panics on some damage.
func (f *File) guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("%s: this Parquet file cannot be read, and may be truncated: %w", f.name, err)
		}
	}()
	return read()
}

// findDurations reads the Arrow schema that pandas and Polars keep in the file.
func (f *File) findDurations() error {
	encoded := f.reader.MetaData().KeyValueMetadata().FindValue("ARROW:schema")
	if encoded == nil {
		return nil
	}
	message, err := base64.StdEncoding.DecodeString(*encoded)
	if err != nil {
		return err
	}
	stream, err := ipc.NewReader(bytes.NewReader(message))
	if err != nil {
		return err
	}
	defer stream.Release()
	for _, field := range stream.Schema().Fields() {
		if duration, ok := field.Type.(*arrow.DurationType); ok {
			f.tickSeconds[field.Name] = duration.Unit.Multiplier().Seconds()
		}
	}
	return nil
}

// Names are those of the columns.
func (f *File) Names() []string { return f.names }

// Rows decodes only the columns that have a role. A row's line is its number, from 1.
func (f *File) Rows(header *table.Header) table.Source {
	return func(visit func(*table.Record) error) error {
		record := &table.Record{Cells: make([]string, len(f.columns))}
		for group := range f.reader.NumRowGroups() {
			if err := f.visitGroup(group, header, record, visit); err != nil {
				return err
			}
		}
		return nil
	}
}

func (f *File) visitGroup(index int, header *table.Header, record *table.Record, visit func(*table.Record) error) error {
	var left int64
	decoders := map[int]decoder{}
	err := f.guard(func() error {
		group := f.reader.RowGroup(index)
		left = group.NumRows()
		if int64(record.Line)+left > f.reader.NumRows() {
			return errors.New("its groups have more rows than it has")
		}
		for i, column := range f.columns {
			if !header.Reads(i) {
				continue
			}
			chunk, err := group.Column(column)
			if err != nil {
				return err
			}
			decoders[i] = newDecoder(chunk, f.tickSeconds[f.names[i]])
		}
		return nil
	})
	texts := make([][]string, len(f.columns))
	for ; err == nil && left > 0; left -= batchRows {
		rows := int(min(left, batchRows))
		err = f.guard(func() (err error) {
			for i, decode := range decoders {
				texts[i], err = decode(rows)
				if err != nil {
					return err
				}
			}
			return nil
		})
		for row := 0; err == nil && row < rows; row++ {
			for i, column := range texts {
				if column != nil {
					record.Cells[i] = column[row]
				}
			}
			record.Line++
			err = visit(record)
		}
	}
	return err
}
