// Package systemd installs the agent as a service.
package systemd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"drover/services/agent/durable"
)

// Where the service lives on the machine that runs it.
const (
	Name       = "drover-agent.service"
	BinaryPath = "/usr/local/bin/drover"
	UnitPath   = "/etc/systemd/system/" + Name
)

// Where the .deb and the .rpm put theirs, and where Install then adds the agent's flags.
const (
	packagedBinary = "/usr/bin/drover"
	packagedUnit   = "/usr/lib/systemd/system/" + Name
	dropInPath     = UnitPath + ".d/install.conf"
)

// RunsFromPackage reports whether this process runs the package's binary, which only the package manager may replace.
func RunsFromPackage() bool {
	self, err := os.Executable()
	return err == nil && self == packagedBinary && Service{}.packaged()
}

// Service is the agent's unit.
type Service struct {
	// Prefix, if set, is the root of an image: the service is enabled there and not started.
	Prefix string
	// DataDir is the agent's data folder as the running service sees it.
	DataDir string
	// Args follow the binary on the command line.
	Args []string
}

// Check says why Install cannot work here, so that nothing is enrolled in vain.
func (s Service) Check() error {
	if _, err := exec.LookPath("systemctl"); err != nil {
		return errors.New("systemctl is not installed: have this machine's service manager run `drover agent`")
	}
	if s.Prefix != "" {
		return nil
	}
	if os.Geteuid() != 0 {
		return errors.New("installing a service needs root: run this with sudo")
	}
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return errors.New("systemd is not running: run `drover agent` directly, or give --prefix to build an image")
	}
	return nil
}

// Install puts the service in place, and enables and restarts it. It can be repeated.
func (s Service) Install(ctx context.Context, binary string) error {
	if err := s.place(binary); err != nil {
		return err
	}
	// Enabling alone would keep a link to a unit that has moved.
	steps := [][]string{{"daemon-reload"}, {"reenable", Name}, {"restart", Name}}
	if s.Prefix != "" {
		steps = [][]string{{"--root=" + s.Prefix, "reenable", Name}}
	}
	for _, args := range steps {
		if out, err := exec.CommandContext(ctx, "systemctl", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("systemctl %s: %w: %s", strings.Join(args, " "), err, strings.TrimSpace(string(out)))
		}
	}
	return nil
}

// place copies binary and writes a unit. Where the package is installed it uses the package's,
// since a copy would hide that binary and miss its upgrades.
func (s Service) place(binary string) error {
	if s.packaged() {
		if err := s.write(dropInPath, []byte("[Service]\nExecStart=\nExecStart="+s.command(packagedBinary)+"\n"), 0o644); err != nil {
			return err
		}
		return s.remove(UnitPath)
	}
	program, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	if err := s.write(BinaryPath, program, 0o755); err != nil {
		return err
	}
	return s.write(UnitPath, []byte(s.unit(BinaryPath)), 0o644)
}

func (s Service) packaged() bool {
	_, err := os.Stat(filepath.Join(s.Prefix, packagedUnit))
	return err == nil
}

func (s Service) remove(path string) error {
	if err := os.Remove(filepath.Join(s.Prefix, path)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s Service) write(path string, data []byte, mode os.FileMode) error {
	path = filepath.Join(s.Prefix, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return durable.Write(path, data, mode)
}

func (s Service) command(binary string) string {
	command := []string{binary, "agent", quote("--data=" + s.DataDir)}
	for _, arg := range s.Args {
		command = append(command, quote(arg))
	}
	return strings.Join(command, " ")
}

// unit does not wait for the network, because the agent enforces offline too.
// Plugins share its cgroup: they outlive the agent, and the agent outlives one that the kernel kills.
func (s Service) unit(binary string) string {
	return `[Unit]
Description=Drover agent
After=network.target
StartLimitIntervalSec=0

[Service]
EnvironmentFile=-/etc/drover/agent.env
ExecStart=` + s.command(binary) + `
Restart=always
RestartSec=5
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=multi-user.target
`
}

// quote makes arg one word of a command line, with no specifier or variable in it.
func quote(arg string) string {
	var b strings.Builder
	for _, c := range []byte(arg) {
		switch {
		case c == '%' || c == '$':
			b.Write([]byte{c, c})
		case c == '"' || c == '\\':
			b.Write([]byte{'\\', c})
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\x%02x`, c)
		default:
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}
