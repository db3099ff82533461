package columnar

import (
	"fmt"
	"math"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

var arrowTypes = map[Type]arrow.DataType{
	Bigint:    arrow.PrimitiveTypes.Int64,
	Double:    arrow.PrimitiveTypes.Float64,
	Boolean:   arrow.FixedWidthTypes.Boolean,
	Timestamp: arrow.FixedWidthTypes.Timestamp_us,
	Varchar:   arrow.BinaryTypes.String,
	Doubles:   arrow.ListOf(arrow.PrimitiveTypes.Float64),
}

func arrowSchema(fields []Field) *arrow.Schema {
	converted := make([]arrow.Field, len(fields))
	for i, field := range fields {
		converted[i] = arrow.Field{Name: field.Name, Type: arrowTypes[field.Type], Nullable: true}
	}
	return arrow.NewSchema(converted, nil)
}

func toArrow(schema *arrow.Schema, table Table) arrow.Record {
	record := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	defer record.Release()
	for i, column := range table {
		record.Field(i).Reserve(column.Len())
		switch builder := record.Field(i).(type) {
		case *array.Int64Builder:
			builder.AppendValues(convert(column.Numbers, func(x float64) int64 { return int64(x) }), present(column.Numbers))
		case *array.Float64Builder:
			builder.AppendValues(column.Numbers, convert(column.Numbers, func(x float64) bool { return !IsNull(x) }))
		case *array.BooleanBuilder:
			builder.AppendValues(convert(column.Numbers, func(x float64) bool { return x != 0 }), present(column.Numbers))
		case *array.TimestampBuilder:
			times := convert(column.Numbers, func(x float64) arrow.Timestamp { return arrow.Timestamp(x) })
			builder.AppendValues(times, present(column.Numbers))
		case *array.StringBuilder:
			builder.AppendValues(convert(column.Texts, ValidText), convert(column.Texts, func(s string) bool { return s != "" }))
		case *array.ListBuilder:
			appendLists(builder, column.Lists)
		}
	}
	return record.NewRecord()
}

func appendLists(builder *array.ListBuilder, lists [][]float64) {
	elements := builder.ValueBuilder().(*array.Float64Builder)
	total := 0
	for _, list := range lists {
		total += len(list)
	}
	elements.Reserve(total)
	for _, list := range lists {
		builder.Append(true)
		elements.AppendValues(list, present(list))
	}
}

// present marks the numbers that are not NULL. It is nil when all are, as Arrow allows.
func present(numbers []float64) []bool {
	for _, x := range numbers {
		if math.IsNaN(x) {
			return convert(numbers, func(x float64) bool { return !math.IsNaN(x) })
		}
	}
	return nil
}

func convert[A, B any](from []A, f func(A) B) []B {
	to := make([]B, len(from))
	for i, x := range from {
		to[i] = f(x)
	}
	return to
}

// appendArrow adds the cells of an array to c, and sets its type.
func (c *Column) appendArrow(cells arrow.Array) error {
	switch cells := cells.(type) {
	case *array.Int64:
		c.Type, c.Numbers = Bigint, appendNumbers(c.Numbers, cells, cells.Int64Values())
	case *array.Float64:
		c.Type, c.Numbers = Double, appendNumbers(c.Numbers, cells, cells.Float64Values())
	case *array.Timestamp:
		c.Type, c.Numbers = Timestamp, appendNumbers(c.Numbers, cells, cells.TimestampValues())
	case *array.Boolean:
		bits := make([]int64, cells.Len())
		for i := range bits {
			if cells.Value(i) {
				bits[i] = 1
			}
		}
		c.Type, c.Numbers = Boolean, appendNumbers(c.Numbers, cells, bits)
	case *array.String:
		c.Type, c.Texts = Varchar, appendTexts(c.Texts, cells)
	default:
		return fmt.Errorf("column %s has the unexpected type %s", c.Name, cells.DataType())
	}
	return nil
}

// appendTexts shares the array's memory, unless all cells are equal and one copy can stand for them.
func appendTexts(to []string, cells *array.String) []string {
	to = append(to, make([]string, cells.Len())...)
	added := to[len(to)-cells.Len():]
	equal := true
	for i := range added {
		added[i] = cells.Value(i)
		equal = equal && added[i] == added[0]
	}
	if equal && len(added) > 0 {
		only := strings.Clone(added[0])
		for i := range added {
			added[i] = only
		}
	}
	return to
}

func appendNumbers[T ~int64 | ~float64](to []float64, cells arrow.Array, values []T) []float64 {
	base := len(to)
	to = append(to, make([]float64, len(values))...)
	hasNulls := cells.NullN() > 0
	for i, x := range values {
		to[base+i] = float64(x)
		if hasNulls && cells.IsNull(i) {
			to[base+i] = math.NaN()
		} else if math.IsNaN(float64(x)) {
			to[base+i] = NotANumber
		}
	}
	return to
}
