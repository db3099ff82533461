package cli_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const readme = docs + "../README.md"

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	headingLine = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func manualPages(t *testing.T) (pages []string) {
	t.Helper()
	err := filepath.WalkDir(docs, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func proseOf(t *testing.T, page string) string {
	t.Helper()
	return codeBlock.ReplaceAllString(readFile(t, page), "")
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	t.Helper()
	for _, heading := range headingLine.FindAllStringSubmatch(proseOf(t, page), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryLinkInTheDocsLeadsToAFileAndItsHeading(t *testing.T) {
	for _, page := range append(manualPages(t), readme, docs+"../CHANGELOG.md") {
		for _, link := range localLink.FindAllStringSubmatch(proseOf(t, page), -1) {
			file, anchor := link[1], link[2]
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", page, file)
			} else if anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s links to %s#%s, which is no heading", page, file, anchor)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	contents := readFile(t, readme)
	for _, page := range manualPages(t) {
		name := "docs/" + strings.TrimPrefix(filepath.ToSlash(page), docs)
		if !strings.Contains(contents, "]("+name+")") {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}

func TestTheManualStaysShort(t *testing.T) {
	words := 0
	for _, page := range manualPages(t) {
		words += len(strings.Fields(readFile(t, page)))
	}
	if words > 30_000 {
		t.Errorf("the manual has %d words; keep it to 30,000", words)
	}
}
