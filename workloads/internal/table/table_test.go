package table

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

func TestAColumnGetsItsRoleByChoiceOrElseByTheBestName(t *testing.T) {
	var byNodes Choices
	if err := byNodes.Set("processors", "Node Num"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		line    string
		choices Choices
		want    string
	}{
		{"Submit Time;walltime;cores;ncpus", Choices{}, "map[processors:ncpus runtime:walltime submit:Submit Time]"},
		{"submit,runtime,walltime", Choices{}, "map[requested_time:walltime runtime:runtime submit:submit]"},
		{"run\tstart\tend", Choices{}, "map[end:end start:start]"},
		{"submit,cpus,req_cpus,node_num", byNodes, "map[nodes:node_num processors:Node Num submit:submit]"},
	} {
		if got := fmt.Sprint(maps.Collect(FindHeader(c.line, c.choices).Taken())); got != c.want {
			t.Errorf("%q gives %s, want %s", c.line, got, c.want)
		}
	}
}

func TestFreeTextKeepsItsSeparatorsAndLineBreaks(t *testing.T) {
	header := FindHeader("JobID|JobName|Elapsed|AllocCPUS", Choices{})
	var got []string
	err := TextRows(header, "1|a|b|00:00:05|4\n2|c\nd|00:00:06|2\n3|e|00:00:07|1\n", 2)(func(r *Record) error {
		got = append(got, fmt.Sprintf("%d %q", r.Line, r.Cells))
		return r.Fault
	})
	want := []string{`2 ["1" "a|b" "00:00:05" "4"]`, `3 ["2" "c\nd" "00:00:06" "2"]`, `5 ["3" "e" "00:00:07" "1"]`}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v: %v", got, err)
	}
}

func FuzzARowHasTheHeadersCellsOrAFault(f *testing.F) {
	f.Add("JobID|JobName|Elapsed", "1|a|b|00:00:05\n")
	f.Add("submit,runtime,job_name", "1,2,\"a\nb\"\n")
	f.Fuzz(func(t *testing.T, line, body string) {
		header := FindHeader(line, Choices{})
		if header == nil {
			return
		}
		_ = TextRows(header, body+"\n", 2)(func(r *Record) error {
			if len(r.Cells) == 0 || r.Fault == nil && len(r.Cells) != len(header.Cells) {
				t.Fatalf("the row %q is under %q", r.Cells, header.Cells)
			}
			return nil
		})
	})
}
