package formula

import (
	"strings"
)

// orders are the ready-made formulas. docs/policies.md gives their sources.
var orders = []struct{ name, text string }{
	{"arrival", "-submit"},
	{"shortest", "-predicted"},
	{"longest", "predicted"},
	{"smallest-area", "-predicted * processors"},
	{"wfp", "(wait / predicted)^3 * processors"},
	// Lelong, Reis and Trystram.
	{"fcfs", "-submit"},
	{"lcfs", "submit"},
	{"spf", "-predicted"},
	{"lpf", "predicted"},
	{"sqf", "-processors"},
	{"lqf", "processors"},
	{"exp", "(wait + predicted) / predicted"},
	// Carastan-Santos and de Camargo, who put the lowest of F1 to F4 first.
	{"f1", "-(log10(predicted) * processors + 870 * log10(submit))"},
	{"f2", "-(sqrt(predicted) * processors + 25600 * log10(submit))"},
	{"f3", "-(predicted * processors + 6860000 * log10(submit))"},
	{"f4", "-(predicted * sqrt(processors) + 530000 * log10(submit))"},
	{"unicef", "wait / (log2(processors) * predicted)"},
}

// OrderNames lists the ready-made orders.
func OrderNames() []string {
	names := make([]string, len(orders))
	for i, order := range orders {
		names[i] = order.name
	}
	return names
}

// readyMade returns the formula of the order that text names, or else text.
func readyMade(text string) string {
	name := strings.ReplaceAll(strings.TrimSpace(text), "_", "-")
	for _, order := range orders {
		if strings.EqualFold(name, order.name) {
			return order.text
		}
	}
	return text
}
