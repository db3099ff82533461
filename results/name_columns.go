package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// nameColumns returns a column PARAM_name for each parameter that the spec names, as a list that is empty or starts with a comma.
// The plan's view is called p. A parameter or metric that already has that name keeps it.
func (p *Plan) nameColumns() string {
	var columns strings.Builder
	names := p.levelNames()
	for i, param := range p.Params {
		var cases []string
		for _, name := range names {
			if name.params[0] == i {
				cases = append(cases, fmt.Sprintf("WHEN %s THEN %s", p.condition(name.Levels), literal(name.Name)))
			}
		}
		title := param.Name + "_name"
		if cases == nil || p.ParamIndex(title) >= 0 || p.MetricIndex(title) >= 0 {
			continue
		}
		column := "p." + quote(paramPrefix+param.Name)
		var files []string
		for _, input := range p.Inputs {
			if input.Param == param.Name {
				files = append(files, input.Level)
			}
		}
		stems := Stems(files)
		for _, file := range files {
			cases = append(cases, fmt.Sprintf("WHEN %s = %s THEN %s", column, literal(file), literal(stems[file])))
		}
		fmt.Fprintf(&columns, ", CASE %s ELSE coalesce(%s::VARCHAR, %s) END AS %s",
			strings.Join(cases, " "), column, literal(param.Unset), quote(title))
	}
	return columns.String()
}

func (p *Plan) condition(levels map[string]string) string {
	var tests []string
	for _, name := range slices.Sorted(maps.Keys(levels)) {
		param := p.Params[p.ParamIndex(name)]
		column := "p." + quote(paramPrefix+name)
		if levels[name] == param.Unset {
			tests = append(tests, column+" IS NULL")
		} else {
			tests = append(tests, fmt.Sprintf("%s = TRY_CAST(%s AS %s)", column, literal(levels[name]), sqlType(param.Kind)))
		}
	}
	return strings.Join(tests, " AND ")
}

// metricNameColumn is nameColumns for the summary's e.metric.
func (p *Plan) metricNameColumn() string {
	var cases strings.Builder
	for _, name := range p.Names {
		if name.Metric != "" {
			fmt.Fprintf(&cases, "WHEN %s THEN %s ", literal(name.Metric), literal(name.Name))
		}
	}
	if cases.Len() == 0 || p.ParamIndex("metric_name") >= 0 {
		return ""
	}
	return ", CASE e.metric " + cases.String() + "ELSE e.metric END AS metric_name"
}
