package usage

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// Memory returns the bytes that this process could have without paging, and the most that
// it could ever have. Each is the least that the machine and the process's cgroups allow.
func Memory() (free, total int64, err error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, 0, ErrUnsupported
	}
	info, err := proc.Meminfo()
	if err != nil || info.MemAvailableBytes == nil || info.MemTotalBytes == nil {
		return 0, 0, errors.Join(ErrUnsupported, err)
	}
	groups, _ := os.ReadFile("/proc/self/cgroup") // With none, the machine is the limit.
	free, total = confine(os.DirFS("/sys/fs/cgroup"), string(groups), int64(*info.MemAvailableBytes), int64(*info.MemTotalBytes))
	return free, total, nil
}

// confine lowers free and total to what each cgroup from the process's own up to the root allows.
func confine(root fs.FS, groups string, free, total int64) (int64, int64) {
	for line := range strings.Lines(groups) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		limitFile, usedFile, cacheKey := "memory.max", "memory.current", "inactive_file "
		if fields[1] == "memory" {
			limitFile, usedFile, cacheKey = "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file "
		}
		for group, more := path.Clean("/"+fields[2]), true; more; group, more = path.Dir(group), group != "/" {
			read := func(name, key string) int64 { return numberIn(root, path.Join(".", fields[1], group, name), key) }
			if limit := read(limitFile, ""); limit > 0 {
				// The kernel gives up unused file cache before it pages or kills.
				used := max(0, read(usedFile, "")-read("memory.stat", cacheKey))
				free = min(free, max(0, limit-used))
				total = min(total, limit)
			}
		}
	}
	return free, total
}

// numberIn returns the number on the first line that starts with key, or 0, as for a limit of "max".
func numberIn(root fs.FS, name, key string) int64 {
	text, _ := fs.ReadFile(root, name) // A controller that is off has no files.
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(line, key); ok {
			n, _ := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
			return max(0, n)
		}
	}
	return 0
}
