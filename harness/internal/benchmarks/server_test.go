package benchmarks

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The runs sleep, as if they were on a cluster, so that the cores are left to the server and its clients.
const sleepingSpec = `study = "command"
command = ["sh", "-c", "sleep 0.2; echo '{\"y\": 1}'", "{seed}"]
replications = 100000
`

var responseFigure = flag.String("figure", "", "where BenchmarkServer draws its figure: an absolute path, less its extension")

// BenchmarkServer is the GAE paper's Figure 6: the monitoring service's response time against its number of clients.
// It starts a sweep and a server of its own, and each client calls without a pause.
func BenchmarkServer(b *testing.B) {
	p := newProgram(b)
	p.start("run", p.write("load.toml", sleepingSpec), "--workers", "2")
	line, _ := bufio.NewReader(p.start("serve")).ReadString('\n')
	c := client{http: &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 500}}}
	c.address, c.token, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "steer:")), "/#token=")
	for start := time.Now(); c.call("JSON", 1) != nil; time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			b.Fatal("the server never showed the sweep: ", c.call("JSON", 1))
		}
	}
	var points []string
	for _, protocol := range []string{"JSON", "XML-RPC"} {
		for _, clients := range []int{1, 2, 5, 10, 20, 50, 100, 200, 500} {
			b.Run(fmt.Sprint(protocol, "/", clients), func(b *testing.B) {
				calls, failures, mean, p99 := c.measure(protocol, clients, 3*time.Second)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(calls), "calls")
				b.ReportMetric(float64(failures), "failures")
				b.ReportMetric(mean, "mean-ms")
				b.ReportMetric(p99, "p99-ms")
				points = append(points,
					fmt.Sprintf("(%d, %f, 'mean', '%s')", clients, mean, protocol),
					fmt.Sprintf("(%d, %f, '99th percentile', '%s')", clients, p99, protocol))
			})
		}
	}
	query := "from (values " + strings.Join(points, ", ") + ") t(clients, ms, statistic, protocol)"
	p.call("plot", "--query", query, "--output", cmp.Or(*responseFigure, filepath.Join(p.dir, "response")),
		"--x", "clients", "--y", "ms", "--group", "statistic", "--facet", "protocol", "--scale", "log", "--x-scale", "log",
		"--x-label", "Clients", "--y-label", "Response time (ms)", "--title", "Response time of the monitoring service (GAE, Figure 6)",
		"--note", "Each client calls five monitor methods in turn, without a pause, during a sweep of 32 tasks. "+
			"Clients and server share one machine.")
}

// start leaves a command running until the benchmark ends, and returns its standard output.
func (p program) start(args ...string) io.Reader {
	process := exec.Command(p.path, append(args, "-w", p.warehouse())...)
	printed, err := process.StdoutPipe()
	if err := errors.Join(err, process.Start()); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() {
		_ = process.Process.Signal(os.Interrupt)
		_ = process.Wait() // It ends as interrupted.
	})
	return printed
}

type client struct {
	http           *http.Client
	address, token string
}

// measure returns times in milliseconds.
func (c client) measure(protocol string, clients int, each time.Duration) (calls, failures int, mean, p99 float64) {
	var mu sync.Mutex
	var group sync.WaitGroup
	var times []float64
	end := time.Now().Add(each)
	for first := range clients {
		group.Go(func() {
			for turn := first; turn == first || time.Now().Before(end); turn++ {
				start := time.Now()
				err := c.call(protocol, turn)
				took := 1000 * time.Since(start).Seconds()
				mu.Lock()
				times = append(times, took)
				mean += took
				if err != nil {
					failures++
				}
				mu.Unlock()
			}
		})
	}
	group.Wait()
	slices.Sort(times)
	return len(times), failures, mean / float64(len(times)), times[len(times)*99/100]
}

func (c client) call(protocol string, turn int) error {
	const sweep, task = "<param><value>load</value></param>", "<param><value><int>1</int></value></param>"
	methods := [...]struct{ name, json, xml string }{
		{"sweeps", `{}`, ""}, {"sweep", `{"sweep": "load"}`, sweep}, {"task", `{"sweep": "load", "task": 1}`, sweep + task},
		{"tasks", `{"sweep": "load"}`, sweep}, {"sites", `{"sweep": "load"}`, sweep},
	}
	m := methods[turn%len(methods)]
	path, body := "/api/v1/monitor/"+m.name, m.json
	if protocol != "JSON" {
		path, body = "/RPC2", "<methodCall><methodName>monitor."+m.name+"</methodName><params>"+m.xml+"</params></methodCall>"
	}
	request, err := http.NewRequest(http.MethodPost, c.address+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	start := make([]byte, 80)
	_, err = io.ReadFull(response.Body, start)
	if err != nil || response.StatusCode != http.StatusOK || strings.Contains(string(start), "<fault>") {
		return fmt.Errorf("%s: %s", response.Status, start)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
