// Package fault is the form of the module's errors: a package's name, then the
// reason. A Go program sees both, and the command shows only the reason.
package fault

import (
	"fmt"
	"os"
)

// An Error is a reason with the name of the package that gave it.
type Error struct {
	Package string
	Reason  error
}

// New returns an [Error] whose reason is formatted as by [fmt.Errorf].
func New(pkg, format string, args ...any) error {
	return &Error{pkg, fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.Package + ": " + e.Reason.Error() }

// Unwrap returns the reason.
func (e *Error) Unwrap() error { return e.Reason }

// A Rule says why some settings are refused. It names each setting as ${Field},
// after a field of a config, so that the command can put its flag there.
type Rule string

// Refuse returns an [Error] whose reason is a [Rule], formatted as by [fmt.Sprintf].
// The arguments must not be a user's text.
func Refuse(pkg, format string, args ...any) error {
	return &Error{pkg, Rule(fmt.Sprintf(format, args...))}
}

// Error returns the rule with the fields' own names.
func (r Rule) Error() string { return r.Explain(func(field string) string { return field }) }

// Explain returns the rule with each field called what name returns for it.
func (r Rule) Explain(name func(field string) string) string { return os.Expand(string(r), name) }
