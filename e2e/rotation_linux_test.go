package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database/dbtest"
)

func TestTheAuthorityIsRotatedOnEveryServerWithoutARestart(t *testing.T) {
	t.Parallel()
	inside, database := newIsland(t), dbtest.URL(t)
	serve := func(data, port string) *server {
		s := &server{t: t, data: data}
		s.process = launch(t, inside(command(nil, "serve", "--data", data, "--listen", islandAddress+port, "--database-url", database)))
		s.await(t, "Drover is serving")
		s.readFolder()
		return s
	}
	one := serve(t.TempDir(), ":8420")
	beside := func(port string) *server {
		data := t.TempDir()
		for _, name := range []string{"master.key", "join.token"} {
			writeFile(t, filepath.Join(data, name), readFile(t, filepath.Join(one.data, name)))
		}
		return serve(data, port)
	}
	two, asleep := beside(":8421"), beside(":8422")
	asleep.stop()
	try := func(args ...string) outcome {
		return finish(t, inside(command([]string{"DROVER_DATA=" + one.data}, args...)))
	}
	start := func(name, data, token string) *process {
		return launch(t, inside(command(nil, "agent", "--server", two.url, "--join-token", token, "--name", name, "--data", data, "--root", filepath.Join(data, "root"))))
	}
	hereData, awayData := t.TempDir(), t.TempDir()
	here, away := start("here", hereData, one.joinToken), start("away", awayData, one.joinToken)
	here.await(t, "msg=connected")
	away.await(t, "msg=connected")
	away.stop()
	oldPEM := writeFile(t, filepath.Join(t.TempDir(), "ca.pem"), readFile(t, filepath.Join(one.data, "ca.pem")))

	next := fromJSON[models.Authority](t, try("authority", "begin", "-o", "json").stdout).Rotation.Fingerprint
	eventually(t, "only one node is behind, and the folder knows the next authority", func() error {
		if got := try("authority", "finish", "--yes"); !strings.Contains(got.stderr, "would lock out 1 node:") || !strings.Contains(readFile(t, filepath.Join(one.data, "ca.pem")), "-\n-") {
			return fmt.Errorf("finishing gave %+v", got)
		}
		return nil
	})
	shows(t, try("authority", "show").stdout, "away", "It is offline", "OLDER TOKEN")
	during := strings.TrimSpace(try("token", "create", "rack", "--kind", "join").stdout)
	shows(t, try("authority", "finish", "--yes", "--force").stdout, next)
	eventually(t, "the agent and both servers have only the next authority", func() error {
		for _, s := range []*server{one, two} {
			if s.readFolder(); !strings.HasSuffix(s.token, "."+next) || strings.Count(s.token, ".") > 1 || identityIn(t, hereData).Fingerprint != next {
				return fmt.Errorf("a token is %s", s.token)
			}
		}
		return nil
	})
	for _, s := range []*server{one, two, serve(asleep.data, ":8422")} {
		for pem, trusted := range map[string]bool{oldPEM: false, filepath.Join(s.data, "ca.pem"): true} {
			if got := finish(t, inside(exec.Command("curl", "-fsS", "--noproxy", "*", "--cacert", pem, s.url+"/healthz"))); (got.status == 0) != trusted {
				t.Errorf("%s with %s gave %+v", s.url, pem, got)
			}
		}
	}
	here.kill()
	start("here", hereData, "").await(t, "msg=connected")
	start("late", t.TempDir(), during).await(t, "msg=connected")
	secret, _ := protocol.SplitToken(one.joinToken)
	start("later", t.TempDir(), secret+"."+next).await(t, "msg=connected")

	away = start("away", awayData, "")
	away.await(t, "drover agent trust")
	away.stop()
	shows(t, try("agent", "trust", "--data", awayData, next[1:]).stderr, "64 hexadecimal digits")
	shows(t, try("agent", "trust", "--data", awayData, " ."+strings.ToUpper(next)+"\r\n").stdout, "Stored")
	start("away", awayData, "").await(t, "msg=connected")
}
