package table

import (
	"encoding/csv"
	"fmt"
	"iter"
	"slices"
	"strings"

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
	// isSlurmDatabase says that they are those of the table in which Slurm stores jobs.
	isSlurmDatabase bool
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
	// isUnitChosen says that the user gave the unit, and not the file.
	isUnitChosen bool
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
		name, unit := splitUnit(cell)
		if name == "walltime" && walltime.index == 0 && !taken[i+1] {
			walltime = h.columnAt(i, Limit)
		}
		for _, claim := range claims[name] {
			found := h.columnAt(i, claim.role)
			// The unit shows that a column such as size_mb is something else.
			suitsUnit := unit == "" || found.unit != 0
			// A count of nodes that stands for the size is still the count of nodes.
			if suitsUnit && !choices[claim.role].given && (!taken[found.index] || claim.role == Nodes) {
				found.rank = claim.rank
				h.offer(claim.role, found)
			}
		}
	}
	h.settle(walltime, &choices)
	return h
}

// columnAt reads the name at an index, from 0, as that of a column with the role.
func (h *Header) columnAt(index int, role Role) column {
	name, unit := splitUnit(h.Cells[index])
	c := column{index: index + 1, name: name, unit: unitsOf(role)[unit]}
	if unit == "" && (name == "timelimitraw" || name == "timelimit" && h.isSlurmDatabase) {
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
	c := h.columnAt(index, role)
	c.chosen = wanted
	if unitIsAdded {
		c.unit, c.isUnitChosen = unitsOf(role)[unit], true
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

	// sacct writes the task of an array as 12_3 under JobID, and under JobIDRaw as a number of its own.
	jobID := slices.IndexFunc(h.Cells, func(cell string) bool { return sheet.Fold(cell) == "jobid" })
	if h.IsSacct && jobID >= 0 && !h.Has(Array) && !choices[Array].given {
		h.columns[Array] = h.columnAt(jobID, Array)
	}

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
	slurmNames    = wordSet("jobidraw alloccpus reqcpus alloctres reqtres elapsedraw timelimitraw")
	databaseNames = wordSet("id_job id_user id_assoc id_array_job job_db_inx time_submit time_eligible cpus_req tres_alloc")
)

// tellSacct knows sacct by its own spellings, since a spreadsheet may have saved it with commas, and a script in lower case.
func (h *Header) tellSacct() {
	verbatim, recased, ofDatabase := 0, 0, 0
	var hasID, hasJobID, hasSlurmName bool
	for _, cell := range h.Cells {
		if sacctNames[cell] {
			verbatim++
		}
		if databaseNames[cell] {
			ofDatabase++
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
	h.isSlurmDatabase = ofDatabase >= 3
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

// nameOf is the name of the role's column, as the file spells it.
func (h *Header) nameOf(role Role) string { return h.Cells[h.columns[role].index-1] }

// flag is what the user would type to give the role's column a unit.
func (h *Header) flag(role Role, unit string) string {
	return fmt.Sprintf("--column %q", fmt.Sprintf("%s=%s (%s)", spellings[role].role, h.nameOf(role), unit))
}

// swfFields are the roles of the first fields of the Standard Workload Format, by their numbers.
var swfFields = map[int]Role{
	1: ID, 2: Submit, 3: Wait, 4: Runtime, 5: Processors, 7: UsedMemory, 8: RequestedProcessors, 9: Limit, 10: RequestedMemory,
	11: State, 12: User, 13: Group, 14: Name, 15: Queue, 16: Partition, 17: PrecedingJob, 18: ThinkTime,
}

// NamesSWF reports whether the header does no more than name the fields of the Standard Workload Format, in their order and units.
func (h *Header) NamesSWF() bool {
	// These roles go to a column that has another too, or whose name is too vague to contradict the format.
	loose := []Role{Queue, Group, Account, JobMemory}
	for role, c := range h.columns {
		field, isField := swfFields[c.index]
		isInPlace := isField && field == Role(role) || slices.Contains(loose, Role(role))
		if c.index > 0 && c.index <= 18 && (!isInPlace || c.unit != 0 && c.unit != 1) || c.chosen != "" {
			return false
		}
	}
	return len(h.Cells) >= 18 && h.columns[Submit].index == 2
}

// Splits reports whether a line has about as many cells as the header.
func (h *Header) Splits(line string) bool {
	return 2*len(headerCells(line, h.separator)) > len(h.Cells)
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
