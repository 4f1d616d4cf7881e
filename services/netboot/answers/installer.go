package answers

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path"
	"strings"

	"drover/models/spec"
)

//go:embed installer.sh
var installerScript string

// scriptPath is where the script lies in the installer's memory.
const scriptPath = "/tmp/drover.sh"

// AnswerFile returns a whole unattended preseed or kickstart file.
func AnswerFile(s System) (string, error) {
	s, err := s.checked()
	if err = errors.Join(err, CleanInstaller(&s.Installer)); err != nil {
		return "", err
	} else if len(s.Disks) == 0 {
		return "", errors.New("an installer needs a disk")
	} else if s.Installer.Format == spec.Preseed {
		return s.preseed()
	}
	return s.kickstart(), nil
}

// KernelArgs returns the arguments that send an installer to its answer file. Callback is as in System.
// The installer uses the card that booted: with its own IPv4 address if it has one, and else by DHCP, which has just worked there.
func KernelArgs(installer spec.Installer, callback, hostname, bootMAC string, network *spec.Network) []string {
	var address, mask, gateway, dns string
	if bootMAC = spec.CleanMAC(bootMAC); network != nil && bootMAC != "" {
		for _, in := range network.Interfaces {
			if own := family(in.Addresses, false); in.MAC == bootMAC && len(own) > 0 && !in.DHCP && in.Gateway != "" && !isV6(in.Gateway) {
				prefix, _ := netip.ParsePrefix(own[0])
				address, mask, gateway = prefix.Addr().String(), net.IP(net.CIDRMask(prefix.Bits(), 32)).String(), in.Gateway
			}
		}
		if servers := family(network.DNS, false); len(servers) > 0 {
			dns = servers[0]
		}
	}
	var args []string
	if installer.Format == spec.Kickstart {
		args = []string{"inst.ks=" + callback + "/" + File, "inst.repo=" + installer.Mirror}
		if address == "" {
			args = append(args, "ip=dhcp")
		} else if args = append(args, fmt.Sprintf("ip=%s::%s:%s::bootnet:none", address, gateway, mask), "ifname=bootnet:"+bootMAC); dns != "" {
			args = append(args, "nameserver="+dns)
		}
	} else {
		short, domain, _ := strings.Cut(hostname, ".")
		args = []string{"auto=true", "priority=critical", "url=" + callback + "/" + File, "interface=auto", "hostname=" + short, "domain=" + domain}
		if address != "" {
			args = append(args, "netcfg/disable_autoconfig=true", "netcfg/get_ipaddress="+address, "netcfg/get_netmask="+mask,
				"netcfg/get_gateway="+gateway, "netcfg/get_nameservers="+cmp.Or(dns, gateway), "netcfg/confirm_static=true")
		}
	}
	if bootMAC != "" && (address == "" || installer.Format != spec.Kickstart) {
		args = append(args, "BOOTIF=01-"+strings.ReplaceAll(bootMAC, ":", "-"))
	}
	return append(args, installer.Args...)
}

// printf returns a command that prints text. It is one line, in which neither a shell nor an answer file's parser finds anything to act on.
func printf(text string) string {
	var b strings.Builder
	for i := range len(text) {
		if c := text[i : i+1]; madeOf(c, "/._=:,") || c == "-" && i > 0 {
			b.WriteString(c)
		} else {
			fmt.Fprintf(&b, `\%03o`, text[i])
		}
	}
	return "printf '" + b.String() + "'"
}

// script returns the command that writes installer.sh, with this system's values and the files that it is to get.
func (s System) script(files ...file) string {
	var b strings.Builder
	if s.Network != nil {
		b.WriteString("own_network=yes\n")
	}
	fmt.Fprintf(&b, "callback=%s\nformat=%s\neach_disk() {\n", spec.ShellQuote(s.Callback), s.Installer.Format)
	for _, d := range s.Disks {
		fmt.Fprintf(&b, "\"$1\" \"$(%s)\" %d\n", printf(d.ID), d.Bytes)
	}
	b.WriteString("}\nwrite_files() {\n")
	files = append(files, s.joinFiles()...)
	if len(s.SSHKeys) > 0 {
		b.WriteString("mkdir -p -m 700 \"$1/root/.ssh\" &&\n")
		files = append(files, file{"/root/.ssh/authorized_keys", "0600", strings.Join(s.SSHKeys, "\n") + "\n"})
	}
	for _, f := range files {
		fmt.Fprintf(&b, "mkdir -p \"$1%s\" && printf %%s %s >\"$1%s\" && chmod %s \"$1%[3]s\" &&\n", path.Dir(f.Path), spec.ShellQuote(f.Content), f.Path, f.Mode)
	}
	b.WriteString("true\n}\n")
	for line := range strings.Lines(installerScript) {
		if line = strings.TrimLeft(line, "\t"); line[0] != '#' && line != "\n" {
			b.WriteString(line)
		}
	}
	return printf(b.String()) + " >" + scriptPath
}
