package batch

import "sort"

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

// nearEnd is how far from the end a plain walk is faster than a binary search and a copy.
const nearEnd = 64

// find returns the place of the first release at or before time.
func (r releases) find(time float64) int {
	if len(r) > nearEnd && r[len(r)-nearEnd].time <= time {
		return sort.Search(len(r), func(i int) bool { return r[i].time <= time })
	}
	i := len(r)
	for i > 0 && r[i-1].time <= time {
		i--
	}
	return i
}

func (r *releases) add(time float64, processors int) {
	list := *r
	i := list.find(time)
	if i < len(list) && list[i].time == time {
		list[i].processors += processors
		return
	}
	list = append(list, release{})
	copy(list[i+1:], list[i:])
	list[i], *r = release{time, processors}, list
}

func (r *releases) remove(time float64, processors int) {
	list := *r
	i := list.find(time)
	if list[i].processors -= processors; list[i].processors == 0 {
		*r = list[:i+copy(list[i:], list[i+1:])]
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
