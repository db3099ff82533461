package plans

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// storedSQL matches a figure's query in a plan's analysis.
var storedSQL = lazy.Regexp(`("sql":\s*)("(?:\\.|[^"\\])*")`)

// RenameViews makes the queries of a plan's figures follow some experiments to their new names.
// They would otherwise draw the experiments that have the old names.
func RenameViews(plan *Plan, renamed map[string]string) (err error) {
	if len(renamed) == 0 {
		return nil
	}
	plan.Analysis = storedSQL().ReplaceAllFunc(plan.Analysis, func(match []byte) []byte {
		parts := storedSQL().FindSubmatch(match)
		var old string
		if err != nil {
			return match
		}
		err = json.Unmarshal(parts[2], &old)
		query := renameInSQL(old, renamed)
		plan.Spec = strings.ReplaceAll(plan.Spec, old, query)
		quoted, _ := json.Marshal(query) // It is a string.
		return slices.Concat(parts[1], quoted)
	})
	return err
}

// SQLToken matches a comment, a quoted text or name, a word, or any other character but space.
var SQLToken = lazy.Regexp(`(?s)--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|[\pL\pN_$]+|\S`)

// viewName splits a token into its quote, what could be an experiment's name, and the rest.
var viewName = lazy.Regexp(`(?i)^(['"]?)(\w+?)((?:@\d+)?(?:` + SteadySuffix + `|` + SummarySuffix + `)?['"]?)$`)

// renameInSQL renames experiments where a query names their views, or compares the column experiment with them.
// A column or a text that only has an experiment's name stays as it is.
func renameInSQL(query string, renamed map[string]string) string {
	spans := SQLToken().FindAllStringIndex(query, -1)
	var out strings.Builder
	copied := 0
	// clauses has the last keyword at each depth of parentheses, and word the last token that is no text or punctuation.
	clauses, word, previous := []string{""}, "", ""
	for _, span := range spans {
		token := query[span[0]:span[1]]
		if parts := viewName().FindStringSubmatch(token); parts != nil && renamed[strings.ToLower(parts[2])] != "" {
			beginsTable := slices.Contains([]string{"from", "join", "pivot", "unpivot"}, previous) ||
				previous == "," && clauses[len(clauses)-1] == "from"
			isView := beginsTable || strings.HasPrefix(query[span[1]:], ".")
			if parts[1] == "'" {
				isView = word == "experiment"
			}
			if isView {
				out.WriteString(query[copied:span[0]] + parts[1] + renamed[strings.ToLower(parts[2])] + parts[3])
				copied = span[1]
			}
		}
		previous = strings.ToLower(token)
		switch previous {
		case "(":
			clauses = append(clauses, "")
		case ")":
			clauses = clauses[:max(1, len(clauses)-1)]
		case "select", "from", "where", "group", "order", "having", "qualify", "window":
			clauses[len(clauses)-1] = previous
		}
		if name := strings.Trim(previous, `"`); IsName(name) && name != "in" && name != "not" {
			word = name
		}
	}
	return out.String() + query[copied:]
}
