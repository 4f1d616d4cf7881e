package web

import (
	"fmt"
	"strings"
)

// demoPackages lists name, versions from oldest to newest, summary, and the role that has it, if only one does.
var demoPackages = [][4]string{
	{"bash", "5.2.15-2+b7", "GNU Bourne Again SHell"},
	{"curl", "7.88.1-10+deb12u5 7.88.1-10+deb12u8", "command line tool for transferring data with URL syntax"},
	{"openssl", "3.0.9-1 3.0.14-1~deb12u2 3.0.15-1~deb12u1", "Secure Sockets Layer toolkit"},
	{"openssh-server", "1:9.2p1-2+deb12u2 1:9.2p1-2+deb12u3", "secure shell server"},
	{"nginx", "1.22.1-9", "web server and proxy", "web"},
	{"haproxy", "2.6.12-1+deb12u1", "load balancer", "edge"},
	{"postgresql-15", "15.8-0+deb12u1 15.10-0+deb12u1", "SQL database server", "db"},
	{"redis-server", "5:7.0.15-1~deb12u1", "key-value database", "cache"},
}

// demoStatus returns dpkg's status file for the nth node. Some nodes are behind.
func demoStatus(n int, role string) (text []byte) {
	for _, p := range demoPackages {
		if versions := strings.Fields(p[1]); p[3] == "" || p[3] == role {
			text = fmt.Appendf(text, "Package: %s\nStatus: install ok installed\nArchitecture: amd64\nVersion: %s\nDescription: %s\n\n",
				p[0], versions[min(n%5, len(versions)-1)], p[2])
		}
	}
	return text
}
