package workloads

import "github.com/gridsweep/gridsweep/workloads/internal/table"

// Columns say what the columns of a table are, where their names do not. The zero value says nothing.
type Columns struct{ chosen table.Choices }

// Set names the column that has a role, such as "processors". A unit may follow the name, as in
// "time_limit (min)". An empty name says that no column has the role.
func (c *Columns) Set(role, column string) error { return c.chosen.Set(role, column) }

// A Column is what a column of a table was taken for. Its Name has a unit after it, if one was chosen.
type Column struct{ Role, Name string }
