package textfile_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/textfile"
)

// A byte-order mark and any line ending give the same lines.
func ExampleLines() {
	saved := strings.NewReader("\ufefffirst\r\nsecond\n")
	err := textfile.Lines("notes.txt", saved, 1<<20, func(number int, line []byte) error {
		fmt.Printf("%d %q\n", number, line)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1 "first"
	// 2 "second"
}
