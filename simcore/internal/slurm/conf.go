package slurm

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
	"github.com/gridsweep/gridsweep/workloads/textfile"
)

// The limits hold for a slurm.conf together with all that it includes.
const (
	maxBytes    = 64 << 20
	maxLines    = 1_000_000
	maxIncludes = 1000
)

// A Conf is the lines of a slurm.conf, with those of the files that it includes.
type Conf struct {
	// Included are the files that were read besides the first.
	Included []simcore.File
	// settings has the last value of each key, in lower case, that is about the whole cluster.
	settings record
	// entities are the lines about nodes and partitions, in order.
	entities []entity
	// bytes and lines count the text that has been read.
	bytes, lines int
}

// An entity is a line that starts with a key such as NodeName, which is its kind.
type entity struct {
	kind string
	record
}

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
	for _, key := range slices.Sorted(maps.Keys(more.settings)) {
		if v := more.settings[key]; v.place == place {
			if err := checkActs(v); err != nil {
				return nil, err
			}
		}
	}
	return more, nil
}

// Override sets a key of the whole cluster, or with a key in lower case an item of SchedulerParameters.
// A weight turns multifactor priority on.
func (c *Conf) Override(place, key, text string) {
	if key == strings.ToLower(key) {
		text = c.settings["schedulerparameters"].text + "," + key + "=" + text
		key = "SchedulerParameters"
	}
	if strings.HasPrefix(key, "PriorityWeight") {
		delete(c.settings, "prioritytype")
	}
	c.settings[strings.ToLower(key)] = value{key, text, place}
}

// read takes a file that is included by way of those in within.
func (c *Conf) read(file simcore.File, within []string) error {
	var text strings.Builder
	err := file.Read(func(r io.Reader) error {
		return textfile.Lines(file.Path, r, maxBytes, func(_ int, line []byte) error {
			c.bytes += len(line)
			c.lines++
			if c.bytes > maxBytes || c.lines > maxLines {
				return fmt.Errorf("with its includes the configuration is past the limit of %d MiB or %d lines", maxBytes>>20, maxLines)
			}
			text.Write(line)
			return text.WriteByte('\n')
		})
	})
	if err != nil {
		return err
	}
	var joined bytes.Buffer
	number, first := 0, 0
	for line := range strings.Lines(text.String() + "\n") {
		number++
		if joined.Len() == 0 {
			first = number
		}
		line, goesOn := strings.CutSuffix(withoutComment(line), `\`)
		joined.WriteString(line)
		if goesOn {
			continue
		}
		line = strings.TrimSpace(joined.String())
		place := fmt.Sprintf("%s:%d", file.Path, first)
		joined.Reset()
		if match := includeLine().FindStringSubmatch(line); match != nil {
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
	includeLine = lazy.Regexp(`^(?i:include)\s+([^=\s].*)$`)
	pair        = lazy.Regexp(`^[\s\pZ]*([A-Za-z][\w.]*)\s*[-+]?=(?:\s*"([^"]*)"|\s+([^\s\pZ=]+)(?:[\s\pZ]|$)|([^\s\pZ]*))`)
)

func withoutComment(line string) string {
	for i := range len(line) {
		if line[i] == '#' && (i == 0 || line[i-1] != '\\') {
			line = line[:i]
			break
		}
	}
	return strings.TrimRightFunc(line, unicode.IsSpace)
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
		if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
			return fmt.Errorf("%s: %s is longer than the limit of %d MiB", place, path, maxBytes>>20)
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
	into, kind := c.settings, ""
	for isFirst := true; strings.TrimSpace(line) != ""; isFirst = false {
		match := pair().FindStringSubmatch(line)
		if match == nil {
			return fmt.Errorf("%s: %.60q is not Key=Value, as every line of a slurm.conf is", place, strings.TrimSpace(line))
		}
		key := strings.ToLower(match[1])
		if isFirst && keysOf[key] != nil {
			into, kind = record{}, key
			c.entities = append(c.entities, entity{key, into})
		}
		into[key] = value{match[1], cmp.Or(match[2], match[3], match[4]), place}
		if err := checkKey(kind, into[key]); err != nil {
			return err
		}
		line = line[len(match[0]):]
	}
	return nil
}
