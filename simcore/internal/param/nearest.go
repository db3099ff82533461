package param

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name that is the fewest edits away for its length. An abbreviation counts as near.
func Nearest(name string, known []string) string {
	name = strings.ToLower(name)
	var best string
	var least float64
	for _, candidate := range known {
		distance := float64(levenshtein.ComputeDistance(name, strings.ToLower(candidate))) / float64(max(len(name), len(candidate)))
		if strings.HasPrefix(strings.ToLower(candidate), name) {
			distance /= 3
		}
		if best == "" || distance < least {
			best = candidate
			least = distance
		}
	}
	return best
}

// Suggestion ends a sentence about an unknown name: with a question if a known name is a near miss, and otherwise with a full stop.
func Suggestion(name string, known []string) string {
	nearest := Nearest(name, known)
	typed, meant := strings.ToLower(name), strings.ToLower(nearest)
	length := max(len(typed), len(meant))
	// Swapping two letters takes two edits.
	isNear := levenshtein.ComputeDistance(typed, meant) <= max(min(2, length/2), 2*length/5)
	if isNear || len(typed) > 2 && strings.HasPrefix(meant, typed) {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return "."
}
