package simcore

import "strconv"

// Kind is the type of a parameter or of a record's column.
type Kind string

// The kinds of value.
const (
	KindInt   Kind = "integer"
	KindFloat Kind = "number"
	KindBool  Kind = "boolean"
	KindText  Kind = "text"
	KindFile  Kind = "file"
	// KindData is a list or a table, such as the clusters of a grid. It is stored as JSON text.
	KindData Kind = "data"
)

// A Value is a parameter's setting or a cell of a record. The zero Value is
// unset, and is stored as NULL. Values can be compared with ==.
type Value struct {
	kind   Kind
	number float64
	text   string
	file   File
}

// Int returns an integer value. It is exact up to 2^53.
func Int(n int) Value { return Value{kind: KindInt, number: float64(n)} }

// Float returns a real value.
func Float(x float64) Value { return Value{kind: KindFloat, number: x} }

// Text returns a text value.
func Text(s string) Value { return Value{kind: KindText, text: s} }

// Bool returns a boolean value.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBool, number: 1}
	}
	return Value{kind: KindBool}
}

// FileValue returns a value that stands for an input file, shown as name.
func FileValue(name string, file File) Value { return Value{kind: KindFile, text: name, file: file} }

// Kind is empty for an unset value.
func (v Value) Kind() Kind { return v.kind }

// IsSet reports whether v is not the zero Value.
func (v Value) IsSet() bool { return v.kind != "" }

// Int returns a number as an integer, and 0 for other values.
func (v Value) Int() int { return int(v.number) }

// Float returns a number, 0 or 1 for a boolean, and 0 for other values.
func (v Value) Float() float64 { return v.number }

// Bool returns a boolean, and false for an unset value.
func (v Value) Bool() bool { return v.number != 0 }

// File returns the input file, if the value is one and not one of the parameter's Choices.
func (v Value) File() (File, bool) { return v.file, v.kind == KindFile }

// String returns text as it is, and other values as a user would type them.
func (v Value) String() string {
	switch v.kind {
	case KindInt, KindFloat:
		return strconv.FormatFloat(v.number, 'f', -1, 64)
	case KindBool:
		return strconv.FormatBool(v.Bool())
	default:
		return v.text
	}
}
