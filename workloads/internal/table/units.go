package table

import (
	"fmt"
	"strings"

	"golang.org/x/text/width"

	"github.com/gridsweep/gridsweep/workloads/lazy"
	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// The units of times in seconds, and of memory in KB.
var (
	timeUnits = map[string]float64{
		"ns": 1e-9, "nanoseconds": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "usec": 1e-6, "microseconds": 1e-6,
		"ms": 0.001, "msec": 0.001, "millis": 0.001, "milliseconds": 0.001,
		"s": 1, "sec": 1, "secs": 1, "seconds": 1, "min": 60, "mins": 60, "minutes": 60,
		"h": 3600, "hr": 3600, "hrs": 3600, "hours": 3600, "days": 86400,
	}
	memoryUnits = map[string]float64{
		"bytes": 1.0 / 1024, "kb": 1, "kib": 1, "mb": 1 << 10, "mib": 1 << 10, "gb": 1 << 20, "gib": 1 << 20, "tb": 1 << 30, "tib": 1 << 30,
	}

	withUnit = lazy.Regexp(`^(.+?)(?:\s*[(\[]\s*(?:in )?|[ _]in[ _]|[ _])([A-Za-zµμ]+)\s*[)\]]?$`)
	// spellsTime matches what a row of units has under a column of dates or of clock times.
	spellsTime = lazy.Regexp(`date|time|utc|epoch|unix|iso|yy|h:mm`)
)

// unitsOf is nil for a role that has none.
func unitsOf(role Role) map[string]float64 {
	switch {
	case role >= Submit && role <= ThinkTime:
		return timeUnits
	case role >= UsedMemory && role <= JobMemory:
		return memoryUnits
	}
	return nil
}

// splitUnit folds a column's name, and takes a unit off its end.
func splitUnit(cell string) (name, unit string) {
	// An East Asian keyboard types brackets of full width.
	if match := withUnit().FindStringSubmatch(width.Fold.String(cell)); match != nil {
		unit = strings.ToLower(match[2])
		if timeUnits[unit]+memoryUnits[unit] != 0 {
			return sheet.Fold(match[1]), unit
		}
	}
	return sheet.Fold(cell), ""
}

// unitWord is a cell without the brackets or the mark of a comment that it may have in a row of units.
func (r *Row) unitWord(of Role) string { return strings.ToLower(strings.Trim(r.Text(of), "#[]() ")) }

// unitIn reads a cell of a row of units, where they may be singular. It returns 0 for any other word.
func (r *Row) unitIn(of Role) float64 {
	word := r.unitWord(of)
	if word == "" || word == "m" {
		return 0
	}
	return max(unitsOf(of)[word], unitsOf(of)[word+"s"])
}

// isUnits reports whether the row has some unit, and no number, in the columns of quantities, or only dashes for no unit.
func (r *Row) isUnits() (hasUnit bool) {
	if strings.Trim(strings.Join(r.cells, ""), "-") == "" {
		return true
	}
	for role := Submit; role <= JobMemory; role++ {
		if sheet.IsNumber(r.Text(role)) {
			return false
		}
		hasUnit = hasUnit || r.unitIn(role) != 0
	}
	return hasUnit
}

// takeUnits gives the columns the units in the row, but for those whose unit the user gave.
func (r *Row) takeUnits() error {
	for role := Submit; role <= JobMemory; role++ {
		c, word, unit := &r.columns[role], r.unitWord(role), r.unitIn(role)
		switch {
		case unitsOf(role) == nil, c.isUnitChosen, IsBlank(word):
		case unit != 0 && c.unit != 0 && unit != c.unit:
			return fmt.Errorf("the name %q and the unit %q below it disagree; give %s", r.nameOf(role), word, r.flag(role, "UNIT"))
		case unit != 0:
			c.unit = unit
		case c.unit == 0 && !spellsTime().MatchString(word):
			return fmt.Errorf("%.40q under %q is no unit that is known; give %s", word, r.nameOf(role), r.flag(role, "UNIT"))
		}
	}
	return nil
}
