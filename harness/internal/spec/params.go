package spec

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
)

func (r *resolver) paramNames() []string {
	names := make([]string, len(r.Description.Params))
	for i, param := range r.Description.Params {
		names[i] = param.Name
	}
	return names
}

// param finds the parameter that a node's key names.
func (r *resolver) param(n *tomltree.Node) (simcore.Param, bool) {
	names := r.paramNames()
	name, err := suggest.Choose("parameter", n.Key, names)
	if err == nil {
		return r.Description.Params[slices.Index(names, name)], true
	}
	if slices.Contains(topKeys, n.Key) {
		r.fail(n, "%s is no parameter; it belongs at the top of the spec, before any [table], or in a flag of its own", n.Key)
	}
	r.check(n, err)
	return simcore.Param{}, false
}

// take claims a parameter for a node of the spec. It reports false if a flag has fixed it instead.
func (r *resolver) take(n *tomltree.Node) (simcore.Param, bool) {
	param, ok := r.param(n)
	if !ok || r.overridden[param.Name] {
		return param, false
	}
	if place, taken := r.Places[param.Name]; taken {
		r.fail(n, "%s is already set at %s", param.Name, place)
	}
	r.Places[param.Name] = n.Place
	return param, true
}

func (r *resolver) readAssignments(assignments []Assignment) {
	for _, assignment := range assignments {
		if _, declared := r.declaredAs(assignment.Key); !declared && assignment.Optional {
			continue
		}
		n := assignment.node()
		param, ok := r.param(n)
		if !ok {
			return
		}
		if param.Kind == simcore.KindData && !isUnset(param, n) {
			root, err := tomltree.Parse(n.Place, param.Name+" = "+assignment.Value)
			if err != nil {
				r.err = cmp.Or(r.err, err)
				return
			}
			n = root.Get(param.Name)
		}
		r.Fixed[param.Name] = r.value(param, n, ".")
		r.Places[param.Name] = flagPlace
		r.overridden[param.Name] = true
		if assignment.Optional {
			r.Optional = append(r.Optional, param.Name)
		}
	}
}

func (r *resolver) readFixed() {
	for _, n := range r.entries(r.root.Get("fixed")) {
		if param, ok := r.take(n); ok {
			if n.Kind == tomltree.List && param.Kind != simcore.KindData {
				r.fail(n, "%s has a list of values; put it under [sweep]", param.Name)
			}
			r.Fixed[param.Name] = r.value(param, n, r.dir)
		}
	}
}

func (r *resolver) fillDefaults() {
	for _, param := range r.Description.Params {
		if _, set := r.Places[param.Name]; set {
			continue
		}
		if !param.Default.IsSet() && param.Unset == "" {
			r.fail(r.root, "the study %s needs %s under [fixed] or [sweep]", r.Description.Name, param.Name)
		}
		r.Fixed[param.Name] = param.Default
	}
}

func isUnset(param simcore.Param, n *tomltree.Node) bool {
	return param.Unset != "" && strings.EqualFold(strings.TrimSpace(n.Text), param.Unset)
}

// value reads a parameter's value. A relative path starts from dir.
func (r *resolver) value(param simcore.Param, n *tomltree.Node, dir string) simcore.Value {
	if isUnset(param, n) {
		return simcore.Value{}
	}
	switch param.Kind {
	case simcore.KindInt:
		return simcore.Int(r.integer(n, param.Range))
	case simcore.KindFloat:
		return simcore.Float(r.number(n, param.Range))
	case simcore.KindBool:
		return simcore.Bool(r.boolean(n))
	case simcore.KindData:
		return simcore.Data(r.data(param, n, dir))
	case simcore.KindFile:
		return r.file(param, n, dir)
	default:
		if len(param.Choices) > 0 {
			return simcore.Text(r.choice(n, param.Name, param.Choices))
		}
		return simcore.Text(r.text(n))
	}
}

// data turns a node into what encoding/json would have read.
func (r *resolver) data(param simcore.Param, n *tomltree.Node, dir string) any {
	if param.PathKey != "" && n.Key == param.PathKey && !r.skipFiles {
		file, _ := r.file(param, n, dir).File()
		path, err := filepath.Abs(file.Path)
		r.check(n, err)
		return path
	}
	switch n.Kind {
	case tomltree.Table:
		table := map[string]any{}
		for _, entry := range n.Children {
			table[entry.Key] = r.data(param, entry, dir)
		}
		return table
	case tomltree.List:
		list := make([]any, len(n.Children))
		for i, item := range n.Children {
			list[i] = r.data(param, item, dir)
		}
		return list
	case tomltree.Integer, tomltree.Float:
		return r.number(n, simcore.Range{})
	case tomltree.Bool:
		return r.boolean(n)
	default:
		return n.Text
	}
}

func (r *resolver) file(param simcore.Param, n *tomltree.Node, dir string) simcore.Value {
	if _, err := strconv.ParseFloat(n.Text, 64); err == nil && param.Range != (simcore.Range{}) {
		return simcore.Text(simcore.Float(r.number(n, param.Range)).String())
	}
	name := r.text(n)
	word, unknown := suggest.Choose(param.Name, name, param.Choices)
	if unknown == nil {
		return simcore.Text(word)
	}
	if r.skipFiles {
		return simcore.Text(name)
	}
	path := name
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:])
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	file, hashed := r.files[path]
	if !hashed && r.err == nil {
		var err error
		file, err = simcore.HashFile(path)
		if errors.Is(err, fs.ErrNotExist) && len(param.Choices) > 0 {
			r.fail(n, "%s: there is no file %s, and it is not one of the words %s", param.Name, path, strings.Join(param.Choices, ", "))
		} else if err != nil {
			r.fail(n, "%s: %w", param.Name, err)
		}
		r.files[path] = file
	}
	return simcore.FileValue(name, file)
}
