package steady

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Method is a way to propose the cut.
type Method string

// The methods.
const (
	// Yucesan drops leading batches until a randomization test finds no shift in the rest.
	Yucesan Method = "yucesan"
	// YucesanClassic is the test as it is usually described, which drops nothing between tries.
	YucesanClassic Method = "yucesan-classic"
	// MSER5 takes the cut that leaves the least standard error, over batches of five.
	MSER5 Method = "mser5"
)

// MinBins is the length of the shortest series that can be tested.
const MinBins = batches

// ErrUntestable is the error for a series with fewer than MinBins bins that have weight, or with an infinite one.
var ErrUntestable = errors.New("the series cannot be tested")

// A Trouble is why a series has not settled. It is empty for one that has.
type Trouble string

// The troubles.
const (
	Diverging     Trouble = "diverging"
	LateClimb     Trouble = "late climb"
	LateFall      Trouble = "late fall"
	TooShort      Trouble = "runs too short"
	StillChanging Trouble = "still changing"
)

// Troubles lists them all, the one that explains most first.
func Troubles() []Trouble { return []Trouble{Diverging, LateClimb, LateFall, TooShort, StillChanging} }

// Advice says what was seen, and what to do about it.
func (t Trouble) Advice() string {
	return map[Trouble]string{
		Diverging:     "it grows from start to end, so lower the load, or lengthen the runs if it should be stable",
		LateClimb:     "its end rises from the level before, so look at the series and lengthen the runs to see where it goes",
		LateFall:      "its end falls from the level before, so end the series before any drain, or else lengthen the runs",
		TooShort:      "its values stay correlated over too much of a run, so lengthen the runs; more replications will not help",
		StillChanging: "no cut in the first half leaves it level, so lengthen the runs",
	}[t]
}

// A Finding is where a series settles.
type Finding struct {
	// Cut is the first bin to keep: the middle one if the series has not settled.
	Cut     int
	Trouble Trouble
	// Stretch is how many times as long to make the runs of a series that has not settled.
	Stretch int
	// Drift is the change from the first half of what is kept to the second, if the series has settled only because that is small.
	Drift float64
}

// Find tests the pooled series.
func (p *Pool) Find(method Method) (Finding, error) {
	// A bin with no weight is passed over, not read as zero.
	var bins []int
	var means []float64
	for bin, weight := range p.weights {
		if weight > 0 {
			bins = append(bins, bin)
			means = append(means, p.sums[bin]/weight)
		}
	}
	notFinite := func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
	if len(means) < MinBins || slices.ContainsFunc(means, notFinite) {
		return Finding{}, ErrUntestable
	}
	cut, accepted, err := propose(means, method)
	if err != nil {
		return Finding{}, err
	}
	if !accepted {
		cut = len(means) / 2
	}
	if trouble := p.troubleFrom(bins[cut], accepted); trouble != "" {
		return p.excuse(len(p.weights)/2, trouble), nil
	}
	first := 0
	if cut > 0 {
		first = bins[cut]
	}
	if method == Yucesan {
		first = p.withMargin(p.trim(first), means[cut:])
	}
	return Finding{Cut: first}, nil
}

// FindFrom judges a series whose cut was decided by others. If its own would be later, what is kept is still changing.
func (p *Pool) FindFrom(method Method, cut int) (Finding, error) {
	found, err := p.Find(method)
	if err != nil || found.Trouble != "" || found.Cut <= cut {
		return found, err
	}
	return p.excuse(cut, StillChanging), nil
}

// excuse is the finding for a series in which the tests saw a trouble: it is settled if it changes little enough from a bin on.
func (p *Pool) excuse(cut int, trouble Trouble) Finding {
	if drift, negligible := negligibleDrift(p.batchedRuns(cut)); negligible {
		return Finding{Cut: cut, Drift: drift}
	}
	return Finding{Cut: cut, Trouble: trouble, Stretch: stretchFor(p.batchedRuns(0))}
}

// Holds reports whether the runs pass the checks from a bin on, which is what a cut that was given needs for a batch-means interval.
func (p *Pool) Holds(from int) bool {
	runs := p.batchedRuns(from)
	return runs != nil && lateChange(runs) == "" && !tooShort(runs)
}

func propose(means []float64, method Method) (cut int, accepted bool, err error) {
	switch method {
	case Yucesan:
		cut, accepted = firstAccepted(means, droppingTests())
	case YucesanClassic:
		cut, accepted = firstAccepted(means, splitTests())
	case MSER5:
		cut, accepted = mser5(means)
	default:
		err = fmt.Errorf("unknown warm-up method %q", method)
	}
	return cut, accepted, err
}

// troubleFrom checks what a cut keeps, and names the likeliest cause if that is not steady.
func (p *Pool) troubleFrom(bin int, accepted bool) Trouble {
	kept := p.batchedRuns(bin)
	late := lateChange(kept)
	short := tooShort(kept)
	if accepted && late == "" && !short {
		return ""
	}
	whole := p.batchedRuns(0)
	switch {
	case diverges(whole):
		return Diverging
	case late != "":
		return late
	case !accepted && lateChange(whole) != "":
		return lateChange(whole)
	case short:
		return TooShort
	}
	return StillChanging
}
