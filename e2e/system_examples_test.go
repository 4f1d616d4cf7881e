//go:build long && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"drover/models/protocol"
)

// example runs one of examples/, and wants the run to have that status.
func (d debian) example(verb, name string, want protocol.Status, params ...string) results {
	d.Helper()
	var args []string
	for _, param := range params {
		args = append(args, "--param", param)
	}
	got := d.state(verb, readFile(d.T, "../examples/"+name), args...)
	if protocol.StatusOf(got) != want {
		d.Fatalf("%s %s: want %s, got:\n%s", verb, name, want, got)
	}
	return got
}

// convergeExample wants a check to find drift, an apply to mend it, and a second one to change nothing.
func (d debian) convergeExample(name string, params ...string) {
	d.Helper()
	d.example("check", name, protocol.NotCompliant, params...)
	d.example("apply", name, protocol.Compliant, params...)
	if got := d.example("apply", name, protocol.Compliant, params...); strings.Contains(got.kinds(), "repaired") {
		d.Fatalf("the second run changed something:\n%s", got)
	}
}

func TestSystemExampleSSHD(t *testing.T) {
	d := bootDebian(t)
	key := func(name string) string {
		return d.sh(`ssh-keygen -q -t ed25519 -N '' -f /root/$1; cat /root/$1.pub`, name)
	}
	ada, bo := fmt.Sprintf("ada: {sudo: true, keys: [%q]}", key("ada")), fmt.Sprintf("bo: {keys: [%q]}", key("bo"))
	ssh := func(name, script string) string {
		return fmt.Sprintf("ssh -o BatchMode=yes -o StrictHostKeyChecking=accept-new -i /root/%[1]s %[1]s@127.0.0.1 %[2]s || echo refused", name, script)
	}

	d.convergeExample("sshd.yaml", "users={"+ada+", "+bo+"}")
	d.prints(ssh("ada", "sudo -n whoami"), "root")
	d.prints(ssh("bo", "whoami"), "bo")
	d.prints(ssh("bo", "sudo -n whoami"), "refused")

	d.convergeExample("sshd.yaml", "users={"+ada+"}")
	d.prints(ssh("ada", "whoami"), "ada")
	d.prints(ssh("bo", "whoami"), "refused")
	d.prints("ls /etc/ssh/authorized_keys", "ada")
}

func TestSystemExampleNginx(t *testing.T) {
	d := bootDebian(t)
	get := func(host string) string { return "curl -sf -H 'Host: " + host + "' http://127.0.0.1/ || echo none" }
	d.write("/srv/shop/index.html", "the shop")
	d.serve("/srv/shop")

	d.convergeExample("nginx.yaml", "sites={www.test: {}, shop.test: {proxy: 'http://127.0.0.1:8000'}}")
	d.write("/var/www/www.test/index.html", "the page")
	d.prints(get("www.test"), "the page")
	d.prints(get("shop.test"), "the shop")

	d.convergeExample("nginx.yaml", "sites={www.test: {}}")
	d.prints(get("shop.test"), "none")

	const settings = "cd /etc/nginx/sites-enabled; ls -A; cat *"
	before := d.sh(settings)
	for _, sites := range []string{"{www.test: {extra: 'no_such_directive on;'}}", "{a.test: {}, b.test: {extra: 'no_such_directive on;'}}"} {
		d.says(d.example("apply", "nginx.yaml", protocol.Failed, "sites="+sites), `unknown directive "no_such_directive"`)
		d.prints(settings, before)
		d.prints("systemctl restart nginx; "+get("www.test"), "the page")
	}
}

func TestSystemExampleNodeExporter(t *testing.T) {
	d := bootDebian(t)
	d.sh("mkdir /srv/releases; dpkg-deb -x /srv/mirror/prometheus-node-exporter_*.deb /tmp/deb")
	d.serve("/srv/releases")
	for _, version := range []string{"1.5.0", "1.5.1"} {
		// Debian's build of the program, packed as its makers pack theirs.
		checksum := d.sh(`name=node_exporter-$1.linux-amd64; mkdir /srv/releases/v$1; cd /srv/releases/v$1
			install -D /tmp/deb/usr/bin/prometheus-node-exporter $name/node_exporter; tar -czf $name.tar.gz $name; sha256sum $name.tar.gz`, version)
		d.convergeExample("node-exporter.yaml", "version="+version, "checksum="+checksum, "releases=http://127.0.0.1:8000")
		d.sh("curl -sf http://127.0.0.1:9100/metrics | grep ^node_memory_MemTotal_bytes")
		d.prints("pid=$(systemctl show -P MainPID node-exporter); stat -c %U /proc/$pid; readlink /proc/$pid/exe",
			"node-exporter\n/opt/node-exporter/"+version+"/node_exporter")
	}
}
