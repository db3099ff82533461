package sqlscope

import (
	"cmp"
	"slices"
	"strings"
)

// A node is an object of DuckDB's syntax tree. Reading what it lacks gives a zero value.
type node map[string]any

func asNode(value any) node {
	object, _ := value.(map[string]any)
	return object
}

func (n node) child(key string) node { return asNode(n[key]) }

func (n node) list(key string) []any {
	items, _ := n[key].([]any)
	return items
}

func (n node) text(key string) string {
	text, _ := n[key].(string)
	return text
}

func (n node) name(key string) string { return strings.ToLower(strings.Trim(n.text(key), `"`)) }

// stopsConditions reports whether a WHERE above the node says nothing of the rows below it:
// it takes a sample, which is drawn before the WHERE, or it renames columns.
func (n node) stopsConditions() bool {
	return n["sample"] != nil || len(n.list("column_name_alias")) > 0
}

// A condition says that a column has one of some values. Its table is empty if the query gives none.
type condition struct {
	table, column string
	values        []string
}

type walker struct {
	scope *Scope
	ctes  map[string]bool
}

// walk visits a part of the tree. The conditions hold for every row of it that reaches the result.
func (w walker) walk(value any, conditions []condition) {
	items, _ := value.([]any)
	for _, item := range items {
		w.walk(item, nil)
	}
	n := asNode(value)
	w.visit(n, conditions)
	for key, child := range n {
		w.walk(child, passedOn(n, key, conditions))
	}
}

func (w walker) visit(n node, conditions []condition) {
	for _, entry := range n.child("cte_map").list("map") {
		w.ctes[asNode(entry).name("key")] = true
	}
	switch table := n.name("table_name"); n.text("type") {
	case "BASE_TABLE":
		w.scope.Open = w.scope.Open || openingWord().MatchString(n.name("schema_name"))
		w.scope.add(table, filterOf(n, conditions))
	case "TABLE_FUNCTION":
		w.scope.Open = w.scope.Open || !closedFunction().MatchString(n.child("function").name("function_name"))
	case "SHOW_REF":
		if table == "tables" {
			w.scope.ListsTables = true
		} else if n.child("query") == nil {
			w.scope.Open = true
		}
	}
}

// passedOn returns the conditions that hold for a node's child. They come from a WHERE, and pass through the joins
// whose result for the wanted rows does not depend on the other rows.
func passedOn(n node, key string, conditions []condition) []condition {
	plainJoin := slices.Contains([]string{"INNER", "LEFT"}, n.text("join_type")) &&
		slices.Contains([]string{"REGULAR", "NATURAL", "CROSS"}, n.text("ref_type"))
	switch {
	case n.stopsConditions():
		return nil
	case n.text("type") == "SELECT_NODE" && key == "from_table":
		return conditionsIn(n.child("where_clause"))
	case n.text("type") == "JOIN" && plainJoin && (key == "left" || key == "right"):
		return conditions
	}
	return nil
}

// conditionsIn finds the tests of the forms column = 'text' and column IN ('text', ...) that are joined by AND.
func conditionsIn(where node) (conditions []condition) {
	switch where.text("type") {
	case "CONJUNCTION_AND":
		for _, child := range where.list("children") {
			conditions = append(conditions, conditionsIn(asNode(child))...)
		}
	case "COMPARE_EQUAL":
		return slices.Concat(among([]any{where["left"], where["right"]}), among([]any{where["right"], where["left"]}))
	case "COMPARE_IN":
		return among(where.list("children"))
	}
	return conditions
}

// among returns one condition if the operands are a column and then texts, and otherwise none.
func among(operands []any) []condition {
	if len(operands) < 2 {
		return nil
	}
	var path []string
	for _, part := range asNode(operands[0]).list("column_names") {
		text, _ := part.(string)
		path = append(path, strings.ToLower(text))
	}
	if len(path) == 0 || len(path) > 2 {
		return nil
	}
	found := condition{column: path[len(path)-1]}
	if len(path) == 2 {
		found.table = path[0]
	}
	for _, operand := range operands[1:] {
		literal := asNode(operand).child("literal")
		if literal.text("kind") != "STRING" {
			return nil
		}
		found.values = append(found.values, literal.text("text"))
	}
	return []condition{found}
}

func filterOf(table node, conditions []condition) (filter Filter) {
	if table.stopsConditions() {
		return filter
	}
	alias := cmp.Or(table.name("alias"), table.name("table_name"))
	for _, c := range conditions {
		switch {
		case c.table != "" && c.table != alias:
		case c.column == "experiment":
			filter.Experiments = c.values
		case c.column == "run_id":
			filter.Runs = c.values
		case c.column == "metric":
			filter.Metrics = c.values
		}
	}
	return filter
}
