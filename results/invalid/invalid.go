// Package invalid marks the errors that come from what a user asked, as opposed to a failure in carrying it out.
// The commands exit with status 2 for these, and the server answers 400.
package invalid

import (
	"errors"
	"fmt"
)

// Err matches, under errors.Is, every error that Errorf returns.
var Err = errors.New("invalid request")

// Errorf is fmt.Errorf for bad input or usage. The mark adds nothing to the message.
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

type marked struct{ error }

func (marked) Is(target error) bool { return target == Err }
func (m marked) Unwrap() error      { return m.error }
