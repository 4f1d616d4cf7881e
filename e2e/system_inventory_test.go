//go:build long && linux

package e2e

import "testing"

func TestSystemInventory(t *testing.T) {
	d := bootDebian(t)
	d.write("/root/probe.spec", "Name: probe\nEpoch: 2\nVersion: 1.0\nRelease: 3\nSummary: a probe\nLicense: none\nBuildArch: noarch\n%description\n%files\n")
	d.sh("rpmbuild -bb /root/probe.spec && rpm -i /root/rpmbuild/RPMS/noarch/*.rpm")
	got := d.state("check", "States:\n"+resource("Inventory", "Policy: [applications, services]"))
	d.says(got, "applications: "+d.sh(`echo $(( $(dpkg-query -W | wc -l) + 1 ))`)+",", "services: ")
}
