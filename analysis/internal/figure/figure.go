// Package figure lays out a picture: it decides which scenario or row goes in which panel, colour
// and position, chooses the scales and writes the caption. Package chart then draws it.
//
// A picture comes either from an experiment's metrics ([OfMetrics]), where the swept
// parameters are shared out among the axes, or from a [Table], whose columns are given roles.
// A figure of jobs ([OfJobs]) shares out the parameters, asks for a table, and draws that.
package figure

import (
	"errors"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
)

// A Spec is what a picture should show; analysis.Figure describes its parts.
type Spec struct {
	Kind, X, Group  string
	Metrics         []string
	Where, Baseline design.Selector
	Geometric       bool
	Query           Query
	Scale, XScale   string
	FreeY           bool
	Title, Note     string
	Columns         int
	Width           float64
	From, Until     float64
	NoReference     bool
	EqualAxes       bool
}

// A Query says which columns play which part; analysis.Query describes them.
type Query struct {
	SQL, Y, Low, High, Value, XEnd, YEnd string
	Neutral                              *float64
	Facet, XLabel, YLabel                string
	Band                                 string
}

// The kinds of figure.
const (
	KindBars         = "bars"
	KindLines        = "lines"
	KindDistribution = "distribution"
	KindSeries       = "series"
	KindScatter      = "scatter"
	KindHeatmap      = "heatmap"
	KindRectangles   = "rectangles"
	KindForest       = "forest"
	KindCDF          = "cdf"
	KindGantt        = "gantt"
	KindClasses      = "classes"
)

// ErrNothingToDraw is wrapped by the reason why a figure has no data.
var ErrNothingToDraw = errors.New("nothing to draw")
