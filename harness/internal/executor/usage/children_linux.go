package usage

import (
	"errors"

	"golang.org/x/sys/unix"
)

// childless reports whether this process surely has no child. It reaps none.
func childless() bool {
	var info unix.Siginfo
	return errors.Is(unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil), unix.ECHILD)
}
