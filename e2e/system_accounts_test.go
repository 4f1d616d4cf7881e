//go:build long && linux

package e2e

import (
	"strings"
	"testing"
)

func TestSystemAccounts(t *testing.T) {
	d := bootDebian(t)

	t.Run("a new user, with groups made just before", func(t *testing.T) {
		d := d.in(t)
		d.converge(
			resource("Group", "Name: ops, GID: 3000"),
			resource("Group", "Name: ada"),
			resource("User", `Name: ada, UID: 2000, Groups: [ops, 4], Shell: /bin/bash, Comment: "-r $(id), Jr"`),
			resource("User", "Name: daemon2, System: true, Group: ops, Home: /var/lib/daemon2"),
			resource("File", "DestinationPath: /home/ada/notes, Owner: ada, Group: ops"))
		d.prints("getent passwd ada | cut -d: -f3,5-; id -Gn ada", "2000:-r $(id), Jr:/home/ada:/bin/bash\nada adm ops")
		d.prints("test $(id -u daemon2) -lt 1000; test ! -e /var/lib/daemon2; id -gn daemon2", "ops")
		d.converge(resource("Group", "Name: ops, GID: 3500"), resource("User", "Name: ada, UID: 2001, Shell: /bin/sh, Group: users"))
		d.prints("id -u ada; id -gn ada; id -g daemon2", "2001\nusers\n3500")
	})

	t.Run("adding a user to a group keeps their other groups", func(t *testing.T) {
		d := d.in(t)
		d.sh("useradd -G audio,video bo")
		d.says(d.converge(resource("User", "Name: bo, Groups: staff")), "groups audio,video → audio,staff,video")
		d.prints("id -Gn bo", "bo audio video staff")
		d.converge(resource("User", "Name: bo, Groups: [video], ExactGroups: true"))
		d.prints("id -Gn bo", "bo video")
		d.converge(resource("User", "Name: bo, ExactGroups: true"))
		d.prints("id -Gn bo", "bo")
		d.refuses(resource("User", "Name: bo, Groups: nowhere"), `the group "nowhere" does not exist`)
	})

	t.Run("a password hash is set and never shown", func(t *testing.T) {
		d := d.in(t)
		for _, hash := range []string{"$6$first$" + strings.Repeat("s3cret", 14), "$6$second$" + strings.Repeat("s3cret", 14)} {
			state := resource("User", "Name: cy, PasswordHash: '"+hash+"'")
			if got := append(d.run("check", "drifted", state), d.converge(state)...); strings.Contains(got.String(), "s3cret") {
				t.Errorf("the hash is shown:\n%s", got)
			}
			d.prints("getent shadow cy | cut -d: -f2", hash)
		}
	})

	t.Run("removing a user keeps the home folder unless asked", func(t *testing.T) {
		d := d.in(t)
		d.sh("useradd -m di; useradd -m ed; groupadd old")
		d.converge(resource("User", "Name: di, Ensure: Absent"), resource("User", "Name: ed, Ensure: Absent, RemoveHome: true"), resource("Group", "Name: old, Ensure: Absent"))
		d.sh("test -e /home/di/.profile; test ! -e /home/ed; ! getent passwd di")
		d.sh("useradd -o -u 0 toor")
		d.refuses(resource("User", "Name: toor, Ensure: Absent"), "has root's number")
		d.refuses(resource("Group", "Name: www-data, Ensure: Absent"), "primary group")
	})

	t.Run("a command runs as a user, with their groups and home", func(t *testing.T) {
		d := d.in(t)
		d.converge(
			resource("User", "Name: flo, Groups: [audio]"),
			resource("Command", `Run: 'echo "$USER $HOME $(id -Gn)" > who', Unless: test -O who, User: flo, Directory: /home/flo`))
		d.prints("cat /home/flo/who", "flo /home/flo flo audio")
	})
}
