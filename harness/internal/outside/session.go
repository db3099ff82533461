package outside

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A session is a program in one run.
type session struct {
	*configured
	dialogue *command.Dialogue
	seed     uint64
	// wishes is nil until the first pass, which is when the machine becomes known.
	wishes *wishes
	// unfinished counts the jobs that have arrived and not ended.
	unfinished int
	// pass gathers the news for the next message.
	pass passMessage
	line bytes.Buffer
}

// Finished keeps the news, since there is a pass only while jobs wait.
func (s *session) Finished(job policy.Job, now float64) {
	s.unfinished--
	s.pass.Finished = append(s.pass.Finished, jobEnd{ID: job.ID, End: now})
}

func (s *session) Schedule(machine policy.Machine) {
	if err := s.schedule(machine); err != nil {
		machine.Fail(err)
	}
}

func (s *session) schedule(machine policy.Machine) error {
	if s.wishes == nil {
		if err := s.begin(machine); err != nil {
			return err
		}
	}
	for _, job := range machine.Arrived() {
		s.pass.Arrived = append(s.pass.Arrived, arrived(job))
		s.unfinished++
	}
	for {
		s.describe(machine)
		var decided decision
		if err := s.ask(&s.pass, &decided); err != nil {
			return err
		}
		s.pass.Finished = s.pass.Finished[:0]
		s.pass.Arrived = s.pass.Arrived[:0]
		hasStarted := s.apply(machine, decided)
		// Each further pass needs a start, so there cannot be more of them than jobs.
		if !decided.Again || !hasStarted {
			return nil
		}
	}
}

func (s *session) begin(machine policy.Machine) error {
	s.wishes = new(wishes)
	// A list with nothing in it is written as [], and never as null.
	s.pass = passMessage{Type: "pass", Finished: []jobEnd{}, Arrived: []arrivedJob{}, Backfilled: []int{}}
	gpus, _ := machine.GPUs()
	return s.ask(beginMessage{
		Type: "begin", Protocol: protocol, Seed: s.seed,
		Capacity: resourcesOf(machine.Capacity(), gpus), Params: json.RawMessage(s.partner.ParamsJSON()),
	}, s.wishes)
}

// describe completes the message for this pass.
func (s *session) describe(machine policy.Machine) {
	pass := &s.pass
	pass.Now = machine.Now()
	_, gpus := machine.GPUs()
	pass.Free = resourcesOf(machine.Free(), gpus)
	if s.wishes.Fits {
		pass.Fits = []int{}
		for _, job := range machine.Waiting() {
			if machine.Fits(job) {
				pass.Fits = append(pass.Fits, job.ID)
			}
		}
	}
	if s.wishes.Queue {
		pass.Queue = []int{}
		for _, job := range machine.Waiting() {
			pass.Queue = append(pass.Queue, job.ID)
		}
	}
	if s.wishes.Running {
		running := machine.Running()
		pass.Running = make([]jobEnd, len(running))
		for i, job := range running {
			pass.Running[i] = jobEnd{ID: job.ID, End: job.Start + job.Predicted}
		}
	}
}

// apply leaves it to the machine to check the decision, and reports whether any job started.
func (s *session) apply(machine policy.Machine, decided decision) (hasStarted bool) {
	for _, id := range decided.Start {
		hasStarted = hasStarted || machine.Fits(policy.Job{ID: id})
		machine.Start(policy.Job{ID: id})
	}
	s.pass.Backfilled = s.pass.Backfilled[:0]
	if len(decided.Backfill) > 0 {
		jobs := make([]policy.Job, len(decided.Backfill))
		for i, id := range decided.Backfill {
			jobs[i].ID = id
		}
		for _, job := range machine.Backfill(jobs[0], jobs[1:]) {
			s.pass.Backfilled = append(s.pass.Backfilled, job.ID)
		}
	}
	if decided.Wake != nil {
		machine.WakeAt(*decided.Wake)
	}
	return hasStarted || len(s.pass.Backfilled) > 0
}

func (s *session) encode(message any) ([]byte, error) {
	s.line.Reset()
	err := json.NewEncoder(&s.line).Encode(message)
	return s.line.Bytes(), err
}

// ask gives an error that completes the sentence "the policy NAME ...".
func (s *session) ask(message, answer any) error {
	line, err := s.encode(message)
	if err == nil {
		line, err = s.dialogue.Ask(line)
	}
	if err != nil {
		return fmt.Errorf("failed: %w", err)
	}
	return decodeAnswer(line, answer)
}

// Close lets the program end by itself only if the run has.
func (s *session) Close() error {
	var err error
	if s.wishes != nil && s.unfinished == 0 {
		err = s.end()
	}
	return errors.Join(err, s.dialogue.Close())
}

func (s *session) end() error {
	line, err := s.encode(endMessage{Type: "end", Finished: s.pass.Finished})
	if err != nil {
		return err
	}
	if err := s.dialogue.Tell(line); err != nil {
		return err
	}
	return s.dialogue.Finish()
}
