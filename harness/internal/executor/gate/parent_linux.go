package gate

import "syscall"

// diesWithParent keeps a command from holding memory after its share has been freed.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
