package experiment

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// analysisKeys are the keys at the top of a spec that say how its runs are analysed and shown.
var analysisKeys = []string{"confidence", "warmup", "figure", "claim", "readings", "names", "table"}

// SpliceAnalysis returns the spec that has the runs of one spec and the analysis of another. Both must be valid TOML.
func SpliceAnalysis(runs, analysis string) string {
	var top, tables strings.Builder
	take := func(text string, ofAnalysis bool) {
		for _, e := range entriesOf(text) {
			switch {
			case slices.Contains(analysisKeys, e.key) != ofAnalysis:
			case e.inTable:
				tables.WriteString(e.text)
			default:
				top.WriteString(e.text)
			}
		}
	}
	inRounds := textOf(runs, "precision", "search") != ""
	if inRounds && textOf(runs, "warmup", "confidence") != textOf(analysis, "warmup", "confidence") {
		top.WriteString("# The stored runs were chosen under another warm-up or confidence, so this spec may choose others.\n")
	}
	take(runs, false)
	take(analysis, true)
	return top.String() + tables.String()
}

// textOf returns what a spec says under some keys.
func textOf(spec string, keys ...string) (text string) {
	for _, e := range entriesOf(spec) {
		if slices.Contains(keys, e.key) {
			text += strings.TrimSpace(e.text)
		}
	}
	return text
}

// A specEntry is a key with its value, or a table's header, with the comments and blank lines before it.
type specEntry struct {
	// key is the one at the top of the spec that the entry belongs to.
	key     string
	inTable bool
	text    string
}

func entriesOf(text string) (entries []specEntry) {
	text = strings.TrimSuffix(text, "\n") + "\n"
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var current specEntry
	start := 0
	for parser.NextExpression() {
		expression := parser.Expression()
		keys := expression.Key()
		keys.Next()
		if len(entries) > 0 {
			end := startOfEntry(text, int(keys.Node().Raw.Offset))
			entries[len(entries)-1].text, start = text[start:end], end
		}
		current.inTable = current.inTable || expression.Kind != unstable.KeyValue
		if !current.inTable || expression.Kind != unstable.KeyValue {
			current.key = string(keys.Node().Data)
		}
		entries = append(entries, current)
	}
	if len(entries) > 0 {
		entries[len(entries)-1].text = text[start:]
	}
	return entries
}

// startOfEntry goes back from a key to the start of its line, and on over the comments and blank lines above.
func startOfEntry(text string, offset int) int {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	for start > 0 {
		above := strings.LastIndexByte(text[:start-1], '\n') + 1
		line := strings.TrimSpace(text[above:start])
		endsText := strings.Contains(line, `"""`) || strings.Contains(line, `'''`)
		if line != "" && (line[0] != '#' || endsText) {
			break
		}
		start = above
	}
	return start
}
