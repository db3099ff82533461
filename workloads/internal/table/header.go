package table

import (
	"encoding/csv"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// A Header has found the column of each role.
type Header struct {
	Cells []string
	// IsSacct says that the columns are Slurm's, however the file has been saved since.
	IsSacct bool

	separator string // fixedWidth for sacct's default layout
	columns   [roleCount]column
	// isVerbatim says that the names are spelt as sacct itself spells them.
	isVerbatim bool
	// fault is what is wrong with the user's choices.
	fault error
}

const fixedWidth = " "

type column struct {
	index  int // from 1; 0 if there is none
	rank   int
	name   string  // folded, without its unit
	unit   float64 // 0 unless one is given
	chosen string  // as the user gave it
}

// The units of times in seconds, and of memory in KB.
var (
	timeUnits = map[string]float64{
		"ns": 1e-9, "us": 1e-6, "ms": 0.001, "s": 1, "sec": 1, "secs": 1, "seconds": 1, "min": 60, "mins": 60, "minutes": 60,
		"h": 3600, "hr": 3600, "hrs": 3600, "hours": 3600, "days": 86400,
	}
	memoryUnits = map[string]float64{
		"kb": 1, "kib": 1, "mb": 1 << 10, "mib": 1 << 10, "gb": 1 << 20, "gib": 1 << 20, "bytes": 1.0 / 1024,
	}

	withUnit = regexp.MustCompile(`^(.+?)(?:\s*[(\[]\s*(?:in )?|[ _]in[ _]|[ _])([A-Za-z]+)\s*[)\]]?$`)
)

// splitUnit folds a column's name, and takes a unit off its end.
func splitUnit(cell string) (name, unit string) {
	// An East Asian keyboard types brackets of full width.
	if match := withUnit.FindStringSubmatch(width.Fold.String(cell)); match != nil {
		unit = strings.ToLower(match[2])
		if timeUnits[unit]+memoryUnits[unit] != 0 {
			return sheet.Fold(match[1]), unit
		}
	}
	return sheet.Fold(cell), ""
}

// FindHeader takes a line for a header if, split in some way, it names two columns. Otherwise it returns nil.
func FindHeader(line string, choices Choices) *Header {
	var best *Header
	most := 1
	for _, separator := range []string{";|;", "^|^", "|", ",", ";", "\t", fixedWidth} {
		cells := headerCells(line, separator)
		if len(cells) == 1 {
			continue
		}
		h := NewHeader(separator, cells, choices)
		// Words between spaces are a header only as sacct spells them: a title is words too.
		isTitle := h.IsFixedWidth() && (!h.IsSacct || 2*h.Count() <= len(h.Cells)-8)
		if h.Count() > most && !isTitle {
			best, most = h, h.Count()
		}
	}
	return best
}

func headerCells(line, separator string) []string {
	if separator == fixedWidth {
		return strings.Fields(line)
	}
	cells := strings.Split(line, separator)
	if len(separator) == 1 && strings.Contains(line, `"`) {
		if quoted, err := newCSVReader(line, separator).Read(); err == nil {
			cells = quoted
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(strings.Trim(cells[i], "\" \t"))
	}
	return cells
}

func newCSVReader(text, separator string) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = rune(separator[0])
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != "\t"
	return reader
}

// NewHeader gives roles to cells: those that the user chose, and then those that their names claim.
func NewHeader(separator string, cells []string, choices Choices) *Header {
	h := &Header{separator: separator, Cells: cells}
	h.tellSacct()
	taken := map[int]bool{}
	for role, choice := range choices {
		if choice.column != "" {
			h.choose(Role(role), choice.column)
			taken[h.columns[role].index] = true
		}
	}
	var walltime column
	for i, cell := range cells {
		found := columnNamed(i, cell)
		if found.name == "walltime" && walltime.index == 0 && !taken[found.index] {
			walltime = found
		}
		for _, claim := range claims[found.name] {
			// A count of nodes that stands for the size is still the count of nodes.
			if !choices[claim.role].given && (!taken[found.index] || claim.role == Nodes) {
				found.rank = claim.rank
				h.offer(claim.role, found)
			}
		}
	}
	h.settle(walltime, &choices)
	return h
}

func columnNamed(index int, cell string) column {
	name, unit := splitUnit(cell)
	c := column{index: index + 1, name: name, unit: timeUnits[unit] + memoryUnits[unit]}
	if name == "timelimitraw" {
		c.unit = 60
	}
	return c
}

// offer gives a role to a column, unless one with a better name has it.
func (h *Header) offer(role Role, c column) {
	held := &h.columns[role]
	if held.index == 0 || c.rank < held.rank {
		*held = c
	}
}

// choose finds the column that the user named: as it is spelt, else folded, else less a unit.
func (h *Header) choose(role Role, wanted string) {
	name, unit := splitUnit(wanted)
	index := slices.Index(h.Cells, wanted)
	if index < 0 {
		index = slices.IndexFunc(h.Cells, func(cell string) bool { return sheet.Fold(cell) == sheet.Fold(wanted) })
	}
	unitIsAdded := index < 0 && unit != ""
	if unitIsAdded {
		index = slices.IndexFunc(h.Cells, func(cell string) bool { return sheet.Fold(cell) == name })
	}
	if index < 0 {
		h.fault = fmt.Errorf("no column is named %q, which was given for %s; the header has %.300q",
			wanted, spellings[role].role, h.Cells)
		return
	}
	c := columnNamed(index, h.Cells[index])
	c.chosen = wanted
	if unitIsAdded {
		c.unit = 0
		switch {
		case role >= Submit && role <= Limit:
			c.unit = timeUnits[unit]
		case role == UsedMemory, role == RequestedMemory:
			c.unit = memoryUnits[unit]
		}
		if c.unit == 0 {
			h.fault = fmt.Errorf("%s is no unit of %s", unit, spellings[role].role)
		}
	}
	h.columns[role] = c
}

// settle decides between roles that can stand in for each other.
func (h *Header) settle(walltime column, choices *Choices) {
	// What the user chose is not overruled by a column that merely has a known name.
	yield := func(role Role, when bool) {
		if when && !choices[role].given {
			h.columns[role] = column{}
		}
	}
	chosen := func(role Role) bool { return choices[role].column != "" }
	yield(RequestedProcessors, chosen(Processors))
	yield(Eligible, chosen(Submit) || !h.IsSacct)
	yield(Runtime, chosen(Start) && chosen(End))
	yield(Wait, chosen(Start) || h.Has(Eligible) && h.Has(Start))

	hasOtherRuntime := h.Has(Start) && h.Has(End) || walltime.index > 0
	if h.columns[Runtime].rank >= rankVague && hasOtherRuntime {
		h.columns[Runtime] = column{}
	}
	// Beside a runtime a walltime is the request; alone it is the runtime.
	switch limit := h.columns[Limit]; {
	case walltime.index == 0:
	case !h.HasRuntime() && !choices[Runtime].given:
		h.columns[Runtime] = walltime
	case limit.index == 0 && !choices[Limit].given:
		h.columns[Limit] = walltime
	}
}

var (
	sacctNames = wordSet("JobID JobIDRaw AllocCPUS NCPUS ReqCPUS AllocTRES Elapsed ElapsedRaw Timelimit NNodes ExitCode JobName")
	// slurmNames are folded, and no other program uses them.
	slurmNames = wordSet("jobidraw alloccpus reqcpus alloctres reqtres elapsedraw timelimitraw")
)

// tellSacct knows sacct by its own spellings, since a spreadsheet may have saved it with commas, and a script in lower case.
func (h *Header) tellSacct() {
	verbatim, recased := 0, 0
	var hasID, hasJobID, hasSlurmName bool
	for _, cell := range h.Cells {
		if sacctNames[cell] {
			verbatim++
		}
		for name := range sacctNames {
			if strings.EqualFold(cell, name) {
				recased++
			}
		}
		folded := sheet.Fold(cell)
		hasJobID = hasJobID || strings.EqualFold(cell, "jobid")
		hasID = hasID || folded == "jobid" || folded == "jobidraw"
		hasSlurmName = hasSlurmName || slurmNames[folded]
	}
	h.isVerbatim = verbatim >= 2 || strings.Contains(h.separator, "|") && (verbatim > 0 || hasJobID)
	h.IsSacct = h.isVerbatim || hasID && (hasSlurmName || recased >= 3)
}

// Format is "sacct" or "csv".
func (h *Header) Format() string {
	if h.IsSacct {
		return "sacct"
	}
	return "csv"
}

// IsFixedWidth reports whether the cells are padded with spaces, as sacct does by default.
func (h *Header) IsFixedWidth() bool { return h.separator == fixedWidth }

// Has reports whether a column has the role.
func (h *Header) Has(role Role) bool { return h.columns[role].index > 0 }

// Is reports whether the role's column has that folded name, and no unit.
func (h *Header) Is(role Role, name string) bool {
	return h.columns[role].name == name && h.columns[role].unit == 0
}

// IsChosen reports whether the user named the role's column.
func (h *Header) IsChosen(role Role) bool { return h.columns[role].chosen != "" }

// HasUnit reports whether a unit was given for the role's column.
func (h *Header) HasUnit(role Role) bool { return h.columns[role].unit != 0 }

// HasRuntime reports whether the columns tell how long a job ran.
func (h *Header) HasRuntime() bool { return h.Has(Runtime) || h.Has(Start) && h.Has(End) }

// Reads reports whether the column with that index, from 0, has a role.
func (h *Header) Reads(index int) bool {
	return slices.ContainsFunc(h.columns[:], func(c column) bool { return c.index == index+1 })
}

// Count is the number of columns that have a role.
func (h *Header) Count() (n int) {
	for i := range h.Cells {
		if h.Reads(i) {
			n++
		}
	}
	return n
}

// Fault says what is wrong with the user's choices, if anything.
func (h *Header) Fault() error { return h.fault }

// Taken yields the name of each role that has a column, with the column's.
func (h *Header) Taken() iter.Seq2[string, string] {
	return func(yield func(role, name string) bool) {
		for role, c := range h.columns {
			if c.index == 0 {
				continue
			}
			name := c.chosen
			if name == "" {
				name = h.Cells[c.index-1]
			}
			if !yield(spellings[role].role, name) {
				return
			}
		}
	}
}
