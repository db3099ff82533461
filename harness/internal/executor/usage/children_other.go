//go:build !linux

package usage

func childless() bool { return false }
