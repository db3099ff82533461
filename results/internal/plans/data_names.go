package plans

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/plural"
)

// maxListed is the most characters of a list that is shown item by item.
const maxListed = 32

// A trait is one thing that can be said of a list or table, such as "4 sites" or "slots = 8".
type trait struct {
	// place is the same for the traits of two levels that are about the same thing.
	place, words string
}

// DataNames maps each level of a parameter of data, which is JSON, to a few words that tell it from the other levels.
// It tries the names of a list's items, their count, and then single values, those that differ most often first.
// A level that is no list or table, or that no words tell from another, is its own name.
func DataNames(param string, levels []string) map[string]string {
	names := map[string]string{}
	traits := map[string][]trait{}
	var described []string
	for _, level := range slices.Compact(slices.Sorted(slices.Values(levels))) {
		names[level] = level
		var content any
		if strings.IndexAny(level, "[{") == 0 && json.Unmarshal([]byte(level), &content) == nil {
			traits[level] = traitsOf(param, content)
			described = append(described, level)
		}
	}
	words := tellApart(described, traits)
	uses := map[string]int{}
	for _, level := range described {
		uses[words[level]]++
	}
	for _, level := range described {
		if _, isLevel := names[words[level]]; uses[words[level]] == 1 && words[level] != "" && !isLevel {
			names[level] = words[level]
		}
	}
	return names
}

// tellApart takes each place whose traits divide the levels further than those taken so far.
func tellApart(levels []string, traits map[string][]trait) map[string]string {
	var places []string
	byPlace := map[string]map[string]string{} // by place, and then by level
	for _, level := range levels {
		for _, t := range traits[level] {
			if byPlace[t.place] == nil {
				byPlace[t.place] = map[string]string{}
				places = append(places, t.place)
			}
			byPlace[t.place][level] = t.words
		}
	}
	kinds := map[string]int{}
	for _, place := range places {
		kinds[place] = distinct(byPlace[place])
	}
	slices.SortStableFunc(places, func(a, b string) int { return kinds[b] - kinds[a] })

	words := map[string]string{}
	for _, level := range levels {
		words[level] = ""
	}
	for _, place := range places {
		if distinct(words) == len(levels) {
			break
		}
		longer := maps.Clone(words)
		for level, more := range byPlace[place] {
			longer[level] = strings.TrimPrefix(words[level]+", "+more, ", ")
		}
		if distinct(longer) > distinct(words) {
			words = longer
		}
	}
	// One level may have none of the traits that were taken.
	for _, level := range levels {
		words[level] = cmp.Or(words[level], traits[level][0].words)
	}
	return words
}

func distinct(texts map[string]string) int {
	return len(slices.Compact(slices.Sorted(maps.Values(texts))))
}

// traitsOf lists at least one trait of a list or table, the most telling first.
func traitsOf(param string, content any) (traits []trait) {
	list, isList := content.([]any)
	table, _ := content.(map[string]any)
	if len(list)+len(table) == 0 {
		none := "no " + strings.ReplaceAll(param, "_", " ")
		return []trait{{"names", none}, {"count", none}}
	}
	if _, isShort := shortList(list); !isList || isShort {
		return values("", "", content)
	}
	var items []any
	for _, item := range list {
		if name := nameOf(item); name != "" {
			items = append(items, name)
		}
	}
	if names, isShort := shortList(items); isShort && len(items) == len(list) {
		traits = append(traits, trait{"names", names})
	}
	noun := "item"
	if stem, isPlural := strings.CutSuffix(param, "s"); isPlural {
		noun = strings.ReplaceAll(stem, "_", " ")
	}
	traits = append(traits, trait{"count", plural.Count(len(list), noun)})
	return append(traits, values("", "", content)...)
}

// values has a trait for each value inside some content, which is at a place that is called label.
func values(place, label string, content any) (traits []trait) {
	said := func(text string) []trait {
		return []trait{{place, strings.TrimPrefix(strings.TrimSpace(label)+" = "+text, " = ")}}
	}
	switch content := content.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(content)) {
			traits = append(traits, values(place+"/"+key, label+" "+key, content[key])...)
		}
	case []any:
		if text, isShort := shortList(content); isShort {
			return said(cmp.Or(text, "none"))
		}
		for i, item := range content {
			itemLabel := label
			if len(content) > 1 {
				itemLabel += " " + cmp.Or(nameOf(item), fmt.Sprint("item ", i+1))
			}
			traits = append(traits, values(fmt.Sprint(place, "/", i), itemLabel, item)...)
		}
	default:
		return said(scalarText(content))
	}
	if traits == nil {
		return said("none")
	}
	return traits
}

func nameOf(item any) string {
	table, _ := item.(map[string]any)
	name, _ := table["name"].(string)
	return name
}

// shortList writes a list out, if it has only a few numbers or words.
func shortList(list []any) (text string, isShort bool) {
	var items []string
	for _, item := range list {
		switch item.(type) {
		case []any, map[string]any:
			return "", false
		}
		items = append(items, scalarText(item))
	}
	text = strings.Join(items, ", ")
	return text, len(text) <= maxListed
}

func scalarText(value any) string {
	if number, isNumber := value.(float64); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
