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

// Choice declares a word out of a few.
func Choice(name, byDefault string, choices []string, doc string) simcore.Param {
	return simcore.Param{Name: name, Kind: simcore.KindText, Default: simcore.Text(byDefault), Choices: choices, Doc: doc}
}

// Switch declares a boolean.
func Switch(name string, byDefault bool, doc string) simcore.Param {
	return simcore.Param{Name: name, Kind: simcore.KindBool, Default: simcore.Bool(byDefault), Doc: doc}
}

// Optional declares a real number from low to high that may be left unset, by that word.
func Optional(name, unit, unset string, low, high float64, doc string) simcore.Param {
	return simcore.Param{Name: name, Kind: simcore.KindFloat, Unit: unit, Unset: unset, Range: simcore.Between(low, high), Doc: doc}
}

// About gives parameters a subject.
func About(subject string, params []simcore.Param) []simcore.Param {
	for i := range params {
		params[i].Subject = subject
	}
	return params
}
