// Package python holds the module with which users write policies and train agents in Python. docs/guides/python.md describes it.
package python

import _ "embed"

// Module is the text of gridsweep.py.
//
//go:embed gridsweep.py
var Module string
