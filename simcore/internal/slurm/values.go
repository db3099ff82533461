package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A value is as it was written, with its key and the file and line.
type value struct{ key, text, place string }

// A record has values by their keys in lower case.
type record map[string]value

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
type reading struct {
	err error
	// unmodelled has what it met of a listing that may affect scheduling, and is not modelled.
	unmodelled []string
}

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
	durationForm = lazy.Regexp(`^(?:(\d{1,6})-)?(\d{1,10}(?:\.\d+)?)(?::(\d{1,6}))?(?::(\d{1,6}))?$`)
	errDuration  = errors.New("this must be a time: minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S")
)

func parseDuration(text string) (seconds float64, _ error) {
	if slices.Contains([]string{"infinite", "unlimited", "none", "-1"}, strings.ToLower(text)) {
		return 0, nil
	}
	match := durationForm().FindStringSubmatch(text)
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

// preemptModes are the items of a PreemptMode that are modelled. Slurm suspends jobs only with GANG.
const preemptModes = "off cancel requeue suspend gang cluster"

// preemptMode is empty if the value has none.
func (g *reading) preemptMode(v value) (mode machine.PreemptMode) {
	items := v.items()
	for _, known := range []machine.PreemptMode{machine.PreemptOff, machine.PreemptCancel, machine.PreemptRequeue, machine.PreemptSuspend} {
		if !items.has(string(known)) {
			continue
		}
		if mode != "" {
			g.fail(v, "this may have only one of OFF, CANCEL, REQUEUE and SUSPEND")
		}
		mode = known
	}
	return mode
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
