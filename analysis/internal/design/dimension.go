package design

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// Titled is a name in words, with its unit.
func Titled(name, label, unit string) string {
	label = cmp.Or(label, strings.ReplaceAll(name, "_", " "))
	if unit == "" {
		return label
	}
	return label + " (" + unit + ")"
}

// MetricWords is the spec's name for a metric, or else the study's.
func MetricWords(plan *results.Plan, metric int) string {
	m := plan.Metrics[metric]
	return Titled(m.Name, cmp.Or(plan.MetricName(m.Name), m.Label), "")
}

// Linked returns a parameter and, after it, the swept ones that move with it or that a name combines with it.
func Linked(plan *results.Plan, namer *results.Namer, param int) []int {
	linked := []int{param}
	for i := 0; i < len(linked); i++ {
		combined := namer.Links(linked[i])
		for _, p := range plan.Swept() {
			joins := plan.Params[p].Axis == plan.Params[linked[i]].Axis || slices.Contains(combined, p)
			if joins && !slices.Contains(linked, p) {
				linked = append(linked, p)
			}
		}
	}
	return linked
}

// A Dimension is parameters that are shown as one: along an axis, by colour, or as a table's
// columns. Its levels are the combinations that some scenarios have, in order of appearance.
// The zero Dimension has one blank level.
type Dimension struct {
	// Params begins with the one that the dimension is called after.
	Params []int
	// Firsts has the first scenario of each level.
	Firsts []int

	plan   *results.Plan
	namer  *results.Namer
	places map[string]int
}

// NewDimension makes the dimension of some parameters among some scenarios.
func NewDimension(plan *results.Plan, namer *results.Namer, params, scenarios []int) Dimension {
	d := Dimension{Params: params, plan: plan, namer: namer, places: map[string]int{}}
	for place, group := range Group(plan, scenarios, params) {
		d.Firsts = append(d.Firsts, group[0])
		d.places[key(plan, group[0], params)] = place
	}
	return d
}

// Dimensions divides the parameters that differ among some scenarios, apart from those taken, into dimensions.
func Dimensions(plan *results.Plan, namer *results.Namer, scenarios, taken []int) (dimensions []Dimension) {
	taken = slices.Clone(taken)
	isTaken := func(p int) bool { return slices.Contains(taken, p) }
	for _, p := range Varying(plan, plan.Swept(), scenarios) {
		if !isTaken(p) {
			params := slices.DeleteFunc(Linked(plan, namer, p), isTaken)
			taken = append(taken, params...)
			dimensions = append(dimensions, NewDimension(plan, namer, params, scenarios))
		}
	}
	return dimensions
}

// Exists reports whether the dimension has a parameter.
func (d Dimension) Exists() bool { return d.Params != nil }

// Len is the number of levels.
func (d Dimension) Len() int { return max(1, len(d.Firsts)) }

// Place is the index of a scenario's level.
func (d Dimension) Place(scenario int) int {
	if !d.Exists() {
		return 0
	}
	return d.places[key(d.plan, scenario, d.Params)]
}

// Varying lists the parameters that differ between its levels.
func (d Dimension) Varying() []int { return Varying(d.plan, d.Params, d.Firsts) }

// Numeric reports whether the first parameter is a number that tells all the levels apart, and that the spec does not name.
func (d Dimension) Numeric() bool {
	if !d.Exists() {
		return false
	}
	lead := d.Params[0]
	noNumber := func(s int) bool {
		_, named := d.namer.Level(s, lead, d.Params...)
		return named != nil || !d.plan.Scenarios[s].Values[lead].IsSet()
	}
	kind := d.plan.Params[lead].Kind
	isNumber := (kind == simcore.KindInt || kind == simcore.KindFloat) && !slices.ContainsFunc(d.Firsts, noNumber)
	return isNumber && len(Group(d.plan, d.Firsts, d.Params[:1])) == len(d.Firsts)
}

// Title is the first parameter in words, with its unit.
func (d Dimension) Title() string {
	if !d.Exists() {
		return ""
	}
	param := d.plan.Params[d.Params[0]]
	return Titled(param.Name, param.Label, param.Unit)
}

// Labels names the levels. Each has its first parameter, and any other that differs unless that is at its usual level.
// The sentence says which those usual levels are, if a level that has no name leaves one out.
func (d Dimension) Labels() (labels []string, sentence string) {
	if !d.Exists() {
		return []string{""}, ""
	}
	varying := d.Varying()
	usual := map[int]int{}
	for _, p := range varying {
		commonest := slices.MaxFunc(Group(d.plan, d.Firsts, []int{p}), func(a, b []int) int { return len(a) - len(b) })
		if p != d.Params[0] && 2*len(commonest) > len(d.Firsts) {
			usual[p] = commonest[0]
		}
	}
	var unsaid []string
	for _, s := range d.Firsts {
		words, omitted := d.words(s, varying, usual)
		labels = append(labels, strings.Join(words, ", "))
		unsaid = append(unsaid, omitted...)
	}
	if unsaid == nil {
		return labels, ""
	}
	slices.Sort(unsaid)
	return labels, "Unless shown, " + strings.Join(slices.Compact(unsaid), " and ") + "."
}

// words describes one level. usual has, for some parameters, a scenario with the usual level, which is left out of labels.
func (d Dimension) words(scenario int, varying []int, usual map[int]int) (words, omitted []string) {
	var covered []int
	texts := map[int]string{}
	hasName := map[int]bool{}
	// A name that combines parameters is shown at the first of them in the plan's order, and covers the others.
	isOutside := func(p int) bool { return !slices.Contains(d.Params, p) }
	for _, p := range slices.DeleteFunc(append(d.plan.Swept(), d.Params[0]), isOutside) {
		if !slices.Contains(covered, p) {
			text, named := d.namer.Level(scenario, p, d.Params...)
			texts[p] = text
			hasName[p] = named != nil
			covered = append(covered, named...)
		}
	}
	for i, p := range d.Params {
		text, shown := texts[p]
		example, hasUsual := usual[p]
		param := d.plan.Params[p]
		switch {
		case !shown:
		case i == 0 || hasName[p]:
			words = append(words, text)
		case !slices.Contains(varying, p):
		case hasUsual && Level(d.plan, scenario, p) == Level(d.plan, example, p):
			if covered == nil {
				omitted = append(omitted, Titled(param.Name, param.Label, "")+" = "+text)
			}
		case param.Kind == simcore.KindText || param.Kind == simcore.KindFile:
			words = append(words, text)
		default:
			words = append(words, Titled(param.Name, param.Label, "")+" = "+text)
		}
	}
	return words, omitted
}

// Phrases are the labels as they stand alone, as over a panel: with the parameter too, unless a level is a name or a file.
func (d Dimension) Phrases() (phrases []string, sentence string) {
	phrases, sentence = d.Labels()
	for i, s := range d.Firsts {
		param := d.plan.Params[d.Params[0]]
		level, named := d.namer.Level(s, d.Params[0], d.Params...)
		if named == nil && param.Kind != simcore.KindFile && strings.HasPrefix(phrases[i], level) {
			sign := " = "
			if param.Kind == simcore.KindData {
				sign = ": " // The name of such a level can have an equals sign of its own.
			}
			phrases[i] = Titled(param.Name, param.Label, "") + sign + phrases[i]
		}
	}
	return phrases, sentence
}

// NameOf is the spec's name for some levels, one of each parameter, or "".
func NameOf(plan *results.Plan, selector Selector) string {
	for _, name := range plan.Names {
		if name.Levels != nil && maps.EqualFunc(name.Levels, selector, func(level string, levels []string) bool { return level == levels[0] }) {
			return name.Name
		}
	}
	return ""
}

// SelectorWords is the spec's name for some levels, or else those levels.
func SelectorWords(plan *results.Plan, selector Selector) string {
	var words []string
	for _, name := range selector.Names() {
		words = append(words, LevelWords(plan, name, selector[name][0]))
	}
	return cmp.Or(NameOf(plan, selector), strings.Join(words, ", "))
}

// IsInput reports whether the dimension's levels differ in an input file, and so are cases and not rivals.
func (d Dimension) IsInput() bool {
	return slices.ContainsFunc(d.Varying(), func(p int) bool { return isInput(d.plan, p) })
}

// Headings are the labels for a table's columns: they leave the parameter out only where the level is a word.
func (d Dimension) Headings() (headings []string, sentence string) {
	if d.plan.Params[d.Params[0]].Kind == simcore.KindText {
		return d.Labels()
	}
	return d.Phrases()
}

// ParamsOf lists the parameters of some dimensions.
func ParamsOf(dimensions []Dimension) (params []int) {
	for _, d := range dimensions {
		params = append(params, d.Params...)
	}
	return params
}

// Rivals finds the dimension that is likeliest to be what an experiment compares: the last
// that is a few names, or else a few numbers, and no input. It is -1 if there is none.
func Rivals(dimensions []Dimension) int {
	found := -1
	for i, d := range dimensions {
		suits := d.Len() <= 10 && !d.IsInput()
		if suits && (found < 0 || !d.Numeric() || dimensions[found].Numeric()) {
			found = i
		}
	}
	return found
}

// Labeller returns a function that names a scenario for people: by the spec's names, and by files' stems.
func Labeller(plan *results.Plan) func(scenario int) string {
	dimensions := Dimensions(plan, plan.Namer(), Selector{}.Pick(plan), nil)
	phrases := make([][]string, len(dimensions))
	for i, d := range dimensions {
		phrases[i], _ = d.Phrases()
	}
	return func(scenario int) string {
		if len(dimensions) == 0 {
			return plan.Experiment
		}
		words := make([]string, len(dimensions))
		for i, d := range dimensions {
			words[i] = phrases[i][d.Place(scenario)]
		}
		return strings.Join(words, ", ")
	}
}
