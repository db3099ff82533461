package cli

import (
	"testing"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
)

func FuzzPlacementFlags(f *testing.F) {
	for _, seed := range []string{"gpu,price=1.5,quota=20", "1.5G", "2-12", "90m", "a,price=NaN", "InfG"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if site, err := parseSite(text); err == nil && !(sweep.IsSiteName(site.Name) && site.Price >= 0 && site.Quota >= 0) {
			t.Errorf("the site is %+v", site)
		}
		if bytes, err := parseMemory(text); err == nil && bytes < 1<<20 {
			t.Errorf("the memory is %d", bytes)
		}
		if limit, err := parseTimeLimit(text); err == nil && limit <= 0 {
			t.Errorf("the limit is %s", limit)
		}
	})
}
