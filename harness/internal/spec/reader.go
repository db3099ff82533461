package spec

import (
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
)

// A reader takes typed values from nodes and keeps the first error. An absent node gives the zero value.
type reader struct{ err error }

func (r *reader) fail(n *tomltree.Node, format string, args ...any) {
	if r.err == nil {
		r.err = n.Errorf(format, args...)
	}
}

func (r *reader) check(n *tomltree.Node, err error) {
	if err != nil {
		r.fail(n, "%w", err)
	}
}

// entries returns a table's values, and checks their keys if any are listed.
func (r *reader) entries(n *tomltree.Node, keys ...string) []*tomltree.Node {
	if n == nil {
		return nil
	}
	if n.Kind != tomltree.Table {
		r.fail(n, "%s must be a table, not %s", n.Key, n.Describe())
		return nil
	}
	for _, entry := range n.Children {
		if len(keys) > 0 && !slices.Contains(keys, entry.Key) {
			r.check(entry, suggest.Unknown("key", entry.Key, keys))
		}
	}
	return n.Children
}

// required returns a table's value, and fails if there is none.
func (r *reader) required(table *tomltree.Node, key string) *tomltree.Node {
	n := table.Get(key)
	if n == nil || len(n.Items()) == 0 {
		r.fail(table, "%s needs %s", table.Key, key)
	}
	return n
}

func (r *reader) text(n *tomltree.Node) string {
	if n == nil {
		return ""
	}
	if !n.IsScalar() {
		r.fail(n, "%s must be text, not %s", n.Key, n.Kind)
	}
	return n.Text
}

func (r *reader) choice(n *tomltree.Node, what string, choices []string) string {
	if n == nil {
		return ""
	}
	chosen, err := suggest.Choose(what, r.text(n), choices)
	r.check(n, err)
	return chosen
}

func (r *reader) choices(n *tomltree.Node, what string, choices []string) []string {
	var chosen []string
	for _, item := range n.Items() {
		if name := r.choice(item, what, choices); !slices.Contains(chosen, name) {
			chosen = append(chosen, name)
		}
	}
	return chosen
}

func (r *reader) number(n *tomltree.Node, allowed simcore.Range) float64 {
	if n == nil {
		return 0
	}
	x, ok := n.Number()
	switch {
	case !ok:
		r.fail(n, "%s must be a number, not %s", n.Key, n.Describe())
	case !allowed.Contains(x):
		r.fail(n, "%s must be %s, not %s", n.Key, allowed, n.Text)
	default:
		return x
	}
	return 0
}

func (r *reader) integer(n *tomltree.Node, allowed simcore.Range) int {
	x := r.number(n, allowed)
	if x != math.Trunc(x) || math.Abs(x) >= 1<<53 {
		r.fail(n, "%s must be a whole number below 2^53, not %s", n.Key, n.Text)
		return 0
	}
	return int(x)
}

func (r *reader) boolean(n *tomltree.Node) bool {
	switch strings.ToLower(strings.TrimSpace(r.text(n))) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
	default:
		if n != nil {
			r.fail(n, "%s must be true or false, not %s", n.Key, n.Describe())
		}
	}
	return false
}
