// Package plural writes a count with words that agree with it. It is in the lowest folder so that all can use it.
package plural

import "fmt"

// Count writes a number and a noun whose plural adds an s, as in "1 run" and "2 runs".
func Count[N int | int32 | int64](n N, noun string) string { return Phrase(n, noun, noun+"s") }

// Phrase writes a number and the words for one or for several, as in "1 run has" and "2 runs have".
func Phrase[N int | int32 | int64](n N, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, several)
}
