package resources

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"drover/models/protocol"
)

func wantHidden(t *testing.T, results []protocol.ResourceResult) {
	t.Helper()
	if text := fmt.Sprint(results); strings.Contains(text, "hunter2") {
		t.Errorf("the secret is in %s", text)
	}
}

func TestAPathThatWasSensitiveStaysSo(t *testing.T) {
	s := newScratch(t)
	must(t, os.Mkdir(filepath.Join(s.dir, "real"), 0o700), os.Symlink("real", filepath.Join(s.dir, "link")))
	secret := "ResourceType: File, Sensitive: true, Properties: {DestinationPath: DIR/link/conf, Contents: hunter2}"
	wantHidden(t, s.walk(protocol.Monitor, "drifted", secret))
	if got := s.walk(protocol.Apply, "repaired", secret)[0]; got.Message != "created, "+withheld || got.Diff != "" {
		t.Errorf("got %+v", got)
	}

	s.Owner = "another configuration"
	for _, later := range []string{"DIR/link/conf, Contents: plain", "DIR/real/conf, Contents: plain", "DIR/real/conf, Ensure: Absent"} {
		wantHidden(t, s.walk(protocol.Monitor, "drifted", "ResourceType: File, Properties: {DestinationPath: "+later+"}"))
	}
	if got := s.walk(protocol.Apply, "repaired", "ResourceType: File, Properties: {DestinationPath: DIR/real/other, Contents: plain}")[0]; got.Diff == "" {
		t.Errorf("a neighbour has no diff: %+v", got)
	}
}

func TestACopyOfASensitiveFileIsSensitive(t *testing.T) {
	s := newScratch(t)
	wantHidden(t, s.walk(protocol.Apply, "repaired repaired",
		"ResourceType: File, Sensitive: true, Properties: {DestinationPath: DIR/a, Contents: hunter2}",
		"ResourceType: File, Properties: {DestinationPath: DIR/b, SourcePath: DIR/a}"))
	wantHidden(t, s.walk(protocol.Monitor, "drifted", "ResourceType: File, Properties: {DestinationPath: DIR/b, Contents: plain}"))
}

func TestKeysAndPasswordFilesAreSensitiveUnasked(t *testing.T) {
	key := "-----BEGIN OPENSSH PRIVATE KEY-----\n" + strings.Repeat("filler\n", 9) + "hunter2\n"
	for path, contents := range map[string]string{
		"/etc/shadow": "", "/etc/gshadow-": "", "/etc/nginx/.htpasswd": "", "/root/.pgpass": "", "/root/.netrc": "", "/root/.ssh/id_ed25519": "",
		"/etc/ssh/ssh_host_rsa_key": "", "/etc/tls/Site.KEY": "", "/etc/ssl/private/site.pem": "", "/etc/tls/privkey.pem": "",
		"/srv/bundle": key, "/srv/users": "ann:$6$salt$" + strings.Repeat("x", 40) + "\n", "/srv/wg": "PrivateKey = ",
	} {
		m := newMachine(t)
		m.write(path, contents+"hunter2\n", 0o600)
		wantHidden(t, m.run(protocol.Monitor, "drifted", path+"|Contents="+contents+"changed\n"))
		wantHidden(t, m.apply("repaired", path+"|Ensure=Absent"))
	}
	for _, path := range []string{"/etc/passwd", "/root/.ssh/id_rsa.pub", "/root/.ssh/authorized_keys", "/etc/ssl/certs/site.pem", "/etc/default/keyboard"} {
		if sensitiveName(path) {
			t.Errorf("%s is taken for sensitive", path)
		}
	}
}

func TestASensitiveCommandSaysOnlyHowItEnded(t *testing.T) {
	s := newScratch(t)
	s.Sink = func(_, line string) { t.Errorf("streamed %q", line) }
	results := s.walk(protocol.Apply, "failed", "Name: a, ResourceType: Command, Sensitive: true, Properties: {Run: 'echo hunter2; exit 3'}")
	if want := (protocol.ResourceResult{Name: "a", Result: protocol.ResultFailed, Message: "a program ended with exit status 3, " + withheld}); results[0] != want {
		t.Errorf("got %+v", results[0])
	}
}

func TestKnownSecretsAreMaskedWhereNoStatePutThem(t *testing.T) {
	s := newScratch(t)
	var streamed string
	s.Mask, s.Sink = &Mask{}, func(resource, line string) { streamed += resource + ": " + line }
	s.Mask.Add("hunter2")
	wantHidden(t, s.walk(protocol.Apply, "failed", "ResourceType: Command, Properties: {Run: 'echo hunter2; false'}"))
	if streamed != "echo [secret]; false: [secret]" {
		t.Errorf("streamed %q", streamed)
	}
}

func TestMaskHidesEverySpelling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		word := func() string {
			letters := []rune(`XYZ0189"\/+&é`)
			picked := make([]rune, 8+random.IntN(8))
			for i := range picked {
				picked[i] = letters[random.IntN(len(letters))]
			}
			return string(picked)
		}
		var mask Mask
		short, line := word(), word()
		values := []string{short, short + word(), word() + "\r\n" + line + "\n"}
		for _, i := range random.Perm(len(values)) {
			mask.Add(values[i])
		}
		mask.Add("secret")
		for _, shown := range []string{
			values[0], values[1], line, strconv.Quote(short)[1:], url.QueryEscape(short), base64.StdEncoding.EncodeToString([]byte(short)),
		} {
			got := mask.Apply("a " + shown)
			if strings.TrimRight(got, `="`) != "a "+Masked || mask.Apply(got) != got {
				t.Fatalf("%q of %q became %q", shown, values, got)
			}
		}
	}
}
