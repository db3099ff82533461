package schema

import "github.com/gridsweep/gridsweep/results/internal/columnar"

// DerivedFields has, by table, the columns that the views read from an analyser's tables. Those tables can be derived
// again, so unlike the stored ones they may change with the analyser's version. The last three are views as they stand.
var DerivedFields = map[string][]columnar.Field{
	"scenarios": {Int("scenario"), Int("n_failed"), Int("n_planned"), Real("warmup_end"), Bool("settled"), Bool("diverges")},
	"estimates": {
		Text("metric"), Int("scenario"), Real("mean"), Real("ci_low"), Real("ci_high"), Int("n"), Int("n_missing"),
		Text("warmup_method"), Real("warmup_end"), Bool("settled"), Text("warmup_note"),
	},
	// A column for each metric follows. A row is known by its place in the plan, since scenarios may share a run and cut it differently.
	"steady": {Int("scenario"), Int("replication")},
	"claims": {Text("experiment"), Text("claim"), Text("reading"), Text("statement"), Text("verdict"), Text("evidence")},
	"optima": {
		Text("experiment"), Text("params"), Text("metric"), Real("mean"), Real("ci_low"), Real("ci_high"), Int("n"),
		Bool("feasible"), Text("note"),
	},
	"sensitivities": {
		Text("experiment"), Text("metric"), Text("parameter"),
		Real("first_order"), Real("first_order_low"), Real("first_order_high"),
		Real("total"), Real("total_low"), Real("total_high"),
		Real("noise"), Real("noise_low"), Real("noise_high"),
		Int("n"), Text("scenario"),
	},
}
