package outside

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A dialogue carries the lines of one run, as a command.Dialogue does.
type dialogue interface {
	Tell(line []byte) error
	Ask(line []byte) ([]byte, error)
	Finish() error
	Close() error
}

// A session is a program in one run.
type session struct {
	name     string
	params   json.RawMessage
	dialogue dialogue
	seed     uint64
	// wishes is nil until the first pass, which is when the machine becomes known.
	wishes *wishes
	// unfinished counts the jobs that have arrived and not ended or left.
	unfinished int
	// isFaulty says that a message or its answer went wrong.
	isFaulty bool
	// pass gathers the news for the next message.
	pass   passMessage
	line   bytes.Buffer
	report report
}

func (s *session) Name() string { return s.name }

// Metrics implements policy.Reporter. A metric that is null has no value.
func (s *session) Metrics() map[string]float64 {
	metrics := map[string]float64{}
	for name, value := range s.report.Metrics {
		metrics[name] = math.NaN()
		if value != nil {
			metrics[name] = *value
		}
	}
	return metrics
}

// Finished keeps the news, since there is a pass only while jobs wait.
func (s *session) Finished(job policy.Job, now float64) {
	s.unfinished--
	s.pass.Finished = append(s.pass.Finished, jobEnd{ID: job.ID, End: now, Failed: job.Failed})
}

// Withdrawn cancels an arrival that is not yet told, so that in one message a job can only leave and then come back.
func (s *session) Withdrawn(job policy.Job, _ float64) {
	s.unfinished--
	if i := slices.IndexFunc(s.pass.Arrived, func(untold arrivedJob) bool { return untold.ID == job.ID }); i >= 0 {
		s.pass.Arrived = slices.Delete(s.pass.Arrived, i, i+1)
		return
	}
	s.pass.Withdrawn = append(s.pass.Withdrawn, job.ID)
}

func (s *session) Schedule(machine policy.Machine) {
	if err := s.schedule(machine); err != nil {
		machine.Fail(err)
	}
}

func (s *session) schedule(machine policy.Machine) error {
	if s.wishes == nil {
		gpus, _ := machine.GPUs()
		if err := s.begin(resourcesOf(machine.Capacity(), gpus), len(machine.Nodes()) == 0); err != nil {
			return err
		}
	}
	for _, job := range machine.Arrived() {
		s.pass.Arrived = append(s.pass.Arrived, arrived(job))
		s.unfinished++
	}
	if s.wishes.Skip && !slices.ContainsFunc(machine.Arrived(), machine.Fits) && !slices.ContainsFunc(machine.Waiting(), machine.Fits) {
		return nil
	}
	for {
		s.describe(machine)
		var decided decision
		if err := s.ask(&s.pass, &decided); err != nil {
			return err
		}
		s.pass.Finished = s.pass.Finished[:0]
		s.pass.Arrived = s.pass.Arrived[:0]
		s.pass.Withdrawn = s.pass.Withdrawn[:0]
		hasActed := s.apply(machine, decided)
		// A job can be stopped and then started only once in an instant, so the further passes come to an end.
		if !decided.Again || !hasActed {
			return nil
		}
	}
}

func (s *session) begin(capacity resources, isPooled bool) error {
	s.wishes = new(wishes)
	// A list with nothing in it is written as [], and never as null.
	s.pass = passMessage{Type: "pass", Finished: []jobEnd{}, Arrived: []arrivedJob{}, Backfilled: []int{}}
	return s.ask(beginMessage{
		Type: "begin", Protocol: protocol, Seed: s.seed,
		Capacity: capacity, IsPooled: isPooled, Params: s.params,
	}, s.wishes)
}

// describe completes the message for this pass.
func (s *session) describe(machine policy.Machine) {
	pass := &s.pass
	pass.Now = machine.Now()
	_, gpus := machine.GPUs()
	pass.Free = resourcesOf(machine.Free(), gpus)
	if s.wishes.Clock {
		pass.Clock = new(shownClock(machine.Clock()))
	}
	if s.wishes.Nodes {
		pass.Nodes = []shownNode{}
		for _, node := range machine.Nodes() {
			pass.Nodes = append(pass.Nodes, shownNode{
				Name: node.Name, Partitions: append([]int{}, node.Partitions...),
				Capacity: resourcesOf(node.Capacity, node.GPUs), Free: resourcesOf(node.Free, node.FreeGPUs),
			})
		}
	}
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
		pass.Running = make([]runningJob, len(running))
		for i, job := range running {
			pass.Running[i] = runningJob{
				ID: job.ID, End: job.Start + job.Predicted, Processors: job.Need.Processors, Attained: job.Attained, Remaining: job.Remaining,
			}
		}
	}
}

// apply leaves it to the machine to check the decision, and reports whether any job started or stopped.
func (s *session) apply(machine policy.Machine, decided decision) (hasActed bool) {
	free := machine.Free()
	for _, id := range decided.Stop {
		machine.Stop(policy.Job{ID: id})
	}
	for _, id := range decided.Kill {
		machine.Kill(policy.Job{ID: id})
	}
	for _, r := range decided.Resize {
		machine.Resize(policy.Job{ID: r.ID}, r.Processors)
	}
	for _, id := range decided.Move {
		machine.Move(policy.Job{ID: id})
		s.unfinished--
	}
	hasActed = machine.Free().Processors > free.Processors
	for _, placed := range decided.Place {
		hasActed = hasActed || machine.Fits(policy.Job{ID: placed.ID})
		machine.StartOn(policy.Job{ID: placed.ID}, placed.Nodes)
	}
	for _, id := range decided.Start {
		hasActed = hasActed || machine.Fits(policy.Job{ID: id})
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
	return hasActed || len(s.pass.Backfilled) > 0
}

// Route makes the program a policy.Router. Such a session has no machine, and gets no passes.
func (s *session) Route(now float64, job policy.Job, sites []policy.Site) (int, error) {
	if s.wishes == nil {
		if err := s.begin(resources{}, true); err != nil {
			return 0, err
		}
	}
	message := routeMessage{Type: "route", Now: now, Job: arrived(job), Sites: make([]shownSite, len(sites))}
	for i, site := range sites {
		message.Sites[i] = shownSite(site)
	}
	var chosen choice
	if err := s.ask(&message, &chosen); err != nil {
		return 0, err
	}
	if chosen.Site == nil {
		return 0, errors.New(`answered with no "site"`)
	}
	return *chosen.Site, nil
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
		err = fmt.Errorf("failed: %w", err)
	} else {
		err = decodeAnswer(line, answer)
	}
	s.isFaulty = err != nil
	return err
}

// Close lets the program end by itself only if the run has.
func (s *session) Close() error {
	var err error
	if s.wishes != nil && s.unfinished == 0 && !s.isFaulty {
		err = s.end()
	}
	return errors.Join(err, s.dialogue.Close())
}

func (s *session) end() error {
	message := endMessage{Type: "end", Finished: s.pass.Finished}
	if s.wishes.Metrics {
		if err := s.ask(message, &s.report); err != nil {
			return fmt.Errorf("it owed its metrics, and %w", err)
		}
		return s.dialogue.Finish()
	}
	line, err := s.encode(message)
	if err != nil {
		return err
	}
	if err := s.dialogue.Tell(line); err != nil {
		return err
	}
	return s.dialogue.Finish()
}
