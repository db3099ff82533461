// Package ems is under construction.
package ems

import (
	"context"
	"errors"

	"github.com/gridsweep/gridsweep/simcore"
)

// Study is not implemented yet.
type Study struct{}

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{Name: "ems", Doc: "Not implemented yet.", Version: "0"}
}

// Prepare implements simcore.Study.
func (Study) Prepare(context.Context, simcore.Params, *simcore.Shared) (simcore.Model, error) {
	return simcore.Model{}, errors.New("the study is not implemented yet")
}
