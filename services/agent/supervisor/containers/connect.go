package containers

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/moby/client"

	"drover/services/docker"
)

// CheckEngine fails unless address is written as an engine's is.
func CheckEngine(address string) error {
	if _, err := docker.Connect(docker.Endpoint{Address: address}); err != nil {
		return fmt.Errorf("%q is not an address such as unix:///run/podman/podman.sock or tcp://host:2376", address)
	}
	return nil
}

// connect returns a client, and the engine's host if that is not this machine.
func connect(address string) (engine *client.Client, remote string, err error) {
	to := docker.Endpoint{Address: cmp.Or(address, strings.TrimSpace(os.Getenv("DOCKER_HOST")))}
	if to.Address == "" {
		if to.Address, err = firstSocket(usualSockets()); err != nil {
			return nil, "", err
		}
	}
	if err := CheckEngine(to.Address); err != nil {
		return nil, "", err
	}
	if u, err := url.Parse(to.Address); err == nil && u.Scheme != "unix" {
		if ip, _ := netip.ParseAddr(u.Hostname()); !ip.IsLoopback() && u.Hostname() != "localhost" {
			remote = u.Hostname()
		}
		if dir := os.Getenv("DOCKER_CERT_PATH"); dir != "" {
			ca, err1 := os.ReadFile(filepath.Join(dir, "ca.pem"))
			certificate, err2 := os.ReadFile(filepath.Join(dir, "cert.pem"))
			key, err3 := os.ReadFile(filepath.Join(dir, "key.pem"))
			if err := errors.Join(err1, err2, err3); err != nil {
				return nil, "", fmt.Errorf("DOCKER_CERT_PATH: %w", err)
			}
			to.CA, to.Certificate = string(ca), string(certificate)+"\n"+string(key)
		}
	}
	engine, err = docker.Connect(to)
	return engine, remote, err
}

// usualSockets has the user's own first, as one who is not root is seldom let into the others.
func usualSockets() (paths []string) {
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" && os.Geteuid() != 0 {
		paths = []string{filepath.Join(dir, "docker.sock"), filepath.Join(dir, "podman", "podman.sock")}
	}
	return append(paths, "/var/run/docker.sock", "/run/podman/podman.sock")
}

func firstSocket(paths []string) (string, error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeSocket != 0 {
			return "unix://" + path, nil
		}
	}
	return "", fmt.Errorf("there is no container engine at %s: start one, or give --supervisor-engine", strings.Join(paths, " or "))
}
