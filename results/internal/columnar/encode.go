package columnar

import (
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
)

// The definition levels of a column that has no lists.
const (
	nullCell = 0
	realCell = 1
)

// An encoder hands columns to Parquet's column writers, which take only the cells that are not NULL, and a definition
// level for every cell. Arrow arrays on the way would be a further copy. It keeps its slices for their memory.
type encoder struct {
	definitions, repetitions []int16
	doubles                  []float64
	texts                    []parquet.ByteArray
}

// writeGroup writes a table as one row group.
func (e *encoder) writeGroup(writer *file.Writer, table Table) error {
	group := writer.AppendRowGroup()
	for _, column := range table {
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		if err := e.writeChunk(chunk, column); err != nil {
			return err
		}
	}
	return group.Close()
}

func (e *encoder) writeChunk(chunk file.ColumnChunkWriter, column *Column) (err error) {
	e.definitions, e.repetitions = e.definitions[:0], e.repetitions[:0]
	e.doubles = e.doubles[:0]
	e.texts = slices.Grow(e.texts[:0], len(column.Texts))
	switch chunk := chunk.(type) {
	case *file.ByteArrayColumnChunkWriter:
		e.addTexts(column.Texts)
		_, err = chunk.WriteBatch(e.texts, e.definitions, nil)
	case *file.Int64ColumnChunkWriter:
		e.addNumbers(column.Numbers, math.IsNaN)
		_, err = chunk.WriteBatch(convert(e.doubles, func(x float64) int64 { return int64(x) }), e.definitions, nil)
	case *file.BooleanColumnChunkWriter:
		e.addNumbers(column.Numbers, math.IsNaN)
		_, err = chunk.WriteBatch(convert(e.doubles, func(x float64) bool { return x != 0 }), e.definitions, nil)
	case *file.Float64ColumnChunkWriter:
		if column.Type == Doubles {
			e.addLists(column.Lists)
			_, err = chunk.WriteBatch(e.doubles, e.definitions, e.repetitions)
		} else {
			e.addNumbers(column.Numbers, IsNull)
			_, err = chunk.WriteBatch(e.doubles, e.definitions, nil)
		}
	}
	return err
}

func (e *encoder) addNumbers(numbers []float64, isNull func(float64) bool) {
	for _, x := range numbers {
		if isNull(x) {
			e.definitions = append(e.definitions, nullCell)
			continue
		}
		e.definitions = append(e.definitions, realCell)
		e.doubles = append(e.doubles, x)
	}
}

// addTexts converts a text once for all the cells in a row that repeat it, as those of most columns do.
func (e *encoder) addTexts(texts []string) {
	var last string
	var converted parquet.ByteArray
	for _, text := range texts {
		if text == "" {
			e.definitions = append(e.definitions, nullCell)
			continue
		}
		if text != last {
			last, converted = text, parquet.ByteArray(ValidText(text))
		}
		e.definitions = append(e.definitions, realCell)
		e.texts = append(e.texts, converted)
	}
}

func (e *encoder) addLists(lists [][]float64) {
	for _, list := range lists {
		if len(list) == 0 {
			e.definitions = append(e.definitions, emptyList)
			e.repetitions = append(e.repetitions, 0)
		}
		for i, x := range list {
			e.repetitions = append(e.repetitions, int16(min(i, 1)))
			if math.IsNaN(x) {
				e.definitions = append(e.definitions, nullElement)
				continue
			}
			e.definitions = append(e.definitions, realElement)
			e.doubles = append(e.doubles, x)
		}
	}
}

func convert[A, B any](from []A, f func(A) B) []B {
	to := make([]B, len(from))
	for i, x := range from {
		to[i] = f(x)
	}
	return to
}
