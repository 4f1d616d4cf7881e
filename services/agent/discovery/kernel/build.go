package kernel

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cavaliergopher/cpio"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// drivers begin the paths of the modules for fixed disks and wired networks. USB storage is left out, so no stick is ever written to.
var drivers = []string{
	"ata/", "block/virtio_blk", "block/xen-blkfront", "block/mtip32xx/", "hv/hv_vmbus", "message/fusion/", "mmc/", "nvme/host/nvme.", "pci/controller/",
	"scsi/", "virtio/virtio_pci", "virtio/virtio_mmio",
	"net/ethernet/", "net/hyperv/", "net/mdio/", "net/phy/", "net/virtio_net", "net/vmxnet3/", "net/xen-netfront",
}

// notDisks are SCSI's drivers for discs, tapes and changers.
var notDisks = []string{"sr_mod", "st", "ch", "sg", "scsi_debug"}

// Files are what a machine boots into discovery, but for Drover's own binary.
type Files struct {
	// Version is the kernel's, such as 6.1.0-40-amd64.
	Version        string
	Kernel, Initrd []byte
}

func run(ctx context.Context, dir, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var complaint strings.Builder
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &complaint, append(os.Environ(), "LC_ALL=C")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", program, errors.Join(err, errors.New(strings.TrimSpace(complaint.String()))))
	}
	return string(out), nil
}

// Download fetches Debian's current kernel for an architecture into an empty folder, and returns its path.
func Download(ctx context.Context, arch, dir string) (string, error) {
	meta := "linux-image-" + arch
	out, err := run(ctx, dir, "apt-cache", "depends", meta)
	_, after, found := strings.Cut(out, "Depends: linux-image-")
	if err != nil || !found {
		return "", errors.Join(fmt.Errorf("apt knows no %s: run `apt-get update` on Debian, or give a kernel's package with --deb", meta), err)
	}
	version, _, _ := strings.Cut(after, "\n")
	if _, err := run(ctx, dir, "apt-get", "download", "linux-image-"+version); err != nil {
		return "", err
	}
	debs, _ := fs.Glob(os.DirFS(dir), "*.deb")
	if len(debs) != 1 {
		return "", fmt.Errorf("apt-get left %d packages in %s", len(debs), dir)
	}
	return filepath.Join(dir, debs[0]), nil
}

// Build unpacks a kernel's package, without installing it, and makes the files of it.
func Build(ctx context.Context, deb string) (files Files, err error) {
	dir, err := os.MkdirTemp("", "drover-kernel-")
	if err != nil {
		return files, err
	}
	defer os.RemoveAll(dir)
	if _, err := run(ctx, "", "dpkg-deb", "--extract", "--", deb, dir); err != nil {
		return files, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return files, err
	}
	defer root.Close()
	kernels, _ := fs.Glob(root.FS(), "boot/vmlinuz-*")
	if len(kernels) != 1 {
		return files, fmt.Errorf("%s holds no kernel: it must be a package such as linux-image-6.1.0-40-amd64, which linux-image-amd64 only depends on", deb)
	}
	files.Version = strings.TrimPrefix(kernels[0], "boot/vmlinuz-")
	if files.Kernel, err = root.ReadFile(kernels[0]); err != nil {
		return files, err
	}
	files.Initrd, err = initrd(ctx, root.FS())
	return files, err
}

func initrd(ctx context.Context, tree fs.FS) ([]byte, error) {
	all, paths := Index{}, map[string]string{}
	var wanted []string
	err := fs.WalkDir(tree, ".", func(path string, e fs.DirEntry, err error) error {
		name, ok := strings.CutSuffix(strings.TrimSuffix(filepath.Base(path), ".xz"), ".ko")
		if err != nil || !ok || !e.Type().IsRegular() {
			return errors.Join(err, ctx.Err())
		}
		name = moduleName(name)
		paths[name] = path
		_, driver, isDriver := strings.Cut(path, "/kernel/drivers/")
		if slices.ContainsFunc(drivers, func(prefix string) bool { return strings.HasPrefix(driver, prefix) }) && !slices.Contains(notDisks, name) {
			wanted = append(wanted, name)
		}
		// Drivers ask for checksums and ciphers by alias.
		if !isDriver && strings.Contains(path, "/crypto/") {
			_, all[name], err = readModule(tree, path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(wanted) == 0 {
		return nil, errors.New("the package holds no drivers as .ko or .ko.xz files")
	}

	index, contents := Index{}, map[string][]byte{}
	for ; len(wanted) > 0 && ctx.Err() == nil; wanted = wanted[1:] {
		name := wanted[0]
		if _, done := index[name]; done {
			continue
		}
		code, m, err := readModule(tree, paths[name])
		if err != nil {
			return nil, err
		}
		var needs []string
		for _, need := range m.Needs {
			if paths[moduleName(need)] != "" {
				needs = append(needs, moduleName(need))
			} else {
				needs = append(needs, all.Match(need)...)
			}
		}
		index[name], contents[modulePath(name)] = Module{m.Aliases, needs}, zstd.EncodeTo(nil, code)
		wanted = append(wanted, needs...)
	}
	if contents[IndexPath], err = json.Marshal(index); err != nil || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}

	var archive bytes.Buffer
	w := cpio.NewWriter(&archive)
	err = w.WriteHeader(&cpio.Header{Name: moduleDir[1:], Mode: cpio.TypeDir | 0o755})
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		err = errors.Join(err, w.WriteHeader(&cpio.Header{Name: path[1:], Mode: cpio.TypeReg | 0o644, Size: int64(len(contents[path]))}))
		_, failed := w.Write(contents[path])
		err = errors.Join(err, failed)
	}
	err = errors.Join(err, w.Close())
	return archive.Bytes(), err
}

func moduleName(file string) string { return strings.ReplaceAll(file, "-", "_") }

// readModule returns a module's code and what it says of itself.
func readModule(tree fs.FS, path string) (code []byte, m Module, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	if code, err = fs.ReadFile(tree, path); err != nil {
		return nil, m, err
	}
	if strings.HasSuffix(path, ".xz") {
		r, err := xz.NewReader(bytes.NewReader(code))
		if err != nil {
			return nil, m, err
		}
		if code, err = io.ReadAll(r); err != nil {
			return nil, m, err
		}
	}
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return nil, m, err
	}
	section := file.Section(".modinfo")
	if section == nil {
		return nil, m, errors.New("it is no module")
	}
	info, err := section.Data()
	for field := range strings.SplitSeq(string(info), "\x00") {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "alias":
			m.Aliases = append(m.Aliases, value)
		case "depends":
			m.Needs = append(m.Needs, strings.Fields(strings.ReplaceAll(value, ",", " "))...)
		case "softdep":
			before, _, _ := strings.Cut(value, "post:")
			m.Needs = append(m.Needs, strings.Fields(strings.TrimPrefix(before, "pre:"))...)
		}
	}
	return code, m, err
}
