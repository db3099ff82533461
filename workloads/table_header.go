package workloads

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// sacctCommand gives every column that is read.
const sacctCommand = "sacct --allusers --duplicates --parsable2 --starttime=now-90days " +
	"--format=JobID,JobIDRaw,JobName,User,Group,Partition,State,Submit,Start,End,Elapsed,Timelimit,AllocCPUS,NNodes,NTasks,ReqMem,MaxRSS > jobs.txt"

// A role is what a column of sacct output or CSV tells.
type role int

const (
	roleID role = iota
	roleSubmit
	roleStart
	roleEnd
	roleWait
	roleRuntime
	roleLimit
	roleWalltime
	roleProcessors
	roleRequestedProcessors
	roleTRES
	roleNodes
	roleTasks
	roleUsedMemory
	roleRequestedMemory
	roleUser
	roleGroup
	roleQueue
	roleName
	roleState
	roles
)

// columnNames are folded, and for each role in order of preference.
var columnNames = [roles][]string{
	roleID:                  {"jobidraw", "jobid", "jobnumber", "job", "id"},
	roleSubmit:              {"submit", "submittime", "submissiontime", "submitted", "submittedat", "submission", "arrival", "arrivaltime", "subtime", "qsubtime"},
	roleStart:               {"start", "starttime", "started", "startedat"},
	roleEnd:                 {"end", "endtime", "ended", "endedat", "finish", "finishtime", "finished"},
	roleWait:                {"wait", "waittime", "waitingtime"},
	roleRuntime:             {"elapsedraw", "elapsed", "elapsedtime", "runtime", "run", "duration", "executiontime", "wallclock", "ruwallclock"},
	roleLimit:               {"timelimitraw", "timelimit", "requestedtime", "reqtime", "requestedwalltime", "estimate"},
	roleWalltime:            {"walltime"},
	roleProcessors:          {"alloccpus", "ncpus", "processors", "allocatedprocessors", "procs", "nprocs", "numprocs", "cpus", "numcpus", "cores", "ncores", "slots", "size"},
	roleRequestedProcessors: {"reqcpus", "requestedprocessors", "reqprocs", "requestedcpus"},
	roleTRES:                {"alloctres", "reqtres"},
	roleNodes:               {"nnodes", "allocnodes", "nodes", "numnodes"},
	roleTasks:               {"ntasks"},
	roleUsedMemory:          {"maxrss", "usedmemory", "memory", "mem"},
	roleRequestedMemory:     {"reqmem", "requestedmemory"},
	roleUser:                {"user", "username", "userid", "uid", "owner"},
	roleGroup:               {"group", "groupid", "gid", "account", "project"},
	roleQueue:               {"queue", "partition", "qname", "queuenumber"},
	roleName:                {"jobname", "executable", "name", "application"},
	roleState:               {"state", "status"},
}

// units are in seconds or KB.
var units = map[string]float64{
	"s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 0.001, "min": 60, "mins": 60, "minutes": 60, "h": 3600, "hr": 3600, "hrs": 3600, "hours": 3600, "days": 86400,
	"kb": 1, "kib": 1, "mb": 1 << 10, "mib": 1 << 10, "gb": 1 << 20, "gib": 1 << 20, "bytes": 1.0 / 1024,
}

var withUnit = regexp.MustCompile(`^(.+?)(?:\s*[(\[]\s*(?:in )?|[ _]in[ _]|[ _])([A-Za-z]+)\s*[)\]]?$`)

// A header has found the column of each role.
type header struct {
	separator string // " " for sacct's fixed width
	cells     []string
	columns   [roles]column
}

type column struct {
	index int // from 1; 0 if there is none
	rank  int
	unit  float64 // 0 unless the name gives one
}

// findHeader takes a line for a header if, split in some way, it names two columns.
func findHeader(line string) (best header, ok bool) {
	most := 1
	for _, separator := range []string{";|;", "^|^", "|", ",", ";", "\t", " "} {
		cells := strings.Split(line, separator)
		if separator == " " {
			cells = strings.Fields(line)
		}
		for i := range cells {
			cells[i] = strings.Trim(cells[i], "\" \t")
		}
		// Words between spaces are a header only as sacct spells them: a title is words too.
		if h := newHeader(separator, cells); h.count() > most && (separator != " " || h.format() == "sacct" && 2*h.count() > len(cells)-8) {
			best, most = h, h.count()
		}
	}
	return best, most > 1
}

func newHeader(separator string, cells []string) header {
	h := header{separator: separator, cells: cells}
	for i, cell := range cells {
		name, unit := sheet.Fold(cell), 0.0
		if match := withUnit.FindStringSubmatch(cell); match != nil && units[strings.ToLower(match[2])] != 0 {
			name, unit = sheet.Fold(match[1]), units[strings.ToLower(match[2])]
		}
		if name == "timelimitraw" {
			unit = 60
		}
		for r, names := range columnNames {
			if rank := slices.Index(names, name); rank >= 0 && (h.columns[r].index == 0 || rank < h.columns[r].rank) {
				h.columns[r] = column{index: i + 1, rank: rank, unit: unit}
			}
		}
	}
	// Beside a runtime a walltime is the request; alone it is the runtime.
	if !h.hasRuntime() {
		h.columns[roleRuntime] = h.columns[roleWalltime]
	} else if !h.has(roleLimit) {
		h.columns[roleLimit] = h.columns[roleWalltime]
	}
	h.columns[roleWalltime] = column{}
	return h
}

func (h *header) has(r role) bool { return h.columns[r].index > 0 }

func (h *header) count() (n int) {
	for r := range roles {
		if h.has(r) {
			n++
		}
	}
	return n
}

// format tells sacct by its own spellings, since a spreadsheet may have saved it with commas.
func (h *header) format() string {
	own := 0
	for _, cell := range h.cells {
		if slices.Contains([]string{"JobID", "JobIDRaw", "AllocCPUS", "NCPUS", "ReqCPUS", "AllocTRES", "Elapsed", "ElapsedRaw", "Timelimit", "NNodes", "ExitCode", "JobName"}, cell) {
			own++
		}
	}
	if own >= 2 || strings.Contains(h.separator, "|") && (own > 0 || slices.ContainsFunc(h.cells, func(cell string) bool { return strings.EqualFold(cell, "jobid") })) {
		return "sacct"
	}
	return "csv"
}

func (h *header) hasRuntime() bool { return h.has(roleRuntime) || h.has(roleStart) && h.has(roleEnd) }

func (h *header) isComplete() bool { return h.check() == nil }

// check names the columns that a replay cannot do without.
func (h *header) check() error {
	isSacct := h.format() == "sacct"
	var missing []string
	need := func(present bool, inSacct, inCSV string) {
		if !present {
			missing = append(missing, map[bool]string{true: inSacct, false: inCSV}[isSacct])
		}
	}
	need(h.has(roleSubmit), "Submit", "submit")
	need(h.hasRuntime(), "Elapsed", "runtime (or start and end)")
	need(h.has(roleProcessors) || h.has(roleRequestedProcessors) || h.has(roleTRES) || h.has(roleNodes) && !isSacct, "AllocCPUS", "processors")
	need(h.has(roleID) || !isSacct, "JobID", "")
	switch {
	case missing == nil:
		return nil
	case isSacct:
		return fmt.Errorf("this sacct output has no column %s; run: %s", strings.Join(missing, " or "), sacctCommand)
	}
	return fmt.Errorf("no column is named %s; the header has %.300q", strings.Join(missing, " or "), h.cells)
}
