package pack

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A file is one that the runs read. Its Path starts from the pack's spec.
type file struct {
	results.PlanFile
	// source is where it is on this machine.
	source string
	kind   kind
	// start is as much of a program's file as is examined.
	start []byte
}

// A kind decides whether a file goes in.
type kind int

const (
	// code always goes in.
	code kind = iota
	// data goes in only when asked for. Any file that is not code may be a log.
	data
	// secret and installed files never do.
	secret
	installed
)

// examined is how much of a file is searched for secrets and words.
const examined = 32 << 20

// hasSources reports whether the files that may go in are where the stored plan has them. An earlier release listed no program.
func (p *packer) hasSources() bool {
	isLacking := func(f results.PlanFile) bool {
		found, err := simcore.HashFile(experiment.Resolve(p.Plan.Dir, f.Path))
		isNeeded := f.Role == results.ProgramFile || f.Role == results.StudyFile && p.Inputs
		return isNeeded && (err != nil || found.SHA256 != f.SHA256)
	}
	return (p.Plan.Files != nil || len(p.Plan.Setup) == 0) && !slices.ContainsFunc(experiment.FilesOf(p.Plan), isLacking)
}

func (p *packer) chooseFiles() error {
	sources := experiment.FilesOf(p.Plan)
	for i, placed := range p.packed.Files {
		f := file{PlanFile: placed, kind: data, source: experiment.Resolve(p.Plan.Dir, sources[i].Path)}
		if f.Role == results.InstalledFile {
			f.kind = installed
		}
		if f.Role == results.ProgramFile {
			if err := f.examine(); err != nil {
				return err
			}
		}
		p.files = append(p.files, f)
	}
	return nil
}

// examine sorts a file of a program by its content.
func (f *file) examine() error {
	source, err := os.Open(f.source)
	if err != nil {
		return err
	}
	defer source.Close()
	start, err := io.ReadAll(io.LimitReader(source, examined))
	isText := !bytes.Contains(start, []byte{0})
	isCode := command.IsCode(f.source, start)
	switch {
	case isText && (isCode || len(start) < maxSettings) && hasSecret(start):
		f.kind = secret
	case isCode && (!isText || !onlyAssigns(start)):
		f.kind, f.start = code, start
	}
	return err
}

// maxSettings is the size from which a file of data is too large to be one of settings, and is not searched for secrets.
const maxSettings = 1 << 20

const secretName = `(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret|license)[_-]?key)`

var secrets = lazy.Regexp(`(?m)` + strings.Join([]string{
	// A variable of the shell's, as in DB_PASSWORD=hunter2, but not one that is set from another.
	`^\s*(?:export\s+)?\w*(?:(?i:` + secretName + `)|_KEY|_PASS|_PWD)=["']?[^\s$"'(]{4,}["']?\s*(?:$|[#;])`,
	// A text in code or settings, as in api_key = "abc123", and a command's option.
	`(?i:` + secretName + `)["']?\]?\s*[=:]\s*["'][^\s"'${}]{6,}["']`,
	`--(?i:` + secretName + `)(?:=|",\s*")[^\s"'${}]{6,}`,
	`://[^/\s:@${}]+:[^/\s@${}]+@`,
	`-----BEGIN [A-Z ]*PRIVATE KEY`,
}, "|"))

// plainToken matches a token that is a short word, as those of a parser or a token bucket are.
var plainToken = lazy.Regexp(`^\W*token\W+[a-z_-]{1,15}\W*$`)

// hasSecret reports whether a text seems to spell out a password, token or key.
func hasSecret(text []byte) bool {
	return slices.ContainsFunc(secrets().FindAll(text, -1), func(match []byte) bool { return !plainToken().Match(match) })
}

var (
	assignment = lazy.Regexp(`^(export\s+\w+=|[A-Z_][A-Z0-9_]*=)`)
	inert      = lazy.Regexp(`^(#|$)`)
)

// onlyAssigns reports whether a script does nothing but set variables of the shell. Such a file is a user's environment,
// and may hold secrets under any name.
func onlyAssigns(script []byte) (assigns bool) {
	for line := range bytes.Lines(script) {
		line = bytes.TrimSpace(line)
		switch {
		case inert().Match(line):
		case assignment().Match(line) && !bytes.Contains(line, []byte(";")):
			assigns = true
		default:
			return false
		}
	}
	return assigns
}

func (p *packer) admits(f file) bool { return f.kind == code || f.kind == data && p.Inputs }

// withheld lists the files that a reader must obtain.
func (p *packer) withheld() []file {
	return slices.DeleteFunc(slices.Clone(p.files), func(f file) bool { return p.admits(f) || f.kind == installed })
}

func (p *packer) withholdsData() bool {
	return !p.Inputs && slices.ContainsFunc(p.files, func(f file) bool { return f.kind == data })
}

func (p *packer) copyFiles(ctx context.Context) error {
	for _, f := range p.files {
		if f.kind == secret {
			p.note("%s is left out, since it seems to hold a password or key.", f.Path)
		}
		if f.kind == installed {
			continue
		}
		// The folder of a withheld file is made too, ready for it.
		target := filepath.Join(p.packed.Dir, f.Path)
		if err := cmp.Or(ctx.Err(), os.MkdirAll(filepath.Dir(target), 0o777)); err != nil {
			return err
		}
		if p.admits(f) {
			if err := p.copyFile(f, target); err != nil {
				return err
			}
		}
	}
	if p.withholdsData() {
		p.note("Logs and other data are left out, with any names taken from them; the author can pack them with --inputs.")
	}
	return nil
}

// copyFile fails unless the file is still the one that the runs read. A link from one script to another stays a link,
// since the runs' ids count both.
func (p *packer) copyFile(f file, target string) error {
	if link, err := os.Readlink(f.source); err == nil && f.kind == code {
		isLinked := func(other file) bool { return other.source == experiment.Resolve(filepath.Dir(f.source), link) }
		if i := slices.IndexFunc(p.files, isLinked); i >= 0 {
			way, _ := filepath.Rel(filepath.Dir(target), filepath.Join(p.packed.Dir, p.files[i].Path)) // Both are absolute.
			return os.Symlink(way, target)
		}
	}
	info, err := os.Stat(f.source)
	if err != nil {
		return err
	}
	copied, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666|info.Mode().Perm())
	if err != nil {
		return err
	}
	err = simcore.File{Path: f.source, SHA256: f.SHA256}.Read(func(content io.Reader) error {
		_, err := io.Copy(copied, content)
		return err
	})
	return cmp.Or(err, copied.Close())
}
