package slurm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/textfile"
)

const (
	maxFileBytes = 64 << 20
	maxIncludes  = 1000
)

// A Conf is the lines of a slurm.conf, with those of the files that it includes.
type Conf struct {
	// Included are the files that were read besides the first.
	Included []simcore.File
	// settings has the last value of each key, in lower case, that is about the whole cluster.
	settings record
	// entities are the lines about nodes and partitions, in order.
	entities []entity
}

// A value is as it was written, with its key and the file and line.
type value struct{ key, text, place string }

// A record has values by their keys in lower case.
type record map[string]value

// An entity is a line that starts with a key such as NodeName, which is its kind.
type entity struct {
	kind string
	record
}

var entityKinds = []string{"nodename", "partitionname", "nodeset", "downnodes", "frontendname"}

// ReadConf reads a site's file. Errors name the file and line.
func ReadConf(file simcore.File) (*Conf, error) {
	c := &Conf{settings: record{}}
	return c, c.read(file, nil)
}

// With returns a copy of the configuration, which may be nil, with further lines. Errors in those name the place.
func (c *Conf) With(place, lines string) (*Conf, error) {
	more := &Conf{settings: record{}}
	if c != nil {
		more.entities = slices.Clone(c.entities)
		maps.Copy(more.settings, c.settings)
	}
	for line := range strings.Lines(lines) {
		if err := more.add(place, withoutComment(line)); err != nil {
			return nil, err
		}
	}
	return more, nil
}

// Override sets a key of the whole cluster, or with a key in lower case an item of SchedulerParameters.
// A weight turns multifactor priority on.
func (c *Conf) Override(place, key, text string) {
	if key == strings.ToLower(key) {
		key, text = "SchedulerParameters", c.settings["schedulerparameters"].text+","+key+"="+text
	}
	if strings.HasPrefix(key, "PriorityWeight") {
		delete(c.settings, "prioritytype")
	}
	c.settings[strings.ToLower(key)] = value{key, text, place}
}

// read takes a file that is included by way of those in within.
func (c *Conf) read(file simcore.File, within []string) error {
	var text string
	err := file.Read(func(r io.Reader) (err error) {
		text, err = textfile.ReadAll(file.Path, r, maxFileBytes)
		return err
	})
	if err != nil {
		return err
	}
	var joined bytes.Buffer
	number, first := 0, 0
	for line := range strings.Lines(text + "\n") {
		number++
		if joined.Len() == 0 {
			first = number
		}
		line, goesOn := strings.CutSuffix(withoutComment(line), `\`)
		joined.WriteString(line)
		if goesOn {
			continue
		}
		line, place := strings.TrimSpace(joined.String()), fmt.Sprintf("%s:%d", file.Path, first)
		joined.Reset()
		if match := includeLine.FindStringSubmatch(line); match != nil {
			err = c.include(place, strings.Trim(match[1], `"`), append(within, file.Path))
		} else {
			err = c.add(place, line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	includeLine = regexp.MustCompile(`^(?i:include)\s+([^=\s].*)$`)
	pair        = regexp.MustCompile(`^\s*([A-Za-z][\w.]*)\s*[-+]?=(?:\s*"([^"]*)"|\s+([^\s=]+)(?:\s|$)|(\S*))`)
)

func withoutComment(line string) string {
	for i := range len(line) {
		if line[i] == '#' && (i == 0 || line[i-1] != '\\') {
			line = line[:i]
			break
		}
	}
	return strings.TrimRight(strings.ReplaceAll(line, "\u00a0", " "), " \t\r\n")
}

// include looks beside the first file for one that is not at its absolute path, as when a site's folder has been copied.
func (c *Conf) include(place, name string, within []string) error {
	name = strings.ReplaceAll(name, "%c", strings.ToLower(c.settings["clustername"].text))
	dir := filepath.Dir(within[0])
	patterns := []string{filepath.Join(dir, name), filepath.Join(filepath.Dir(within[len(within)-1]), name)}
	if filepath.IsAbs(name) {
		base := filepath.Base(name)
		patterns = []string{name, filepath.Join(dir, filepath.Base(filepath.Dir(name)), base), filepath.Join(dir, base)}
	}
	var paths []string
	for _, pattern := range patterns {
		if _, err := os.Stat(pattern); err == nil {
			paths = []string{pattern}
		} else {
			paths, _ = filepath.Glob(pattern) // A bad pattern is no file.
		}
		if len(paths) > 0 {
			break
		}
	}
	if len(paths) == 0 && !strings.Contains(name, "*") {
		return fmt.Errorf("%s: the included file %s is missing; copy it beside %s", place, name, within[0])
	}
	for _, path := range paths {
		if slices.ContainsFunc(within, func(open string) bool { return filepath.Clean(open) == path }) {
			return fmt.Errorf("%s: %s includes itself", place, path)
		}
		if len(c.Included) == maxIncludes {
			return fmt.Errorf("%s: more than the limit of %d files are included", place, maxIncludes)
		}
		file, err := simcore.HashFile(path)
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
		c.Included = append(c.Included, file)
		if err := c.read(file, within); err != nil {
			return err
		}
	}
	return nil
}

// add takes a line of Key=Value pairs.
func (c *Conf) add(place, line string) error {
	into := c.settings
	for isFirst := true; strings.TrimSpace(line) != ""; isFirst = false {
		match := pair.FindStringSubmatch(line)
		if match == nil {
			return fmt.Errorf("%s: %.60q is not Key=Value, as every line of a slurm.conf is", place, strings.TrimSpace(line))
		}
		key := strings.ToLower(match[1])
		if isFirst && slices.Contains(entityKinds, key) {
			into = record{}
			c.entities = append(c.entities, entity{key, into})
		}
		into[key] = value{match[1], cmp.Or(match[2], match[3], match[4]), place}
		line = line[len(match[0]):]
	}
	return nil
}

func (v value) String() string { return v.key + "=" + v.text }

func (v value) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %.80s: %w", v.place, v, fmt.Errorf(format, args...))
}

// is compares without regard to case.
func (v value) is(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(v.text, text) })
}

func (v value) isYes() bool { return v.is("yes", "true", "1", "up") }

// items reads a list such as "bf_continue,bf_window=60". The key of an item with no value is the item.
func (v value) items() record {
	items := record{}
	for item := range strings.SplitSeq(v.text, ",") {
		key, text, _ := strings.Cut(strings.TrimSpace(item), "=")
		if key != "" {
			items[strings.ToLower(key)] = value{key, text, v.place}
		}
	}
	return items
}

func (r record) has(key string) bool {
	_, ok := r[key]
	return ok
}

// A reading reads values, and keeps the first failure.
type reading struct{ err error }

func (g *reading) fail(v value, format string, args ...any) {
	if g.err == nil {
		g.err = v.errorf(format, args...)
	}
}

// number reads a number from 0 to most, or gives byDefault for a value that is absent.
func (g *reading) number(v value, byDefault, most float64) float64 {
	if v.text == "" {
		return byDefault
	}
	x, err := strconv.ParseFloat(v.text, 64)
	if err != nil || !(x >= 0 && x <= most) {
		g.fail(v, "this must be a number from 0 to %.0f", most)
		return byDefault
	}
	return x
}

// duration reads a time in seconds. An infinite one is 0.
func (g *reading) duration(v value, byDefault float64) float64 {
	if v.text == "" {
		return byDefault
	}
	seconds, err := parseDuration(v.text)
	if err != nil {
		g.fail(v, "%v", err)
	}
	return seconds
}

var (
	durationForm = regexp.MustCompile(`^(?:(\d{1,6})-)?(\d{1,10}(?:\.\d+)?)(?::(\d{1,6}))?(?::(\d{1,6}))?$`)
	errDuration  = errors.New("this must be a time: minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S")
)

func parseDuration(text string) (seconds float64, _ error) {
	if slices.Contains([]string{"infinite", "unlimited", "none", "-1"}, strings.ToLower(text)) {
		return 0, nil
	}
	match := durationForm.FindStringSubmatch(text)
	if match == nil {
		return 0, errDuration
	}
	units := []float64{86400, 3600, 60, 1}
	if match[1] == "" && match[4] == "" {
		units = []float64{0, 60, 1, 0}
	}
	for i, unit := range units {
		part, _ := strconv.ParseFloat(match[1+i], 64) // An absent part is 0.
		seconds += part * unit
	}
	return seconds, nil
}

// splitSuffix reads a number with one of K, M, G, T and P after it, and returns that letter's power of 1024, or 0.
func splitSuffix(text string) (x float64, power int, ok bool) {
	if text != "" {
		power = 1 + strings.Index("KMGTP", strings.ToUpper(text[len(text)-1:]))
	}
	if power > 0 {
		text = text[:len(text)-1]
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, power, err == nil && x >= 0 && !math.IsInf(x, 0)
}

// scaled reads a count that may have a suffix. With none it is of that power of 1024, as is the result.
func (g *reading) scaled(v value, bare int) float64 {
	x, power, ok := splitSuffix(v.text)
	if !ok {
		g.fail(v, "this must be a number, which K, M, G or T may follow")
		return 0
	}
	return x * math.Pow(1024, float64(cmp.Or(power, bare)-bare))
}

// megabytes is the power of 1024 in which Slurm counts memory.
const megabytes = 2
