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
)

const maxInputs = 10_000

// A program is the command of one scenario, with the files that it reads found and hashed.
type program struct {
	Config
	params simcore.Params
	shared *simcore.Shared

	path   string
	args   []string
	inputs []input
	// identity is the command with each file's path left out, since its content counts instead.
	identity string
}

type input struct {
	simcore.File
	info fs.FileInfo
	// link is where the file appears in the run's folder, or empty if the program is given its full path.
	link string
}

func (s Study) resolve(params simcore.Params, shared *simcore.Shared) (*program, error) {
	p := &program{Config: s.Config, params: params, shared: shared}
	for name, value := range params {
		if strings.Contains(value.String(), seedMark) {
			return nil, fmt.Errorf("%s holds a NUL character", name)
		}
	}
	fill := func(template string) string {
		return expand(template, func(name string) string { return params[name].String() })
	}
	if err := p.findProgram(fill(s.Argv[0])); err != nil {
		return nil, err
	}
	// Runs that kept other files cannot serve, so the patterns count too.
	identity := struct {
		Args, Inputs []string
		Keep         []string `json:",omitempty"`
	}{Keep: slices.Compact(slices.Sorted(slices.Values(s.Keep)))}
	for _, template := range s.Argv[1:] {
		given, counted, err := p.argument(fill(template))
		if err != nil {
			return nil, err
		}
		p.args = append(p.args, given)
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
	text, err := json.Marshal(identity)
	p.identity = string(text)
	return p, err
}

func (p *program) inDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

// findProgram looks for a bare name on the PATH, as a shell does.
func (p *program) findProgram(name string) (err error) {
	p.path = name
	if strings.Contains(name, "/") {
		p.path = p.inDir(name)
	}
	p.path, err = exec.LookPath(p.path)
	if err != nil {
		return fmt.Errorf("the program %q cannot be run: %w%s", name, errors.Unwrap(err), p.adviceOn(name, err))
	}
	p.path, err = filepath.Abs(p.path)
	if err != nil {
		return err
	}
	return p.add(p.path, "")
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
func (p *program) argument(text string) (given, counted string, err error) {
	_, value, _ := strings.Cut(text, "=")
	for _, name := range []string{text, value} {
		info, err := os.Stat(p.inDir(name))
		if name == "" || err != nil || !info.Mode().IsRegular() {
			continue
		}
		prefix := strings.TrimSuffix(text, name)
		// The extension stays in the id because programs choose a format by it.
		counted = prefix + "\x00file" + filepath.Ext(name)
		if filepath.IsLocal(name) {
			return text, counted, p.add(p.inDir(name), filepath.Clean(name))
		}
		return prefix + p.inDir(name), counted, p.add(p.inDir(name), "")
	}
	return text, text, nil
}

// patternEscaper makes the spec's folder stand for itself in a pattern.
var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// declare adds a file, every file under a folder, or those that match a pattern.
func (p *program) declare(pattern string) error {
	if strings.Contains(pattern, seedMark) {
		return errors.New("an input cannot depend on {seed}; name its folder")
	}
	matches := []string{p.inDir(pattern)}
	if _, err := os.Stat(matches[0]); err != nil {
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(patternEscaper.Replace(p.Dir), pattern)
		}
		matches, _ = filepath.Glob(pattern) // A malformed pattern matches nothing.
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
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		link, err := filepath.Rel(p.Dir, path)
		if err != nil || !filepath.IsLocal(link) {
			link = ""
		}
		return p.add(path, link)
	}
	if _, err := os.Stat(filepath.Join(path, "warehouse.json")); err == nil {
		return nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if name := entry.Name(); err == nil && name[0] != '.' && name != "__pycache__" {
			err = p.addTree(filepath.Join(path, name))
		}
	}
	return err
}

// add hashes a file once in a sweep.
func (p *program) add(path, link string) error {
	found, err := simcore.Share(p.shared, path, func() (found input, err error) {
		found.info, err = os.Stat(path)
		if err == nil {
			found.File, err = simcore.HashFile(path)
		}
		return found, err
	})
	found.link = link
	p.inputs = append(p.inputs, found)
	return err
}

func (p *program) files() []simcore.File {
	files := make([]simcore.File, len(p.inputs))
	for i, found := range p.inputs {
		files[i] = found.File
	}
	return files
}

// checkUnchanged keeps a result from being stored under the id of a file's earlier content.
func (p *program) checkUnchanged() error {
	for _, found := range p.inputs {
		info, err := os.Stat(found.Path)
		untouched := err == nil && info.Size() == found.info.Size() && info.ModTime().Equal(found.info.ModTime())
		if untouched {
			continue
		}
		if now, err := simcore.HashFile(found.Path); err != nil || now != found.File {
			return fmt.Errorf("%s changed during the sweep; "+
				"if it is the program's output, remove it, since each run writes in a folder of its own", found.Path)
		}
	}
	return nil
}
