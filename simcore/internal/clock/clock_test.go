package clock

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
)

func date(text string) float64 {
	parsed, _ := time.Parse("2006-01-02 15:04", text)
	return float64(parsed.Unix())
}

// hourly is a table whose values count its rows from 0.
func hourly(from string, hours int) string {
	var text strings.Builder
	text.WriteString("Time,Carbon Intensity\n")
	for h := range hours {
		fmt.Fprintf(&text, "%s,%d\n", dateOf(date(from)+float64(h*hour)).Format(time.DateTime), h)
	}
	return text.String()
}

func TestTheHourAndWeekdayAreThoseOfTheLog(t *testing.T) {
	// That was a Saturday.
	c := Clock{Origin: date("2024-03-02 22:30"), Offset: hour}
	got := fmt.Sprint(c.Value(formula.Hour, 0), c.Value(formula.Weekday, 0), c.NextChange(formula.Hour, 0),
		c.Value(formula.Hour, 1800), c.Value(formula.Weekday, 1800), c.NextChange(formula.Weekday, 1800))
	if want := "23 5 1800 0 6 88200"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTablesAreReadAsOperatorsAndSpreadsheetsWriteThem(t *testing.T) {
	const want = "[0 1800] [0.1 0.25] 3600"
	for _, text := range []string{
		"seconds,value\n0,0.1\n1800,0.25\n",
		"\ufeffDay-ahead prices\r\nDate;Price (EUR/MWh)\r\n2020-01-01 00:00;100,0\r\n2020-01-01 00:30;250,0\r\n",
		"from,to,region,price\n2020-01-01T00:30Z,2020-01-01T01:00Z,GB,0.25\n2020-01-01T00:00Z,2020-01-01T00:30Z,GB,0.1\n",
		"price\ttimestamp\n0.1\t2020-03-29T01:30:00+01:00\n0.25\t2020-03-29T03:00:00+02:00\n",
		"time,price\n1600000000,0.1\n1600001800,0.25\n",
	} {
		c, err := Price.Read("prices", strings.NewReader(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := fmt.Sprint([]float64{0, c.times[1] - c.times[0]}, c.values, c.end-c.times[0]); got != want {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestABadTableIsRefusedWithItsLine(t *testing.T) {
	for want, text := range map[string]string{
		"t:5: there is a gap from 2020-06-01 02:00 to 2020-06-01 04:00": strings.Replace(hourly("2020-06-01 00:00", 12), "2020-06-01 03:00:00,3\n", "", 1),
		`t:3: the value "" leaves a gap`:                                "time,value\n0,1\n5,\n9,1\n",
		`t:3: "noon" is no time`:                                        "time,value\n0,1\nnoon,2\n",
		`t:4: "5" is not after`:                                         "time,value\n0,1\n5,2\n5,3\n",
		"t:1: of the columns":                                           "time,carbon (direct),carbon (LCA)\n0,1,2\n5,1,2\n",
		"two rows or more":                                              "time,value\n0,1\n",
		"such as time,value":                                            "0,1\n5,2\n",
	} {
		if _, err := Carbon.Read("t", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALocalClockMaySkipOrRepeatAnHour(t *testing.T) {
	spring := strings.Replace(hourly("2020-03-29 00:00", 12), "2020-03-29 02:00:00,2\n", "", 1)
	autumn := strings.Replace(hourly("2020-10-25 00:00", 12), "02:00:00,2\n", "02:00:00,2\n2020-10-25 02:00:00,9\n", 1)
	for _, text := range []string{spring, autumn} {
		if _, err := Carbon.Read("t", strings.NewReader(text)); err != nil {
			t.Error(err)
		}
	}
}

func TestALogOfAnotherYearMeetsTheSameDates(t *testing.T) {
	year, _ := Carbon.Read("t", strings.NewReader(hourly("2021-01-01 00:00", 365*24)))
	origin := date("1996-12-31 22:00")
	curve, years, err := year.Align(origin, 0)
	c := Clock{Origin: origin, Carbon: curve}
	// The last two hours of the year are followed by its first.
	if got := c.Integral(formula.CarbonIntensity, 0, 4*hour) / hour; err != nil || years != 25 || got != 8758+8759+0+1 {
		t.Errorf("got %v after a move of %d years: %v", got, years, err)
	}
	june, _ := Carbon.Read("t", strings.NewReader(hourly("2021-06-01 00:00", 48)))
	if _, _, err := june.Align(origin, 0); err == nil {
		t.Error("a trace of June serves a log of December")
	}
	curve, _, _ = june.Align(date("1996-06-02 00:00"), 0)
	if curve.Covers(0, day) != nil || curve.Covers(0, day+1) == nil {
		t.Error("the trace does not cover just one day of the log")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(hourly("2020-10-25 00:00", 5))
	f.Add("price;time\n1,5;0\n2;9\n")
	f.Fuzz(func(t *testing.T, text string) {
		curve, err := Price.Read("t", strings.NewReader(text))
		if err != nil {
			return
		}
		if c := (Clock{Price: curve}); !(c.NextChange(formula.Price, 5) > 5) {
			t.Error("time stands still")
		}
	})
}
