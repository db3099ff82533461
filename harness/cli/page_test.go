package cli_test

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// A tab is Chromium with a window 1,280 pixels wide, which downloads into its project.
type tab struct {
	*project
	ctx context.Context
}

func (p *project) openTab() tab {
	p.Helper()
	// The library passes --no-sandbox for root only, and turns background networking off.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(needProgram(p.T, "chromium")), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, cancel := chromedp.NewExecAllocator(p.Context(), options...)
	p.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	p.Cleanup(cancel)
	ctx, cancel = context.WithTimeout(ctx, 5*time.Minute)
	p.Cleanup(cancel)
	b := tab{p, ctx}
	b.do(chromedp.Navigate("about:blank"))
	downloads := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: p.dir}
	_, err := chromedp.Call(ctx, browser.SetDownloadBehavior, downloads)
	if err != nil {
		p.Fatal(err)
	}
	return b
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	err := chromedp.Do(b.ctx, actions...)
	if err != nil {
		b.Fatal(err)
	}
}

func (b tab) visit(address string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

// text is the value of a JavaScript expression.
func (b tab) text(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.Fatal(expression, err)
	}
	return value
}

// click does not go by the element's place, which a refresh can move.
func (b tab) click(selector string) {
	b.Helper()
	b.see(`document.querySelector("` + selector + `")?.matches(":enabled")`)
	b.text(`document.querySelector("` + selector + `").click()`)
}

func (b tab) see(condition string) {
	b.Helper()
	b.until(condition, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("!!("+condition+")"))
		return err == nil && holds
	})
}

func (b tab) ask(sql string) {
	b.Helper()
	b.do(chromedp.SetValue("#sql", sql))
	b.click("#ask")
}

// fits leaves out a query's answer, which can have any number of columns.
const fits = `[document.documentElement, ...document.querySelectorAll("#results .scroll, #live .scroll")]
	.every((e) => e.scrollWidth <= e.clientWidth)`

func TestThePageShowsAndSteersASweep(t *testing.T) {
	t.Parallel()
	p := newTurnstile(t, 4, 2)
	b := p.openTab()
	p.env = append(p.env, "BROKEN=1")
	sweep, stderr := p.start([]string{"run", "p.toml", "--workers", "1"})
	p.untilTasks("failed done running queued")
	s := p.serve()

	b.visit(s.address)
	b.see(`$("trouble").textContent.includes("no token") && document.querySelector("main").hidden`)
	b.visit(s.address + "/#token=" + readToken)
	b.see(`$("sweeps").innerText.includes("1/4, 1 failed") && $("tasks").rows.length && $("controls").disabled && !location.hash`)
	b.visit(s.address + "/#token=" + steerToken)
	b.see(`!$("controls").disabled`)
	b.do(chromedp.SetValue("#which", "4"))
	b.click("#pause")
	p.untilTasks("failed done running paused")
	b.see(`$("tasks").rows[4].innerText.includes("paused") && $("steered").textContent === "p.1: pause: 1 task"`)
	b.click("#tasks button")
	p.until("the failed task's output", func() bool { return strings.Contains(p.read("p.1-task-1.txt"), "no luck at") })

	// A server that hangs still accepts connections, so only a time limit can tell.
	_ = s.server.Signal(syscall.SIGSTOP)
	t.Cleanup(func() { _ = s.server.Signal(syscall.SIGCONT) })
	b.see(`$("trouble").textContent.includes("does not answer") && $("controls").disabled`)
	_ = s.server.Signal(syscall.SIGCONT)

	p.open(4)
	b.click("#resume")
	p.expectExit(sweep, stderr, 1)
	b.see(`$("sweeps").innerText.includes("3/4") && $("figures").querySelector("img")?.naturalWidth > 0`)
	b.see(`/no luck at <b>1<\/b>[^]*step = 1/.test($("failures").textContent) && !$("failures").querySelector("pre b")`)
	b.see(fits)
}

func TestTheControlsKeepTheirSweepWhenItIsRunAgain(t *testing.T) {
	t.Parallel()
	p := newTurnstile(t, 2, 0)
	b := p.openTab()
	other, _ := p.start([]string{"run", "p.toml", "--name", "another", "--seed", "2", "--set", "step=9"})
	t.Cleanup(func() { _ = other.Process.Signal(os.Interrupt); _ = other.Wait() })
	first, stderr := p.start([]string{"run", "p.toml", "--workers", "1"})
	p.untilBegun("1", "9")
	b.visit(p.serve().address + "/#token=" + steerToken)
	b.see(`$("sweeps").rows.length === 3`)
	b.text(`[...$("sweeps").querySelectorAll("button")].find((e) => e.textContent === "p.1").click()`)
	b.see(`$("chosen").textContent === "p.1" && !$("controls").disabled`)

	_ = first.Process.Signal(os.Interrupt)
	p.expectExit(first, stderr, 130)
	second, stderr := p.start([]string{"run", "p.toml", "--workers", "1"})
	b.see(`$("superseded").innerText.includes("Show p.2") && $("chosen").textContent === "p.1" && $("controls").disabled`)
	b.click("#superseded button")
	b.click("#pause") // The answer does not wait for the run that is under way.
	b.see(`$("steered").textContent === "p.2: pause: 2 tasks"`)
	if state := p.status("another")[0].State; state != "running" {
		t.Errorf("the other experiment is %s", state)
	}
	p.open(2)
	b.click("#resume")
	p.expectExit(second, stderr, 0)
}

const queueSpec = `study = "mm1"
replications = 4
[sweep]
utilization = [0.3, 0.6]
customers = [500, 1000]
[[claim]]
statement = "A busier server has longer waits."
metric = "mean_wait"
subject = {utilization = 0.6}
baseline = {utilization = 0.3}
ratio = {above = 1}
`

func TestThePageExploresStoredResults(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"q.toml": queueSpec})
	b := p.openTab()
	p.run("run", "q.toml", "--no-plots")
	p.run("run", "q.toml", "--no-plots", "--name", "zcached") // It has no sweep.
	b.visit(p.serve().address + "/#token=" + readToken)
	b.click("#experiments button:nth-child(2)")
	b.see(`$("shown").textContent === "zcached" && $("claims").innerText.includes("A busier server") && $("summary").rows.length === 5`)
	b.click("#figures figure > button")
	b.see(`$("enlarged").open && $("enlarged").querySelector("img").width > 1000`)
	b.click("#enlarged button")
	b.click("#figures .pdf")
	p.until("the figure's file", func() bool { return strings.HasPrefix(p.read("zcached-mean_wait.pdf"), "%PDF") })

	b.text(`($("x").value = "customers", $("group").value = "utilization", $("choices").onchange())`)
	b.see(`$("lines").textContent.includes('x = "customers"') && $("own").querySelector("img")?.naturalWidth > 0`)
	b.click("#own .csv")
	p.write("own.toml", queueSpec+b.text(`$("lines").textContent`))
	p.run("plot", "q", "--spec", "own.toml")
	drawn := p.read("warehouse/figures/q/mean_wait_by_customers_utilization.csv")
	p.until("the page's figure to be that of its lines", func() bool { return drawn != "" && p.read("zcached-mean_wait.csv") == drawn })
	b.see(fits)

	b.see(`/zcached_summary[^]*ci_low/.test($("tables").textContent) && !$("tables").textContent.includes("the result")`)
	b.ask("pivot q on customers using count(*) group by utilization order by utilization")
	b.see(`$("answer").innerText.trim() === "utilization\t1000\t500\n0.3\t4\t4\n0.6\t4\t4"`)
	b.ask("select 18446744073709551615::ubigint as a, 1 / 3 as a, null as b, '<b>x</b>' as c")
	b.see(`$("answer").rows[1]?.innerText === "18446744073709551615\t0.333333\tNULL\t<b>x</b>"`)
	b.ask("select 'nan'::double, 'inf'::double, '-inf'::double, null::double")
	b.see(`$("answer").rows[1]?.innerText === "NaN\tInfinity\t-Infinity\tNULL"`)
	b.ask("select 1 frm q")
	b.see(`$("asked").className === "error" && $("asked").textContent.includes("syntax error")`)
	b.ask("drop view runs")
	b.see(`$("asked").textContent.includes("only one SELECT")`)
	b.ask("from range(10150)")
	b.see(`$("asked").textContent === "Rows 1 to 100 of more than 10000"`)
	b.text(`ask(held.sql, 9900)`)
	b.click("#later")
	b.see(`$("asked").textContent === "Rows 10001 to 10100 of 10150" && $("answer").rows[1].innerText === "10000"`)
}

func TestSlurmTasksAreMovedBetweenSitesFromThePage(t *testing.T) {
	p := onSlurm(t, 2, 0)
	b := p.openTab()
	sweep, stderr := p.startSweep("--backend", "slurm", "--runs-per-task", "1", "--site", "second")
	p.untilBegun("1")
	b.visit(p.serve().address + "/#token=" + steerToken)
	b.see(`$("site-names").querySelector("[value=second]")`)
	b.do(chromedp.SetValue("#which", "2"), chromedp.SetValue("#move-to", "second"))
	b.click("#move")
	b.see(`$("steered").textContent.startsWith("p.1: move: 1 task") && /running[^]*second/.test($("tasks").rows[2].innerText)`)
	if partition := p.job(p.status("--tasks")[1].Job, "%P"); partition != "second" {
		t.Errorf("Slurm has the task in %s", partition)
	}
	b.see(fits)
	p.open(2)
	p.expectExit(sweep, stderr, 0)
}
