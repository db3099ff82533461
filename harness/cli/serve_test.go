package cli_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const steerToken, readToken = "steer-0123456789abcdef", "read-0123456789abcdef"

// A site is a project with its server running.
type site struct {
	*project
	address string
	server  *os.Process
}

func (p *project) serve(args ...string) site {
	p.Helper()
	server := p.command(append([]string{"serve"}, args...)...)
	server.Env = append(server.Env, "GRIDSWEEP_TOKEN="+steerToken, "GRIDSWEEP_READ_TOKEN="+readToken)
	stdout, err := server.StdoutPipe()
	if err != nil || server.Start() != nil {
		p.Fatal("the server did not start", err)
	}
	p.Cleanup(func() { _ = server.Process.Signal(os.Interrupt); _ = server.Wait() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	address, token, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "steer:")), "/#token=")
	if !strings.HasPrefix(address, "http://127.0.0.1:") || token != steerToken {
		p.Fatalf("the server printed %q", line)
	}
	return site{p, address, server.Process}
}

// expect posts a body, or with none gets, and checks the status and a part of the answer. headers are names and values.
func (s site) expect(token, path, body string, status int, part string, headers ...string) string {
	s.Helper()
	request, err := http.NewRequest(map[bool]string{true: "GET", false: "POST"}[body == ""], s.address+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.StatusCode != status || !strings.Contains(string(text), part) {
		s.Errorf("%s %.200s gave %d %.400s; want %d with %q", path, body, response.StatusCode, text, status, part)
	}
	if path == "/RPC2" && status == http.StatusOK && response.ContentLength != int64(len(text)) {
		s.Errorf("a reply of %d bytes gives its length as %d", len(text), response.ContentLength)
	}
	return string(text)
}

func (s site) query(sql string, status int, part string) {
	s.Helper()
	body, _ := json.Marshal(map[string]string{"sql": sql})
	s.expect(readToken, "/api/v1/results/sql", string(body), status, part)
}

func TestALargeXMLRPCReplyGivesItsLength(t *testing.T) {
	t.Parallel()
	call := `<methodCall><methodName>results.sql</methodName><params><param><value>from range(500)</value></param></params></methodCall>`
	newProject(t, nil).serve().expect(readToken, "/RPC2", call, http.StatusOK, ">499<")
}

func TestServeRefusesWhatItShould(t *testing.T) {
	t.Parallel()
	p := newTurnstile(t, 2, 2)
	p.env = append(p.env, "BROKEN=2", "MY_API_KEY=hunter2", "DATABASE=postgres://me:hunter2@db/x", "SLURM_JWT=hunter2", "OMP_NUM_THREADS=3")
	sweep, stderr := p.startSweep()
	p.expectExit(sweep, stderr, 1)
	s, sweeps := p.serve(), "/api/v1/monitor/sweeps"
	for _, path := range []string{sweeps, "/metrics", "/figures/p/y.png"} {
		s.expect("", path, "", 401, "token")
		s.expect(steerToken+"x", path, "", 401, "token")
	}
	s.expect("", "/RPC2", "<methodCall/>", 401, "token")
	s.expect(readToken, sweeps, "", 200, `"state":"failed"`, "Host", "localhost:9", "Origin", "http://localhost:9")
	s.expect(steerToken, sweeps, "", 403, "Host", "Host", "localhost.example")
	s.expect(steerToken, sweeps, "", 403, "origins", "Origin", "http://127.0.0.1:9")
	s.expect(steerToken, sweeps, "", 403, "origins", "Origin", "null")
	s.expect(readToken, "/api/v1/steer/kill", `{"sweep": "p"}`, 403, "read-only")
	s.expect(steerToken, "/api/v1/steer/kill?sweep=p", "", 405, "POST")
	s.expect(steerToken, "/api/v1/steer/kill", `{"sweep": "p", "tasks": []}`, 400, "tasks are numbers")
	s.expect(steerToken, "/api/v1/steer/kill", `{"sweep": "p", "task": 1}`, 400, "did you mean")
	s.expect(steerToken, "/api/v1/steer/kill", `{"sweep": "p"}`, 400, "has ended")
	s.expect(readToken, sweeps, strings.Repeat(" ", 257<<10), 413, "at most")
	s.expect(readToken, sweeps, strings.Repeat("[", 100_000), 400, "JSON object")
	s.expect(readToken, "/api/v1/monitor/tasks?sweep=../p", "", 404, "unknown sweep")
	s.expect(readToken, "/api/v1/monitor/output?sweep=p&task=2", "", 200, "no luck at")
	s.expect(readToken, "/metrics", "", 200, `gridsweep_runs{experiment="p",state="failed",sweep="p.1"} 1`)

	p.write("secret.csv", "hunter2")
	figures := p.dir + "/warehouse/figures/p"
	if os.MkdirAll(figures, 0o777) != nil || os.Symlink(p.dir+"/secret.csv", figures+"/link.csv") != nil {
		t.Fatal("the link could not be made")
	}
	s.expect(readToken, "/figures/p/link.csv", "", 404, "no such figure")
	s.expect(readToken, "/figures/..%2F../secret.csv", "", 404, "no such figure")
	stored := s.expect(readToken, "/api/v1/monitor/environment?sweep=p&task=1", "", 200, `"MY_API_KEY":"(hidden)"`)
	for _, path := range p.matches("warehouse/sweeps/p/1/reports/*") {
		report, _ := os.ReadFile(path)
		stored += string(report)
	}
	if strings.Contains(stored, "hunter2") || !strings.Contains(stored, `"OMP_NUM_THREADS":"3"`) {
		t.Errorf("the environment is %s", stored)
	}
}

func TestServedSQLCannotWriteOrLeaveTheWarehouse(t *testing.T) {
	p := newProbe(t)
	p.run("run", "p.toml", "--no-plots", "--replications", "2")
	p.write("secret.csv", "word\nhunter2\n")
	listing := func() string { return p.tool("find", ".", "-type", "f", "-size", "+0") }
	before, s := listing(), p.serve("--query-time", "1m")
	secret, table := filepath.Join(p.dir, "secret.csv"), p.matches("warehouse/batches/*/runs.parquet")[0]
	s.query("select count(*) as n, max(mean) > 1 as high from p_summary", 200, `"rows":[{"n":2,"high":true}]`)
	s.query("from range(20000)", 200, `"truncated":true`)
	s.query("select repeat('x', 1000000) from range(100)", 400, "16 MiB")
	for _, sql := range []string{
		"from '" + secret + "'", "from 'secret.csv'", "from 'warehouse/../secret.csv'", "from read_text('" + secret + "')", "from glob('*')",
		"select (select max(word) from read_csv('secret.csv'))", "describe from 'secret.csv'", "from query('from ''secret.csv''')", "select getenv('HOME')",
		"copy p to 'warehouse/x.csv'", "copy (select 1) to '" + table + "'", "copy p to 'x.csv'; select 1", "select 1; copy p to 'warehouse/x.csv'",
		"explain analyze copy p to 'warehouse/x.csv'", "attach 'warehouse/x.duckdb'", "export database 'warehouse/x'", "create table t as select 1",
		"set enable_external_access = true", "from enable_logging(storage = 'file', storage_path = 'warehouse/x')", "pragma enable_profiling",
	} {
		body, _ := json.Marshal(map[string]string{"sql": sql})
		if answer := s.expect(readToken, "/api/v1/results/sql", string(body), 400, "error"); strings.Contains(answer, "hunter2") {
			t.Errorf("%s gave %s", sql, answer)
		}
	}
	if after := listing(); after != before || p.number("select count(*) from p") != 4 {
		t.Errorf("the files were\n%s\nand are\n%s", before, after)
	}
	p.serve("--query-time", "300ms").query("select sum(hash(range)) from range(1000000000000000)", 504, "limit of 300ms")
}

const xmlrpcScript = `import sys, xmlrpc.client as rpc
address, steer, read = sys.argv[1:]
def proxy(token): return rpc.ServerProxy(address.replace("//", "//me:%s@" % token) + "/RPC2", allow_none=True)
def fault(call, *args):
    try: call(*args)
    except rpc.Fault as f: return f.faultCode
    except rpc.ProtocolError as e: return e.errcode
s, r = proxy(steer), proxy(read)
assert "steer.move" in r.system.listMethods()
sweep, = r.monitor.sweeps()
assert (sweep["sweep"], sweep["state"], sweep["finished"], sweep["ended"]) == ("p.1", "running", 1, None), sweep
assert [t["queue_position"] for t in r.monitor.tasks("p")] == [None, None, 1, 2]
assert r.estimate.runtime("p", 3)["seconds"] > 0
assert 0 < r.estimate.queue("p", 3)["seconds"] < r.estimate.queue("p", 4, "local")["seconds"]
assert r.estimate.transfer(6e9, 2000000)["seconds"] == 3000 and r.estimate.transfer(1000)["bandwidth"] > 0
rows = r.results.sql("select '<é&' as t, 2 ** 40 as x, 9007199254740993 as i, [true] as l")["rows"]
assert rows == [{"t": "<é&", "x": 2 ** 40, "i": 9007199254740993, "l": [True]}]
assert (fault(r.steer.pause, "p"), fault(proxy("wrong").monitor.sweeps), fault(s.steer.stop)) == (403, 401, 404)
assert (fault(s.monitor.task, "p", 9), fault(s.steer.move, "p", "no where")) == (400, 400)
assert s.steer.priority("p", 9, [4]) == {"sweep": "p.1", "tasks": 1, "pending": 0}
assert r.monitor.task("p", 4)["queue_position"] == 1
s.steer.pause("p", [3, 4])
assert r.monitor.task("p", 3)["state"] == "paused"
s.steer.resume("p")
s.steer.kill("p", None)
assert r.monitor.sweep("p")["state"] == "killed"
`

func TestPythonMonitorsEstimatesAndSteersOverXMLRPC(t *testing.T) {
	t.Parallel()
	python, p := needProgram(t, "python3"), newTurnstile(t, 4, 1)
	sweep, stderr := p.startSweep("--workers", "1")
	p.untilTasks("done running queued queued")
	p.tool(python, "-c", xmlrpcScript, p.serve().address, steerToken, readToken)
	p.expectExit(sweep, stderr, 1)
	p.expectEachOnce(1)
}
