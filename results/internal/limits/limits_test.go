package limits

import "testing"

func TestTheTightestLimitDecides(t *testing.T) {
	const gib = 1 << 30
	for _, c := range []struct {
		name          string
		memory, space int64
		want          Limits
	}{
		{"a whole node", 500 * gib, unlimited, Limits{128, 400 * gib}},
		{"a cgroup", 5 * gib, unlimited, Limits{128, 4 * gib}},
		{"ulimit -v", 500 * gib, 4 * gib, Limits{6, 2 * gib}},
		{"no room at all", 500 * gib, -gib, Limits{1, leastMemory}},
	} {
		if got := within(128, c.memory, c.space); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}
