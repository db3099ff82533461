package table

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/simcore"
)

// exact writes a cell in full, and is empty for nil.
func exact(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case string:
		return v
	case analysis.Cell:
		return v.Text
	case float64:
		return exactFloat(v, 64)
	case float32:
		return exactFloat(float64(v), 32)
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case []any, map[string]any:
		return string(encodeJSON(v))
	}
	return fmt.Sprint(cell)
}

func exactFloat(x float64, bits int) string {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(x, 'e', -1, bits)
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}

// Rounded writes a cell for reading: a fraction keeps six digits, and a whole part all of its own.
func Rounded(cell any) string {
	x, ok := cell.(float64)
	if !ok {
		return exact(cell)
	}
	if size := math.Abs(x); size >= 1e5 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// isNumber reports whether a cell is aligned to the right.
func isNumber(cell any) bool {
	switch cell.(type) {
	case int, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64, *big.Int, json.Number, Number, analysis.Cell:
		return true
	}
	return false
}

func encodeJSON(cell any) []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(encodable(cell)) != nil {
		return encodeJSON(fmt.Sprint(cell))
	}
	return []byte(strings.TrimSuffix(text.String(), "\n"))
}

// encodable puts the texts "NaN", "Infinity" and "-Infinity" for the numbers that JSON cannot hold, so that null means only missing.
func encodable(cell any) any {
	switch v := cell.(type) {
	case float32:
		if text, isText := encodable(float64(v)).(string); isText {
			return text
		}
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(v))
		}
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = encodable(v[i])
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for key := range v {
			object[key] = encodable(v[key])
		}
		return object
	}
	return cell
}

// A Number is text that is aligned as a number is, such as a mean with its interval.
type Number string

// valueCell turns a parameter's value into a cell.
func valueCell(value simcore.Value) any {
	switch value.Kind() {
	case "":
		return nil
	case simcore.KindBool:
		return value.Bool()
	case simcore.KindInt, simcore.KindFloat:
		return json.Number(value.String())
	default:
		return value.String()
	}
}
