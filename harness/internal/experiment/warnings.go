package experiment

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// quantity matches a number that stands as a word of its own, and so not a line number or a part of a file's name.
var quantity = lazy.Regexp(`(^|[ (])(-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)\b`)

// A warningKind gathers the warnings that differ only in their numbers.
type warningKind struct {
	// first is the text as it first came. least and most have the extremes of each of its numbers, as they were written.
	first       string
	least, most []string
	scenarios   int
}

// collectWarnings adds the models' warnings, each kind once.
func (e *Experiment) collectWarnings() {
	byScenario := make([][]string, len(e.scenarios))
	for i := range e.scenarios {
		byScenario[i] = e.scenarios[i].model.Warnings
	}
	e.Warnings = append(e.Warnings, mergeWarnings(byScenario)...)
}

// mergeWarnings gives one line for each kind of warning, with the range of its numbers and the count of its scenarios.
func mergeWarnings(byScenario [][]string) (merged []string) {
	var kinds []*warningKind
	byPattern, byText := map[string]*warningKind{}, map[string]*warningKind{}
	for _, warnings := range byScenario {
		var counted []*warningKind
		for _, warning := range warnings {
			kind := byText[warning]
			if kind == nil {
				pattern := quantity().ReplaceAllString(warning, "$1#")
				if byPattern[pattern] == nil {
					byPattern[pattern] = &warningKind{first: warning}
					kinds = append(kinds, byPattern[pattern])
				}
				kind = byPattern[pattern]
				kind.widen(warning)
				byText[warning] = kind
			}
			if !slices.Contains(counted, kind) {
				counted = append(counted, kind)
				kind.scenarios++
			}
		}
	}
	for _, kind := range kinds {
		merged = append(merged, kind.text(len(byScenario)))
	}
	return merged
}

// widen extends the ranges to a warning's numbers.
func (k *warningKind) widen(warning string) {
	value := func(text string) float64 {
		x, _ := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64) // The pattern has matched it.
		return x
	}
	for i, match := range quantity().FindAllStringSubmatch(warning, -1) {
		switch number := match[2]; {
		case i == len(k.least):
			k.least = append(k.least, number)
			k.most = append(k.most, number)
		case value(number) < value(k.least[i]):
			k.least[i] = number
		case value(number) > value(k.most[i]):
			k.most[i] = number
		}
	}
}

func (k *warningKind) text(allScenarios int) string {
	i := -1
	text := quantity().ReplaceAllStringFunc(k.first, func(match string) string {
		i++
		if k.least[i] == k.most[i] {
			return match
		}
		return quantity().FindStringSubmatch(match)[1] + k.least[i] + " to " + k.most[i]
	})
	if allScenarios == 1 {
		return text
	}
	return fmt.Sprintf("%s (in %d of %d scenarios)", text, k.scenarios, allScenarios)
}
