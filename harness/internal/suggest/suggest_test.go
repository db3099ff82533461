package suggest

import (
	"strings"
	"testing"
)

func TestOnlyANearMissIsSuggested(t *testing.T) {
	valid := []string{"load", "policy", "replications", "mean_wait", "n"}
	for typed, meant := range map[string]string{
		"laod": "load", "Polcy": "policy", "replicas": "replications", "wait": "mean_wait", "meanwait": "mean_wait",
		"banana": "", "priority": "", "x": "", "cost": "", "": "",
	} {
		message := Unknown("name", typed, valid).Error()
		suggests := strings.Contains(message, "did you mean")
		if suggests != (meant != "") || suggests && !strings.Contains(message, `mean "`+meant+`"?`) || !strings.Contains(message, "load, policy") {
			t.Errorf("%s; want a suggestion of %q", message, meant)
		}
	}
}
