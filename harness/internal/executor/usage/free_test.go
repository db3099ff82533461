package usage

import (
	"testing"
	"testing/fstest"
)

func TestTheTightestCgroupDecides(t *testing.T) {
	root := fstest.MapFS{
		"job/memory.max":                   {Data: []byte("1000\n")},
		"job/memory.current":               {Data: []byte("700\n")},
		"job/memory.stat":                  {Data: []byte("anon 1\ninactive_file 200\n")},
		"job/step/memory.max":              {Data: []byte("max\n")},
		"memory/old/memory.limit_in_bytes": {Data: []byte("800\n")},
		"memory/old/memory.usage_in_bytes": {Data: []byte("100\n")},
	}
	for groups, want := range map[string][2]int64{
		"0::/job/step\n":              {500, 1000},
		"4:memory:/old\n3:cpu:/job\n": {700, 800},
		"0::/\n":                      {5000, 9000},
	} {
		if free, total := confine(root, groups, 5000, 9000); [2]int64{free, total} != want {
			t.Errorf("%q has %d free of %d, want %v", groups, free, total, want)
		}
	}
}

func FuzzCgroups(f *testing.F) {
	f.Add("0::/a\n", "100", "inactive_file 7")
	f.Fuzz(func(t *testing.T, groups, number, stat string) {
		root := fstest.MapFS{
			"a/memory.max":     {Data: []byte(number)},
			"a/memory.current": {Data: []byte(stat)},
			"a/memory.stat":    {Data: []byte(stat)},
		}
		if free, total := confine(root, groups, 50, 90); free < 0 || free > 50 || free > total {
			t.Errorf("%d is free of %d", free, total)
		}
	})
}
