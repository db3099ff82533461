package query

import (
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/plans"
)

// A pivot is one that a query is in the middle of.
type pivot struct {
	depth int
	// inList says that its ON has been passed, and listed that the column at hand has an IN.
	inList, listed bool
}

// withPivotsListed gives each column that a PIVOT turns on a list of values. DuckDB gives no syntax tree for a PIVOT
// that finds its own values, so this twin is checked in its place. It differs only in those lists, so it reads what the
// query reads. Where this scan goes wrong the twin does not parse, and the query is refused.
func withPivotsListed(query string) string {
	var twin strings.Builder
	var open []pivot
	depth, copied, lastEnd := 0, 0, 0
	endColumn := func(p *pivot) {
		if p.inList && !p.listed {
			twin.WriteString(query[copied:lastEnd] + " IN (0) ")
			copied = lastEnd
		}
		p.listed = false
	}
	for _, span := range plans.SQLToken().FindAllStringIndex(query, -1) {
		token := strings.ToLower(query[span[0]:span[1]])
		if strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") {
			continue
		}
		if last := len(open) - 1; last >= 0 && open[last].depth == depth {
			switch p := &open[last]; {
			case token == "on":
				p.inList = true
			case token == "in":
				p.listed = p.inList
			case token == ",":
				endColumn(p)
			case slices.Contains([]string{"using", "group", "order", "limit", ")", ";"}, token):
				endColumn(p)
				open = open[:last]
			}
		}
		switch token {
		case "pivot", "pivot_wider":
			open = append(open, pivot{depth: depth})
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
		lastEnd = span[1]
	}
	if len(open) > 0 {
		endColumn(&open[len(open)-1])
	}
	return twin.String() + query[copied:]
}
