package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
)

// A method is one call of the API, the same in both protocols.
type method struct {
	name string
	// params are in XML-RPC's order. The first few are required.
	params   []string
	required int
	steers   bool
	call     func(context.Context, arguments) (any, error)
}

// arguments has a field for each parameter of any method.
type arguments struct {
	sweep, site, to, sql string
	experiment           string
	// figure has those of figureKeys that were given.
	figure           map[string]string
	where            url.Values
	task, offset     int
	tasks            []int
	bytes, bandwidth float64
	width            float64
	all, canSteer    bool
}

// bind takes numbers as text too, since a query string has nothing else.
func (m *method) bind(given map[string]any) (args arguments, err error) {
	for _, name := range m.params[:m.required] {
		if given[name] == nil {
			return args, fmt.Errorf("%s is required", name)
		}
	}
	args.figure = map[string]string{}
	for name, value := range given {
		if !slices.Contains(m.params, name) {
			return args, suggest.Unknown("parameter", name, m.params)
		}
		if value == nil {
			continue
		}
		text, err := asText(value, name == "tasks")
		if err == nil {
			err = args.set(name, text)
		}
		if err != nil {
			return args, fmt.Errorf("%s: %w", name, err)
		}
	}
	return args, nil
}

func asText(value any, mayBeList bool) (_ string, err error) {
	switch v := value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(v), nil
	case []any:
		if !mayBeList {
			break
		}
		items := make([]string, len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			items[i], err = asText(v[i], false)
		}
		return strings.Join(items, ","), err
	}
	return "", errors.New("it must be text or a number")
}

func (a *arguments) set(name, text string) (err error) {
	if slices.Contains(figureKeys, name) {
		a.figure[name] = text
	}
	switch name {
	case "experiment":
		a.experiment = text
	case "where":
		a.where, err = url.ParseQuery(text)
	case "width":
		a.width, err = strconv.ParseFloat(text, 64)
		if err != nil || !spec.Widths.Contains(a.width) {
			return fmt.Errorf("it must be inches %s", spec.Widths)
		}
	case "offset":
		a.offset, err = strconv.Atoi(text)
		if err != nil || a.offset < 0 {
			return errors.New("it must be a whole number from 0")
		}
	case "sweep":
		a.sweep = text
	case "site":
		a.site = text
	case "to":
		a.to = text
	case "sql":
		a.sql = text
	case "tasks":
		// An empty list is refused, so that a script that selects no task does not steer them all.
		a.tasks, err = sweep.ParseTasks(text)
	case "task":
		a.task, err = strconv.Atoi(text)
		if err != nil {
			return errors.New("it must be a whole number")
		}
	case "all":
		a.all, err = strconv.ParseBool(text)
		if err != nil {
			return errors.New("it must be true or false")
		}
	case "bytes":
		a.bytes, err = amount(text, 0)
	case "bandwidth":
		a.bandwidth, err = amount(text, 1)
	}
	return err
}

func amount(text string, least float64) (float64, error) {
	if x, err := strconv.ParseFloat(text, 64); err == nil && x >= least && x <= 1e18 {
		return x, nil
	}
	return 0, fmt.Errorf("it must be a number from %g to 1e18", least)
}
