package admission

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func ramp(seconds float64) Profile { return Profile{{0, 0}, {seconds, 600}, {1200, 600}} }

func queue(profiles ...Profile) []Waiting {
	waiting := make([]Waiting, len(profiles))
	for i, p := range profiles {
		waiting[i].History = p
	}
	return waiting
}

func TestVerdicts(t *testing.T) {
	small, large := Flat(300, 1200), Flat(600, 1200)
	for _, c := range []struct {
		name    string
		gate    Gate
		running []Running
		waiting []Waiting
		want    []Verdict
	}{
		{
			"load average fills the slots", Gate{Rule: ByLoadAverage},
			nil, queue(large, large, large, large), []Verdict{Start, Start, Start, Wait},
		},
		{"the paper counts a job twice", Gate{Rule: ByPaper}, nil, queue(small, small), []Verdict{Start, Wait}},
		{"the paper never starts a flat job of over half", Gate{Rule: ByPaper}, nil, queue(Flat(410, 1200)), []Verdict{Never}},
		{"the paper sees a fast ramp", Gate{Rule: ByPaper}, nil, queue(ramp(120), ramp(120)), []Verdict{Start, Wait}},
		{"the paper misses a slow ramp", Gate{Rule: ByPaper}, nil, queue(ramp(600), ramp(600)), []Verdict{Start, Start}},
		{"profile sees a slow ramp", Gate{Rule: ByProfile, InStep: true}, nil, queue(ramp(600), ramp(600)), []Verdict{Start, Wait}},
		{"profile counts the same pass", Gate{Rule: ByProfile}, nil, queue(small, small, small), []Verdict{Start, Start, Wait}},
		{"a margin leaves room", Gate{Rule: ByProfile, Margin: 0.4}, nil, queue(small, small), []Verdict{Start, Wait}},
		{"a job alone needs no margin", Gate{Rule: ByProfile, Margin: 0.4}, nil, queue(Flat(900, 1), Flat(800, 1)), []Verdict{Never, Start}},
		{"no history runs alone", Gate{Rule: ByProfile}, nil, queue(nil, Flat(1, 1)), []Verdict{Start, Wait}},
		{"no history waits for an empty host", Gate{Rule: ByProfile}, nil, queue(Flat(1, 1), nil), []Verdict{Start, Wait}},
		{
			"in step a job grows into freed memory", Gate{Rule: ByProfile, InStep: true},
			[]Running{{History: large, CPU: 1100, Memory: 600}}, queue(ramp(600)), []Verdict{Start},
		},
		{
			"out of step it does not", Gate{Rule: ByProfile},
			[]Running{{History: large, CPU: 1100, Memory: 600}}, queue(ramp(600)), []Verdict{Wait},
		},
		{
			"an outlived history holds its peak", Gate{Rule: ByProfile, InStep: true},
			[]Running{{History: large, CPU: 1300, Memory: 10}}, queue(ramp(600)), []Verdict{Wait},
		},
		{
			"an outgrown history holds the use", Gate{Rule: ByProfile, InStep: true},
			[]Running{{History: small, CPU: 10, Memory: 700}}, queue(small), []Verdict{Wait},
		},
		{
			"overtaking is bounded", Gate{Rule: ByProfile, Overtakes: 1},
			[]Running{{History: small}}, queue(large, Flat(1, 1), Flat(1, 1)), []Verdict{Wait, Start, Wait},
		},
	} {
		c.gate.Memory, c.gate.Slots = 811, 3
		if got := c.gate.Admit(c.running, c.waiting); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func profiles(points int) *rapid.Generator[Profile] {
	return rapid.Custom(func(t *rapid.T) Profile {
		var p Profile
		cpu := 0
		for _, memory := range rapid.SliceOfN(rapid.IntRange(0, 100), 1, points).Draw(t, "memory") {
			p = append(p, Point{float64(cpu), float64(memory)})
			cpu += rapid.IntRange(0, 8).Draw(t, "step")
		}
		return p
	})
}

func TestBreakpointsFindWhatAFineScanFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// With whole times and a slack of 1 or 2, every breakpoint is a multiple of a half.
		slack := float64(rapid.IntRange(1, 2).Draw(t, "slack"))
		var forecasts []forecast
		for _, p := range rapid.SliceOfN(profiles(6), 1, 4).Draw(t, "profiles") {
			forecasts = append(forecasts, forecast{history: p, cpu: float64(rapid.IntRange(0, 10).Draw(t, "cpu")), slack: slack})
		}
		var scanned float64
		for more := 0.0; more <= 30; more += 0.125 {
			var sum float64
			for _, f := range forecasts {
				sum += f.after(more)
			}
			scanned = max(scanned, sum)
		}
		if got := highestSum(t.Context(), forecasts, 30); math.Abs(got-scanned) > 1e-3 {
			t.Fatalf("breakpoints give %v and a scan %v", got, scanned)
		}
	})
}

func TestEnvelopeIsShortAndNowhereBelowItsProfiles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs := rapid.SliceOfN(profiles(150), 1, 3).Draw(t, "runs")
		envelope := Envelope(runs...)
		if len(envelope) > 65 {
			t.Fatalf("%d points", len(envelope))
		}
		for _, run := range runs {
			for cpu := 0.0; cpu <= run.Length(); cpu += 0.5 {
				if envelope.At(cpu) < run.highest(cpu, cpu)-1e-9 {
					t.Fatalf("at %v the envelope has %v, below %v", cpu, envelope.At(cpu), run.highest(cpu, cpu))
				}
			}
		}
	})
}
