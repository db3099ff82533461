package sheet_test

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// The header is found below a title, and its separator with it.
func ExampleRead() {
	saved := strings.NewReader("Jobs of March\njob; cores\n17; 64\n")
	found, err := sheet.Read("jobs.csv", saved, func(cells []string) bool { return slices.Contains(cells, "cores") })
	if err != nil {
		log.Fatal(err)
	}
	err = found.Rows(func(line int, cells []string) error {
		fmt.Println(line, found.Header, cells)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 3 [job cores] [17 64]
}
