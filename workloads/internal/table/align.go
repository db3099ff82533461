package table

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// A kind is what a column's cells look like. It tells which cells of an overlong row belong together.
type kind int

const (
	_ kind = iota // Any text suits a column of no kind.
	// freeText may hold separators and line breaks.
	freeText
	// word is a name out of a few, such as a user's.
	word
	jobID
	instant
	quantity
	state
	resources
)

var (
	freeTextNames = wordSet("jobname workdir constraints submitline comment admincomment systemcomment extra container " +
		"stdout stderr stdin wckey command cmd description")
	// listNames hold commas.
	listNames = wordSet("nodelist flags partition licenses")

	kindOfRole = [roleCount]kind{
		ID: jobID, Array: jobID, Submit: instant, Eligible: instant, Start: instant, End: instant,
		Wait: quantity, Runtime: quantity, Limit: quantity, Processors: quantity, RequestedProcessors: quantity,
		Tasks: quantity, UsedMemory: quantity, RequestedMemory: quantity, JobMemory: quantity, ThinkTime: quantity,
		User: word, Group: word, Queue: word, Account: word, QOS: word, Partition: word, Cluster: word,
		Name: freeText, Constraints: freeText, State: state, AllocTRES: resources, ReqTRES: resources,
	}

	sacctShapes = map[kind]func() *regexp.Regexp{
		jobID:     lazy.Regexp(`^\d\S*$`),
		instant:   lazy.Regexp(`^(\d{9,}(\.\d+)?|0|.*\d[-/.]\d+[-/.]\d.*|.*\d:\d\d.*\d{4})$`),
		quantity:  lazy.Regexp(`^-?\d[\d:., -]*(days?,? [\d:.]+|[KMGTP]?[cn?]?)$`),
		state:     lazy.Regexp(`^(?i:BOOT|CANC|COMP|CONF|DEAD|FAIL|NODE_|OUT_|PEND|PREE|REQU|RESI|REVO|RUNN|SUSP|TIME)[\w +]*$`),
		word:      lazy.Regexp(`^[^/]*$`),
		resources: lazy.Regexp(`^[\w/:.-]+=[\w.]+(,[\w/:.-]+=[\w.]+)*$`),
	}
	otherShapes = map[kind]func() *regexp.Regexp{
		instant:   lazy.Regexp(`^-?\d|\d:\d\d`),
		quantity:  lazy.Regexp(`^-?[\d.]`),
		resources: sacctShapes[resources],
	}
)

// A layout is what is known of a text's columns.
type layout struct {
	*Header
	body   string
	kinds  []kind
	shapes map[kind]func() *regexp.Regexp
	// lastRead is the index of the last column that has a role.
	lastRead    int
	hasFreeText bool
	// seen has the words in the rows that need no mending. It is filled when first needed.
	seen map[wordAt]bool
}

type wordAt struct {
	column int
	text   string
}

func newLayout(h *Header, body string) *layout {
	l := &layout{Header: h, body: body, kinds: make([]kind, len(h.Cells)), shapes: otherShapes}
	if h.IsSacct {
		l.shapes = sacctShapes
	}
	for role, c := range h.columns {
		if c.index > 0 {
			l.kinds[c.index-1] = kindOfRole[role]
			l.lastRead = max(l.lastRead, c.index-1)
		}
	}
	for i, cell := range h.Cells {
		switch name := sheet.Fold(cell); {
		case freeTextNames[name], h.IsSacct && h.separator == "," && listNames[name]:
			l.kinds[i] = freeText
		case h.IsSacct && name == "jobid":
			l.kinds[i] = jobID
		case h.IsSacct && (name == "nnodes" || name == "exitcode" || name == "priority"):
			l.kinds[i] = quantity
		}
		if l.kinds[i] == freeText {
			l.hasFreeText = true
		}
	}
	return l
}

// suits reports whether a text could be a cell of the column.
func (l *layout) suits(column int, text string) bool {
	if l.kinds[column] == freeText {
		return true
	}
	if strings.Contains(text, "\n") {
		return false
	}
	text = strings.TrimSpace(text)
	if l.Cells[column] == "" && column > l.lastRead {
		return text == "" // as after the last bar of sacct --parsable
	}
	shape := l.shapes[l.kinds[column]]
	return shape == nil || IsBlank(text) || shape().MatchString(text)
}

// conforms reports whether cells suit the first columns, one each.
func (l *layout) conforms(cells []string) bool {
	for i, cell := range cells {
		if !l.suits(i, cell) {
			return false
		}
	}
	return true
}

// fits reports whether a text is a whole row.
func (l *layout) fits(text string) bool {
	if strings.Count(text, l.separator) < len(l.Cells)-1 {
		return false
	}
	_, err := l.align(strings.Split(text, l.separator))
	return err == nil || errors.Is(err, errAmbiguous)
}

// startsRow reports whether a line is a row, sound or not, or the beginning of one.
func (l *layout) startsRow(line string) bool {
	cells := strings.Split(line, l.separator)
	if len(cells) >= len(l.Cells) {
		return true
	}
	hasTelling := false
	for i, cell := range cells {
		if !l.suits(i, cell) {
			return false
		}
		hasTelling = hasTelling || l.kinds[i] > word && strings.TrimSpace(cell) != ""
		if l.kinds[i] == freeText && hasTelling {
			break
		}
	}
	return hasTelling && len(cells) > 1
}

var (
	errNoFit     = errors.New("the cells do not fit the columns")
	errAmbiguous = errors.New("nothing shows which")
)

// maxTrials bounds the search of align, which a row of very many separators could make long.
const maxTrials = 100_000

// An alignment is the search for the ways to give a row's pieces to the columns.
type alignment struct {
	*layout
	pieces, cells, best []string
	bestScore, trials   int
	isTied              bool
}

// align joins pieces of a row so that each column gets a cell that suits it. Of several ways it takes
// the one with most names that other rows have too. It fails if equally good ways give different jobs.
func (l *layout) align(pieces []string) ([]string, error) {
	a := &alignment{layout: l, pieces: pieces, cells: make([]string, len(l.Cells))}
	a.place(0, 0)
	switch {
	case a.best == nil:
		return nil, errNoFit
	case a.isTied, a.trials > maxTrials:
		return nil, errAmbiguous
	}
	return a.best, nil
}

// place tries each cell that the column could have, starting at that piece.
func (a *alignment) place(column, piece int) {
	if column == len(a.cells) {
		if piece == len(a.pieces) {
			a.consider()
		}
		return
	}
	spare := 0
	if a.kinds[column] == freeText || a.kinds[column] == resources && a.separator == "," {
		spare = len(a.pieces) - piece - (len(a.cells) - column)
	}
	for extra := 0; extra <= spare && a.trials <= maxTrials; extra++ {
		a.trials += 1 + extra/8
		a.cells[column] = strings.Join(a.pieces[piece:piece+extra+1], a.separator)
		if a.suits(column, a.cells[column]) {
			a.place(column+1, piece+extra+1)
		}
	}
}

// consider compares a way that fits with the best so far.
func (a *alignment) consider() {
	if a.best == nil {
		a.best = slices.Clone(a.cells)
		a.bestScore = -1 // Most rows fit in one way only, and need no score.
		return
	}
	if a.bestScore < 0 {
		a.bestScore = a.score(a.best)
	}
	switch score := a.score(a.cells); {
	case score > a.bestScore:
		a.best = slices.Clone(a.cells)
		a.bestScore = score
		a.isTied = false
	case score == a.bestScore:
		for i, kind := range a.kinds {
			a.isTied = a.isTied || kind != freeText && a.cells[i] != a.best[i] && a.Reads(i)
		}
	}
}

// score counts the cells that are as in other rows, the folders that start like one, and the resources listed.
func (l *layout) score(cells []string) (score int) {
	if l.seen == nil {
		l.learnWords()
	}
	for i, cell := range cells {
		switch {
		case l.kinds[i] == resources:
			// Two lists side by side are told apart by their keys, none of which comes twice in one.
			if hasDistinctKeys(cell) {
				score++
			}
		case l.seen[wordAt{i, cell}], strings.HasPrefix(cell, "/") && sheet.Fold(l.Cells[i]) == "workdir":
			score++
		}
	}
	return score
}

func hasDistinctKeys(list string) bool {
	var keys []string
	for item := range strings.SplitSeq(list, ",") {
		key, _, _ := strings.Cut(item, "=")
		if slices.Contains(keys, key) {
			return false
		}
		keys = append(keys, key)
	}
	return true
}

func (l *layout) learnWords() {
	l.seen = map[wordAt]bool{}
	for line := range strings.SplitSeq(l.body, "\n") {
		if strings.Count(line, l.separator) != len(l.Cells)-1 {
			continue
		}
		for i, cell := range strings.Split(line, l.separator) {
			if l.kinds[i] == word || l.kinds[i] == state || l.kinds[i] == freeText && l.Reads(i) {
				l.seen[wordAt{i, cell}] = true
			}
		}
	}
}
