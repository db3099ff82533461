package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
	"github.com/gridsweep/gridsweep/workloads/textfile"
)

const (
	maxMetrics = 1000
	maxBins    = 100_000
)

var (
	// notFinite matches strings too, so that the words inside them are passed over.
	notFinite = lazy.Regexp(`"(?:[^"\\]|\\.)*"|-?(?:NaN|nan|Infinity|inf|Inf)\b`)
	notInName = lazy.Regexp(`[^\pL\pM\pN]+`)
	capital   = lazy.Regexp(`[A-Z]+`)
)

// MetricName converts a key of the output to a name. It keeps the letters and digits of any script. SQL does not tell
// A to Z from a to z, so only those are made small: Δt and δt stay apart.
func MetricName(key string) string {
	name := notInName().ReplaceAllString(norm.NFC.String(key), "_")
	return strings.Trim(capital().ReplaceAllStringFunc(name, strings.ToLower), "_")
}

// JSON lacks NaN and the infinities, which Python, C and R print all the same. They are decoded as strings with this prefix.
const notFinitePrefix = "\x00"

// asNumber reads a decoded value that is a number.
func asNumber(value any) (float64, bool) {
	text, _ := value.(string)
	if word, found := strings.CutPrefix(text, notFinitePrefix); found {
		// C prints a NaN with a sign.
		x, err := strconv.ParseFloat(strings.Replace(strings.ToLower(word), "-nan", "nan", 1), 64)
		return x, err == nil
	}
	x, ok := value.(float64)
	return x, ok
}

// parseOutput reads a run's last line. Numbers and booleans are metrics, lists of numbers are series, and strings are texts.
func parseOutput(line []byte, params simcore.Params, seed string) (simcore.Result, error) {
	line, err := io.ReadAll(textfile.Decode(bytes.NewReader(line)))
	if err != nil {
		return simcore.Result{}, err
	}
	if len(line) == 0 {
		return simcore.Result{}, errors.New("the program printed nothing; its last line must be a JSON object")
	}
	cleaned := notFinite().ReplaceAllFunc(line, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return fmt.Appendf(nil, `"\u0000%s"`, match)
	})
	var object map[string]any
	if err := json.Unmarshal(cleaned, &object); err != nil || object == nil {
		return simcore.Result{}, fmt.Errorf("the last line of output is not a JSON object of up to %d MiB: %.200q", maxLineBytes>>20, line)
	}
	o := output{
		Result: simcore.Result{Metrics: map[string]float64{}, Series: map[string]simcore.Series{}},
		keys:   map[string]string{},
		texts:  map[string]string{},
	}
	if err := o.addAll("", object, 0); err != nil {
		return simcore.Result{}, err
	}
	err = o.check(params, seed)
	attach(&o.Result, textsRecord, o.namedTexts(params, seed))
	return o.Result, err
}

type output struct {
	simcore.Result
	keys  map[string]string // by the name that they were converted to
	texts map[string]string // by key
}

// addAll joins the keys of nested objects, so {"wait": {"p95": 3}} gives wait_p95.
func (o *output) addAll(prefix string, object map[string]any, depth int) error {
	if depth > 4 {
		return fmt.Errorf("%.80q is nested deeper than the limit of 4 levels", prefix)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		var err error
		switch value := object[key].(type) {
		case float64:
			err = o.addNumber(prefix+key, value)
		case bool:
			err = o.addNumber(prefix+key, simcore.Bool(value).Float())
		case string:
			if x, ok := asNumber(value); ok {
				err = o.addNumber(prefix+key, x)
			} else {
				o.texts[prefix+key] = value
			}
		case []any:
			err = o.addSeries(prefix+key, map[string]any{"value": value})
		case map[string]any:
			if _, isSeries := value["value"].([]any); isSeries {
				err = o.addSeries(prefix+key, value)
			} else {
				err = o.addAll(prefix+key+"_", value, depth+1)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *output) addNumber(key string, value float64) error {
	name := MetricName(key)
	if other, taken := o.keys[name]; taken {
		return fmt.Errorf("the keys %.80q and %.80q would both be the metric %s", other, key, name)
	}
	if len(o.keys) == maxMetrics {
		return fmt.Errorf("more than the limit of %d metrics", maxMetrics)
	}
	o.keys[name] = key
	o.Metrics[name] = value
	return nil
}

// namedTexts gives each text a column, unless it only echoes a parameter or the seed. A text never fails a run, since programs
// print some that were not meant as results: if its name is taken, or cannot be a column's, "text_" is put before it.
func (o *output) namedTexts(params simcore.Params, seed string) map[string]string {
	named := map[string]string{}
	isFree := func(name string) bool {
		_, isParam := params[name]
		_, isMetric := o.Metrics[name]
		_, isText := named[name]
		return !isParam && !isMetric && !isText &&
			results.CheckStudy(simcore.Description{Name: Name, Metrics: []simcore.Metric{{Name: name}}}) == nil
	}
	for _, key := range slices.Sorted(maps.Keys(o.texts)) {
		name, text := MetricName(key), o.texts[key]
		given, isParam := params[name]
		if isParam && given.String() == text || name == seedName && text == seed {
			continue
		}
		if !isFree(name) {
			name = fmt.Sprintf("text_%.59s", name)
		}
		if isFree(name) && len(named) < maxMetrics {
			named[name] = text
		}
	}
	return named
}

// addSeries takes times 0, 1, ... and weights of 1 unless they are given. The whole-run metric is the weighted mean.
func (o *output) addSeries(key string, parts map[string]any) error {
	values, ok := numbers(parts["value"])
	if !ok || len(values) == 0 {
		return nil
	}
	if len(values) > maxBins {
		return fmt.Errorf("the series %.80q has more than the limit of %d values; average them in bins", key, maxBins)
	}
	series := simcore.Series{Time: make([]float64, len(values)), Value: values, Weight: slices.Repeat([]float64{1}, len(values))}
	for i := range series.Time {
		series.Time[i] = float64(i)
	}
	if parts["time"] != nil {
		series.Time, _ = numbers(parts["time"])
	}
	if parts["weight"] != nil {
		series.Weight, _ = numbers(parts["weight"])
	}
	if len(series.Time) != len(values) || len(series.Weight) != len(values) {
		return fmt.Errorf("the series %.80q needs a number in time and in weight for each value", key)
	}
	for i, time := range series.Time {
		if math.IsNaN(time) || i > 0 && time <= series.Time[i-1] || series.Weight[i] < 0 {
			return fmt.Errorf("the series %.80q needs rising times and no negative weight", key)
		}
		if math.IsNaN(values[i]) || !(series.Weight[i] > 0) {
			values[i], series.Weight[i] = math.NaN(), 0
		}
	}
	o.Series[MetricName(key)] = series
	return o.addNumber(key, series.MeanFrom(math.Inf(-1)))
}

// numbers reads a list of numbers and nulls.
func numbers(value any) ([]float64, bool) {
	list, ok := value.([]any)
	read := make([]float64, len(list))
	for i, item := range list {
		read[i], ok = asNumber(item)
		if item == nil {
			read[i], ok = math.NaN(), true
		} else if !ok {
			return nil, false
		}
	}
	return read, ok
}

// check drops what only echoes a parameter or the seed, and refuses any other clash of names.
func (o *output) check(params simcore.Params, seed string) error {
	var metrics []simcore.Metric
	for _, name := range slices.Sorted(maps.Keys(o.Metrics)) {
		given, isParam := params[name]
		_, isSeries := o.Series[name]
		echoesParam := isParam && given.Float() == o.Metrics[name]
		echoesSeed := name == seedName && strconv.FormatFloat(o.Metrics[name], 'f', -1, 64) == seed
		switch {
		case !isSeries && (echoesParam || echoesSeed):
			delete(o.Metrics, name)
		case isParam:
			return fmt.Errorf("the output's %s is also a parameter, with another value; rename one", name)
		default:
			metrics = append(metrics, simcore.Metric{Name: name})
		}
	}
	if len(metrics) == 0 {
		return errors.New("the JSON object on the last line has no number")
	}
	return results.CheckStudy(simcore.Description{Name: Name, Metrics: metrics})
}
