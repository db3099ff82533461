// Package buildinfo says which source the program was built from.
package buildinfo

import "runtime/debug"

// revision is set by the Makefile, through the linker.
var revision string

// Revision is the commit that the program was built from, or "unknown".
func Revision() string {
	if revision != "" {
		return revision
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return "unknown"
}
