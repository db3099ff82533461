package entry

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A Calendar reads dates as seconds since 1970. One with no zone counts as UTC, which keeps
// its hour of the day. Whether 01/02 is in January is learnt from the file's other dates.
type Calendar struct{ DayFirst, MonthFirst bool }

var (
	numericDate = lazy.Regexp(`^(\d{1,2})([/.-])(\d{1,2})[/.-](\d{4}|\d{2})\b,?(.*)$`)
	yearFirst   = lazy.Regexp(`^(\d{4})[/.-](\d{1,2})[/.-](\d{1,2})(.*)$`)
	clockForms  = []string{
		"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07",
		"15:04:05 Z07:00", "15:04:05 Z0700", "15:04:05 UTC", "",
	}
	// wholeForms are tried first, the commonest at the front.
	wholeForms = []string{
		"2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00", time.ANSIC, "2 Jan 2006 15:04:05",
		"2-Jan-2006 15:04:05",
		"Jan 2, 2006 15:04:05", "Jan 2, 2006 3:04:05 PM", "2 January 2006 15:04:05", "January 2, 2006 15:04:05",
	}
)

// Observe learns the order of day and month from a cell.
func (c *Calendar) Observe(text string) {
	isISO := len(text) > 4 && text[4] == '-' && text[1] != '-' && text[2] != '-'
	if isISO || !strings.ContainsAny(text, "/.-") {
		return
	}
	match := numericDate().FindStringSubmatch(text)
	if match == nil {
		return
	}
	first, _ := strconv.Atoi(match[1])
	second, _ := strconv.Atoi(match[3])
	c.DayFirst = c.DayFirst || first > 12 || match[2] == "."
	c.MonthFirst = c.MonthFirst || second > 12
}

// Parse reads a date, with or without a time of day.
func (c *Calendar) Parse(text string) (float64, error) {
	// Package time reads this form several times as fast once it has a zone.
	if len(text) == len(time.DateTime) && text[10] == 'T' {
		if t, err := time.Parse(time.RFC3339, text+"Z"); err == nil {
			return seconds(t), nil
		}
	}
	for _, layout := range wholeForms {
		if t, err := time.Parse(layout, text); err == nil {
			return seconds(t), nil
		}
	}
	var year, month, day, clock string
	if match := yearFirst().FindStringSubmatch(text); match != nil {
		year, month, day, clock = match[1], match[2], match[3], match[4]
	} else if match := numericDate().FindStringSubmatch(text); match != nil {
		year, month, day, clock = match[4], match[1], match[3], match[5]
		if c.DayFirst == c.MonthFirst && month != day {
			return 0, fmt.Errorf("%q could have the day or the month first; write dates as 2024-01-31T12:00:00", text)
		}
		if c.DayFirst {
			month, day = day, month
		}
	}
	dateForm := map[int]string{2: "06-1-2 ", 4: "2006-1-2 "}[len(year)]
	ordered := year + "-" + month + "-" + day + " " + strings.ToUpper(strings.TrimLeft(clock, "T "))
	for _, layout := range clockForms {
		if t, err := time.Parse(dateForm+layout, ordered); err == nil && dateForm != "" {
			return seconds(t), nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a time, such as 2024-01-31T12:00:00", text)
}

func seconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }
