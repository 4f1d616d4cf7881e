package agent

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
)

func TestARotationThatIsCutShortLocksNobodyOut(t *testing.T) {
	for _, stored := range []bool{false, true} {
		t.Run(fmt.Sprint("the server stored it: ", stored), func(t *testing.T) {
			r := newRig(t)
			r.give("web-1", canary)
			r.start()
			r.awaitLatest(canary.name, protocol.Compliant)
			r.locked(func() { _ = r.conn.WriteJSON(protocol.Message{Renewal: &protocol.Renewal{Asked: true}}) })
			var want string
			r.awaitServer("the new credential", func() bool { return r.renewed != "" })
			// Both sides die before the answer, and the server is busy when it returns.
			r.stop()
			r.locked(func() {
				if stored {
					r.enrolments[0].Credential = r.renewed
				}
				want = r.enrolments[0].Credential
			})
			r.answerWith(func(w http.ResponseWriter, req *http.Request) {
				if req.Header.Get("Authorization") == "Bearer "+want {
					refuse(http.StatusServiceUnavailable, "busy")(w, req)
				} else {
					unknownNode(w, req)
				}
			})
			r.start()
			if s := r.awaitStatus("the refusal", func(s Status) bool { return s.Problem != "" }); s.Removed {
				t.Errorf("it took that for its deletion: %+v", s)
			}
			r.answerWith(nil)
			r.awaitStatus("the connection", func(s Status) bool { return s.Connected })
			if id, err := loadIdentity(r.cfg.DataDir); err != nil || id.Credential != want || id.Next != "" {
				t.Errorf("it has %+v, %v", id, err)
			}
		})
	}
}

// A test cannot set this machine's clock, so the server's is the one that is years off.
func TestWindowsKeepTheServersTimeOnAMachineWhoseClockIsYearsOff(t *testing.T) {
	for _, years := range []int{-7, 7} {
		t.Run(fmt.Sprint(years, " years"), func(t *testing.T) {
			r := newRig(t)
			here := time.Now().UTC()
			there := here.AddDate(years, 0, 0)
			r.skew = there.Sub(here)
			give := func(serial int64, opens time.Time) {
				g := shop(spec.ApplyAndAutoCorrect)
				g.serial, g.extraConfig = serial, fmt.Sprintf(`"windows": [{"cron": %q, "duration": "1h"}],`, opens.Format("0 4 15 2 1 ? 2006"))
				r.give("web-1", g)
			}
			give(1, here)
			r.start()
			if got := r.report("shop", 1, monitor, protocol.NotCompliant); got.Held != protocol.HeldByWindow {
				t.Errorf("in a window that is open by its own clock, the report is %+v", got)
			}
			r.wantFile(conf, "")
			give(2, there)
			r.awaitFile(conf, "good\n")

			r.answerWith(refuse(http.StatusServiceUnavailable, "away"))
			r.stop()
			r.edit(conf, "mine\n")
			r.start()
			r.awaitFile(conf, "good\n")
		})
	}
}
