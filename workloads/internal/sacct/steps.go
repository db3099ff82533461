package sacct

import (
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/table"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// Sacct writes a step's id as JOB.STEP, but that does not always survive:
//
//   - Fixed width cuts a long id, maybe before its dot: 15715316_97+.
//   - A spreadsheet turns step 11.0 into 11, 11.1 into 11,1, and a long id into 1.57153E+07.
//   - pandas turns job 11 into 11.0.
//
// Such a row is a step if it has a step's other marks: no user, partition or limit,
// a submit time that is its start, and a place within the job above it.

// An id is what the text of one shows.
type id struct {
	key    jobKey
	isStep bool
	// isCut says that digits were lost, so that different jobs can share the key.
	isCut bool
}

var (
	scientific    = lazy.Regexp(`^\d[.,]?\d*[eE]\+\d+$`)
	withThousands = lazy.Regexp(`^\d{1,3}((,\d{3})+|(\.\d{3}){2,})$`)
)

func (d *dialect) readID(row *table.Row) id {
	text := row.Text(table.ID)
	read := id{key: jobKey{row.Text(table.Cluster), text}, isCut: strings.HasSuffix(text, "+")}
	mark := strings.IndexAny(text, ".,")
	if mark < 0 || strings.Contains(text, "[") {
		return read
	}
	job, step := text[:mark], text[mark+1:]
	isPlainStep := text[mark] == '.' && (step == "batch" || step == "extern")
	switch {
	case isPlainStep:
		read.key.id, read.isStep = job, true
	case scientific().MatchString(text):
		read.isCut = true
	case withThousands().MatchString(text):
		read.key.id = strings.NewReplacer(",", "", ".", "").Replace(text)
	case !d.hasBareIDs && step != "" && strings.Trim(step, "0") == "":
		read.key.id = job
	default:
		read.key.id, read.isStep = job, true
	}
	return read
}

// leavesBlanks reports whether the row lacks what every job has, or is named as only steps are.
func leavesBlanks(row *table.Row) bool {
	for _, role := range []table.Role{table.Queue, table.User, table.Limit} {
		if row.Has(role) && row.Text(role) == "" {
			return true
		}
	}
	name := row.Text(table.Name)
	return name == "batch" || name == "extern"
}

// parentOf returns the job of which a row is a step though its id does not say so, or nil.
func (d *dialect) parentOf(row *table.Row, e *entry.Entry, id id) *job {
	if id.isCut {
		return d.parentOfCut(row, e, id)
	}
	parent := d.jobs[id.key]
	if parent == nil || parent != d.previous {
		return nil
	}
	isAlike := e.User == parent.user && e.Executable == parent.name
	if leavesBlanks(row) && !isAlike {
		return parent
	}
	if row.Has(table.Limit) && row.Text(table.Limit) == "" && row.Text(table.Submit) != parent.submit {
		return parent
	}
	// A job's next try is submitted no earlier than the last one ended.
	isWithin := e.Submit >= parent.from && e.Submit < parent.until
	if isWithin && couldBeStep(row, e) && !parent.isRepeatedBy(row, e) {
		return parent
	}
	return nil
}

// couldBeStep reports whether the row has nothing that only a job has.
func couldBeStep(row *table.Row, e *entry.Entry) bool {
	hasWaited := e.Start > e.Submit
	return !hasWaited && row.Text(table.User) == "" && row.Text(table.Queue) == "" && row.Text(table.Limit) == ""
}

func (d *dialect) parentOfCut(row *table.Row, e *entry.Entry, id id) *job {
	parent := d.previous
	stem := strings.TrimSuffix(id.key.id, "+")
	switch {
	case parent == nil:
		return nil
	case leavesBlanks(row):
		return parent
	case !couldBeStep(row, e), !strings.HasPrefix(parent.key.id, stem):
		return nil
	case row.Text(table.UsedMemory) != "", parent.key.id == stem && stem != id.key.id:
		return parent
	}
	// The tasks of an array share its name and submit time, and a step has its own.
	isOfArray := strings.Contains(stem, "_")
	if isOfArray && (row.Text(table.Submit) != parent.submit || e.Executable != parent.name) {
		return parent
	}
	if !isOfArray || !row.Has(table.Name) {
		d.doubtful++
	}
	return nil
}

// originalOf returns the job that a row repeats, or nil.
func (d *dialect) originalOf(row *table.Row, e *entry.Entry, id id) *job {
	// No job is tried nearly so often. The bound keeps a file with one id throughout quick.
	const maxTries = 1000
	candidate := d.jobs[id.key]
	for tries := 0; candidate != nil && !id.isCut && tries < maxTries; tries++ {
		if candidate.isRepeatedBy(row, e) {
			return candidate
		}
		candidate = candidate.earlier
	}
	return nil
}

// isRepeatedBy is false for the same id and times with another owner or size, which is a job of another cluster.
func (j *job) isRepeatedBy(row *table.Row, e *entry.Entry) bool {
	differsInSize := j.processors > 0 && e.Processors > 0 && j.processors != e.Processors && !j.unfinished
	hasSameTimes := j.submit == row.Text(table.Submit) && j.start == row.Text(table.Start)
	return hasSameTimes && j.user == e.User && !differsInSize
}
