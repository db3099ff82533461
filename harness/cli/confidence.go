package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/spec"
)

// A confidence is a flag that takes a level such as 0.99.
type confidence struct{ target *float64 }

func (c confidence) String() string { return strconv.FormatFloat(*c.target, 'g', -1, 64) }
func (c confidence) Type() string   { return "level" }

func (c confidence) Set(text string) (err error) {
	*c.target, err = strconv.ParseFloat(text, 64)
	if err != nil || !spec.Confidences.Contains(*c.target) {
		return fmt.Errorf("it must be %s, such as 0.99", spec.Confidences)
	}
	return nil
}

// confidenceFlag adds --confidence, which leaves 0 in target if it is not given.
func confidenceFlag(command *cobra.Command, target *float64, byDefault string) {
	command.Flags().Var(confidence{target}, "confidence", "the confidence of intervals, such as 0.99 (default: "+byDefault+")")
}
