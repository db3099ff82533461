package sched

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// young holds the latest arrivals of a backlog, in order, in a short array that is searched eight jobs at a time.
//
// Each job's size and prediction are also kept coarsely, as grades: numbers below 128 that rise with them. Eight grades
// make a word, and one subtraction compares them all with a bound. Only a job whose grades pass is looked at.
type young struct {
	entries        [mostYoung]entry
	sizes, lengths [mostYoung]uint8
	// The jobs are in entries[oldest:end]. Where one has been removed, sizes has vacant.
	oldest, end int
	// found is the index of the job that the last search returned.
	found int
}

type entry struct {
	demand
	job int
}

const (
	mostYoung = 256
	// vacant is the size of a place with no job. It is above every grade.
	vacant   = 127
	topGrade = vacant - 1
)

func sizeGrade(processors uint32) uint8 { return uint8(min(processors, topGrade)) }

// lengthGrade has four grades to each doubling, from a sixteenth of a second up.
func lengthGrade(timeBits uint64) uint8 {
	const lowest = (1023 - 4) * 4
	return uint8(min(max(int64(timeBits)>>50-lowest, 0), topGrade))
}

// bound repeats a grade in each byte, with the top bit set. Subtracting a word of grades leaves that bit set where they are within it.
func bound(grade uint8) uint64 { return uint64(grade)*eachByte | topBits }

const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

func (y *young) reset() {
	for place := range y.sizes {
		y.sizes[place] = vacant
	}
	y.oldest = 0
	y.end = 0
}

func (y *young) isFull() bool { return y.end == mostYoung }

// has reports whether a waiting job that was added is still here.
func (y *young) has(id int) bool { return y.oldest < y.end && y.entries[y.oldest].job <= id }

func (y *young) add(e entry) {
	y.entries[y.end] = e
	y.sizes[y.end] = sizeGrade(e.processors)
	y.lengths[y.end] = lengthGrade(e.predictedBits)
	y.end++
}

// remove is fastest for the oldest job and the one that was last found.
func (y *young) remove(id int) {
	place := y.found
	if place >= y.end || y.entries[place].job != id {
		place = y.oldest
		for y.entries[place].job != id {
			place++
		}
	}
	y.sizes[place] = vacant
	for y.oldest < y.end && y.sizes[y.oldest] == vacant {
		y.oldest++
	}
}

// makeRoom closes up the vacant places. It returns the oldest jobs, which it drops, if more than half would still be taken.
func (y *young) makeRoom(dropped []entry) []entry {
	live := 0
	for place := y.oldest; place < y.end; place++ {
		y.entries[live] = y.entries[place]
		if y.sizes[place] != vacant {
			live++
		}
	}
	firstKept := max(0, live-mostYoung/2)
	dropped = append(dropped, y.entries[:firstKept]...)
	y.reset()
	for place := firstKept; place < live; place++ {
		y.add(y.entries[place])
	}
	return dropped
}

// first returns the first job from a place on that the opening admits and confirms, or none.
func (y *young) first(c *Cluster, o *opening, from int) int {
	// The margin is for the rounding of now + predicted.
	slack := o.shadow - o.now + o.shadow*0x1p-50
	free, spare := bound(sizeGrade(o.free.processors)), bound(sizeGrade(o.spare.processors))
	short := bound(lengthGrade(math.Float64bits(slack)))
	for word := from &^ 7; word < y.end; word += 8 {
		sizes := binary.LittleEndian.Uint64(y.sizes[word:])
		lengths := binary.LittleEndian.Uint64(y.lengths[word:])
		passing := (free - sizes) & ((spare - sizes) | (short - lengths)) & topBits
		for ; passing != 0; passing &= passing - 1 {
			place := word + bits.TrailingZeros64(passing)/8
			e := &y.entries[place]
			if o.admits(e.demand) && o.confirms(c, e.job) {
				y.found = place
				return e.job
			}
		}
	}
	return none
}
