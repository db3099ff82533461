package sched

import "math"

// finishes has the real ends of the running jobs. Of those at one time, the job that started first ends first.
type finishes struct {
	// few is sorted from the latest to the earliest, after a sentinel at +Inf. Most jobs are short, so an insertion moves few others.
	few []finish
	// many replaces few for the rest of the run once more than mostFew jobs are running.
	many     radixHeap
	usesMany bool
	// next is when the next job ends, or +Inf.
	next float64
}

type finish struct {
	time float64
	job  int32
}

const mostFew = 256

func (f *finishes) reset() {
	f.next = math.Inf(1)
	f.few = append(f.few[:0], finish{time: f.next})
	f.many.reset()
	f.usesMany = false
}

func (f *finishes) add(time float64, job int) {
	if f.usesMany {
		f.many.add(finish{time, int32(job)})
		f.next = f.many.nextTime()
		return
	}
	f.few = append(f.few, finish{})
	few := f.few
	place := len(few) - 1
	for ; place > 1 && few[place-1].time <= time; place-- {
		few[place] = few[place-1]
	}
	few[place] = finish{time, int32(job)}
	f.next = few[len(few)-1].time
	if len(few) > mostFew {
		f.usesMany = true
		for i := len(few) - 1; i > 0; i-- {
			f.many.add(few[i])
		}
	}
}

// remove undoes add.
func (f *finishes) remove(time float64, job int) {
	removed := finish{time, int32(job)}
	if f.usesMany {
		f.many.remove(removed)
		f.next = f.many.nextTime()
		return
	}
	// One loop from the end both finds the job and closes the gap.
	few, place := f.few, len(f.few)-1
	for lifted := few[place]; lifted.job != removed.job; {
		place--
		lifted, few[place] = few[place], lifted
	}
	f.few = few[:len(few)-1]
	f.next = f.few[len(f.few)-1].time
}

// pop takes out the job that ends next.
func (f *finishes) pop() int {
	if f.usesMany {
		job := f.many.pop()
		f.next = f.many.nextTime()
		return int(job)
	}
	last := len(f.few) - 1
	job := f.few[last].job
	f.next = f.few[last-1].time
	f.few = f.few[:last]
	return int(job)
}
