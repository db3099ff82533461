package batch

import "slices"

// releases lists when running jobs are expected to free their processors, the
// latest first: jobs mostly leave near the end, where removal moves little.
type releases []release

type release struct {
	time       float64
	processors int // of all jobs expected to end then
}

// A reservation is the promise to the head of the queue.
type reservation struct {
	shadow float64 // its earliest start by estimates
	spare  int     // processors free then that it does not need
}

// find returns the place of the first release at or before time.
func (r releases) find(time float64) int {
	low, high := 0, len(r)
	for low < high {
		if middle := int(uint(low+high) / 2); r[middle].time > time {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (r *releases) add(time float64, processors int) {
	i := r.find(time)
	if i < len(*r) && (*r)[i].time == time {
		(*r)[i].processors += processors
		return
	}
	*r = slices.Insert(*r, i, release{time, processors})
}

func (r *releases) remove(time float64, processors int) {
	i := r.find(time)
	if (*r)[i].processors -= processors; (*r)[i].processors == 0 {
		*r = append((*r)[:i], (*r)[i+1:]...)
	}
}

// reserve finds when size processors are free. A job past its estimate is expected to end now.
func (r releases) reserve(now float64, free, size int) reservation {
	shadow := now
	for i := len(r) - 1; i >= 0 && (free < size || r[i].time <= now); i-- {
		free += r[i].processors
		if r[i].time > now {
			shadow = r[i].time
		}
	}
	return reservation{shadow: shadow, spare: free - size}
}
