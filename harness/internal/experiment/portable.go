package experiment

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/outside"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// detach takes the spec's own folder out of a plan's programs and spec, so that the folder can be moved.
func detach(plan *results.Plan) {
	respellPrograms(plan, func(path string) string {
		if relative := fromSpec(plan.Dir, path); filepath.IsLocal(relative) {
			return relative
		}
		return ""
	})
}

// Portable returns a copy of a plan that names every file from the spec's folder, and gives the same results. Files that
// were far from there get new places, and installed programs are left to the PATH. The files keep their order.
// An absolute path stays only where it names no file of the plan's.
func Portable(stored *results.Plan) *results.Plan {
	plan := *stored
	plan.Dir = dirOf(stored)
	plan.Files, plan.Inputs = FilesOf(stored), slices.Clone(plan.Inputs)
	places := placeFarFiles(&plan)
	respellPrograms(&plan, func(path string) string {
		if isInstalled(&plan, path) {
			return filepath.Base(path)
		}
		return places.of(fromSpec(plan.Dir, path), true)
	})
	for i, file := range plan.Files {
		plan.Files[i].Path = places.of(file.Path, file.Role == results.ProgramFile)
	}
	for i, input := range plan.Inputs {
		isProgramFile := slices.ContainsFunc(stored.Files, func(file results.PlanFile) bool {
			return file.Path == input.Path && file.Role == results.ProgramFile
		})
		plan.Inputs[i].Path = places.of(input.Path, plan.OpenMetrics || isProgramFile)
	}
	respellAliases(&plan, func(results.PlanFile) bool { return true })
	levels := map[string]string{}
	for _, input := range plan.Inputs {
		// To a command, a level is text.
		if !plan.OpenMetrics && filepath.Clean(input.Level) != input.Path {
			levels[input.Level] = input.Path
		}
	}
	respellLevels(&plan, levels)
	return &plan
}

// A move gives a folder that is far from the spec's a place near it.
type move struct {
	from, to  string
	ofProgram bool
}

type moves []move

// of returns the new place of a path.
func (all moves) of(path string, ofProgram bool) string {
	for _, m := range all {
		if relative, err := filepath.Rel(m.from, path); err == nil && filepath.IsLocal(relative) && m.ofProgram == ofProgram {
			return filepath.Join(m.to, relative)
		}
	}
	return path
}

// placeFarFiles moves whole folders, since files find their neighbours by relative paths. A study's files go beside the
// spec if their names are free. A program's stay outside the spec's folder, because its runs' ids tell the two apart.
func placeFarFiles(plan *results.Plan) (all moves) {
	var far []move
	for _, file := range plan.Files {
		if filepath.IsAbs(file.Path) {
			far = append(far, move{from: filepath.Dir(file.Path), ofProgram: file.Role == results.ProgramFile})
		}
	}
	for _, program := range programsOf(plan) {
		for _, word := range slices.Concat(program.Argv[1:], program.Inputs) {
			// A pattern may range over folders, which must then move together.
			_, path := splitWord(word)
			if i := strings.IndexAny(path, "{*?["); i >= 0 && filepath.IsAbs(fromSpec(plan.Dir, Resolve(plan.Dir, path))) {
				far = append(far, move{from: filepath.Dir(Resolve(plan.Dir, path[:i]+"x")), ofProgram: true})
			}
		}
	}
	slices.SortStableFunc(far, func(a, b move) int { return strings.Compare(a.from, b.from) })
	for _, m := range far {
		if all.of(m.from, m.ofProgram) != m.from {
			continue
		}
		for n := 1; m.to == "" || clashes(plan.Files, append(slices.Clip(all), m)); n++ {
			switch {
			case m.ofProgram:
				m.to = fmt.Sprint("../outside", len(all)+n)
			case n == 1:
				m.to = "."
			default:
				m.to = fmt.Sprint("inputs", n)
			}
		}
		all = append(all, m)
	}
	return all
}

// clashes reports whether the last of some moves would put a file in the place of another.
func clashes(files []results.PlanFile, all moves) bool {
	taken, moved := map[string]bool{}, []string{}
	for _, file := range files {
		ofProgram := file.Role == results.ProgramFile
		before, after := all[:len(all)-1].of(file.Path, ofProgram), all.of(file.Path, ofProgram)
		if before != after {
			moved = append(moved, after)
		} else if file.Role != results.InstalledFile {
			taken[before] = true
		}
	}
	return slices.ContainsFunc(moved, func(path string) bool { return taken[path] })
}

// splitWord divides a word of a command before what could be a path: all of it, or what follows "=".
func splitWord(word string) (prefix, path string) {
	if key, value, found := strings.Cut(word, "="); found && !strings.Contains(key, "/") {
		return key + "=", value
	}
	return "", word
}

// namesFile reports whether an absolute path, which may have placeholders, is that of one of a plan's files in some scenario.
func namesFile(plan *results.Plan, path string) bool {
	listed := map[string]bool{}
	for _, file := range plan.Files {
		listed[Resolve(plan.Dir, file.Path)] = file.Role != results.InstalledFile
	}
	return slices.ContainsFunc(plan.Scenarios, func(scenario results.Scenario) bool {
		return listed[filepath.Clean(command.Expand(path, func(name string) string {
			if p := plan.ParamIndex(name); p >= 0 {
				return scenario.Values[p].String()
			}
			return ""
		}))]
	})
}

// respellPrograms gives new paths to the files that a plan's programs name from outside the spec's folder, in the plan
// and in its spec. place returns the new path for an absolute one, or "" to leave it.
func respellPrograms(plan *results.Plan, place func(path string) string) {
	words, kept := map[string]string{}, map[string]bool{}
	respell := func(word string, mayChange func(path string) bool) string {
		prefix, name := splitWord(word)
		path := Resolve(plan.Dir, name)
		if filepath.IsLocal(name) || name == "" || place(path) == "" || !mayChange(path) {
			return word
		}
		return prefix + place(path)
	}
	always := func(string) bool { return true }
	for _, program := range programsOf(plan) {
		for _, word := range program.Inputs {
			words[word] = respell(word, always)
		}
		// An argument that names no file counts in the runs' ids as text.
		for _, word := range program.Argv[1:] {
			words[word] = respell(word, func(path string) bool { return namesFile(plan, path) })
			kept[word] = kept[word] || words[word] == word
		}
		if first := program.Argv[0]; strings.Contains(first, "/") {
			words[first] = respellFirst(plan, first, place)
		}
	}
	maps.DeleteFunc(words, func(word, respelt string) bool { return word == respelt || kept[word] || isValue(plan, word) })
	plan.Spec = quotedReplacer(words).Replace(plan.Spec)
	editPrograms(plan, func(program *command.Config) {
		program.Dir = ""
		for _, list := range [][]string{program.Argv, program.Inputs} {
			for i, word := range list {
				if respelt, changes := words[word]; changes {
					list[i] = respelt
				}
			}
		}
	})
}

// respellFirst respells the path of a program itself. One of the user's own must keep a slash, or it is sought on the PATH.
func respellFirst(plan *results.Plan, word string, place func(string) string) string {
	path := Resolve(plan.Dir, word)
	respelt := place(path)
	switch {
	case respelt == "":
		return word
	case isInstalled(plan, path) || !filepath.IsLocal(respelt):
		return respelt
	case filepath.IsLocal(word):
		return word
	}
	return "./" + respelt
}

func isInstalled(plan *results.Plan, path string) bool {
	hasItsName := func(file results.PlanFile) bool {
		return file.Role == results.InstalledFile && file.Path == filepath.Base(path)
	}
	return slices.ContainsFunc(plan.Files, hasItsName) && !namesFile(plan, path)
}

func isValue(plan *results.Plan, text string) bool {
	return slices.ContainsFunc(plan.Scenarios, func(scenario results.Scenario) bool {
		return slices.Contains(scenario.Values, simcore.Text(text))
	})
}

// editPrograms changes each of a plan's programs.
func editPrograms(plan *results.Plan, edit func(*command.Config)) {
	var config command.Config
	var policies outside.Programs
	switch {
	case json.Unmarshal(plan.Setup, &config) == nil:
		edit(&config)
		plan.Setup = json.RawMessage(simcore.Data(config).String())
	case json.Unmarshal(plan.Setup, &policies) == nil:
		for i := range policies {
			edit(&policies[i].Config)
		}
		plan.Setup = json.RawMessage(simcore.Data(policies).String())
	}
}

// respellAliases makes programs' parameters name the chosen files by their paths in the plan.
func respellAliases(plan *results.Plan, isChosen func(results.PlanFile) bool) {
	levels := map[string]string{}
	plan.Files = slices.Clone(plan.Files)
	for i, file := range plan.Files {
		if file.Alias != "" && file.Alias != file.Path && isChosen(file) {
			// The level may be the program itself, which without a slash would be sought on the PATH.
			if filepath.IsLocal(file.Path) {
				file.Path = "./" + file.Path
			}
			levels[file.Alias], plan.Files[i].Alias = file.Path, file.Path
		}
	}
	respellLevels(plan, levels)
}

// respellLevels replaces some levels that name files, wherever the plan has them.
func respellLevels(plan *results.Plan, levels map[string]string) {
	if len(levels) == 0 {
		return
	}
	plan.Warnings, plan.Inputs = slices.Clone(plan.Warnings), slices.Clone(plan.Inputs)
	for i, input := range plan.Inputs {
		plan.Inputs[i].Level = cmp.Or(levels[input.Level], input.Level)
		for w, warning := range plan.Warnings {
			plan.Warnings[w] = strings.ReplaceAll(warning, input.Level, plan.Inputs[i].Level)
		}
	}
	replacer := quotedReplacer(levels)
	plan.Spec = replacer.Replace(plan.Spec)
	plan.Analysis = json.RawMessage(replacer.Replace(string(plan.Analysis)))
	RewriteLevels(plan, func(_ results.PlanParam, level string) string { return cmp.Or(levels[level], level) })
}

// RewriteLevels changes the levels that are not numbers or switches, in a plan's scenarios and names. It copies both first.
func RewriteLevels(plan *results.Plan, rewrite func(param results.PlanParam, level string) string) {
	isWritten := func(p int) bool {
		return p >= 0 && slices.Contains([]simcore.Kind{simcore.KindText, simcore.KindFile, simcore.KindData}, plan.Params[p].Kind)
	}
	plan.Scenarios, plan.Names = slices.Clone(plan.Scenarios), slices.Clone(plan.Names)
	for s := range plan.Scenarios {
		values := slices.Clone(plan.Scenarios[s].Values)
		for p, value := range values {
			if value.IsSet() && isWritten(p) {
				values[p] = simcore.Text(rewrite(plan.Params[p], value.String()))
			}
		}
		plan.Scenarios[s].Values = values
	}
	for i, name := range plan.Names {
		plan.Names[i].Levels = maps.Clone(name.Levels)
		for param, level := range name.Levels {
			if p := plan.ParamIndex(param); isWritten(p) {
				plan.Names[i].Levels[param] = rewrite(plan.Params[p], level)
			}
		}
	}
}

// quotedReplacer replaces texts where they stand whole between quotes, in TOML, SQL, JSON, or JSON within JSON.
func quotedReplacer(texts map[string]string) *strings.Replacer {
	var pairs []string
	for _, old := range slices.Sorted(maps.Keys(texts)) {
		escapedOld, _ := json.Marshal(old) // They are strings.
		escapedNew, _ := json.Marshal(texts[old])
		pairs = append(pairs,
			`"`+old+`"`, simcore.Data(texts[old]).String(),
			string(escapedOld), string(escapedNew),
			`"`+old+`\"`, `"`+texts[old]+`\"`,
			`'`+old+`'`, `'`+texts[old]+`'`)
	}
	return strings.NewReplacer(pairs...)
}
