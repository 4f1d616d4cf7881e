package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"drover/models"
	"drover/models/spec"
)

// drag takes an element with the mouse, and lets go just past the middle of another.
func (b *tab) drag(from, to string) {
	b.t.Helper()
	_, end := b.point(to)
	x, start := b.point(from)
	end += (end - start) / 8
	b.do(chromedp.MouseEvent(chromedp.MousePressed, x, start, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(chromedp.MouseMoved, x, end, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, x, end, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	b.pointAway()
}

// swipe is drag with a finger.
func (b *tab) swipe(from, to string) {
	b.t.Helper()
	_, end := b.point(to)
	x, start := b.point(from)
	b.pointAway()
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: start}}},
		{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: x, Y: end + (end-start)/8}}},
		{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, touch); err != nil {
			b.t.Fatal(err)
		}
	}
}

// press gives an element the focus, and types keys.
func (b *tab) press(selector, keys string) {
	b.t.Helper()
	script[bool](b, "document.querySelector(%s).focus(), true", selector)
	b.do(chromedp.KeyEvent(keys))
}

func TestARuleShowsItsMatchesAsItIsTyped(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(intakeFleet)
	s.enrolOnly("a", spec.Values{"cpus": spec.IntValue(16), "rack": spec.StringValue("r1")})
	s.enrolOnly("b", spec.Values{"cpus": spec.IntValue(2), "rack": spec.StringValue("r2")})
	s.enrolOnly("bare", spec.Values{"cpus": spec.IntValue(8), "fact_errors": spec.ListValue(spec.StringValue("place.txt:2: no value"))})
	b, node := s.browse(s.token), s.browse(s.token)
	node.open("/nodes/bare")
	node.awaitText("#fact-errors", "place.txt:2: no value")

	b.open("/tags/new")
	b.click(`#fact-names [data-insert="facts.cpus"]`)
	b.do(chromedp.KeyEvent(" >"))
	b.awaitText("#trial .fault", "haracter")
	b.do(chromedp.KeyEvent(" 4"))
	b.awaitTexts("#trial .matches a", "a", "bare")
	b.fill("#edit-rule", "true")
	b.fill("#edit-value", "facts.rack")
	b.fill("#edit-name", "new")
	b.awaitTexts("#trial .gives .tag", "new:r1 × 1", "new:r2 × 1")

	b.fill("#edit-value", " ")
	b.fill("#edit-rule", `facts.rack == "r1"`)
	b.awaitTexts("#trial .notice a", "bare")
	b.awaitText("#preview", "Policy intake then binds 1 node, such as a")
	b.awaitTexts("#preview .reaches a", "a")
	if tagged := items[models.Node](s, "/nodes?tag=new"); len(tagged) > 0 {
		t.Errorf("typing tagged %+v", tagged)
	}
	b.click("#save")
	b.awaitText("#users", "intake")

	// The fault is on that node's page, and holds up no other.
	node.withoutReload(func() {
		node.awaitText("#rule-faults", `Not tagged new, because its rule fails here: there is no fact "rack"`)
		node.awaitText(`#why [data-name="intake"]`, "the rule new fails here")
	})
	s.awaitModel("a", models.ModelWaiting)
	node.click("#rule-faults a")
	node.awaitText("#trial", "Fails on 1 node")
	node.click("#edit")
	node.fill("#edit-rule", `has(facts.rack) && facts.rack == "r2"`)
	node.awaitTexts("#preview .leaves a", "a")
	node.awaitTexts("#preview .reaches a", "b")
}

func TestAModelAndItsPolicyAreMadeInTheConsole(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply("kind: StateTemplate\nname: t\nspec: {States: [{ResourceType: File, Properties: {DestinationPath: /f}}]}\n---\n" +
		"kind: StateConfiguration\nname: c\nspec: {template: t, mode: ApplyOnly}")
	s.enrolOnly("a", nil, "web")
	s.enrolOnly("b", nil, "db")
	field := func(step int, name string) string { return fmt.Sprintf("#steps > :nth-child(%d) %s", step, name) }
	b := s.browse(s.token)
	b.open("/models/new")
	b.fill("#edit-name", "m")
	b.choose(field(1, "[name=apply]"), "c")
	b.fill(field(1, "[name=attempts]"), "500")
	b.click("#add-apply")
	b.awaitCount("#steps > li", 2)
	b.click("#add-approve")
	b.fill(field(3, "[name=approve]"), "#1: look [twice]")
	b.click(field(2, "[data-remove-row]"))
	b.press(field(2, "[data-grip]"), kb.ArrowUp+kb.Enter)
	b.awaitText("#preview", "step 2.attempts")
	b.submitRefused("#save")
	b.awaitTexts(field(2, ".fault"), "This must be from 1 to 100.")
	b.awaitTexts(field(1, ".fault"))
	b.fill(field(2, "[name=attempts]"), " 2 ")
	b.fill(field(2, "[name=timeout]"), "90 S")
	b.click("#save")
	b.awaitText("#steps", "2 attempts of 90 seconds")
	if steps := call[models.Model](s, http.MethodGet, "/models/m", "").Steps; len(steps) != 2 || steps[0].Note != "#1: look [twice]" || steps[1].Name != "apply c" {
		t.Errorf("the steps are %+v", steps)
	}

	b.click("#use")
	b.fill("#edit-name", "p")
	b.fill("#edit-tags", "Web; db")
	b.awaitText("#preview", "Takes no nodes")
	b.choose("#edit-match", "any")
	b.awaitTexts("#preview .reaches a", "a", "b")
	b.click("#edit-enabled-false")
	b.click("#save")
	b.awaitTexts("h1", "p")
	for _, editor := range []string{"/models/m/edit", "/policies/p/edit"} {
		b.open(editor)
		b.awaitText("#preview", "Nothing that nodes see has changed")
	}

	b.open("/policies")
	b.click("[role=switch][aria-checked=false]")
	b.awaitTexts("#review[open] .reach a", "a", "b")
	if call[models.Policy](s, http.MethodGet, "/policies/p", "").Enabled() {
		t.Error("the policy was enabled before anyone agreed")
	}
	b.click("#review-yes")
	b.awaitTexts("#policies .bound", "2")
	b.click("[role=switch][aria-checked=true]")
	b.awaitCount("[role=switch][aria-checked=false]", 1)
}

func TestPoliciesAreReordered(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	fleet := "kind: Model\nname: m\nspec: {steps: [approve]}\n---\nkind: Policy\nname: rest\nspec: {default: true, model: m}\n"
	for _, name := range []string{"a", "b", "c"} {
		fleet += "---\nkind: Policy\nname: " + name + "\nspec: {tags: [x], model: m}\n"
	}
	s.apply(fleet)
	b := s.browse(s.token)
	b.open("/policies")
	grip := func(name string) string { return fmt.Sprintf("[data-grip=%q]", name) }
	order := func(said string, want ...string) {
		t.Helper()
		b.awaitText("#reorder-news", said)
		b.awaitTexts("#policies td.place", "1", "2", "3", "4")
		b.awaitTexts("#policies a.name", want...)
		var stored []string
		for _, p := range items[models.Policy](s, "/policies") {
			stored = append(stored, p.Name)
		}
		if !slices.Equal(stored, want) {
			t.Fatalf("the stored order is %q, want %q", stored, want)
		}
	}
	b.withoutReload(func() {
		b.drag(grip("a"), `[data-name="rest"] .place`)
		order("Moved a to position 3 of 4", "b", "c", "a", "rest")

		b.press(grip("a"), kb.ArrowUp+kb.ArrowUp+kb.Enter)
		order("Moved a to position 1 of 4", "a", "b", "c", "rest")
		b.awaitCount(grip("a")+":focus", 1)

		b.press(grip("b"), " "+kb.ArrowDown+kb.ArrowDown)
		b.awaitText("#reorder-news", "b can go no further than position 3")
		// A change by someone else waits until the row is put down.
		call[models.Change](s, http.MethodPut, "/policies/c", `{"tags": ["later"], "model": "m"}`)
		b.awaitCount("#held:not([hidden])", 1)
		b.awaitTexts("#policies a.name", "a", "c", "b", "rest")
		b.do(chromedp.KeyEvent(kb.Escape))
		order("Left b at position 2", "a", "b", "c", "rest")
		b.awaitText(`[data-name="c"]`, "later")

		b.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateTouch))
		b.swipe(grip("c"), grip("a"))
		order("Moved c to position 1 of 4", "c", "a", "b", "rest")
	})
}
