package table

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/simcore"
)

// exact writes a cell in full, and is empty for nil and NaN.
func exact(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case string:
		return v
	case Marked:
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
	if math.IsNaN(x) {
		return ""
	}
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(x, 'e', -1, bits)
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}

// Rounded writes a cell for reading: a fraction keeps six digits, and a whole part all of its own.
func Rounded(cell any) string {
	x, ok := cell.(float64)
	if !ok || math.IsNaN(x) {
		return exact(cell)
	}
	if size := math.Abs(x); size >= 1e5 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// IsNumber reports whether a cell is aligned to the right.
func IsNumber(cell any) bool {
	switch cell.(type) {
	case int, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64, *big.Int, json.Number, Number, Marked:
		return true
	}
	return false
}

func encodeJSON(cell any) []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(finite(cell)) != nil {
		return encodeJSON(fmt.Sprint(cell))
	}
	return []byte(strings.TrimSuffix(text.String(), "\n"))
}

// finite puts null for the numbers that JSON cannot hold.
func finite(cell any) any {
	switch v := cell.(type) {
	case float32:
		if finite(float64(v)) == nil {
			return nil
		}
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = finite(v[i])
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for key := range v {
			object[key] = finite(v[key])
		}
		return object
	}
	return cell
}

// A Number is text that is aligned as a number is, such as a mean with its interval.
type Number string

// Cell turns a parameter's value into a cell.
func Cell(value simcore.Value) any {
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
