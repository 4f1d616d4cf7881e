package e2e

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestOperationsInTheConsole(t *testing.T) {
	t.Parallel()
	s, dir := startServer(t), t.TempDir()
	for _, name := range []string{"web-1", "web-2", "web-3"} {
		s.awaitOnline(s.newFreeAgent(name).start().name, true)
	}
	confined := s.awaitOnline(s.startAgent("confined").name, true)
	b := s.browse(s.token)
	b.open("/operations")
	b.awaitText("#results", "No operations yet")

	b.open("/nodes")
	b.click("[data-select-all]")
	b.click("#operate-command")
	b.awaitTexts("#operation-plan dt", "Batch 1 (canary)", "Batch 2", "Batch 3")
	b.awaitText("#operation-plan", "Skips 1 node, because a program cannot be confined to --root")
	b.click("#review-yes")
	b.awaitText("#review-command-notes", "Give the command to run")
	b.click("#batch-fields summary")
	b.fill("#review-rollout-batch", "2")
	b.awaitTexts("#operation-plan dt", "Batch 1 (canary)", "Batch 2")
	b.fill("#review-command", fmt.Sprintf("cd %s; echo '<b>begun</b>'; until [ -e go ]; do sleep 0.1; done; ! mkdir first 2>/dev/null", dir))
	b.click("#review-yes")

	b.awaitText(".result[data-state=working] pre", "<b>begun</b>")
	b.withoutReload(func() {
		writeFile(t, filepath.Join(dir, "go"), "")
		b.awaitText("#operation-reason", "It has halted, because web-1 failed: exit status 1")
		b.confirm("#resume")
		b.awaitText("#operation-state", "Failed")
		b.awaitTexts(".result summary .name", "web-1", "confined", "2 nodes")
	})
	b.click("#members tr[data-name=web-3] .end a")
	b.awaitTexts(".result summary .name", "web-3")
	b.open("/operations")
	b.awaitText("#operations", "2 succeeded, 1 failed, 1 skipped")

	b.open("/nodes/" + confined.ID.String())
	b.click("#operate-upgrade")
	b.awaitText("#review-question", "Upgrade the agent of confined?")
	b.click("#review-yes")
	b.awaitText("#review", "None of the nodes can take part")
}
