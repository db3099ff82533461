package machine

import (
	"slices"
	"strings"
	"testing"
)

func TestAHostListIsSpeltOutAndWrittenBack(t *testing.T) {
	for list, want := range map[string]string{
		"c[1-3,7],g1":     "c1 c2 c3 c7 g1",
		"n[08-11],login":  "n08 n09 n10 n11 login",
		"n[9-10]":         "n9 n10",
		"r1n[1-2],r2n[5]": "r1n1 r1n2 r2n5",
	} {
		names, err := ExpandHosts(list)
		if err != nil || strings.Join(names, " ") != want {
			t.Errorf("%s gives %v, %v", list, names, err)
		}
		if got := hostListOf(names); got != strings.Replace(list, "[5]", "5", 1) {
			t.Errorf("%s is written as %s", list, got)
		}
	}
	if names, _ := ExpandHosts("r[1-2]n[1-2]-ib"); strings.Join(names, " ") != "r1n1-ib r1n2-ib r2n1-ib r2n2-ib" {
		t.Errorf("two ranges give %v", names)
	}
	for _, list := range []string{"a[1-", "a]", "a[3-1]", "a[x]", "a[1-999999999]", "a[1-999][1-999]"} {
		if _, err := ExpandHosts(list); err == nil {
			t.Errorf("%s is accepted", list)
		}
	}
}

func hostListOf(names []string) string {
	m, nodes := &Machine{}, []int32{}
	for i, name := range names {
		m.Nodes, nodes = append(m.Nodes, Node{Name: name}), append(nodes, int32(i))
	}
	return m.HostList(nodes)
}

func FuzzHostList(f *testing.F) {
	f.Add("r[1-2]n[08-10,3],x")
	f.Fuzz(func(t *testing.T, list string) {
		names, err := ExpandHosts(list)
		isPlain := !slices.ContainsFunc(names, func(name string) bool {
			_, number := splitName(name)
			return len(number) > 9
		})
		if err != nil || !isPlain {
			return
		}
		if again, err := ExpandHosts(hostListOf(names)); err != nil || !slices.Equal(again, names) {
			t.Fatalf("%q reads back as %q, %v", names, again, err)
		}
	})
}

func TestConstraintsAreMetFromLeftToRight(t *testing.T) {
	for constraints, want := range map[string]bool{
		"": true, "a": true, "c": false, "a&b": true, "a,c": false, "c|b": true, "a|c&c": false, "a|(c&c)": true,
		"(c|d)&a": false, "[c|a]": true, "[c*2&a*4]": true, "(null)": true, "a)": true,
	} {
		if meets([]string{"a", "b"}, constraints) != want {
			t.Errorf("%q is not %v", constraints, want)
		}
	}
}

func TestNodesAreChosenByConsecutiveBestFit(t *testing.T) {
	// The runs are n1-n3, n5-n6 and n8, and n2 has only two cores free.
	m := &Machine{}
	if err := m.Resize(m.AddGroup("n"), 8); err != nil {
		t.Fatal(err)
	}
	for i := range m.Nodes {
		m.Nodes[i].Has.Cores = 4
	}
	m.Freeze()
	s := NewState(m)
	s.Start(0, []Share{{1, Amount{Cores: 2}}, {3, Amount{Cores: 4}}, {6, Amount{Cores: 4}}}, 1)
	for nodes, want := range map[int32]string{1: "n8", 2: "n[5-6]", 3: "n[1-3]", 4: "n[1-3,8]", 5: "n[1-3,5-6]"} {
		request, _ := NewMatcher(m).Match(Ask{Total: Amount{Cores: nodes}, Nodes: nodes})
		var chosen []int32
		for _, share := range s.Choose(Job{Request: request}, 0, nil) {
			chosen = append(chosen, share.Node)
		}
		if got := m.HostList(chosen); got != want {
			t.Errorf("%d nodes are %s, want %s", nodes, got, want)
		}
	}
}
