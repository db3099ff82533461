package replay

import (
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/grid"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// inTurn is the one ready-made routing that is no formula.
const inTurn = "round-robin"

// routing is how a scenario's jobs find their sites. It is zero if there is only a machine.
type routing struct {
	grid.Routing
	// own is the user's policy that routes, or nil.
	own policy.Policy
}

func (st Study) readRouting(params simcore.Params) (r routing, err error) {
	if !params["sites"].IsSet() {
		return r, nil
	}
	r.MoveAfter = params["move_after"].Float()
	r.MoveCost = params["move_cost"].Float()
	text := strings.TrimSpace(params["routing"].String())
	if strings.EqualFold(strings.ReplaceAll(text, "_", "-"), inTurn) {
		return r, nil
	}
	r.Choices = params["routing_choices"].Int()
	r.Age = params["information_age"].Float()
	r.RouterName = text
	r.own, err = st.ownPolicy(text)
	if r.own == nil && err == nil {
		r.Formula, err = parseFormula(formula.Routing, "routing", text, params)
	}
	return r, err
}

// chooses reports whether the router compares sites, and so draws them or their ties.
func (r *routing) chooses() bool { return r.Formula != nil || r.own != nil }

// readsState reports whether it goes by anything of a site that changes.
func (r *routing) readsState() bool {
	return r.own != nil || r.Formula.Reads(formula.SiteJobs, formula.SiteFree, formula.SiteBacklog, formula.SiteStart)
}

func (r *routing) usesEstimates() bool {
	return r.own != nil || r.Formula.Reads(formula.Predicted, formula.Remaining, formula.SiteBacklog, formula.SiteStart)
}

func (r *routing) isRandom() bool { return r.Formula != nil || r.Choices > 0 || isRandom(r.own) }
