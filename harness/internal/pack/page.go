package pack

import (
	"bytes"
	_ "embed" // the page
	"os"
	"path/filepath"
	"text/template"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
)

//go:embed page.md
var pageText string

var pageTemplate = template.Must(template.New("page").Parse(pageText))

// A page is what the pack's README says.
type page struct {
	*analysis.Section
	SpecDir string
	// Present and Withheld have their paths from the top of the pack.
	Present, Withheld, Installed []results.PlanFile
	// Renamed says that the spec no longer gives the runs' ids.
	Renamed bool
	Notes   []string
}

func (p *packer) writePage(section *analysis.Section) error {
	page := page{Section: section, SpecDir: p.specDir, Notes: p.notes, Renamed: p.renamed}
	for _, f := range p.files {
		listed := results.PlanFile{Path: filepath.Join(p.specDir, f.Path), SHA256: f.SHA256}
		switch {
		case f.kind == installed:
			page.Installed = append(page.Installed, f.PlanFile)
		case p.admits(f):
			page.Present = append(page.Present, listed)
		default:
			page.Withheld = append(page.Withheld, listed)
		}
	}
	var text bytes.Buffer
	if err := pageTemplate.Execute(&text, page); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.stage, "README.md"), text.Bytes(), 0o666)
}
