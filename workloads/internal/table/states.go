package table

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// An outcome is what a job's state means.
type outcome struct {
	status     int32
	unfinished bool
}

var (
	completed  = outcome{status: entry.StatusCompleted}
	failed     = outcome{status: entry.StatusFailed}
	cancelled  = outcome{status: entry.StatusCancelled}
	unfinished = outcome{status: entry.StatusUnknown, unfinished: true}
	notKnown   = outcome{status: entry.StatusUnknown}
)

// stateWords are tried in order. A stem starts a word, since fixed width cuts words and Slurm adds "by 1001".
var stateWords = []struct {
	outcome
	stems, whole string
}{
	{unfinished, "PENDING RUNNING SUSPENDED COMPLETING CONFIGURING QUEUED WAITING", "PD"},
	{failed, "FAIL COMPLETED_FAIL TIMEOUT TIMED NODE_FAIL BOOT_FAIL OUT_OF OOM DEADLINE PREEMPT REQUEUE RESIZING REVOKED ERROR EVICT",
		"FALSE EXIT LOST TO NF"},
	{completed, "COMPLETE DONE SUCCE FINISH PASS TERMINATED", "OK TRUE CD"},
	{cancelled, "CANCEL KILL REMOVED ABORT DELETED", "CA"},
}

var (
	swfCodes = map[int]outcome{-1: notKnown, 0: failed, 1: completed, 2: notKnown, 3: completed, 4: failed, 5: cancelled}
	// slurmCodes are those of Slurm's database, from pending to out of memory.
	slurmCodes = map[int]outcome{
		0: unfinished, 1: unfinished, 2: unfinished, 3: completed, 4: cancelled,
		5: failed, 6: failed, 7: failed, 8: failed, 9: failed, 10: failed, 11: failed,
	}
)

func stateCode(text string) (code int, isCode bool) {
	code, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	return code, err == nil
}

// numberingOf tells whose numbers a column of states has, from how often each occurs. It returns nil if nothing shows that:
// a 0 is a failure in SWF and a success as an exit code, and a 3 is a job removed in HTCondor and one completed in Slurm.
func (h *Header) numberingOf(counts map[string]int) map[int]outcome {
	codes := map[int]int{}
	for text, count := range counts {
		if code, isCode := stateCode(text); isCode {
			codes[code] += count
		}
	}
	commonest, isWithinSWF := -1, true
	for _, code := range slices.Sorted(maps.Keys(codes)) {
		if code >= 0 && (commonest < 0 || codes[code] > codes[commonest]) {
			commonest = code
		}
		isWithinSWF = isWithinSWF && code >= -1 && code <= 5
	}
	hasParts := codes[2]+codes[3]+codes[4] > 0
	switch {
	case h.isSlurmDatabase, commonest == 3 && strings.HasSuffix(h.columns[State].name, "state"):
		return slurmCodes
	case h.columns[State].name == "success", isWithinSWF && (commonest == 1 || codes[1]+codes[5] > 0 && !hasParts):
		return swfCodes
	}
	return nil
}

func readState(text string, numbering map[int]outcome) (_ outcome, isKnown bool) {
	if IsBlank(text) || text == "-1" {
		return notKnown, true
	}
	if code, isCode := stateCode(text); isCode {
		meaning, isKnown := numbering[code]
		return meaning, isKnown
	}
	text = strings.ToUpper(text)
	starts := func(stem string) bool { return strings.HasPrefix(text, stem) }
	for _, words := range stateWords {
		if slices.ContainsFunc(strings.Fields(words.stems), starts) || slices.Contains(strings.Fields(words.whole), text) {
			return words.outcome, true
		}
	}
	return notKnown, false
}

// decideStates gives each text in the column of states its meaning, and warns of those that have none.
func (r *Row) decideStates(log *entry.Log, counts map[string]int) {
	numbering := r.numberingOf(counts)
	r.outcomes = map[string]outcome{}
	var strange []string
	for text := range counts {
		if meaning, isKnown := readState(text, numbering); isKnown {
			r.outcomes[text] = meaning
		} else if text[0] != '#' {
			strange = append(strange, text)
		}
	}
	if strange != nil {
		slices.Sort(strange)
		log.Warn("nothing shows what %.20q in the column %q mean, so those jobs' status is unknown",
			strange[:min(len(strange), 5)], r.nameOf(State))
	}
}
