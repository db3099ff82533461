package columnar

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/parquet/file"
)

// Series are most of what is ever read, and building Arrow arrays of them takes several times as long as decoding
// them. So a column of lists is read straight from its pages, where each element has two levels: the repetition
// level is 0 at the start of a row, and the definition level is one of these. Below them, the list is NULL.
const (
	emptyList   = 1
	nullElement = 2
	realElement = 3
)

var errBadLists = errors.New("a column of lists has levels that do not fit its values")

// appendListChunk adds to column the lists of one row group.
func (r *Reader) appendListChunk(column *Column, group, index int) error {
	rowGroup := r.parquet.RowGroup(group)
	described, err := rowGroup.MetaData().ColumnChunk(index)
	if err != nil {
		return err
	}
	chunk, err := rowGroup.Column(index)
	if err != nil {
		return err
	}
	doubles, ok := chunk.(*file.Float64ColumnChunkReader)
	// No encoding is dense enough for a larger count to be true.
	count := described.NumValues()
	if !ok || count < 0 || count > math.MaxInt32 || chunk.Descriptor().MaxDefinitionLevel() != realElement {
		return errBadLists
	}
	r.definitions = slices.Grow(r.definitions[:0], int(count))[:count]
	r.repetitions = slices.Grow(r.repetitions[:0], int(count))[:count]
	numbers := make([]float64, count)
	levels, values, err := doubles.ReadBatch(count, numbers, r.definitions, r.repetitions)
	err = errors.Join(err, doubles.Err())
	if err != nil {
		return err
	}
	if levels != count {
		return errBadLists
	}
	spread(numbers, values, r.definitions)
	column.Type = Doubles
	column.Lists = appendRows(column.Lists, numbers, r.definitions, r.repetitions)
	return nil
}

// spread moves the values at the front of numbers to the places of their levels, and puts NaN in the others.
func spread(numbers []float64, values int, definitions []int16) {
	for i := len(numbers) - 1; i >= values; i-- {
		if definitions[i] == realElement {
			values--
			numbers[i] = numbers[values]
		} else {
			numbers[i] = math.NaN()
		}
	}
}

func appendRows(lists [][]float64, numbers []float64, definitions, repetitions []int16) [][]float64 {
	for from := 0; from < len(numbers); {
		to := from + 1
		for to < len(numbers) && repetitions[to] != 0 {
			to++
		}
		if definitions[from] < nullElement {
			lists = append(lists, nil)
		} else {
			lists = append(lists, numbers[from:to:to])
		}
		from = to
	}
	return lists
}
