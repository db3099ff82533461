package store

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
)

// A Damage is a file that is missing, or is not as it was written.
type Damage struct {
	Path  string
	Cause error
}

// ErrDamaged is what every *Damage is.
var ErrDamaged = errors.New("a file of the warehouse is missing or damaged")

// isBlameless reports whether an error says nothing of a file's content, so that no repair may act on it.
func isBlameless(err error) bool {
	causes := []error{fs.ErrPermission, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

// Damaged returns a *Damage for an error in reading the file at path. It returns nil, an error that is already
// a *Damage and one that is not the file's fault as they are.
func Damaged(path string, cause error) error {
	if cause == nil || IsDamage(cause) || isBlameless(cause) {
		return cause
	}
	return &Damage{path, cause}
}

// IsDamage reports whether err is or wraps a *Damage.
func IsDamage(err error) bool { return errors.Is(err, ErrDamaged) }

// Problem says what is wrong, to follow the file's name.
func (d *Damage) Problem() string {
	if Vanished(d.Cause) {
		return "is missing"
	}
	return fmt.Sprintf("is damaged: %v", d.Cause)
}

func (d *Damage) Error() string {
	return d.Path + " " + d.Problem() +
		"; put it back from a backup, or set the damage aside with `gridsweep check --repair` and run the experiment again"
}

// Is makes errors.Is find ErrDamaged.
func (d *Damage) Is(target error) bool { return target == ErrDamaged }

func (d *Damage) Unwrap() error { return d.Cause }
