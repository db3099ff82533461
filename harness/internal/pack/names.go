package pack

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
	"github.com/gridsweep/gridsweep/workloads/textfile"
)

// places returns what takes this machine's folders out of a text, and the home folder with its closing slash.
func (p *packer) places() (_ *strings.Replacer, home string) {
	home, _ = os.UserHomeDir() // Without one, there is none to hide.
	var pairs []string
	for _, place := range [][2]string{{p.Plan.Dir, ""}, {home, "~/"}} {
		if len(place[0]) > 1 {
			pairs = append(pairs, place[0]+"/", place[1])
		}
	}
	return strings.NewReplacer(pairs...), home + "/"
}

// searchRefusal matches the end of a search's note, which quotes an error.
var searchRefusal = lazy.Regexp(`, the first because (\\.|[^"\\])*`)

// hidePlaces takes this machine's folders out of the plan's prose, such as comments and warnings.
func (p *packer) hidePlaces() {
	plan := p.packed
	places, home := p.places()
	plan.Analysis = searchRefusal().ReplaceAll(plan.Analysis, nil)
	plan.Warnings = slices.Clone(plan.Warnings)
	for i, warning := range plan.Warnings {
		plan.Warnings[i] = places.Replace(warning)
	}
	for _, f := range p.files {
		if len(home) > 2 && bytes.Contains(f.start, []byte(home)) {
			p.note("%s names a path in its author's home folder, and goes in as it is.", f.Path)
		}
	}
	if identity := string(plan.Setup) + p.levels(); places.Replace(identity) != identity {
		p.note("The spec gives a program an absolute path that names none of its files, such as a folder. That stays as it is.")
		return
	}
	plan.Spec = places.Replace(plan.Spec)
	plan.Analysis = json.RawMessage(places.Replace(string(plan.Analysis)))
}

// levels returns the plan's distinct levels of text or data, one to a line and each as JSON would have it in an object.
func (p *packer) levels() string {
	var text strings.Builder
	seen := map[[2]string]bool{}
	for _, scenario := range p.packed.Scenarios {
		for i, value := range scenario.Values {
			param := p.packed.Params[i]
			if param.Kind != simcore.KindText && param.Kind != simcore.KindData || seen[[2]string{param.Name, value.String()}] {
				continue
			}
			seen[[2]string{param.Name, value.String()}] = true
			fmt.Fprintf(&text, "\"%s\":\"%s\"\n", param.Name, value)
		}
	}
	return text.String()
}

// people matches where a level names users or accounts: in limits, in a line of slurm.conf, or as a program's parameter.
var people = lazy.Regexp(`(?i)"(?:user|account)s?":"([^"]+)"|(?:Allow|Deny)(?:Accounts|Groups)=([^\s"]+)`)

// hideNames takes from the plan what may name people: its warnings, and the users and accounts that its levels name.
func (p *packer) hideNames() {
	plan := p.packed
	if len(plan.Warnings) > 0 {
		const form = "the warnings about this experiment (%d) may quote its inputs, and are left out with them; run prints them again"
		plan.Warnings = []string{fmt.Sprintf(form, len(plan.Warnings))}
	}
	var names []string
	for _, match := range people().FindAllStringSubmatch(p.levels(), -1) {
		for name := range strings.SplitSeq(strings.ToLower(match[1]+match[2]), ",") {
			isPlans := plan.ParamIndex(name) >= 0 || plan.MetricIndex(name) >= 0 || name == plan.Experiment || name == plan.Study
			if !isPlans && strings.ContainsFunc(name, unicode.IsLetter) && !slices.Contains(append(names, "root", "all", "auto"), name) {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		return
	}
	hide := pseudonymsFor(names)
	plan.Spec, plan.Analysis = hide(plan.Spec), json.RawMessage(hide(string(plan.Analysis)))
	experiment.RewriteLevels(plan, func(param results.PlanParam, level string) string {
		if param.Kind == simcore.KindFile {
			return level
		}
		return hide(level)
	})
	for i, name := range plan.Names {
		plan.Names[i].Name = hide(name.Name)
	}
	p.renamed = true
	p.note("Users and accounts that the spec names have pseudonyms, so only a pack made with --inputs can be verified.")
}

// pseudonymsFor returns the function that replaces some names where they stand as words, in any case.
func pseudonymsFor(names []string) func(string) string {
	var patterns []*regexp.Regexp
	for _, name := range names {
		patterns = append(patterns, regexp.MustCompile(`(?i)(^|[^\pL\pN_])`+regexp.QuoteMeta(name)+`($|[^\pL\pN_])`))
	}
	return func(text string) string {
		for i, pattern := range patterns {
			// A match takes the character after it, which may be the one before the next.
			for range 2 {
				text = pattern.ReplaceAllString(text, fmt.Sprintf("${1}withheld%d${2}", i+1))
			}
		}
		return text
	}
}

// A vocabulary is a set of words, in lower case. A word is a run of letters.
type vocabulary map[string]bool

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}

func (v vocabulary) add(text string) {
	for _, word := range wordsOf(text) {
		v[word] = true
	}
}

// lacking returns the words of a text that the vocabulary lacks.
func (v vocabulary) lacking(text string) []string {
	return slices.DeleteFunc(wordsOf(text), func(word string) bool { return v[word] })
}

// published returns the words that the pack has in any case: those of its spec, its levels, its scripts and its records' descriptions.
func (p *packer) published() vocabulary {
	words := vocabulary{}
	words.add(p.packed.Spec + "\n" + p.levels())
	for _, f := range p.files {
		if !bytes.Contains(f.start, []byte{0}) {
			words.add(string(f.start))
		}
	}
	for _, study := range p.Studies {
		if description := study.Describe(); description.Name == p.packed.Study {
			words.add(fmt.Sprint(description.Records))
		}
	}
	return words
}

// disclosure decides what goes in of the runs' own texts.
func (p *packer) disclosure() results.Disclosure {
	places, _ := p.places()
	open := results.Disclosure{KeptFiles: p.Inputs, Name: func(string) bool { return true }, Text: places.Replace}
	// A program may print anything, such as its host's name, even if it reads no data.
	if p.Inputs || !p.withholdsData() && !p.packed.OpenMetrics {
		return open
	}
	published := p.published()
	pseudonyms := map[string]string{}
	count := 0
	open.Text = func(cell string) string {
		if pseudonyms[cell] == "" {
			pseudonyms[cell] = cell
			if len(wordsOf(cell)) == 0 || len(published.lacking(cell)) > 0 {
				count++
				pseudonyms[cell] = fmt.Sprint(results.PseudonymPrefix, count)
				p.note("Texts in the results that neither the spec nor the programs spell have pseudonyms, such as %s1.", results.PseudonymPrefix)
			}
		}
		return pseudonyms[cell]
	}
	inData := sync.OnceValue(p.wordsOfData)
	open.Name = func(name string) bool {
		fromData := slices.ContainsFunc(published.lacking(name), func(word string) bool { return inData()[word] && !p.isCompiledIn(word) })
		if fromData {
			p.note("Metrics whose names have words from the data are left out, unless the spec declares them under [metrics].")
		}
		return !fromData
	}
	return open
}

// wordsOfData returns the words of the withheld files, as far as those are text.
func (p *packer) wordsOfData() vocabulary {
	words := vocabulary{}
	for _, f := range p.withheld() {
		_ = simcore.File{Path: f.source, SHA256: f.SHA256}.Read(func(content io.Reader) error { // What is not text has no words.
			return textfile.Lines(f.source, content, 1<<40, func(_ int, line []byte) error {
				words.add(string(line))
				return nil
			})
		})
	}
	return words
}

// isCompiledIn reports whether a compiled program in the pack has a word. Its texts run together, so a short one proves nothing.
func (p *packer) isCompiledIn(word string) bool {
	return len(word) > 3 && slices.ContainsFunc(p.files, func(f file) bool {
		return bytes.Contains(f.start, []byte{0}) && bytes.Contains(f.start, []byte(word))
	})
}
