package boot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// The programs that firmware can fetch. Both of iPXE's drive only the card that booted, through the firmware's own driver.
const (
	biosProgram = "undionly.kpxe"
	uefiProgram = "snponly.efi"
	// diskProgram starts the system on a UEFI machine's disk.
	diskProgram = "disk.efi"
)

// ipxePrograms are the only files of the folder that are served.
var ipxePrograms = []string{biosProgram, "undionly.kkpxe", "ipxe.pxe", uefiProgram, "ipxe.efi"}

// Programs are iPXE's, from a folder, and a GRUB that is made when it is first wanted.
type Programs struct {
	folder string
	grub   func() ([]byte, error)
}

// NewPrograms returns those of a folder.
func NewPrograms(folder string, log *slog.Logger) *Programs {
	return &Programs{folder, sync.OnceValues(func() ([]byte, error) {
		program, err := makeGRUB()
		if err != nil {
			log.Warn("UEFI machines are left to their firmware to find their disks; for GRUB to do it, install grub-common and grub-efi-amd64-bin, and restart", "error", err)
			return nil, fs.ErrNotExist
		}
		return program, nil
	})}
}

// Check returns an error unless the folder has a program to which firmware is sent.
func (p *Programs) Check() error {
	_, err := p.read(biosProgram)
	if err != nil {
		_, err = p.read(uefiProgram)
	}
	return err
}

func (p *Programs) read(name string) ([]byte, error) {
	switch {
	case name == diskProgram:
		return p.grub()
	case slices.Contains(ipxePrograms, name):
		return os.ReadFile(filepath.Join(p.folder, name))
	}
	return nil, fs.ErrNotExist
}

// grubConfig tries the distributions' own loaders first: the one at the standard path may put itself before the network in the boot order.
const grubConfig = `
for loader in debian/grubx64 ubuntu/grubx64 redhat/grubx64 rocky/grubx64 almalinux/grubx64 centos/grubx64 fedora/grubx64 BOOT/BOOTX64; do
	if search --no-floppy --file --set=root /EFI/$loader.efi; then
		chainloader /EFI/$loader.efi
		boot
	fi
done
exit
`

func makeGRUB() ([]byte, error) {
	dir, err := os.MkdirTemp("", "drover-grub")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	config, empty, program := filepath.Join(dir, "grub.cfg"), filepath.Join(dir, "empty"), filepath.Join(dir, diskProgram)
	if err := errors.Join(os.WriteFile(config, []byte(grubConfig), 0o600), os.WriteFile(empty, nil, 0o600)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	const modules = "normal part_gpt part_msdos fat search chain boot minicmd"
	// With its list of file systems, GRUB would print an error for each one that is left out.
	out, err := exec.CommandContext(ctx, "grub-mkstandalone", "--format=x86_64-efi", "--output="+program,
		"--install-modules="+modules, "--modules="+modules, "--locales=", "--fonts=", "--themes=",
		"boot/grub/grub.cfg="+config, "boot/grub/x86_64-efi/fs.lst="+empty).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return os.ReadFile(program)
}
