//go:build !linux

package gate

import "syscall"

func diesWithParent() *syscall.SysProcAttr { return nil }
