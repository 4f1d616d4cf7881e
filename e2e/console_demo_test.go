package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheDemoKeepsAFileWrittenInTheConsole(t *testing.T) {
	t.Parallel()
	// The browser starts first, so that it is there to see the nodes arrive.
	b := newTab(t, "")
	// Under root, PostgreSQL runs as another user, who cannot enter a t.TempDir.
	data, err := os.MkdirTemp("", "drover-demo-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(data) })
	start := func() *process {
		demo := launch(t, command(nil, "demo", "--data", data, "--listen", "127.0.0.1:0"))
		demo.await(t, "Ctrl-C")
		link := regexp.MustCompile(`(http://\S+)/login\?token=\S+`).FindStringSubmatch(demo.output())
		b.site = link[1]
		b.navigate(link[0])
		b.awaitLive()
		return demo
	}
	demo := start()
	b.withoutReload(func() {
		b.awaitCount("#map .cell.good:not(.away)", 15)
		b.awaitTexts("#count-compliant strong", "15")
		b.awaitTexts("#attention .name", "db-2", "edge-2")
	})
	if os.Geteuid() == 0 {
		eventually(t, "the plugins, which run as another user, work inside the demo's folder", func() error {
			stages, _ := filepath.Glob(filepath.Join(data, "nodes/build-*/agent-plugins/*"))
			return holds(len(stages) == 2)
		})
	}
	b.click(`#attention a[href^="/active-models/"]`)
	b.click("#approve")
	b.awaitText("#state", "Complete")
	b.open("/active-models")
	b.awaitTexts("#count-complete strong", "15")

	b.click(`nav a[href="/templates"]`)
	b.awaitText("h1", "Templates")
	b.click("#new")
	b.fill("#edit-name", "banner")
	b.fill("#edit-source", `Parameters:
  text: {Type: String}
States:
  - ResourceType: File
    Properties: {DestinationPath: /etc/banner, Contents: "{{ text }} from {{ node.name }}\n"}
`)
	b.click("#save")
	b.awaitText("#source", "DestinationPath: /etc/banner")

	b.click(`nav a[href="/configurations"]`)
	b.awaitText("h1", "Configurations")
	b.click("#new")
	b.fill("#edit-name", "web-banner")
	b.choose("#edit-template", "banner")
	b.fill("#edit-parameters-text", "Hello")
	b.fill("#edit-targets-tags", "web")
	b.click("#edit-mode-ApplyAndAutoCorrect")
	b.awaitText("#preview", "Reaches 4 nodes")
	b.awaitTexts("#preview .reaches a", "web-1", "web-2", "web-3", "web-4")
	b.click("#save")
	b.awaitCount("#assignments tr[data-compliance=Compliant]", 4)
	file := filepath.Join(data, "nodes/web-1/root/etc/banner")
	awaitFile(t, file, "Hello from web-1\n")

	b.click(`#assignments tr[data-name="web-1"] a.name`)
	b.awaitText("h1", "web-1")
	b.awaitLive()
	const lastReport = `#assignments [data-name="web-banner"] .end a`
	b.awaitCount(lastReport, 1)
	firstReport := script[string](b, "document.querySelector('"+lastReport+"').getAttribute('href')")
	b.withoutReload(func() {
		repairs := len(b.texts(`#log [data-kind="report.repaired"]`))
		writeFile(t, file, "changed by hand\n")
		awaitFile(t, file, "Hello from web-1\n")
		b.awaitCount(`#log [data-kind="report.repaired"]`, repairs+1)
		b.click("#log > li:last-child summary")
		b.awaitTexts("#log details[open] del", "-changed by hand")
		b.awaitTexts("#log details[open] ins", "+Hello from web-1")
	})

	// The timeline can be ahead of the table, whose link would then lead to the report before.
	b.awaitCount(fmt.Sprintf("%s[href=%q]", lastReport, firstReport), 0)
	b.click(lastReport)
	b.awaitText("h1", "web-banner on web-1")
	b.awaitTexts("#resources del", "-changed by hand")

	// After a restart on another port, a member whose folder is removed comes back as the greeting says.
	demo.stop()
	start().await(t, b.site+"/clusters/workers")
	b.open("/clusters/workers")
	b.awaitMembers("worker-1", "worker-2", "worker-3")
	b.click(memberTile("worker-2") + " .name")
	b.awaitText("#details", "the sandbox is running")
	folder := func() string {
		return script[string](b, `[...document.querySelectorAll("#details dt")].find((dt) => dt.innerText === "folder").nextElementSibling.innerText`)
	}
	removed := folder()
	if !strings.HasPrefix(removed, data) {
		t.Fatalf("the member is in %s, outside the demo's folder", removed)
	}
	eventually(t, "its folder is removed", func() error { return os.RemoveAll(removed) })
	b.awaitText("#recent-actions li.good", "Recover by recreate")
	eventually(t, "its new machine is configured", func() error {
		_, err := os.Stat(filepath.Join(folder(), "root/etc/worker.conf"))
		return err
	})
	b.awaitTexts("#compliance dd", "Compliant")
}
