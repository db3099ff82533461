// Package studies lists the studies that gridsweep comes with.
package studies

import (
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/ems"
	"github.com/gridsweep/gridsweep/simcore/hrms"
	"github.com/gridsweep/gridsweep/simcore/memoir"
	"github.com/gridsweep/gridsweep/simcore/mm1"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/simcore/predict"
	"github.com/gridsweep/gridsweep/simcore/replay"
	"github.com/gridsweep/gridsweep/simcore/steering"
)

// Builtin returns the built-in studies, to pass to cli.Main. Any policies join those of replay.
func Builtin(policies ...policy.Policy) []simcore.Study {
	return []simcore.Study{
		mm1.Study{},
		replay.Study{Policies: policies},
		ems.Study{},
		hrms.Study{},
		predict.Study{},
		steering.Study{},
		memoir.Study{},
	}
}
