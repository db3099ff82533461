// Package suggest words the error for a name that is not among the valid ones.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the text that is compared and echoed.
const longest = 80

// Unknown says that name is no valid thing of its kind, and gives the nearest one.
func Unknown(kind, name string, valid []string) error {
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %.*q; there is none", kind, longest, name)
	}
	if len(valid) == 1 {
		return fmt.Errorf("unknown %s %.*q; did you mean %q?", kind, longest, name, valid[0])
	}
	all := strings.Join(valid[:min(len(valid), 30)], ", ")
	if len(valid) > 30 {
		all += ", ..."
	}
	return fmt.Errorf("unknown %s %.*q; did you mean %q? (one of %s)", kind, longest, name, nearest(name, valid), all)
}

// Misspelt returns a valid name that is so near that name is likely a slip for it.
func Misspelt(name string, valid []string) (string, bool) {
	meant := nearest(name, valid)
	const mostEdits = 2
	return meant, len(name) > mostEdits+1 && len(name) <= longest && levenshtein.ComputeDistance(name, meant) <= mostEdits
}

func nearest(name string, valid []string) string {
	name = strings.ToLower(name[:min(len(name), longest)])
	best, least := "", 0.0
	for i, candidate := range valid {
		lower := strings.ToLower(candidate)
		distance := float64(levenshtein.ComputeDistance(name, lower)) / float64(max(len(name), len(lower), 1))
		// An abbreviation is far by edits and near by intent.
		if len(name) > 2 && (strings.Contains(lower, name) || strings.Contains(name, lower)) {
			distance /= 3
		}
		if i == 0 || distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// Choose returns the valid name that equals name, without regard to case or to
// the difference between a hyphen, an underscore and a space.
func Choose(kind, name string, valid []string) (string, error) {
	for _, candidate := range valid {
		if fold(candidate) == fold(name) {
			return candidate, nil
		}
	}
	return "", Unknown(kind, name, valid)
}

var separators = strings.NewReplacer("_", "-", " ", "-")

func fold(name string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(name))) }
