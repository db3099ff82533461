// Package lazy puts off work that would otherwise be done whenever the program starts.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles the expression when it is first called, and panics then if it is not valid.
// Compiling all of the program's expressions would take a tenth of a short run, which uses few of them.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
