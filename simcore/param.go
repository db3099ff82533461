package simcore

import (
	"fmt"
	"strconv"
)

// A Param is one setting of a study.
type Param struct {
	Name  string
	Label string // for figures; by default the name with spaces
	Kind  Kind
	Unit  string
	Doc   string
	// Subject, unless it is empty, is the heading under which describe lists the parameter. Those of one subject stand together.
	Subject string
	// Default is left out of run ids, so a study can gain a parameter and keep its
	// stored runs. For the same reason a change of default must raise the study's version.
	Default Value
	// Unset is the word by which a spec leaves the parameter unset, such as "auto".
	// A parameter with neither Default nor Unset is required.
	Unset string
	// Choices are the only values of a text parameter, or the words that a file
	// parameter takes in place of a path. They match without regard to case.
	Choices []string
	// Range bounds a number. A file parameter that has one also takes a number in place of a path, as text.
	Range Range
	// Open says that the parameter's text can name others, as a formula does. A spec that sets it may also
	// set parameters that the study does not declare. Prepare finds them among the rest,
	// and lists as Ignored any that it does not read.
	Open bool
	// PathKey is the key, in the tables of a data parameter, whose text is the path of a file.
	// Prepare finds it absolute, and must list the file among the model's Inputs.
	PathKey string
}

// Params holds a scenario's value for every parameter of its study.
type Params map[string]Value

// Errorf returns an error for Prepare that blames a parameter, so that the user is shown the line that sets it.
func Errorf(param, format string, args ...any) error {
	return &ParamError{Param: param, Err: fmt.Errorf(format, args...)}
}

// A ParamError says what is wrong with one parameter.
type ParamError struct {
	Param string
	Err   error
}

func (e *ParamError) Error() string { return e.Param + ": " + e.Err.Error() }
func (e *ParamError) Unwrap() error { return e.Err }

// A Range bounds a number. The zero Range allows any.
type Range struct {
	low, high float64
	bounded   bool
	open      bool
}

// Between allows low, high and all between them.
func Between(low, high float64) Range { return Range{low: low, high: high, bounded: true} }

// Inside allows all between low and high, but neither of them.
func Inside(low, high float64) Range { return Range{low: low, high: high, bounded: true, open: true} }

// Contains reports whether the range allows x.
func (r Range) Contains(x float64) bool {
	if r.open {
		return r.low < x && x < r.high
	}
	return !r.bounded || r.low <= x && x <= r.high
}

// String describes the range in words, and is empty for the zero Range.
func (r Range) String() string {
	low, high := strconv.FormatFloat(r.low, 'f', -1, 64), strconv.FormatFloat(r.high, 'f', -1, 64)
	switch {
	case r.open:
		return fmt.Sprintf("above %s and below %s", low, high)
	case r.bounded:
		return fmt.Sprintf("from %s to %s", low, high)
	}
	return ""
}
