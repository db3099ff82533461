package spec

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

var commandKeys = []string{"command", "inputs", "keep", "timeout", "retries", "units", "length"}

func (r *resolver) isCommand() bool {
	_, ok := r.Study.(command.Study)
	return ok
}

// readCommand makes the command study from the spec's keys and whatever parameters it sets.
func (r *resolver) readCommand(assignments []Assignment) {
	if !r.isCommand() {
		return
	}
	argv := r.required(r.root, "command")
	if argv != nil && argv.Kind != tomltree.List {
		r.fail(argv, `command must be a list, such as ["./sim", "--seed", "{seed}"]; no shell splits it`)
	}
	dir, err := filepath.Abs(r.dir)
	r.check(r.root, err)
	study := command.Study{Config: command.Config{
		Argv: r.templates(argv), Inputs: r.templates(r.root.Get("inputs")), Dir: dir, Snapshot: r.Snapshot,
		Timeout: r.timeout(r.root.Get("timeout")), Retries: r.integer(r.root.Get("retries"), simcore.Between(0, 100)),
	}}
	for _, n := range r.root.Get("keep").Items() {
		pattern := r.text(n)
		if err := command.CheckKeep(pattern); err != nil {
			r.fail(n, "keep: %w", err)
		}
		study.Keep = append(study.Keep, pattern)
	}
	r.readMetrics(&study.Config)
	if r.err != nil {
		return
	}
	placeholders := command.Placeholders(slices.Concat(study.Argv, study.Inputs))
	study.Params = r.inferParams(assignments, placeholders)
	study.Length = r.length(study.Params)
	r.Study = study
	r.Description = study.Describe()
	r.Places[command.Name] = argv.Place
	r.check(cmp.Or(r.root.Get("metrics"), r.root.Get("units"), r.root), results.CheckStudy(r.Description))
	for _, name := range placeholders {
		if known := append(r.paramNames(), "seed"); !slices.Contains(known, name) {
			r.fail(argv, "%w; for the text itself write {{%s}}", suggest.Unknown("placeholder", name, known), name)
		}
	}
}

// readMetrics reads what the spec says of a program's metrics: their units, and which way each is better.
func (r *resolver) readMetrics(config *command.Config) {
	config.Units = map[string]string{}
	config.Better = map[string]simcore.Direction{}
	for _, n := range r.entries(r.root.Get("units")) {
		config.Units[command.MetricName(n.Key)] = r.text(n)
	}
	for _, n := range r.entries(r.root.Get("metrics")) {
		name := command.MetricName(n.Key)
		r.entries(n, "better", "unit")
		config.Units[name] = cmp.Or(r.text(n.Get("unit")), config.Units[name])
		if better := r.choice(n.Get("better"), "direction", []string{"lower", "higher", "neither"}); better != "" && better != "neither" {
			config.Better[name] = simcore.Direction(better)
		}
	}
}

// length reads the name of the parameter that sets how long a run of the program is.
func (r *resolver) length(params []simcore.Param) string {
	var numbers []string
	for _, param := range params {
		if param.Kind == simcore.KindInt || param.Kind == simcore.KindFloat {
			numbers = append(numbers, param.Name)
		}
	}
	return r.choice(r.root.Get("length"), "numeric parameter", numbers)
}

func (r *resolver) templates(list *tomltree.Node) (templates []string) {
	for _, n := range list.Items() {
		templates = append(templates, r.text(n))
		if strings.Contains(n.Text, "\x00") {
			r.fail(n, "%s holds a NUL character", n.Key)
		}
	}
	return templates
}

// timeout reads seconds, or a duration such as "90m".
func (r *resolver) timeout(n *tomltree.Node) time.Duration {
	if n == nil {
		return 24 * time.Hour
	}
	if duration, err := time.ParseDuration(strings.ReplaceAll(n.Text, " ", "")); err == nil && duration > 0 {
		return duration
	}
	seconds, ok := n.Number()
	if !ok || seconds < 0.001 || seconds > 1e9 {
		r.fail(n, `timeout must be seconds, or a duration such as "90m" or "2h", not %s`, n.Describe())
	}
	return time.Duration(seconds * float64(time.Second))
}

// inferParams gives each parameter the narrowest kind that holds all its values.
func (r *resolver) inferParams(assignments []Assignment, placeholders []string) (params []simcore.Param) {
	note := func(n *tomltree.Node, kind simcore.Kind) {
		i := slices.IndexFunc(params, func(p simcore.Param) bool { return p.Name == n.Key })
		if i < 0 {
			i = len(params)
			params = append(params, simcore.Param{Name: n.Key, Kind: kind})
			r.check(n, results.CheckStudy(simcore.Description{Name: command.Name, Params: params[i:]}))
		}
		params[i].Kind = widen(params[i].Kind, kind)
	}
	for _, n := range r.settings() {
		r.checkNoDot(n)
		note(n, kindOf(n))
	}
	for _, a := range assignments {
		inCommand := slices.Contains(placeholders, a.Key) && a.Key != "seed"
		inSpec := slices.ContainsFunc(params, func(p simcore.Param) bool { return p.Name == a.Key })
		if inCommand || inSpec {
			note(&tomltree.Node{Place: flagPlace, Key: a.Key}, kindOfText(a.Value))
		}
	}
	return params
}

func widen(a, b simcore.Kind) simcore.Kind {
	numeric := []simcore.Kind{simcore.KindInt, simcore.KindFloat}
	switch {
	case a == b:
		return a
	case slices.Contains(numeric, a) && slices.Contains(numeric, b):
		return simcore.KindFloat
	}
	return simcore.KindText
}

func kindOf(n *tomltree.Node) simcore.Kind {
	switch n.Kind {
	case tomltree.Integer:
		return simcore.KindInt
	case tomltree.Float:
		return simcore.KindFloat
	case tomltree.Bool:
		return simcore.KindBool
	case tomltree.Table:
		if n.Get("count") != nil || slices.ContainsFunc(n.Children, func(end *tomltree.Node) bool { return end.Kind == tomltree.Float }) {
			return simcore.KindFloat
		}
		return simcore.KindInt
	default:
	}
	kind := simcore.KindText
	for i, item := range n.Children {
		if i == 0 {
			kind = kindOf(item)
		}
		kind = widen(kind, kindOf(item))
	}
	return kind
}

func kindOfText(text string) simcore.Kind {
	if _, err := strconv.ParseInt(text, 10, 53); err == nil {
		return simcore.KindInt
	}
	if _, ok := (&tomltree.Node{Text: text}).Number(); ok {
		return simcore.KindFloat
	}
	if text == "true" || text == "false" {
		return simcore.KindBool
	}
	return simcore.KindText
}
