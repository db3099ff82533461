package tomltree

import (
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

const (
	maxDepth = 16
	maxKeys  = 10_000
)

// Parse reads a document whose lines end in "\n". Errors begin with name and the line.
func Parse(name, text string) (*Node, error) {
	b := &builder{name: name, text: text}
	for i := range len(text) {
		if text[i] == '\n' {
			b.lineEnds = append(b.lineEnds, i)
		}
	}
	root, err := b.document()
	if err != nil {
		return nil, err
	}
	// The tree is built first because it enforces the limits; the decoder then applies all of TOML's rules.
	var discarded map[string]any
	err = toml.Unmarshal([]byte(text), &discarded)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return nil, fmt.Errorf("%s:%d: %s%s", name, line, strings.TrimPrefix(fault.Error(), "toml: "), b.hint(line))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return root, nil
}

type builder struct {
	name, text string
	lineEnds   []int
	keys       int
}

func (b *builder) place(node *unstable.Node) string {
	return fmt.Sprintf("%s:%d", b.name, 1+sort.SearchInts(b.lineEnds, int(node.Raw.Offset)))
}

func (b *builder) document() (*Node, error) {
	root := &Node{Kind: Table, Place: b.name, Key: "the spec"}
	table, depth := root, 0
	var parser unstable.Parser
	parser.Reset([]byte(b.text))
	for parser.NextExpression() {
		var err error
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			err = b.keyValue(table, expression, depth)
		} else {
			table, depth, err = b.header(root, expression)
		}
		if err != nil {
			return nil, err
		}
	}
	return root, nil
}

// walk follows a dotted key, and returns the table that holds its last part and a new node for that.
func (b *builder) walk(table *Node, expression *unstable.Node, depth int) (parent, last *Node, lastDepth int, err error) {
	for key := expression.Key(); key.Next(); {
		if last != nil {
			if table.Get(last.Key) == nil {
				table.add(last)
			}
			table = table.Get(last.Key)
			if table.Kind == List && len(table.Children) > 0 {
				table = table.Children[len(table.Children)-1]
			}
		}
		last = &Node{Kind: Table, Place: b.place(key.Node()), Key: string(key.Node().Data)}
		depth++
		if depth > maxDepth {
			return nil, nil, 0, tooDeep(last)
		}
		b.keys++
		if b.keys > maxKeys {
			return nil, nil, 0, last.Errorf("more than the limit of %d keys", maxKeys)
		}
	}
	return table, last, depth, nil
}

func tooDeep(n *Node) error { return n.Errorf("nested deeper than the limit of %d levels", maxDepth) }

func (b *builder) header(root *Node, expression *unstable.Node) (*Node, int, error) {
	parent, table, depth, err := b.walk(root, expression, 0)
	if err != nil {
		return nil, 0, err
	}
	existing := parent.Get(table.Key)
	if expression.Kind == unstable.ArrayTable {
		if existing == nil {
			existing = parent.add(&Node{Kind: List, Place: table.Place, Key: table.Key})
		}
		return existing.add(table), depth, nil
	}
	if existing == nil {
		existing = parent.add(table)
	}
	return existing, depth, nil
}

func (b *builder) keyValue(table *Node, expression *unstable.Node, depth int) error {
	parent, node, depth, err := b.walk(table, expression, depth)
	if err != nil {
		return err
	}
	if first := parent.Get(node.Key); first != nil {
		return node.Errorf("%.80s is given twice, first at %s", node.Key, first.Place)
	}
	return b.fill(parent.add(node), expression.Value(), depth)
}

var kinds = map[unstable.Kind]Kind{
	unstable.Array: List, unstable.InlineTable: Table, unstable.Integer: Integer, unstable.Float: Float, unstable.Bool: Bool,
}

func (b *builder) fill(node *Node, value *unstable.Node, depth int) error {
	if depth > maxDepth {
		return tooDeep(node)
	}
	node.Kind = kinds[value.Kind]
	if node.Kind == "" {
		node.Kind = Text
	}
	if node.IsScalar() {
		node.Text = string(value.Data)
	}
	for children := value.Children(); children.Next(); {
		var err error
		if child := children.Node(); node.Kind == Table {
			err = b.keyValue(node, child, depth)
		} else {
			item := node.add(&Node{Place: node.Place, Key: node.Key})
			if child.Raw.Length > 0 {
				item.Place = b.place(child)
			}
			err = b.fill(item, child, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var hints = []struct {
	pattern func() *regexp.Regexp
	advice  string
}{
	{lazy.Regexp(`[“”‘’„]`), `use straight quotes (")`},
	{lazy.Regexp(`\x{a0}`), "the line holds a no-break space"},
	{lazy.Regexp(`"[^"]*\\`), "put a path with backslashes in single quotes"},
	{lazy.Regexp(`^\s*[\w-]+\s*:`), "write key = value"},
	{lazy.Regexp(`^\s*(//|;)`), "a comment starts with #"},
	{lazy.Regexp(`=\s*\d+,\d`), "write a decimal point, or a list in [ ]"},
	{lazy.Regexp(`[=\[,]\s*\.\d`), "write 0.5, not .5"},
	{lazy.Regexp(`=\s*(True|False|TRUE|FALSE)\b`), "write true or false in lower case"},
	{lazy.Regexp(`=\s*\[?\s*[A-Za-z./~]`), "put text in quotes"},
}

// hint names the usual slip behind a line that is not TOML.
func (b *builder) hint(line int) string {
	lines := strings.Split(b.text, "\n")
	for _, hint := range hints {
		if line >= 1 && line <= len(lines) && hint.pattern().MatchString(lines[line-1]) {
			return "; " + hint.advice
		}
	}
	return ""
}
