package param

import (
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
