// Load draws the GAE paper's Figure 6: the monitoring service's response time against its number
// of clients. It starts a sweep and a server of its own, and each client calls without a pause.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// The runs sleep, as if they were on a cluster, so that the cores are left to the server and its clients.
const spec = `study = "command"
command = ["sh", "-c", "sleep 0.2; echo '{\"y\": 1}'", "{seed}"]
replications = 100000
`

func main() {
	program := flag.String("gridsweep", "bin/gridsweep", "the program to measure")
	each := flag.Duration("time", 3*time.Second, "how long to hold each number of clients")
	output := flag.String("output", "bin/live-response", "the figure's path, less its extension")
	flag.Parse()
	if err := run(*program, *each, *output); err != nil {
		log.Fatal(err)
	}
}

func run(program string, each time.Duration, output string) error {
	dir, err := os.MkdirTemp("", "gridsweep-load-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	gridsweep := func(args ...string) *exec.Cmd {
		return exec.Command(program, append(args, "-w", filepath.Join(dir, "w"))...)
	}
	sweep := gridsweep("run", filepath.Join(dir, "load.toml"), "--workers", "2")
	server := gridsweep("serve")
	printed, err := server.StdoutPipe()
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, "load.toml"), []byte(spec), 0o666))
	if err != nil {
		return err
	}
	for _, process := range []*exec.Cmd{sweep, server} {
		if err := process.Start(); err != nil {
			return err
		}
		defer func() {
			_ = process.Process.Signal(os.Interrupt)
			_ = process.Wait() // Each ends as interrupted.
		}()
	}
	line, _ := bufio.NewReader(printed).ReadString('\n')
	c := client{http: &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 500}}}
	c.address, c.token, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "steer:")), "/#token=")
	for start := time.Now(); c.call("JSON", 1) != nil; time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			return fmt.Errorf("the server never showed the sweep: %w", c.call("JSON", 1))
		}
	}
	var points []string
	fmt.Println("protocol,clients,calls_per_second,errors,mean_ms,p99_ms")
	for _, protocol := range []string{"JSON", "XML-RPC"} {
		for _, clients := range []int{1, 2, 5, 10, 20, 50, 100, 200, 500} {
			calls, failures, mean, p99 := c.measure(protocol, clients, each)
			fmt.Printf("%s,%d,%.0f,%d,%.2f,%.2f\n", protocol, clients, float64(calls)/each.Seconds(), failures, mean, p99)
			points = append(points,
				fmt.Sprintf("(%d, %f, 'mean', '%s')", clients, mean, protocol),
				fmt.Sprintf("(%d, %f, '99th percentile', '%s')", clients, p99, protocol))
		}
	}
	query := "from (values " + strings.Join(points, ", ") + ") t(clients, ms, statistic, protocol)"
	plot := gridsweep("plot", "--query", query, "--output", output,
		"--x", "clients", "--y", "ms", "--group", "statistic", "--facet", "protocol", "--scale", "log", "--x-scale", "log",
		"--x-label", "Clients", "--y-label", "Response time (ms)", "--title", "Response time of the monitoring service (GAE, Figure 6)",
		"--note", "Each client calls five monitor methods in turn, without a pause, during a sweep of 32 tasks. "+
			"Clients and server share one machine.")
	plot.Stderr = os.Stderr
	return plot.Run()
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
