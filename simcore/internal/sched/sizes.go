package sched

// sizes knows which sizes the waiting jobs have. In most passes none is small enough, and nothing else need be asked.
type sizes struct {
	// counts has the jobs of each size from 1 up. The last takes in all that are larger.
	counts [distinctSizes]uint32
	// present has a bit for each count that is not 0.
	present uint64
}

const distinctSizes = 64

func placeOfSize(processors int) uint {
	// This has every bit set for a large job, with no branch to mispredict.
	isLarge := (distinctSizes - processors) >> 63
	return uint((processors-1)|isLarge) % distinctSizes
}

func (s *sizes) add(processors int) {
	place := placeOfSize(processors)
	s.counts[place]++
	s.present |= 1 << place
}

func (s *sizes) remove(processors int) {
	place := placeOfSize(processors)
	s.counts[place]--
	// This is 1 if the count is now 0, with no branch to mispredict.
	isGone := (uint64(s.counts[place]) - 1) >> 63
	s.present &^= isGone << place
}

// mayHave is true if a job needs more processors than above and at most most. Where those are both large, it may be true anyway.
func (s *sizes) mayHave(above, most int) bool {
	upToMost := uint64(1)<<uint(most) - 1
	return (s.present&upToMost)>>(uint(min(above, distinctSizes-1))%distinctSizes) != 0 && most > above
}
