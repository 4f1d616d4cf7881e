package boot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/netboot"
	"drover/services/netboot/answers"
)

// patience is the option by which iPXE gives a download up after 20 seconds without progress.
const patience = "--timeout 20000"

// script ends some commands with the way to the disk, where each of them goes if it fails.
//
// Under UEFI, older iPXE cannot start a disk, and some firmware stops at its menu when iPXE exits, so GRUB is tried first.
// A failing exit status is what makes firmware go on to its next boot entry.
func script(base string, commands ...string) string {
	text := "#!ipxe\n"
	for _, command := range commands {
		text += command + " || goto disk\n"
	}
	return text + `:disk
imgfree ||
iseq ${platform} efi && goto uefi ||
sanboot --no-describe --drive 0x80 ||
sanboot --no-describe --drive 0x81 ||
sanboot --no-describe --drive 0x82 ||
sanboot --no-describe --drive 0x83 ||
exit 1
:uefi
chain --timeout 5000 ` + base + pathPrograms + diskProgram + ` ||
exit 1
`
}

// bootstrapScript tells the listener who the machine is, and runs its answer.
func bootstrapScript(base string) string {
	macs := make([]string, 16)
	for i := range macs {
		macs[i] = fmt.Sprintf("${net%d/mac:hexhyp}", i)
	}
	query := "?uuid=${uuid}&serial_hex=${serial:hexraw}&dhcp_mac=${netX/mac:hexhyp}&mac_id=" + strings.Join(macs, "_")
	return script(base, "isset ${netX/ip} || dhcp", "chain --replace --autofree "+patience+" "+base+pathBoot+query)
}

func diskScript(base, why string) string { return script(base, say("booting from disk", why)) }

func discoveryScript(base string, boot netboot.Boot, givenUUID, mac string) (string, error) {
	args := []string{protocol.ArgServer + "=" + base, "panic=10", "quiet", "console=tty0", "console=ttyS0,115200"}
	if id, err := uuid.Parse(givenUUID); err == nil {
		args = append(args, protocol.ArgUUID+"="+id.String())
	}
	if mac != "" {
		args = append(args, "BOOTIF=01-"+strings.ReplaceAll(mac, ":", "-"))
	}
	return kernelScript(base, say("starting discovery", boot.Why), boot.Kernel, pathDiscovery+boot.Initrd, args)
}

func installerScript(base string, boot netboot.Boot) (string, error) {
	args := answers.KernelArgs(boot.Installer, installerURL(base, boot.Ticket), boot.Hostname, boot.BootMAC, boot.Network)
	return kernelScript(base, say("starting the installer", boot.Why), boot.Kernel, protocol.PathImage+boot.Initrd, args)
}

func kernelScript(base, greeting, kernel, initrdPath string, args []string) (string, error) {
	// Under UEFI the kernel fetches its initrd from iPXE, by name.
	words := append([]string{base + protocol.PathImage + kernel, "initrd=initrd"}, args...)
	if slices.ContainsFunc(words, notWord) || notWord(initrdPath) {
		// The word is left out, as it may hold a ticket.
		return "", errors.New("a kernel argument has a space or another character that iPXE would act on")
	}
	return script(base, greeting, "imgfree",
		"kernel "+patience+" "+strings.Join(words, " "), "initrd "+patience+" --name initrd "+base+initrdPath, "boot"), nil
}

// notWord reports whether iPXE, which has no quoting, would take text for anything but one word. It splits a line
// at white space, joins lines at a backslash, expands ${…}, and acts on ||, && and ; and on words that start with #.
func notWord(text string) bool {
	return slices.Contains([]string{"", "||", "&&", ";"}, text) || text[0] == '#' ||
		strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '$' || r == '\\' })
}

// say is a command that shows any text on the machine's screen.
func say(what, why string) string {
	return "echo Drover: " + what + ": " + strings.Map(func(r rune) rune {
		if r == ';' {
			return ','
		} else if r < ' ' || r > '~' || strings.ContainsRune(`$\#|&`, r) {
			return '?'
		}
		return r
	}, why[:min(len(why), 300)])
}
