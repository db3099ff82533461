package entry

import (
	"testing"
	"time"
)

func TestSizesAndDurationsAreReadInTheirUnits(t *testing.T) {
	for text, want := range map[string]float64{"12": 12, "1.5K": 1536, "2MB": 2 << 20, "1GiB": 1 << 30, "2m": 2e6} {
		if got, err := Bytes(text); got != want || err != nil {
			t.Errorf("%s is %v bytes (%v), want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]float64{"01:02:03": 3723, "100:00:00": 360_000, "1-00:00:01.5": 86401.5, "2 days, 0:00:00": 172_800} {
		if got, err := Clock(text, false); got != want || err != nil {
			t.Errorf("%s is %v s (%v), want %v", text, got, err, want)
		}
	}
	if _, err := Clock("01:30", false); err == nil {
		t.Error("two parts were read with nothing to say what they are")
	}
}

func TestACalendarLearnsWhetherTheDayComesFirst(t *testing.T) {
	for other, month := range map[string]time.Month{"13/01/2024": time.February, "01/13/2024": time.January, "03/04/2024": 0} {
		var calendar Calendar
		calendar.Observe(other)
		got, err := calendar.Parse("01/02/2024 10:00")
		if (err != nil) != (month == 0) || err == nil && time.Unix(int64(got), 0).UTC().Month() != month {
			t.Errorf("beside %s the date is %v (%v), want one in month %d", other, got, err, month)
		}
	}
}

func TestSkippedRecordsCountTowardsTheLimit(t *testing.T) {
	log := Log{Name: "log", SkipMalformed: true, Store: noJobs{}, Malformed: MaxRecords - 1}
	if last, past := log.Reject(1, nil), log.Reject(2, nil); last != nil || past == nil {
		t.Errorf("the last record gives %v, and the next %v", last, past)
	}
}

type noJobs struct{ Store }

func (noJobs) Len() int { return 0 }
