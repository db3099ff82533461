// Package priority ranks jobs by the queue to which they were submitted, which is all that a log says of priority.
package priority

import "github.com/gridsweep/gridsweep/simcore"

const name = "queue_priorities"

// Param declares the parameter that Read reads. effect is a sentence on what the study does with priorities.
func Param(effect string) simcore.Param {
	return simcore.Param{
		Name: name, Kind: simcore.KindData, Unset: "equal",
		Doc: "The log's queue numbers from the highest priority down, as in [1, 2]; any other queue is below them. " + effect,
	}
}

// ByQueue maps a queue's number to its priority. A higher one outranks a lower, and a queue that is not listed has 0.
// It is nil where all jobs are equal.
type ByQueue map[int32]int

// Read reads the parameter queue_priorities.
func Read(params simcore.Params) (ByQueue, error) {
	if !params[name].IsSet() {
		return nil, nil
	}
	var queues []int32
	err := params.Decode(name, &queues)
	if err != nil {
		return nil, err
	}
	if len(queues) == 0 {
		return nil, simcore.Errorf(name, "the list needs at least one queue")
	}
	priorities := ByQueue{}
	for i, queue := range queues {
		if queue < 0 || priorities[queue] > 0 {
			return nil, simcore.Errorf(name, "queue %d is negative or listed twice", queue)
		}
		priorities[queue] = len(queues) - i
	}
	return priorities, nil
}
