package spec

import (
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// settings lists the nodes of the spec that set a parameter.
func (r *resolver) settings() (nodes []*tomltree.Node) {
	tables := []*tomltree.Node{r.root.Get("fixed"), r.root.Get("sweep"), r.root.Get("sample")}
	for _, table := range slices.Concat(tables, r.root.Get("pair").Items(), r.searchSettings()) {
		nodes = append(nodes, r.entries(table)...)
	}
	return nodes
}

var rangeKeys = []string{"from", "to", "step", "count", "scale"}

// checkNoDot refuses a name such as opt.lr, which TOML reads as a table, where the spec itself names the parameter.
func (r *resolver) checkNoDot(n *tomltree.Node) {
	name := n.Key
	isRangeKey := func(entry *tomltree.Node) bool { return slices.Contains(rangeKeys, entry.Key) }
	for inner := n; inner.Kind == tomltree.Table && len(inner.Children) > 0 && !slices.ContainsFunc(inner.Children, isRangeKey); {
		inner = inner.Children[0]
		name += "." + inner.Key
	}
	if strings.Contains(name, ".") {
		r.fail(n, "the name of a parameter cannot hold a dot; for %.80s write %.80s", name, plainName(name))
	}
}

// declaredAs finds the study's parameter that a key names.
func (r *resolver) declaredAs(key string) (simcore.Param, bool) {
	names := r.paramNames()
	name, err := suggest.Choose("", key, names)
	if err != nil {
		return simcore.Param{}, false
	}
	return r.Description.Params[slices.Index(names, name)], true
}

var word = lazy.Regexp(`\w+`)

// readOthers adds the parameters that the study does not declare: the numbers of formulas, and whatever a spec gives its programs.
//
// A number is taken even if no formula has its name. The study can then report a slip in the formula first, and the number as ignored.
func (r *resolver) readOthers(assignments []Assignment) {
	if r.isCommand() {
		return
	}
	nodes := r.settings()
	var optional []*tomltree.Node
	for _, a := range assignments {
		n := a.node()
		nodes = append(nodes, n)
		if a.Optional {
			optional = append(optional, n)
		}
	}
	mentioned := append(r.mentioned(nodes), r.metricWords()...)
	var others []simcore.Param
	for _, n := range nodes {
		_, isDeclared := r.declaredAs(n.Key)
		isMentioned := slices.Contains(mentioned, n.Key)
		kind := otherKind(n)
		isOffered := len(r.Programs) > 0 || len(mentioned) > 0 && kind == simcore.KindFloat
		isTaken := isMentioned || isOffered && !slices.Contains(optional, n) && !slices.Contains(topKeys, n.Key)
		if isDeclared || !isTaken || slices.Contains(r.Others, n.Key) {
			continue
		}
		if isMentioned {
			kind = simcore.KindFloat
		}
		r.checkNoDot(n)
		r.Others = append(r.Others, n.Key)
		others = append(others, simcore.Param{Name: n.Key, Kind: kind})
		r.check(n, results.CheckStudy(simcore.Description{Name: r.Description.Name, Params: others, Metrics: r.Description.Metrics}))
		if len(r.Programs) > 0 && !isMentioned {
			r.warnIfMisspelt(n)
		}
	}
	r.addPrograms(others)
	for _, other := range others {
		if _, isDeclared := r.declaredAs(other.Name); !isDeclared {
			r.Description.Params = append(slices.Clip(r.Description.Params), other)
		}
	}
}

// mentioned lists the words in the values of open parameters.
func (r *resolver) mentioned(settings []*tomltree.Node) (words []string) {
	for _, n := range settings {
		param, _ := r.declaredAs(n.Key)
		for _, item := range n.Items() {
			if param.Open {
				words = append(words, word().FindAllString(item.Text, -1)...)
			}
		}
	}
	return words
}

// otherKind takes every number as real, so that a range from 0 to 2 has more than three values.
func otherKind(n *tomltree.Node) simcore.Kind {
	kind := kindOf(n)
	if n.Place == flagPlace {
		kind = kindOfText(n.Text)
	}
	if kind == simcore.KindInt {
		return simcore.KindFloat
	}
	return kind
}

// warnIfMisspelt stands in for the refusal of an unknown parameter, since a program may take any.
func (r *resolver) warnIfMisspelt(n *tomltree.Node) {
	if meant, ok := suggest.Misspelt(n.Key, r.paramNames()); ok {
		r.warn(n, "%s is no parameter of %s, so only the policies' programs see it; did you mean %q?", n.Key, r.Description.Name, meant)
	}
}

// Unknown is the error for one of Others that turned out to be read by nothing.
func (s *Spec) Unknown(other string) error {
	var names []string
	for _, param := range s.Description.Params {
		if param.Name != other {
			names = append(names, param.Name)
		}
	}
	return suggest.Unknown("parameter", other, names)
}
