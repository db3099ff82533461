// Package param declares the built-in studies' plain parameters in one line each, and finds those that a scenario ignores.
package param

import "github.com/gridsweep/gridsweep/simcore"

// Number declares a real number from low to high.
func Number(name, unit string, byDefault, low, high float64, doc string) simcore.Param {
	return simcore.Param{
		Name: name, Kind: simcore.KindFloat, Unit: unit, Default: simcore.Float(byDefault), Range: simcore.Between(low, high), Doc: doc,
	}
}

// Integer declares a count from low to high.
func Integer(name string, byDefault int, low, high float64, doc string) simcore.Param {
	return simcore.Param{Name: name, Kind: simcore.KindInt, Default: simcore.Int(byDefault), Range: simcore.Between(low, high), Doc: doc}
}
