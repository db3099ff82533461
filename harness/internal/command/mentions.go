package command

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// sourceExtensions are those of scripts, and of the compiled code that scripts load.
var sourceExtensions = strings.Fields(".py .pyx .sh .bash .zsh .ksh .r .jl .pl .pm .rb .js .mjs .cjs .ts .lua .m .tcl .php .awk .so .jar")

func isSource(name string) bool {
	return slices.Contains(sourceExtensions, strings.ToLower(filepath.Ext(name)))
}

// These patterns are for all the languages at once. Where they err, they mostly count a file too many.
var (
	comment   = lazy.Regexp(`(?m)^\s*(#|//|%\s|--\s).*$|\s#\s[^"'\n]*$`)
	docstring = lazy.Regexp(`(?ms)^\s*(""".*?"""|'''.*?''')`)
	// continuation matches the line breaks inside a list of names.
	continuation = lazy.Regexp(`\\\r?\n|([(,])[ \t]*\r?\n`)

	word     = lazy.Regexp(`[\pL\pN_-]+`)
	fileName = lazy.Regexp(`/?[\pL\pN_.+-]+`)
	quoted   = lazy.Regexp(`"[^"]*"|'[^']*'`)

	// loading matches a statement that loads code.
	loading = lazy.Regexp(`(^|[;&|:({]|\b(then|do|else)\s)\s*(import|from|use|using|source|\.)\s.*` +
		`|\b(require|require_relative|require_once|include|source|dofile|import_module|__import__|import|run_module|run_path)\b\s*[("'].*` +
		`|\s-m\s.*`)
	// loadingAny matches a statement that loads code by a name that is computed.
	loadingAny = lazy.Regexp(`\b(import_module|__import__|run_module|run_path|spec_from_file_location|source|require|include|dofile)\(` +
		`\s*([^"'\s]|["'][^"']*["']\s*[+%.])|\b(iter_modules|walk_packages)\(|(^|[\s;&])(source|\.)\s+\S*\$[^/\s]*\.?\w*"?\s*($|;)` +
		`|\*\.(py|sh|bash|R|jl|rb|js|pl)\b`)
	writing = lazy.Regexp(`>\s*["$\w./]|["'][wax]b?\+?["']|write|save|dump|to_csv`)

	findsOwnFolder = lazy.Regexp(`__file__|dirname|BASH_SOURCE|__DIR__|__dir__|\$\{0%|FindBin|import\.meta`)
	climbs         = lazy.Regexp(`\.\./|["'/]\.\.["']|parents\[[1-9]|parent\.parent|dirname\(.*dirname\(`)
)

// mentions is what the code of some scripts names, outside its comments.
type mentions struct {
	// words has every word, and names every word that could be a file's name, with its dots.
	words, names map[string]bool
	// loaded has the words and names in statements that load code.
	loaded map[string]bool
	// beside has the names that a script which finds its own folder may read there.
	beside map[string]bool
	// called has the names that follow a slash, as that of a program does in "./sim".
	called map[string]bool
	// anyOf has the extensions of the scripts that load code by computed names, and so may load any of their kind.
	anyOf map[string]bool
}

func newMentions() *mentions {
	set := func() map[string]bool { return map[string]bool{} }
	return &mentions{words: set(), names: set(), loaded: set(), beside: set(), called: set(), anyOf: set()}
}

// scan adds what a script mentions. It reports whether the script refers to the folder above its own.
func (m *mentions) scan(path, code string) (refersToParent bool) {
	extension := strings.ToLower(filepath.Ext(path))
	if extension == "" {
		extension = ".sh"
		if first, _, _ := strings.Cut(code, "\n"); strings.Contains(first, "python") {
			extension = ".py"
		}
	}
	code = comment().ReplaceAllString(docstring().ReplaceAllString(code, ""), "")
	readsBeside := findsOwnFolder().MatchString(code)
	for line := range strings.Lines(continuation().ReplaceAllString(code, "$1")) {
		line = strings.TrimSpace(line)
		names := fileNames(line)
		addAll(m.words, word().FindAllString(line, -1))
		for _, name := range names {
			if name[0] == '/' {
				m.called[name[1:]] = true
			}
		}
		addAll(m.names, names)
		statement := loading().FindString(line)
		if extension == ".m" {
			// MATLAB and Octave load a function by calling it.
			statement = line
		}
		addAll(m.loaded, word().FindAllString(statement, -1))
		addAll(m.loaded, fileNames(statement))
		if readsBeside && !writing().MatchString(line) {
			addAll(m.beside, names)
		}
		if loadingAny().MatchString(line) {
			m.anyOf[extension] = true
		}
	}
	return climbs().MatchString(code)
}

// fileNames lists what could be the names of files in a line. One that follows a slash keeps it.
func fileNames(line string) []string {
	names := fileName().FindAllString(line, -1)
	// Only between quotes can a name have spaces.
	for _, text := range quoted().FindAllString(line, -1) {
		for part := range strings.SplitSeq(text[1:len(text)-1], "/") {
			if strings.Contains(part, " ") {
				names = append(names, part)
			}
		}
	}
	return names
}

func addAll(set map[string]bool, names []string) {
	for _, name := range names {
		set[strings.TrimPrefix(name, "/")] = true
	}
}
