package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// The experiment "order" has a name that is a keyword of SQL, a table of 14 columns, and a figure of 42 panels.
const wideSpec = `study = "probe"
replications = 2
[sweep]
level = [1000.5, 2000.5, 3000.5, 4000.5, 5000.5, 6000.5, 7000.5, 8000.5, 9000.5, 10000.5, 11000.5, 12000.5, 13000.5, 14000.5]
label = ["plain", "it's \"odd\"", "c"]
[[table]]
metric = "height"
rows = ["label"]
columns = ["level"]
[[figure]]
name = "course"
kind = "series"
metric = "height"
group = "noise"
columns = 1
`

// Two thirds of the runs of "broken" fail with a long traceback, and a sixth for another cause.
var brokenFiles = map[string]string{
	"broken.toml": "study = 'command'\ncommand = ['sh', 'broken.sh', '{k}', '{seed}']\nreplications = 30\n[sweep]\nk = [1, 2, 3, 4, 5, 6]\n",
	"broken.sh": `case $1 in
		1) echo '{"y": 1}';;
		2) echo "the disk is full" >&2; exit 2;;
		*) printf 'Traceback\n%02500d\nValueError: bad seed %s\n' 0 "$2" >&2; exit 1;;
		esac`,
}

func (b tab) resize(width, height int64) {
	b.Helper()
	metrics := emulation.SetDeviceMetricsOverrideParams{Width: width, Height: height, DeviceScaleFactor: 1}
	if _, err := chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, metrics); err != nil {
		b.Fatal(err)
	}
}

func (b tab) choose(selector, value string) {
	b.Helper()
	b.see(fmt.Sprintf(`document.querySelector(%q)`, selector))
	b.text(fmt.Sprintf(`((e) => (e.value = %q, e.dispatchEvent(new Event("change", {bubbles: true}))))(document.querySelector(%q))`, value, selector))
}

// inSight is the condition that all of an element is on the first screen.
func inSight(id string) string {
	return `((r) => scrollY === 0 && r.height > 0 && r.left >= 0 && r.right <= innerWidth && r.bottom <= innerHeight)` +
		`($("` + id + `").getBoundingClientRect())`
}

// A pageTrial is one browser on one served warehouse. Its steps are in turn, since starting those is most of their cost.
type pageTrial struct {
	tab
	address string
}

func (b pageTrial) open(fragment string) {
	b.Helper()
	b.visit(b.address + "/#token=" + readToken + fragment)
}

func TestThePageAndTheReportInUse(t *testing.T) {
	t.Parallel()
	p := newHeldSearch(t)
	for name, text := range brokenFiles {
		p.write(name, text)
	}
	p.write("order.toml", wideSpec)
	p.run("run", "order.toml", "--no-plots")
	failing, stderr := p.start([]string{"run", "broken.toml", "--no-plots"})
	p.expectExit(failing, stderr, 1)
	b := pageTrial{p.openTab(), p.serve().address}
	for _, step := range []func(){
		b.printWideReport, b.refuseToken, b.filterAndReload, b.groupFailures, b.pickTable, b.useKeyboard, b.watchSearch,
	} {
		b.resize(1280, 800)
		step()
	}
}

func (b pageTrial) printWideReport() {
	b.run("report", "order", "-o", "order.html")
	// A4 is narrower than Letter, and Letter lower. Within the report's margins a page has 680 by 942 pixels.
	b.resize(680, 942)
	b.visit("file://" + filepath.Join(b.dir, "order.html"))
	setMedia := func(media string) {
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media}); err != nil {
			b.Fatal(err)
		}
	}
	setMedia("print")
	defer setMedia("screen")
	for fault, found := range map[string]string{
		"cut or hidden": `[...document.body.querySelectorAll("*")]
			.filter((e) => e.getBoundingClientRect().right > 680.5 || e.scrollWidth > e.clientWidth + 1 || !e.checkVisibility())`,
		"split": `[...document.querySelectorAll("td.number")].filter((e) => {
			const range = document.createRange();
			range.selectNodeContents(e);
			return new Set([...range.getClientRects()].map((r) => r.top)).size > 1;
		})`,
		"shrunk or too tall": `[...document.images].filter((e) => e.width < 0.9 * e.naturalWidth || e.height > 942)`,
	} {
		if got := b.text(found + `.map((e) => e.outerHTML.slice(0, 80))`); got != "" {
			b.Errorf("these are %s in print: %.500s", fault, got)
		}
	}
	b.see(`document.querySelector("h3").textContent === "Conclusions" && document.images.length > 1`)
	b.see(`[...document.querySelectorAll("th")].filter((e) => e.textContent.startsWith("level = ")).length === 14`)
}

func (b pageTrial) refuseToken() {
	b.resize(390, 700)
	b.visit(b.address + "/#token=that-of-an-earlier-server")
	b.see(`$("trouble").textContent.includes("refused this page's token") && ` + inSight("trouble"))
}

func (b pageTrial) filterAndReload() {
	b.resize(390, 700)
	b.open("&experiment=order")
	b.choose("#filters [name=level]", "2000.5")
	b.choose("#filters [name=label]", `it's "odd"`)
	b.choose("#kind", "bars")
	const chosen = `$("kind").value === "bars" && $("lines").textContent.includes('where = {label = "it\'s \\"odd\\"", level = 2000.5}')`
	b.see(`$("lines").textContent.includes("bars") && ` + chosen)
	b.visit(b.text("location.href"))
	b.see(`$("shown").textContent === "order" && !location.hash.includes("token") && ` + chosen)
	b.see(`document.documentElement.scrollWidth <= innerWidth && $("own").querySelector("img").width > 340`)
	b.see(`Math.abs($("own").querySelector("img").naturalWidth - $("own").clientWidth) < 20`)
	b.see(`[...document.querySelectorAll("#results select")].every((e) => e.offsetWidth > 120 && e.getBoundingClientRect().right <= 390)`)

	// The command and the lines each draw the page's figure.
	b.click("#own .csv")
	b.shell(b.text(`$("command").textContent`) + " -o commanded")
	b.write("own.toml", strings.Split(wideSpec, "[[table]]")[0]+b.text(`$("lines").textContent`))
	b.run("plot", "order", "--spec", "own.toml")
	drawn := b.read("commanded.csv")
	if declared := b.read("warehouse/figures/order/height_bars_label_it_s_odd_level_2000_5.csv"); strings.Count(drawn, "\n") != 2 || declared != drawn {
		b.Errorf("the command drew\n%s\nand the lines\n%s", drawn, declared)
	}
	b.until("the page's figure to be that of its command", func() bool { return b.read("order-height.csv") == drawn })
}

func (b pageTrial) groupFailures() {
	b.open("&experiment=broken")
	b.see(`$("failed-count").textContent === "150 failed runs" && $("failures").children.length === 2`)
	b.see(`/^120 runs in 4 scenarios: .*ValueError.*\n30 runs in 1 scenario: .*disk is full$/.test($("failures").innerText)`)
	b.see(`/Traceback\n0{2500}\nValueError/.test($("failures").querySelector("pre").textContent)`)
}

func (b pageTrial) pickTable() {
	b.ask("select 1 as one,\n  no_such_column from runs")
	b.see(`/LINE 2:   no_such_column from runs\n {10}\^/.test($("asked").textContent) && !$("asked").textContent.includes("query(")`)
	b.see(`$("tables").children.length > 0`)
	b.text(`[...$("tables").children].find((e) => e.firstChild.textContent === "order").querySelector("button").click()`)
	b.see(`$("asked").textContent === "84 rows"`)
	b.text(`document.execCommand("undo")`)
	b.see(`$("sql").value.includes("no_such_column")`)
}

func (b pageTrial) useKeyboard() {
	press := func(keys ...string) {
		for _, key := range keys {
			b.do(chromedp.KeyEvent(key))
		}
	}
	const shows = ` && getComputedStyle(document.activeElement).outlineStyle === "solid"`
	b.open("&experiment=broken")
	b.see(`$("figures").querySelector(".pdf")`)
	press(kb.Tab, kb.Tab, kb.Tab, kb.Enter)
	b.see(`document.activeElement.id === "query"` + shows)

	// A refresh replaces the figures, and the last page of an answer disables its button.
	b.text(`(window.old = $("figures").querySelector(".pdf"), old.focus(), $("again").onclick(), "")`)
	b.see(`!old.isConnected && document.activeElement === $("figures").querySelector(".pdf")` + shows)
	b.ask("from range(150)")
	b.see(`!$("later").hidden`)
	b.text(`$("later").focus()`)
	press(kb.Enter)
	b.see(`$("later").disabled && document.activeElement.id === "query"` + shows)
}

// watchSearch holds a search in its second round, with the page open from before its start.
func (b pageTrial) watchSearch() {
	b.open("")
	b.see(`$("about").textContent.includes("finished") && $("now").hidden`)
	b.write("open", "9")
	search, stderr := b.start([]string{"run", "p.toml", "--workers", "1", "--no-plots"})
	b.see(`/9 of 17 runs finished, 52% done, about .* left[^]*Running: task \d+ on local/.test($("now").innerText) && ` + inSight("now"))
	b.see(`/best setting so far is x = [\d.]+, whose cost is \d+ in/.test($("found").innerText) && ` + inSight("found"))
	b.see(`$("summary").rows.length === 2 && $("drawn").textContent !== "" && !document.querySelector("main .error")`)
	b.see(`document.body.innerText.match(/ runs finished/g).length === 1 && $("doubts").hidden`)
	b.write("open", "100")
	b.expectExit(search, stderr, 0)
	b.see(`$("now").hidden && $("found").innerText.includes("The winner") && $("about").textContent.includes("runs finished")`)
}
