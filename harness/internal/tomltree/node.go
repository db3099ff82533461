// Package tomltree reads TOML into a tree that keeps the order of keys and the
// line of every value, so that errors can point at them.
package tomltree

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Kind is what a node holds, worded for messages.
type Kind string

// The kinds of node. Dates are text.
const (
	Table   Kind = "a table"
	List    Kind = "a list"
	Text    Kind = "text"
	Integer Kind = "a whole number"
	Float   Kind = "a number"
	Bool    Kind = "a boolean"
)

// A Node is one value. Methods that only read accept a nil node, which stands for an absent key.
type Node struct {
	Kind Kind
	// Place is "file:line", or the flag that gave the value.
	Place string
	// Key names the node, or the list that holds it.
	Key string
	// Text is a scalar as it was written, without quotes.
	Text string
	// Children are a list's items or a table's values, in order.
	Children []*Node

	byKey map[string]*Node
}

// Get returns a table's value, or nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	return n.byKey[key]
}

// Items returns a list's items. Any other value is a list of itself.
func (n *Node) Items() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == List:
		return n.Children
	}
	return []*Node{n}
}

// IsScalar reports whether the node is neither a table nor a list.
func (n *Node) IsScalar() bool { return n.Kind != Table && n.Kind != List }

// Number reads a finite number, which may stand in quotes.
func (n *Node) Number() (float64, bool) {
	if n.Kind == Integer {
		whole, err := strconv.ParseInt(n.Text, 0, 64)
		return float64(whole), err == nil
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(n.Text), "_", ""), 64)
	// Adding zero turns -0 into 0.
	return x + 0, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// Describe shows the value in a message.
func (n *Node) Describe() string {
	if n.IsScalar() {
		return fmt.Sprintf("%.80q", n.Text)
	}
	return string(n.Kind)
}

// Errorf returns an error that begins with the node's place.
func (n *Node) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", n.Place, fmt.Errorf(format, args...))
}

func (n *Node) add(child *Node) *Node {
	n.Children = append(n.Children, child)
	if n.Kind == Table {
		if n.byKey == nil {
			n.byKey = map[string]*Node{}
		}
		n.byKey[child.Key] = child
	}
	return child
}
