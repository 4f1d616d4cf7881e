// Package systemd installs the agent as a service.
package systemd

import (
	"context"
	"errors"
	"fmt"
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

// Install copies binary into place, writes the unit, and enables and restarts it. It can be repeated.
func (s Service) Install(ctx context.Context, binary string) error {
	program, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	if err := s.write(BinaryPath, program, 0o755); err != nil {
		return err
	}
	if err := s.write(UnitPath, []byte(s.unit()), 0o644); err != nil {
		return err
	}
	steps := [][]string{{"daemon-reload"}, {"enable", Name}, {"restart", Name}}
	if s.Prefix != "" {
		steps = [][]string{{"--root=" + s.Prefix, "enable", Name}}
	}
	for _, args := range steps {
		if out, err := exec.CommandContext(ctx, "systemctl", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("systemctl %s: %w: %s", strings.Join(args, " "), err, strings.TrimSpace(string(out)))
		}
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

// unit does not wait for the network, because the agent enforces offline too.
// Plugins share its cgroup: they outlive the agent, and the agent outlives one that the kernel kills.
func (s Service) unit() string {
	command := []string{BinaryPath, "agent", quote("--data=" + s.DataDir)}
	for _, arg := range s.Args {
		command = append(command, quote(arg))
	}
	return `[Unit]
Description=Drover agent
After=network.target
StartLimitIntervalSec=0

[Service]
ExecStart=` + strings.Join(command, " ") + `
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
