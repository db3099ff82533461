package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/table"
)

// A choice is a flag that takes one of some words.
type choice[T ~string] struct {
	target *T
	name   string
	words  []string
}

func (c choice[T]) String() string { return string(*c.target) }
func (c choice[T]) Type() string   { return "word" }

func (c choice[T]) Set(text string) error {
	word, err := suggest.Choose(c.name, text, c.words)
	*c.target = T(word)
	return err
}

// choiceFlag adds a flag whose default is what target holds.
func choiceFlag[T ~string](command *cobra.Command, target *T, name, usage string, words []string) {
	command.Flags().Var(choice[T]{target, name, words}, name, fmt.Sprintf("%s: one of %v", usage, words))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
}

func formatFlag(command *cobra.Command) *table.Format {
	format := table.Text
	choiceFlag(command, &format, "format", "how to print the table", table.Formats())
	return &format
}

// A count is a flag that takes a whole number from 1 to a limit.
type count struct {
	target *int
	limit  int
}

func (c count) String() string { return strconv.Itoa(*c.target) }
func (c count) Type() string   { return "N" }

func (c count) Set(text string) (err error) {
	*c.target, err = strconv.Atoi(text)
	if err != nil || *c.target < 1 || *c.target > c.limit {
		return fmt.Errorf("it must be a whole number from 1 to %d", c.limit)
	}
	return nil
}

// countFlag adds a flag whose default is what target holds; 0 there means that it was not given.
func countFlag(command *cobra.Command, target *int, name string, limit int, usage string) {
	command.Flags().Var(count{target, limit}, name, usage)
}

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

// needs accepts from least to most arguments, and otherwise says what the command takes.
func needs(least, most int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return errors.New(command.Name() + " takes " + what)
		}
		return nil
	}
}
