package resources

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"os"
	"testing"

	"golang.org/x/crypto/ssh"

	"drover/models/protocol"
)

func publicKey(t *testing.T, seed byte) string {
	key, err := ssh.NewPublicKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)).Public())
	must(t, err)
	return oneLine(string(ssh.MarshalAuthorizedKey(key)))
}

const annsKeys = "/srv/ann/.ssh/authorized_keys"

// withAnn has a user who is not root, if the test may give files away.
func withAnn(t *testing.T) (m machine, uid, gid int) {
	m, uid, gid = newMachine(t), os.Geteuid(), os.Getegid()
	if uid == 0 {
		uid, gid = 1234, 99
	}
	m.write("/etc/passwd", fmt.Sprintf("ann:x:%d:%d::/srv/ann:/bin/sh\nbob:x:1:1::/nonexistent:/bin/sh\n", uid, gid), 0o644)
	must(t, os.MkdirAll(m.at("/srv/ann"), 0o755), os.Chown(m.at("/srv/ann"), uid, gid))
	return m, uid, gid
}

func TestSSHKeyIsKnownByItsMaterial(t *testing.T) {
	m, uid, gid := withAnn(t)
	key, other := publicKey(t, 1), publicKey(t, 2)
	m.settles("SSHKey", `User: ann, Key: "`+key+` ann@laptop\r\n"`)
	m.holds(annsKeys, key+" ann@laptop\n", 0o600)
	private := func() {
		t.Helper()
		for path, mode := range map[string]int{"/srv/ann/.ssh": 0o700, annsKeys: 0o600} {
			if st := m.stat(path); int(st.Mode&0o7777) != mode || int(st.Uid) != uid || int(st.Gid) != gid {
				t.Errorf("%s: mode %o, owner %d:%d", path, st.Mode, st.Uid, st.Gid)
			}
		}
	}
	private()
	must(t, os.Chmod(m.at("/srv/ann/.ssh"), 0o755), os.Chmod(m.at(annsKeys), 0o666))
	m.settles("SSHKey", "User: ann, Key: "+key+" ann@laptop")
	private()

	rest := "# " + key + "\n\nnot a key\n" + other + " ann@laptop"
	m.write(annsKeys, `command="a, b" `+key+" old\n"+key+"\n"+rest, 0o600)
	m.settles("SSHKey", "User: ann, Key: no-pty "+key+` x, Comment: new one, Options: [restrict, ' command="echo \"a, b\""']`)
	m.holds(annsKeys, `restrict,command="echo \"a, b\"" `+key+" new one\n"+rest, 0o600)
	m.settles("SSHKey", "User: ann, Ensure: Absent, Key: "+key)
	m.holds(annsKeys, rest, 0o600)
	m.settles("SSHKey", "User: ann, Key: "+key)
	m.holds(annsKeys, rest+"\n"+key+"\n", 0o600)

	list := build(t, "/srv/ann|State=Directory|Purge=true")
	resource, err := Build(yamlState(t, "SSHKey", "User: ann, Key: "+key))
	must(t, err)
	if got := m.Run(t.Context(), append(list, resource), protocol.Apply); got[0].Result != protocol.ResultUnchanged {
		t.Errorf("the keys were purged: %+v", got)
	}
	m.settles("SSHKey", "User: ann, DestinationPath: /etc/ssh/keys/ann, Key: "+key)
	m.holds("/etc/ssh/keys/ann", key+"\n", 0o600)
}

func TestSSHKeyRefusals(t *testing.T) {
	m, _, _ := withAnn(t)
	key := publicKey(t, 1)
	m.one(protocol.Apply, "SSHKey", "User: eve, Ensure: Absent, Key: "+key, "unchanged")
	m.one(protocol.Apply, "SSHKey", "User: ann, Ensure: Absent, Key: "+key, "unchanged")
	m.refuses("SSHKey", "User: eve, Key: "+key, "does not exist")
	m.refuses("SSHKey", "User: bob, Key: "+key, "no home")

	m.write("/root/.ssh/authorized_keys", "root's\n", 0o600)
	must(t, os.Chmod(m.at("/srv/ann"), 0o777), os.Symlink("/root/.ssh", m.at("/srv/ann/.ssh")))
	m.refuses("SSHKey", "User: ann, Key: "+key, "planted")
	must(t, os.Remove(m.at("/srv/ann/.ssh")), os.Mkdir(m.at("/srv/ann/.ssh"), 0o700), os.Link(m.at("/root/.ssh/authorized_keys"), m.at(annsKeys)))
	m.refuses("SSHKey", "User: ann, Key: "+key, "planted")

	wantFaults(t, "SSHKey", map[string]string{
		"User: ann, Key: " + key[:40]:                                      "Key",
		`User: ann, Key: "` + key + `\n` + key + `"`:                       "Key",
		"User: ann, Options: 'from=a b', Key: " + key:                      "Options",
		"User: ann, Options: '" + publicKey(t, 2) + "', Key: " + key:       "Options",
		`User: ann, Options: "no-pty\nrestrict", Key: ` + key:              "Options",
		`User: ann, Options: 'no-pty,from="a,b"', Comment: c, Key: ` + key: "",
	})
}
