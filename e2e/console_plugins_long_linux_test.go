//go:build long

package e2e

import (
	"testing"
)

func TestAPluginIsRecoveredAndUpgradedInTheConsole(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(withBinary(t, helloFleet))
	s.offerToSupervise("host")
	b := s.browse(s.token)
	b.register("host")
	b.open("/plugins/hello")
	b.withoutReload(func() {
		_, first := b.awaitAnswer("one", 0)
		b.click(".probe")
		b.awaitText("#toasts", "Asked host to check it now")
		b.click(".recover")
		b.agree("Recover hello one on host?")
		b.awaitCount(`#log [data-kind="plugin.recovering"]`, 1)
		_, second := b.awaitAnswer("one", first.PID)

		b.click("#run-broken")
		b.awaitTexts("#review .reaches a", "host")
		b.agree("This upgrades it to broken")
		b.awaitText("#halted", "hello broken failed on host")
		b.awaitTexts("#upgraded", "0 of 1")
		b.awaitTexts("#instances [data-version=broken] .exit", "last exit code 3")
		b.awaitText("#instances [data-version=broken] pre", "no licence")
		b.awaitText(`#log [data-kind="plugin.upgrade_halted"] .badge`, "Output")
		if _, still := b.awaitAnswer("one", 0); still.PID != second.PID {
			t.Errorf("the old version was restarted, as process %d", still.PID)
		}
		b.click("#retry")
		b.awaitCount(`#log [data-kind="plugin.upgrade_halted"]`, 2)
	})

	b.open("/")
	b.awaitText("#attention", "hello is a plugin whose upgrade has halted")
	b.open("/plugins?troubled=true")
	b.awaitText("#plugins [data-name=hello]", "Upgrade halted")
	b.open("/logs?kind=plugin")
	b.click(`#log [data-kind="plugin.retried"] .grow > a`)
	b.awaitTexts("h1", "hello")
	b.awaitLive()
	b.click("#go-back")
	b.agree("Go back to version one?")
	b.awaitCount("#upgrade, #instances [data-version=broken]", 0)

	// What was reviewed no longer holds once someone else has saved.
	b.click("#run-two")
	b.awaitText("#review", "This upgrades it to two")
	s.apply(withBinary(t, helloFleet+"  description: Edited meanwhile.\n"))
	b.click("#review-yes")
	b.awaitCount("#review [role=alert]", 1)
	b.awaitCount("#review-yes", 0)
	b.click("#review-no")
	b.awaitText(".page-head", "Edited meanwhile.")
	b.click("#run-two")
	b.agree("This upgrades it to two")
	b.awaitCount("#instances [data-version=one]", 0)
	if _, answer := b.awaitAnswer("two", 0); answer.Version != "two" {
		t.Errorf("version %s answers", answer.Version)
	}
	b.click("#more")
	b.agree("Scale hello to 2?")
	b.awaitTexts("#ready dd", "2 of 2")
	b.awaitCount(".endpoints button", 2)

	b.confirm("#delete")
	b.awaitText("#results", "No plugins yet")
}
