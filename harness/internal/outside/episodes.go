package outside

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A Trainer is a program that has started gridsweep, and is the policy of as many runs as it asks for.
// Each is an episode. It has the messages of any run, after the trainer's reset and before a resultMessage.
type Trainer struct {
	lines  *bufio.Scanner
	output io.Writer
	params json.RawMessage
	// hasReset says that the last line was a reset that came in place of an answer.
	hasReset bool
}

// A reset begins an episode, and abandons any that is under way.
type reset struct {
	Seed *uint64 `json:"reset"`
}

type resultMessage struct {
	Type    string             `json:"type"`
	Reward  float64            `json:"reward"`
	Metrics map[string]float64 `json:"metrics"`
}

// A notice is of the type "ready" or "error".
type notice struct {
	Type    string `json:"type"`
	Message string `json:"message,omitempty"`
}

const maxAnswerBytes = 16 << 20

// NewTrainer takes the streams from and to the program.
func NewTrainer(input io.Reader, output io.Writer) *Trainer {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, maxAnswerBytes)
	return &Trainer{lines: lines, output: output}
}

// Name implements policy.Policy.
func (*Trainer) Name() string { return "trainer" }

// Version spares the hashing of the executable. No episode is stored.
func (*Trainer) Version() string { return "1" }

// Schedule is never called, since only the policy that Begin returns makes passes.
func (*Trainer) Schedule(policy.Machine) {}

// Begin implements policy.Seeded.
func (t *Trainer) Begin(_ context.Context, replication simcore.Replication) (policy.Policy, error) {
	return &session{name: t.Name(), params: t.params, dialogue: (*episode)(t), seed: replication.Seed}, nil
}

// Serve runs a model, whose policy is the trainer, once for each reset until the input ends. The reward is one of its metrics.
func (t *Trainer) Serve(ctx context.Context, model simcore.Model, params simcore.Params, reward simcore.Metric) error {
	t.params = paramsJSON(params)
	if err := t.send(notice{Type: "ready"}); err != nil {
		return err
	}
	for t.hasReset || t.lines.Scan() {
		t.hasReset = false
		result, err := t.play(ctx, model, reward)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case t.hasReset:
			continue
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			err = t.Refuse(err)
		default:
			err = t.send(result)
		}
		if err != nil {
			return err
		}
	}
	return t.lines.Err()
}

// Refuse tells the program of an error.
func (t *Trainer) Refuse(cause error) error {
	return t.send(notice{Type: "error", Message: cause.Error()})
}

func (t *Trainer) send(message any) error { return json.NewEncoder(t.output).Encode(message) }

// play runs the episode that the last line asks for.
func (t *Trainer) play(ctx context.Context, model simcore.Model, reward simcore.Metric) (resultMessage, error) {
	message := resultMessage{Type: "result", Metrics: map[string]float64{}}
	var asked reset
	if err := decodeAnswer(t.lines.Bytes(), &asked); err != nil || asked.Seed == nil {
		return message, fmt.Errorf(`an episode begins with a seed that is not negative, as in {"reset": 1}, not %.80q`, t.lines.Bytes())
	}
	replication := simcore.Replication{Seed: *asked.Seed}
	if model.Replications > 0 {
		replication.Number = 1 + int(*asked.Seed%uint64(model.Replications))
	}
	result, err := model.Run(ctx, replication)
	if err != nil {
		return message, err
	}
	for name, value := range result.Metrics {
		// JSON has no other numbers.
		if !math.IsNaN(value) && !math.IsInf(value, 0) {
			message.Metrics[name] = value
		}
	}
	value, ok := message.Metrics[reward.Name]
	if !ok {
		return message, fmt.Errorf("the episode has no finite %s to be its reward", reward.Name)
	}
	message.Reward = value
	if reward.Better == simcore.Lower {
		message.Reward = -value
	}
	return message, nil
}

func paramsJSON(params simcore.Params) json.RawMessage {
	values := map[string]any{}
	for name, value := range shownParams(params) {
		values[name] = json.RawMessage(value.String())
		if value.Kind() == simcore.KindText {
			values[name] = value.String()
		}
	}
	return json.RawMessage(simcore.Data(values).String())
}

// An episode is the trainer as the dialogue of one run. The program outlives it.
type episode Trainer

var errAbandoned = errors.New("it began another episode")

func (e *episode) Tell(line []byte) error {
	_, err := e.output.Write(line)
	return err
}

func (e *episode) Ask(line []byte) ([]byte, error) {
	if err := e.Tell(line); err != nil {
		return nil, err
	}
	if !e.lines.Scan() {
		return nil, errors.Join(io.EOF, e.lines.Err())
	}
	e.hasReset = bytes.Contains(e.lines.Bytes(), []byte(`{"reset"`))
	if e.hasReset {
		return nil, errAbandoned
	}
	return e.lines.Bytes(), nil
}

func (*episode) Finish() error { return nil }
func (*episode) Close() error  { return nil }
