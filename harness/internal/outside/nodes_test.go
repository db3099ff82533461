package outside

import (
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

// lastNode puts each job on the last node that has room, and only by day.
const lastNode = `
import json, sys
jobs = {}
for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "begin":
        print('{"queue": true, "nodes": true, "clock": true}', flush=True)
    elif m["type"] == "pass":
        jobs.update((job["id"], job) for job in m["arrived"])
        assert m["clock"]["hour"] == m["now"] // 3600 % 24 >= 8 and m["clock"]["price"] == 0.25
        head = jobs[m["queue"][0]]
        roomy = [i for i, node in enumerate(m["nodes"]) if node["free"]["processors"] >= head["processors"]]
        place = [{"id": head["id"], "nodes": [roomy[-1] + int(sys.argv[1])]}] if roomy else []
        print(json.dumps({"place": place, "again": len(m["queue"]) > 1}), flush=True)
`

func TestAProgramSeesTheClockAndChoosesNodes(t *testing.T) {
	params := simcore.Params{
		"policy": simcore.Text("mine"), "processors": simcore.Int(8), "hold": simcore.Text("hour < 8"), "price_trace": simcore.Text("0.25"),
		"nodes": simcore.Data([]map[string]any{{"name": "n", "count": 3, "cores": 8}}),
	}
	result, err := replayed(t.Context(), python(t, "-c", lastNode, "0"), params)
	if err != nil {
		t.Fatal(err)
	}
	rows := result.Records["jobs"]
	column := slices.IndexFunc(rows.Columns(), func(c simcore.Column) bool { return c.Name == "node_list" })
	if first := rows.Texts(column)[0]; first != "n3" {
		t.Errorf("the first job ran on %s", first)
	}
	_, err = replayed(t.Context(), python(t, "-c", lastNode, "1"), params)
	if want := "chose node 3 for job 0, and the nodes are 0 to 2"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
