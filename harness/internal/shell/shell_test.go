package shell

import (
	"os/exec"
	"testing"
)

func TestAShellReadsAWordBackAsItWas(t *testing.T) {
	for _, text := range []string{"", "plain/path.toml", "a b", "it's", "$HOME", "`id`", "a;b", "a\nb", "*", "~", `back\slash`, "é"} {
		printed, err := exec.CommandContext(t.Context(), "sh", "-c", "set -- "+Word(text)+`; printf '%s:%s' "$#" "$1"`).Output()
		if err != nil || string(printed) != "1:"+text {
			t.Errorf("%q is written %s, and read back as %q (%v)", text, Word(text), printed, err)
		}
	}
	if got := Word("load=0.8"); got != "load=0.8" {
		t.Errorf("a plain word is written %s", got)
	}
}
