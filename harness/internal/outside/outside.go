// Package outside makes a program in any language a policy of the replay study.
//
// Each run starts the program once and exchanges lines of JSON with it, as docs/reference/programs.md describes.
// To the study it is a policy like any other, with all the optional interfaces of package policy.
// A Trainer (episodes.go) turns this round: the program starts gridsweep, and is the policy of one run after another.
package outside

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// A Program is one entry of a spec's table of policies. Plans store it as JSON.
type Program struct {
	Name string `json:"name"`
	command.Config
}

// Programs are those of one spec.
type Programs []Program

// AddTo returns the study with the programs among its policies. Params are those that only the spec names.
func (programs Programs) AddTo(study replay.Study, params []simcore.Param) replay.Study {
	for _, program := range programs {
		study.Policies = append(slices.Clip(study.Policies), &declared{program: program, params: params})
	}
	return study
}

// Blamed is the name that a simcore.ParamError has for a fault in a program's entry.
func Blamed(program string) string { return "policies." + program }

// declared is a program before a scenario has filled in its command.
type declared struct {
	program Program
	params  []simcore.Param
}

func (d *declared) Name() string            { return d.program.Name }
func (d *declared) Params() []simcore.Param { return d.params }

// Schedule is never called, since only the policy that Begin returns makes passes.
func (*declared) Schedule(policy.Machine) {}

// shownParams leaves out the files among the parameters: a path is no part of a run's id, and a log has the real runtimes.
func shownParams(params simcore.Params) simcore.Params {
	given := simcore.Params{}
	for name, value := range params {
		switch value.Kind() {
		case "", simcore.KindFile:
		default:
			given[name] = value
		}
	}
	return given
}

func (d *declared) Configure(params simcore.Params) (policy.Policy, error) {
	given := shownParams(params)
	known := append(slices.Sorted(maps.Keys(given)), "seed")
	for _, name := range command.Placeholders(slices.Concat(d.program.Argv, d.program.Inputs)) {
		if !slices.Contains(known, name) {
			unknown := suggest.Unknown("placeholder", name, known)
			return nil, simcore.Errorf(Blamed(d.Name()), "%w; for the text itself write {{%s}}", unknown, name)
		}
	}
	partner, err := command.NewPartner(d.program.Config, given)
	if err != nil {
		return nil, simcore.Errorf(Blamed(d.Name()), "%w", err)
	}
	return &configured{declared: d, partner: partner}, nil
}

// configured is a program in one scenario.
type configured struct {
	*declared
	partner *command.Partner
}

func (c *configured) Version() string {
	return fmt.Sprintf("protocol %d %s", protocol, c.partner.Identity())
}

func (c *configured) Inputs() []simcore.File { return c.partner.Inputs() }

func (c *configured) Begin(ctx context.Context, replication simcore.Replication) (policy.Policy, error) {
	dialogue, err := c.partner.Start(ctx, replication.Seed)
	if err != nil {
		return nil, err
	}
	return &session{name: c.Name(), params: json.RawMessage(c.partner.ParamsJSON()), dialogue: dialogue, seed: replication.Seed}, nil
}
