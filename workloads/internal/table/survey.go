package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// A survey is what the first pass keeps in order to decide, once for each column, what it means.
type survey struct {
	// row is the one that the second pass reads with. It learns the decisions.
	row *Row
	log *entry.Log
	// sample has rows from all parts of the file: of those seen, every one whose number is a multiple of stride.
	sample       []Record
	seen, stride int
	states       map[string]int
}

const maxSample = 512

// add takes the record that the row has loaded.
func (s *survey) add(record *Record) {
	s.states[s.row.Text(State)]++
	if s.seen%s.stride == 0 {
		s.sample = append(s.sample, Record{Line: record.Line, Cells: slices.Clone(record.Cells)})
	}
	s.seen++
	if len(s.sample) < maxSample {
		return
	}
	for i := range maxSample / 2 {
		s.sample[i] = s.sample[2*i]
	}
	s.sample = s.sample[:maxSample/2]
	s.stride *= 2
}

// count is the number of rows in the sample that pass a test.
func (s *survey) count(test func(*Row) bool) (n int) {
	for i := range s.sample {
		s.row.load(&s.sample[i])
		if test(s.row) && s.row.Failure == nil {
			n++
		}
	}
	return n
}

// decide fails where two readings remain, with the choice that would settle it.
func (s *survey) decide() error {
	s.row.decideStates(s.log, s.states)
	s.checkMemory()
	if err := s.decideClocks(); err != nil {
		return fmt.Errorf("%s: %w", s.log.Name, err)
	}
	if s.row.IsSacct {
		return nil // Slurm defines its columns.
	}
	s.checkQueue()
	s.checkIncludedWait()
	for _, err := range []error{
		s.checkOrder(Submit, Start), s.checkOrder(Start, End), s.checkSpan(Runtime, Start, End), s.checkSpan(Wait, Submit, Start),
	} {
		if err != nil {
			return err
		}
	}
	return nil
}

// A number with no unit is a date if it lies between the years 1985 and 2060, and below that the seconds from a log's start.
const (
	firstDate = 473_385_600
	lastDate  = 2_840_140_800
)

// A clock is a way to read a column of times that are numbers with no unit.
type clock struct {
	perSecond float64
	isDates   bool
}

var clocks = []clock{{1, false}, {1, true}, {1e3, true}, {1e6, true}, {1e9, true}}

// reads reports whether a number could be a time by the clock. Logs of dates write 0, or the first hours of 1970, for never.
func (c clock) reads(x float64) bool {
	seconds := x / c.perSecond
	if !c.isDates {
		return seconds < firstDate
	}
	return seconds >= firstDate && seconds <= lastDate || seconds <= entry.FirstDay && x < entry.EpochFloor
}

// decideClocks finds for each column of times the first clock that reads nearly all of it.
func (s *survey) decideClocks() error {
	h := s.row.Header
	var flags, unread, relative []string
	hasOtherUnit := false
	for role := Submit; role <= End; role++ {
		if h.HasUnit(role) {
			hasOtherUnit = hasOtherUnit || h.columns[role].unit != 1
			continue
		}
		var numbers []float64
		for i := range s.sample {
			s.row.load(&s.sample[i])
			if x, err := s.row.number(s.row.Text(role)); err == nil && x > 0 && !IsBlank(s.row.Text(role)) {
				numbers = append(numbers, x)
			}
		}
		if len(numbers) == 0 {
			continue
		}
		flags = append(flags, h.flag(role, "UNIT"))
		best := slices.IndexFunc(clocks, func(c clock) bool {
			misread := slices.DeleteFunc(slices.Clone(numbers), c.reads)
			return 100*len(misread) <= len(numbers) && (!c.isDates || slices.Max(numbers) >= firstDate*c.perSecond)
		})
		if best < 0 {
			unread = append(unread, fmt.Sprintf("%q has times from %.0f to %.0f", h.nameOf(role), slices.Min(numbers), slices.Max(numbers)))
			continue
		}
		s.row.clocks[role] = clocks[best]
		if !clocks[best].isDates {
			relative = append(relative, h.nameOf(role))
		}
	}
	advice := fmt.Sprintf("give %s, with s, ms, us or ns for UNIT", strings.Join(flags, " "))
	switch {
	case unread != nil:
		return fmt.Errorf("%s, which are neither seconds from the log's start nor dates in one unit; %s", unread[0], advice)
	case relative != nil && hasOtherUnit:
		return fmt.Errorf("%q has no unit, and another column of times is not in seconds; %s", relative[0], advice)
	}
	return nil
}

// checkMemory leaves out a column such as "mem" if it has bare numbers, which sites write in KB, MB and GB alike.
func (s *survey) checkMemory() {
	h := s.row.Header
	isBare := func(r *Row) bool {
		x, err := r.number(r.Text(JobMemory))
		return err == nil && x > 0
	}
	if h.columns[JobMemory].rank >= rankOther && !h.HasUnit(JobMemory) && s.count(isBare) > 0 {
		s.log.Warn("the column %q has no unit, and is not read; if it is the whole job's memory, give %s",
			h.nameOf(JobMemory), h.flag(JobMemory, "MB"))
		h.columns[JobMemory] = column{}
	}
}

// span is the time between two columns, or NaN if the row lacks either.
func (r *Row) span(from, to Role) float64 {
	first, last := r.Time(from), r.Time(to)
	isNever := min(first, last) <= entry.FirstDay && max(first, last) > entry.EpochFloor
	if isNever || first < 0 || last <= 0 {
		return math.NaN()
	}
	return last - first
}

// isClose allows for times that were rounded to seconds.
func isClose(a, b float64) bool { return math.Abs(a-b) <= 2 }

// checkQueue takes the role from a column named "queue" that holds the time spent there.
func (s *survey) checkQueue() {
	h := s.row.Header
	waited := func(r *Row) bool { return r.span(Submit, Start) > 10 }
	agreeing := s.count(func(r *Row) bool { return waited(r) && isClose(r.Duration(Queue), r.span(Submit, Start)) })
	if !h.IsChosen(Queue) && agreeing > 1 && 10*agreeing >= 9*s.count(waited) {
		h.columns[Queue] = h.columns[Partition]
	}
}

// checkIncludedWait takes the role from a column such as "duration" that counts from submission.
// Only the jobs that waited can show that.
func (s *survey) checkIncludedWait() {
	h := s.row.Header
	telling := func(r *Row) bool {
		return r.span(Submit, Start) > 10 && r.span(Start, End) >= 0 && r.Duration(Runtime) >= 0
	}
	including := s.count(func(r *Row) bool { return telling(r) && isClose(r.Duration(Runtime), r.span(Submit, End)) })
	if !h.IsChosen(Runtime) && 2*including > s.count(telling) {
		s.log.Warn("the column %q includes the wait, so runtimes are %q less %q", h.nameOf(Runtime), h.nameOf(End), h.nameOf(Start))
		h.columns[Runtime] = column{}
	}
}

// minute is more than clocks differ by, or a prologue takes.
const minute = 60

// checkOrder fails if most jobs have two times the wrong way round.
func (s *survey) checkOrder(from, to Role) error {
	h := s.row.Header
	if h.IsChosen(from) && h.IsChosen(to) || !s.isUsual(
		func(r *Row) bool { return math.Abs(r.span(from, to)) > minute },
		func(r *Row) bool { return r.span(from, to) < 0 },
	) {
		return nil
	}
	return fmt.Errorf("%s:%d: %q is before %q, here and in most rows; say what they are with --column %s=NAME --column %s=NAME",
		s.log.Name, s.row.Line, h.nameOf(to), h.nameOf(from), spellings[from].role, spellings[to].role)
}

// checkSpan fails if most jobs have a duration that is under half or over twice the time between two other columns.
func (s *survey) checkSpan(of, from, to Role) error {
	r := s.row
	longer := func(r *Row) float64 { return max(r.Duration(of), r.span(from, to)) }
	shorter := func(r *Row) float64 { return min(r.Duration(of), r.span(from, to)) }
	if r.IsChosen(of) || !s.isUsual(
		func(r *Row) bool { return longer(r) > minute && shorter(r) > 0 },
		func(r *Row) bool { return longer(r) > 2*shorter(r) && longer(r)-shorter(r) > minute },
	) {
		return nil
	}
	const form = "%s:%d: %q gives %.6g s and %q less %q gives %.6g s, and most rows disagree so; " +
		"give the units, as in %s, or leave the column out with --column %s="
	return fmt.Errorf(form, s.log.Name, r.Line, r.nameOf(of), r.Duration(of), r.nameOf(to), r.nameOf(from), r.span(from, to),
		r.flag(of, "min"), spellings[of].role)
}

// isUsual reports whether most of the rows that can tell have a fault. If so it leaves the first of them loaded.
func (s *survey) isUsual(canTell, isFaulty func(*Row) bool) bool {
	shows := func(r *Row) bool { return canTell(r) && isFaulty(r) }
	if 2*s.count(shows) <= s.count(canTell) {
		return false
	}
	return slices.ContainsFunc(s.sample, func(record Record) bool {
		s.row.load(&record)
		return shows(s.row)
	})
}
