package sched

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// young holds the latest arrivals of a backlog, in order, in a few blocks of 64 places. A block is searched with no branch.
//
// Each job's size and prediction are also kept coarsely, as grades: numbers below 128 that rise with them. Eight grades
// make a word, and one subtraction compares them all with a bound. Only a job whose grades pass is looked at.
type young struct {
	entries [mostYoung]entry
	blocks  [mostYoung / blockSize]block
	// end is the place of the next job to come, and found that of the job which the last search returned.
	end, found uint
}

type entry struct {
	demand
	job int
}

const (
	mostYoung = 512
	blockSize = 64
	topGrade  = 127
)

// A block has the grades of place p in byte p/8 of word p%8. Shifting each word's top bits by its number then leaves them in order.
type block struct {
	sizes, lengths [blockSize]uint8
	// taken has a bit for each place with a job.
	taken uint64
}

func sizeGrade(processors uint32) uint8 { return uint8(min(processors, topGrade)) }

// lengthGrade has eight grades to each doubling, from 16 seconds to 11 days.
func lengthGrade(timeBits uint64) uint8 {
	const lowest = (1023 + 4) * 8
	return uint8(min(max(int64(timeBits)>>49-lowest, 0), topGrade))
}

// bound repeats a grade in each byte, with the top bit set. Subtracting a word of grades leaves that bit set where they are within it.
func bound(grade uint8) uint64 { return uint64(grade)*eachByte | topBits }

const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

// passing has a bit for each job whose size is within free, and also within spare unless its length is within short.
func (b *block) passing(free, spare, short uint64) uint64 {
	word := func(i int) uint64 {
		sizes, lengths := binary.LittleEndian.Uint64(b.sizes[8*i:]), binary.LittleEndian.Uint64(b.lengths[8*i:])
		return (free - sizes) & ((spare - sizes) | (short - lengths)) & topBits >> (7 - i)
	}
	return b.taken & (word(0) | word(1) | word(2) | word(3) | word(4) | word(5) | word(6) | word(7))
}

func (y *young) reset() {
	for i := range y.blocks {
		y.blocks[i].taken = 0
	}
	y.end = 0
}

// oldest returns the first place with a job, or one past them all.
func (y *young) oldest() uint {
	for first := uint(0); first < y.end; first += blockSize {
		if taken := y.blockOf(first).taken; taken != 0 {
			return first + uint(bits.TrailingZeros64(taken))
		}
	}
	return mostYoung
}

func (y *young) blockOf(place uint) *block { return &y.blocks[place%mostYoung/blockSize] }

func (y *young) add(e entry) {
	place := y.end
	y.end++
	y.entries[place] = e
	b, at := y.blockOf(place), place%8*8+place%blockSize/8
	b.sizes[at] = sizeGrade(e.processors)
	b.lengths[at] = lengthGrade(e.predictedBits)
	b.taken |= 1 << (place % blockSize)
}

func (y *young) vacate(place uint) { y.blockOf(place).taken &^= 1 << (place % blockSize) }

// placeOf finds a waiting job that was added, unless it has aged. It is fastest for the oldest and the one that was last found.
func (y *young) placeOf(id int) (place uint, isHere bool) {
	if y.found < y.end && y.entries[y.found].job == id {
		return y.found, true
	}
	place = y.oldest()
	for place < y.end && y.entries[place].job < id {
		place++
	}
	return place, place < y.end && y.entries[place].job == id
}

// isBetweenBlocks reports whether the next job would begin a block. It is then time for makeRoom.
func (y *young) isBetweenBlocks() bool { return y.end%blockSize == 0 }

// makeRoom closes up the vacant places if they are many, so that searches take few blocks.
// It returns the oldest jobs, which it drops, if all blocks are used and more than half would still be.
func (y *young) makeRoom(dropped []entry) []entry {
	live := 0
	for i := range y.end / blockSize {
		live += bits.OnesCount64(y.blocks[i].taken)
	}
	if y.end < mostYoung && 3*live > 2*int(y.end) {
		return dropped
	}
	aged := 0
	if y.end == mostYoung {
		aged = live - mostYoung/2
	}
	used := y.end / blockSize
	y.end = 0
	for i := range used {
		taken := y.blocks[i].taken
		y.blocks[i].taken = 0
		for ; taken != 0; taken &= taken - 1 {
			e := y.entries[i*blockSize+uint(bits.TrailingZeros64(taken))]
			if len(dropped) < aged {
				dropped = append(dropped, e)
			} else {
				y.add(e)
			}
		}
	}
	return dropped
}

// first returns the first job that the opening admits and confirms, or none. It begins with the block of a place.
func (y *young) first(c *Cluster, o *opening, from uint) int {
	// The margin is for the rounding of now + predicted.
	slack := o.shadow - o.now + o.shadow*0x1p-50
	free, spare := bound(sizeGrade(o.free.processors)), bound(sizeGrade(o.spare.processors))
	short := bound(lengthGrade(math.Float64bits(slack)))
	for first := from &^ (blockSize - 1); first < y.end; first += blockSize {
		for passing := y.blockOf(first).passing(free, spare, short); passing != 0; passing &= passing - 1 {
			place := first + uint(bits.TrailingZeros64(passing))
			e := &y.entries[place%mostYoung]
			// Which of the two reasons admits a job is hard to predict, so they are joined with no branch.
			isHarmless := oneIf(e.processors <= o.spare.processors)&oneIf(e.memory <= o.spare.memory) | oneIf(o.isInTime(e.demand))
			if e.within(o.free) && isHarmless != 0 && o.confirms(c, e.job) {
				y.found = place
				return e.job
			}
		}
	}
	return none
}
