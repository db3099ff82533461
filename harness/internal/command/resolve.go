package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

const maxInputs = 10_000

// A program is the command of one scenario, with the files that it reads found and hashed.
type program struct {
	Config
	params simcore.Params

	path   string
	args   []argument
	inputs []input
	// scripts are the files of the command that may load modules, and packages the modules that it names itself.
	scripts, packages []string
	// identity is the command with each file's path left out, since its content counts instead.
	identity string
}

// An argument is text, followed by the path of a file outside the spec's folder if it names one.
type argument struct{ text, path string }

type input struct {
	*file
	// link is where the file appears in the run's folder, or empty if it lies outside the spec's folder.
	link string
}

func (s Study) resolve(params simcore.Params) (*program, error) {
	p := &program{Config: s.Config, params: params}
	if p.Snapshot == nil {
		p.Snapshot = OpenSnapshot("")
	}
	for name, value := range params {
		if strings.Contains(value.String(), seedMark) {
			return nil, fmt.Errorf("%s holds a NUL character", name)
		}
	}
	fill := func(template string) string {
		return Expand(template, func(name string) string { return params[name].String() })
	}
	if err := p.findProgram(fill(s.Argv[0])); err != nil {
		return nil, err
	}
	// Runs that kept other files cannot serve, so the patterns count too.
	identity := struct {
		Args, Inputs  []string
		Keep, Modules []string `json:",omitempty"`
	}{Keep: slices.Compact(slices.Sorted(slices.Values(s.Keep)))}
	for _, template := range s.Argv[1:] {
		given, counted, err := p.argument(fill(template))
		if err != nil {
			return nil, err
		}
		p.args = append(p.args, given)
		p.noteScripts()
		identity.Args = append(identity.Args, counted)
	}
	named := len(p.inputs)
	for _, template := range s.Inputs {
		if err := p.declare(fill(template)); err != nil {
			return nil, fmt.Errorf("inputs: %w", err)
		}
	}
	for _, declared := range p.inputs[named:] {
		identity.Inputs = append(identity.Inputs, declared.link)
	}
	var err error
	identity.Modules, err = p.addModules()
	text, _ := json.Marshal(identity) // It has only strings.
	p.identity = string(text)
	return p, err
}

func (p *program) inDir(path string) string { return absolute(p.Dir, path) }

// findProgram looks for a bare name on the PATH, as a shell does.
func (p *program) findProgram(name string) error {
	isBare := !strings.Contains(name, "/")
	sought := name
	if !isBare {
		sought = p.Snapshot.locate(p.inDir(name))
	}
	found, err := exec.LookPath(sought)
	if err != nil {
		return fmt.Errorf("the program %q cannot be run: %w%s", name, errors.Unwrap(err), p.adviceOn(name, err))
	}
	p.path = p.inDir(name)
	if isBare {
		p.path = found
	}
	installed := isBare && !p.isOwn(p.path) || p.isInstalled(p.path)
	f, err := p.Snapshot.add(p.path, installed)
	if err != nil {
		return err
	}
	p.inputs = append(p.inputs, input{file: f})
	if !installed {
		p.scripts = append(p.scripts, p.path)
	}
	return nil
}

// adviceOn names the usual slip behind a program that was not found.
func (p *program) adviceOn(name string, cause error) string {
	_, err := os.Stat(p.inDir(name))
	isBesideSpec := err == nil
	switch {
	case errors.Is(cause, fs.ErrPermission):
		return "; make it executable, or put its interpreter first"
	case isBesideSpec:
		return "; for the file beside the spec write ./" + name
	case strings.Contains(name, " "):
		return "; no shell splits the command, so give each argument as an item of the list"
	}
	return ""
}

// argument returns what the program is given and what the run's id counts. A file may be the whole argument or follow "=".
func (p *program) argument(text string) (given argument, counted string, err error) {
	_, value, _ := strings.Cut(text, "=")
	for _, name := range []string{text, value} {
		if name == "" || !p.isFile(name) {
			continue
		}
		prefix := strings.TrimSuffix(text, name)
		path := p.inDir(name)
		// The extension stays in the id because programs choose a format by it.
		counted = prefix + "\x00file" + filepath.Ext(name)
		p.scripts = append(p.scripts, path)
		if filepath.IsLocal(name) {
			return argument{text: text}, counted, p.add(path, filepath.Clean(name))
		}
		return argument{prefix, path}, counted, p.add(path, "")
	}
	return argument{text: text}, text, nil
}

func (p *program) isFile(name string) bool {
	info, err := p.Snapshot.stat(p.inDir(name))
	return err == nil && info.Mode().IsRegular()
}

var commandWord = lazy.Regexp(`[^\s;&|()<>"'=]+`)

// noteScripts finds the code that the last argument names, as in `sh -c "./sim.sh 3"` and `python3 -m sim.main`.
func (p *program) noteScripts() {
	last := len(p.args) - 1
	words := commandWord().FindAllString(p.args[last].text, -1)
	if last > 0 && p.args[last-1].text == "-m" {
		words = slices.Insert(words, 0, "-m")
	}
	for i, name := range words {
		switch {
		case i > 0 && words[i-1] == "-m":
			p.packages = append(p.packages, strings.Split(name, ".")...)
		case (isSource(name) || strings.HasPrefix(name, "./")) && p.isFile(name) && !p.isInstalled(p.inDir(name)):
			p.scripts = append(p.scripts, p.inDir(name))
		}
	}
}

// addModules adds the modules that are not yet inputs, and returns their paths from the first script's folder.
// Those stay the same when the project is moved.
func (p *program) addModules() (names []string, err error) {
	p.scripts = slices.DeleteFunc(p.scripts, func(path string) bool { return !p.mayBeCode(path) })
	if len(p.scripts)+len(p.packages) == 0 {
		return nil, nil
	}
	modules, err := p.modulesOf(p.scripts, p.packages)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, in := range p.inputs {
		known[in.Path] = true
	}
	base := p.Dir
	if len(p.scripts) > 0 {
		base = filepath.Dir(p.scripts[0])
	}
	for _, path := range modules {
		if known[path] {
			continue
		}
		name, _ := filepath.Rel(base, path) // Both are absolute.
		names = append(names, name)
		if err := p.addTree(path); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// mayBeCode tells a script from the data that an argument names. A script needs no extension, as in `sh run`.
func (p *program) mayBeCode(path string) bool {
	return isSource(path) || filepath.Ext(path) == "" || path == p.path
}

// patternEscaper makes the spec's folder stand for itself in a pattern.
var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// declare adds a file, every file under a folder, or those that match a pattern.
func (p *program) declare(pattern string) error {
	if strings.Contains(pattern, seedMark) {
		return errors.New("an input cannot depend on {seed}; name its folder")
	}
	matches := []string{p.inDir(pattern)}
	if _, err := p.Snapshot.stat(matches[0]); err != nil {
		matches = p.Snapshot.glob(absolute(patternEscaper.Replace(p.Dir), pattern))
		if len(matches) == 0 {
			return err
		}
	}
	for _, match := range matches {
		if err := p.addTree(match); err != nil {
			return err
		}
	}
	return nil
}

// addTree follows links, and passes over hidden files and Python's caches, which change by themselves.
func (p *program) addTree(path string) error {
	if len(p.inputs) > maxInputs {
		return fmt.Errorf("more than the limit of %d files", maxInputs)
	}
	if info, err := p.Snapshot.stat(path); err != nil || !info.IsDir() {
		link := ""
		if p.isOwn(path) {
			link, _ = filepath.Rel(p.Dir, path) // Both are absolute.
		}
		return p.add(path, link)
	}
	if holds(path, "warehouse.json") {
		return nil
	}
	entries, err := p.Snapshot.list(path)
	for _, entry := range entries {
		if name := entry.Name(); err == nil && name[0] != '.' && name != "__pycache__" {
			err = p.addTree(filepath.Join(path, name))
		}
	}
	return err
}

func (p *program) add(path, link string) error {
	f, err := p.Snapshot.add(path, false)
	if err == nil {
		p.inputs = append(p.inputs, input{f, link})
	}
	return err
}

func (p *program) files() []simcore.File {
	files := make([]simcore.File, len(p.inputs))
	for i, found := range p.inputs {
		files[i] = found.File
	}
	return files
}

func (p *program) checkUnchanged() error {
	for _, found := range p.inputs {
		if err := p.Snapshot.check(found.file); err != nil {
			return err
		}
	}
	return nil
}
