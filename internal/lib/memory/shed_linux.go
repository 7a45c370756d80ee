package memory

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// ShedStartUp unmaps the pages of the program's file that start-up has touched. Many belong to
// other commands, which this process never runs; those that it does need come back by themselves.
func ShedStartUp() {
	self, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps") // without either, nothing is shed
	var from, to uintptr
	for line := range strings.Lines(string(mappings)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			if from, to = 0, 0; len(fields) == 6 && fields[5] == self && !strings.Contains(fields[1], "w") {
				_, _ = fmt.Sscanf(fields[0], "%x-%x", &from, &to)
			}
		// A mapping with pages of its own, such as relocated ones, could not be read again from the file.
		case fields[0] == "Anonymous:" && fields[1] != "0":
			from, to = 0, 0
		case fields[0] == "Swap:" && fields[1] == "0" && from < to:
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_DONTNEED)
		}
	}
}
