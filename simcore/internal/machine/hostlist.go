package machine

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// splitHosts cuts a list such as "a[1,3],b" at the commas and spaces that are not in brackets.
func splitHosts(list string) []string {
	depth := 0
	return strings.FieldsFunc(list, func(r rune) bool {
		switch r {
		case '[':
			depth++
		case ']':
			depth--
		}
		return depth == 0 && (r == ',' || r == ' ' || r == '\t')
	})
}

// ExpandHosts spells out a list in Slurm's notation, such as "rack[1-2]n[01-03,07],login".
func ExpandHosts(list string) ([]string, error) {
	var names []string
	for _, item := range splitHosts(list) {
		expanded, err := expand(item, MaxNodes-len(names))
		if err != nil {
			return nil, fmt.Errorf("the host list %.60q %w", item, err)
		}
		names = append(names, expanded...)
	}
	return names, nil
}

// maxNameBytes is far more than a host's name may have.
const maxNameBytes = 1 << 10

// expand's errors complete a sentence about the item.
func expand(item string, most int) ([]string, error) {
	names := []string{""}
	for item != "" {
		text, rest, hasBracket := strings.Cut(item, "[")
		ranges, after, isClosed := strings.Cut(rest, "]")
		if hasBracket != isClosed || strings.Contains(text, "]") {
			return nil, errors.New("has a bracket with no partner")
		}
		numbers := []string{""}
		if hasBracket {
			var err error
			numbers, err = expandRanges(ranges)
			if err != nil {
				return nil, err
			}
		}
		if len(names)*len(numbers) > most || len(names[0])+len(text) > maxNameBytes {
			return nil, errTooMany
		}
		longer := make([]string, 0, len(names)*len(numbers))
		for _, name := range names {
			for _, number := range numbers {
				longer = append(longer, name+text+number)
			}
		}
		names = longer
		item = after
	}
	return names, nil
}

var errTooMany = fmt.Errorf("is past the limit of %d nodes, or of %d bytes in a name", MaxNodes, maxNameBytes)

func expandRanges(ranges string) (numbers []string, _ error) {
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(span), "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.ParseUint(from, 10, 32)
		last, badLast := strconv.ParseUint(to, 10, 32)
		if badFirst != nil || badLast != nil || last < first {
			return nil, fmt.Errorf("has %.20q, which is no rising range of numbers", span)
		}
		if uint64(len(numbers))+last-first >= MaxNodes || len(from) > 20 {
			return nil, errTooMany
		}
		for n := first; n <= last; n++ {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(from), n))
		}
	}
	return numbers, nil
}

// splitName cuts the number off the end of a node's name.
func splitName(name string) (stem, number string) {
	stem = strings.TrimRight(name, "0123456789")
	return stem, name[len(stem):]
}

// GroupOf is a node's name up to its first digit, less a hyphen there: gpu for gpu-3-07.
func GroupOf(name string) string {
	if digit := strings.IndexAny(name, "0123456789"); digit > 0 {
		return strings.TrimRight(name[:digit], "-_.")
	}
	return name
}

// HostList writes nodes, which are in order, as Slurm would: "c[1-3,7],g1".
func (m *Machine) HostList(nodes []int32) string {
	var items []string
	for len(nodes) > 0 {
		stem, _ := splitName(m.Nodes[nodes[0]].Name)
		var numbers []string
		for _, node := range nodes {
			otherStem, number := splitName(m.Nodes[node].Name)
			if otherStem != stem || number == "" {
				break
			}
			numbers = append(numbers, number)
		}
		if len(numbers) < 2 {
			items = append(items, m.Nodes[nodes[0]].Name)
		} else {
			items = append(items, stem+"["+joinRanges(numbers)+"]")
		}
		nodes = nodes[max(1, len(numbers)):]
	}
	return strings.Join(items, ",")
}

func joinRanges(numbers []string) string {
	var spans []string
	for len(numbers) > 0 {
		first, _ := strconv.Atoi(numbers[0])
		n := 1
		for n < len(numbers) && numbers[n] == fmt.Sprintf("%0*d", len(numbers[0]), first+n) {
			n++
		}
		if n == 1 {
			spans = append(spans, numbers[0])
		} else {
			spans = append(spans, numbers[0]+"-"+numbers[n-1])
		}
		numbers = numbers[n:]
	}
	return strings.Join(spans, ",")
}
