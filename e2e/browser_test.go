package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// closeChromium ends the shared browser, if a test has started it.
var closeChromium = func() {}

// chromium starts the one browser that all tests share.
var chromium = sync.OnceValues(func() (context.Context, error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("DROVER_CHROMIUM"), "chromium"))
	if err != nil {
		return nil, fmt.Errorf("%w; install Chromium, or name it in DROVER_CHROMIUM", err)
	}
	// The defaults turn off background networking, sync and the first run, and the sandbox for root alone.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		// Each tab has a window of its own, whose address bar would otherwise start renderers too.
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"),
		chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	browser, closeBrowser := chromedp.NewContext(allocator)
	closeChromium = func() {
		closeBrowser()
		stop()
	}
	return browser, chromedp.Do(browser)
})

// tab is a page in Chromium with cookies of its own. Its methods wait for what they
// need, and its test fails on any script error, breach of the Content-Security-Policy or alert.
type tab struct {
	t   *testing.T
	ctx context.Context
	// site is the address to which open adds a path.
	site string
	// warnings counts the questions before leaving a page. The answer is to leave, unless stay is set.
	warnings atomic.Int32
	stay     atomic.Bool
}

func newTab(t *testing.T, site string) *tab {
	t.Helper()
	browser, err := chromium()
	if err != nil {
		t.Fatal(err)
	}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1360, 900)); err != nil {
		t.Fatal(err)
	}
	b := &tab{t: t, ctx: ctx, site: site}
	messages, dialogs := chromedp.Console(ctx), chromedp.Events(ctx, page.JavascriptDialogOpening)
	var watchers sync.WaitGroup
	watchers.Go(func() {
		for m, err := range messages {
			// A refusal, a lost socket and a preview that a newer one cuts short are logged too, and are no fault of the page.
			expected := m.Source == "network" || strings.HasPrefix(m.Text, "Response Status Error Code 4") ||
				strings.HasPrefix(m.Text, "htmx:sendAbort") || strings.HasPrefix(m.Text, "htmx:afterRequest")
			if err == nil && !expected && (m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleException) {
				t.Errorf("the browser logged at %s:%d: %s", m.URL, m.Line+1, m.Text)
			}
		}
	})
	watchers.Go(func() {
		for dialog, err := range dialogs {
			if err != nil {
				continue
			}
			if dialog.Type == page.DialogTypeBeforeunload {
				b.warnings.Add(1)
			} else {
				t.Errorf("a script opened a dialog: %s", dialog.Message)
			}
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: !b.stay.Load()})
		}
	})
	t.Cleanup(func() {
		if t.Failed() {
			text, _ := evaluate[string](b, "location.href + '\\n' + document.body.innerText.slice(0, 4000)")
			t.Logf("the browser showed %s", text)
		}
		closeTab()
		watchers.Wait()
	})
	return b
}

// browse returns a tab that has signed in with an API token, and shows the overview.
func (s *server) browse(token string) *tab {
	s.t.Helper()
	b := newTab(s.t, s.url)
	b.navigate(s.url + "/login")
	b.fill("#login-token", token)
	b.click("#login [type=submit]")
	b.awaitLive()
	return b
}

// evaluate runs an expression in which each %s is an argument, as a JavaScript value.
func evaluate[T any](b *tab, expression string, args ...any) (T, error) {
	quoted := make([]any, len(args))
	for i, arg := range args {
		text, err := json.Marshal(arg)
		if err != nil {
			b.t.Fatal(err)
		}
		quoted[i] = text
	}
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(expression, quoted...), chromedp.EvalAwaitPromise))
}

// script is evaluate, tried until it does not throw, as it does while a page loads.
func script[T any](b *tab, expression string, args ...any) (result T) {
	b.t.Helper()
	eventually(b.t, fmt.Sprint("the page can run ", expression, args), func() (err error) {
		result, err = evaluate[T](b, expression, args...)
		return err
	})
	return result
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) navigate(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
}

// open loads a page of the console, and waits for its socket.
func (b *tab) open(path string) {
	b.t.Helper()
	b.navigate(b.site + path)
	b.awaitLive()
}

func (b *tab) awaitLive() {
	b.t.Helper()
	b.awaitCount("body[data-connection=open]:not(:has([role=log][aria-busy=true]))", 1)
}

// texts returns the visible text of each element that a selector takes, or a field's value.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return script[[]string](b, `[...document.querySelectorAll(%s)].map((e) => e.matches("input, textarea, select") ? e.value : e.innerText)`, selector)
}

// awaitText waits until one of the elements shows text.
func (b *tab) awaitText(selector, text string) {
	b.t.Helper()
	eventually(b.t, fmt.Sprintf("%s shows %q", selector, text), func() error {
		if got := b.texts(selector); !slices.ContainsFunc(got, func(s string) bool { return strings.Contains(s, text) }) {
			return fmt.Errorf("it shows %q", got)
		}
		return nil
	})
}

// awaitTexts waits until the elements show exactly these texts, in order.
func (b *tab) awaitTexts(selector string, want ...string) {
	b.t.Helper()
	eventually(b.t, fmt.Sprintf("%s shows %q", selector, want), func() error {
		if got := b.texts(selector); !slices.Equal(got, want) {
			return fmt.Errorf("it shows %q", got)
		}
		return nil
	})
}

func (b *tab) awaitCount(selector string, want int) {
	b.t.Helper()
	eventually(b.t, fmt.Sprintf("there are %d of %s", want, selector), func() error {
		if got := len(b.texts(selector)); got != want {
			return fmt.Errorf("there are %d", got)
		}
		return nil
	})
}

// point rests the pointer on an element, once that is visible and uncovered, and returns where.
func (b *tab) point(selector string) (x, y float64) {
	b.t.Helper()
	at := script[[2]float64](b, `{
		if (document.readyState !== "complete") throw new Error("the page is loading");
		const element = document.querySelector(%s);
		element.scrollIntoView({block: "center"});
		const box = element.getClientRects()[0], x = box.x + Math.min(box.width / 2, 20), y = box.y + box.height / 2;
		if (!element.contains(document.elementFromPoint(x, y))) throw new Error("it is covered");
		[x, y];
	}`, selector)
	b.do(chromedp.MouseEvent(chromedp.MouseMoved, at[0], at[1]))
	return at[0], at[1]
}

// pointAway moves the pointer off everything, since rows under it hold still.
func (b *tab) pointAway() {
	b.t.Helper()
	b.do(chromedp.MouseEvent(chromedp.MouseMoved, 1, 1))
}

// click aims again if a late answer has moved or replaced the element before the button is let go. The page does not see such a miss.
func (b *tab) click(selector string) {
	b.t.Helper()
	eventually(b.t, "a click hits "+selector, func() error {
		x, y := b.point(selector)
		script[bool](b, `{
			const aim = window.aim = {missed: false, over: new AbortController()};
			for (const kind of ["mousedown", "mouseup", "click"]) addEventListener(kind, (event) => {
				const element = document.querySelector(%s);
				if (kind === "mousedown") aim.pressed = element;
				if (kind !== "click") aim.missed ||= element !== aim.pressed || !element?.contains(event.target);
				if (aim.missed) event.preventDefault(), event.stopImmediatePropagation();
			}, {capture: true, signal: aim.over.signal});
			true;
		}`, selector)
		b.do(chromedp.MouseClickXY(x, y))
		// A click that has left the page did not miss.
		missed, _ := evaluate[bool](b, `window.aim?.over.abort(), window.aim?.missed === true`)
		return holds(!missed)
	})
	b.pointAway()
}

// fill types text over whatever a field holds.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.click(selector)
	script[bool](b, `document.querySelector(%s).select(), true`, selector)
	if _, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		b.t.Fatal(err)
	}
}

// choose picks an option of a select.
func (b *tab) choose(selector, value string) {
	b.t.Helper()
	b.point(selector)
	script[bool](b, `{
		const select = document.querySelector(%s), value = %s;
		[...select.options].find((option) => option.value === value).selected = true;
		for (const name of ["input", "change"]) select.dispatchEvent(new Event(name, {bubbles: true}));
		true;
	}`, selector, value)
}

// confirm clicks a button that destroys, and says yes to its question.
func (b *tab) confirm(selector string) {
	b.t.Helper()
	b.click(selector)
	b.click("#confirm-yes")
}

// withoutReload runs steps, and fails if the page was loaded again meanwhile.
func (b *tab) withoutReload(steps func()) {
	b.t.Helper()
	before := script[float64](b, "performance.timeOrigin")
	steps()
	if script[float64](b, "performance.timeOrigin") != before {
		b.t.Error("the page was reloaded")
	}
}
