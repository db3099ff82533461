package server

import (
	"net/http/httptest"
	"strings"
	"testing"
)

func FuzzArguments(f *testing.F) {
	f.Add(`{"sweep": "p", "tasks": [1, "3-4"], "bytes": 1e3}`, "all=true")
	m := method{params: []string{"sweep", "tasks", "task", "all", "bytes", "bandwidth"}, required: 1}
	f.Fuzz(func(t *testing.T, body, query string) {
		request := httptest.NewRequest("POST", "/", strings.NewReader(body))
		request.URL.RawQuery = query
		given, err := jsonArguments(request)
		if err != nil {
			return
		}
		if args, err := m.bind(given); err == nil && (given["tasks"] != nil && len(args.tasks) == 0 || !(args.bytes >= 0)) {
			t.Errorf("%v gave %+v", given, args)
		}
	})
}
