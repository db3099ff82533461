package cli_test

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/harness/cli"
	"github.com/gridsweep/gridsweep/simcore/studies"
)

var updateReference = flag.Bool("update-reference", false, "write docs/reference/STUDY.md anew")

const regenerate = "go test ./harness/cli -run TestTheReference -update-reference"

func TestTheReferenceOfEachStudyIsUpToDate(t *testing.T) {
	for _, study := range studies.Builtin() {
		name := study.Describe().Name
		var page strings.Builder
		page.WriteString("<!-- Generated from the code by: " + regenerate + " -->\n")
		args := []string{"describe", name, "--format", "markdown"}
		if status := cli.Execute(t.Context(), studies.Builtin(), args, nil, &page, io.Discard); status != 0 {
			t.Fatalf("describe %s exits with %d", name, status)
		}
		// With no padding, a longer cell changes only its own line.
		want := regexp.MustCompile(`( ) +|(---)-+`).ReplaceAllString(page.String(), "$1$2")
		path := docs + "reference/" + name + ".md"
		if *updateReference {
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(want), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("docs/reference/%s.md is not as the code describes the study; run: %s", name, regenerate)
		}
	}
}
