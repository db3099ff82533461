package plans

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestLevelsOfDataAreNamedByWhatTellsThemApart(t *testing.T) {
	for _, want := range []map[string]string{
		{`[{"load":0,"name":"A","slots":1}]`: "slots = 1", `[{"load":0,"name":"A","slots":8}]`: "slots = 8", "auto": "auto"},
		{`[{"name":"A"},{"name":"B","slots":2}]`: "B slots = 2", `[{"name":"A"},{"name":"B","slots":4}]`: "B slots = 4"},
		{`[{"name":"east"}]`: "east", `[{"name":"east"},{"name":"west"}]`: "east, west", `[]`: "no sites"},
		{`[{"slots":1}]`: "1 site", `[{"slots":1},{"slots":1}]`: "2 sites"},
		{`[1,2,4]`: "1, 2, 4", `[1000000]`: "1000000"},
		{`{"ann":2}`: "ann = 2", `{"bob":2}`: "bob = 2"},
		{`{"a":1,"b":1}`: "a = 1, b = 1", `{"a":1,"b":2}`: "a = 1, b = 2", `{"a":2,"b":1}`: "a = 2, b = 1"},
		{`[1]`: `[1]`, `["1"]`: `["1"]`},
	} {
		if got := DataNames("sites", slices.Collect(maps.Keys(want))); !maps.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func anyContent(t *rapid.T, depth int) any {
	inner := rapid.Custom(func(t *rapid.T) any { return anyContent(t, depth-1) })
	switch kind := rapid.IntRange(0, 2).Draw(t, "kind"); {
	case depth == 0 || kind == 0:
		return rapid.SampledFrom([]any{1, "1", "", "a", true}).Draw(t, "value")
	case kind == 1:
		return rapid.SliceOfN(inner, 0, 3).Draw(t, "list")
	}
	return rapid.MapOfN(rapid.SampledFrom([]string{"name", "a", ""}), inner, 0, 2).Draw(t, "table")
}

func TestNoTwoLevelsOfDataShareAName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var levels []string
		for range 4 {
			text, _ := json.Marshal(anyContent(t, 3))
			levels = append(levels, string(text))
		}
		names := DataNames("sites", levels)
		if distinct(names) != len(names) || slices.Contains(slices.Collect(maps.Values(names)), "") {
			t.Fatalf("got %q", names)
		}
	})
}
