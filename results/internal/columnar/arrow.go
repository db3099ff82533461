package columnar

import (
	"fmt"
	"math"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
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
