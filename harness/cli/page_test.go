package cli_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

func TestThePageShowsAndSteersASweep(t *testing.T) {
	t.Parallel()
	chromium, p := needProgram(t, "chromium"), newTurnstile(t, 4, 2)
	p.env = append(p.env, "BROKEN=1")
	sweep, stderr := p.start([]string{"run", "p.toml", "--workers", "1"})
	p.untilTasks("failed done running queued")
	address := p.serve().address

	// The library passes --no-sandbox for root only, and turns background networking off.
	ctx, cancel := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(2*time.Minute))...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	do := func(actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, actions...); err != nil {
			t.Fatal(err)
		}
	}
	see := func(condition string) {
		t.Helper()
		p.until(condition, func() bool {
			holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("!!("+condition+")"))
			return err == nil && holds
		})
	}

	do(chromedp.Navigate(address))
	see(`$("trouble").textContent.includes("token") && document.querySelector("main").hidden`)
	do(chromedp.Navigate("about:blank"), chromedp.Navigate(address+"/#token="+readToken))
	see(`$("sweeps").innerText.includes("1/4, 1 failed") && $("controls").disabled && !location.hash`)
	do(chromedp.Navigate("about:blank"), chromedp.Navigate(address+"/#token="+steerToken))
	see(`!$("controls").disabled`)
	do(chromedp.SendKeys("#which", "4"), chromedp.Click("#pause"))
	p.untilTasks("failed done running paused")
	see(`$("tasks").rows[4].innerText.includes("paused")`)

	if _, err := chromedp.Call(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: p.dir}); err != nil {
		t.Fatal(err)
	}
	do(chromedp.Click("#tasks button"))
	p.until("the failed task's output", func() bool { return strings.Contains(p.read("p.1-task-1.txt"), "no luck at") })
	do(chromedp.SetValue("#sql", "select error from runs where status = 'failed'"), chromedp.Click("#ask"))
	see(`$("answer").innerText.includes("no luck at <b>1</b>") && !$("answer").querySelector("b")`)
	do(chromedp.SetValue("#sql", "drop view runs"), chromedp.Click("#ask"))
	see(`$("asked").className === "error"`)

	p.open(4)
	do(chromedp.Click("#resume"))
	p.expectExit(sweep, stderr, 1)
	see(`$("sweeps").innerText.includes("3/4") && $("figures").querySelector("img")?.naturalWidth > 0`)
}
