package container

import (
	"archive/tar"
	"cmp"
	"context"
	"debug/elf"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path"
	"runtime"
	"slices"
	"time"

	"github.com/moby/moby/client"

	"drover/models/protocol"
	"drover/services/agent"
	"drover/services/clusters/driver"
)

const (
	// agentData is a volume of the container's own, so no image made from the container holds the agent's credential.
	agentData   = "/var/lib/drover-agent"
	agentBinary = agentData + "/drover"
	// ownBinary is the running program, even after an upgrade has replaced its file.
	ownBinary = "/proc/self/exe"
)

// verifyAgent makes sure that this program can run on the engine, whatever the image holds.
func (d *containers) verifyAgent(ctx context.Context) error {
	version, err := d.engine.ServerVersion(ctx, client.ServerVersionOptions{})
	if err != nil {
		return err
	}
	if version.Os != runtime.GOOS || version.Arch != runtime.GOARCH || runtime.GOOS != "linux" {
		return driver.Refuse("the engine runs on %s-%s, and this server has an agent only for %s-%s: set agent to false",
			version.Os, version.Arch, runtime.GOOS, runtime.GOARCH)
	}
	program, err := elf.Open(ownBinary)
	if err != nil {
		return err
	}
	defer program.Close()
	if slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return driver.Refuse("this server's binary needs shared libraries, which an image may lack: build it with CGO_ENABLED=0, or set agent to false")
	}
	return nil
}

// verifyJoin refuses a server's URL that can only lead the agent to its own container.
func verifyJoin(join *driver.Join, p properties) error {
	if join == nil {
		return driver.Refuse("a container with an agent needs a token")
	}
	if u, err := url.Parse(join.ServerURL); err == nil && protocol.OnLoopback(u) && !p.sharesNetwork() {
		return driver.Refuse("the agent cannot reach %s from inside a container: set network to host, or give the connection a server_url that containers can reach", join.ServerURL)
	}
	return nil
}

// invite copies m's invitation into a container, and before it the binary, if that is asked for.
func (d *containers) invite(ctx context.Context, id string, m driver.Machine, withBinary bool) error {
	// A pipe keeps the binary out of memory, however many containers are being made.
	from, to := io.Pipe()
	defer from.Close()
	go func() { to.CloseWithError(pack(to, m, withBinary)) }()
	_, err := d.engine.CopyToContainer(ctx, id, client.CopyToContainerOptions{DestinationPath: agentData, Content: from})
	return err
}

func pack(to io.Writer, m driver.Machine, withBinary bool) error {
	archive := tar.NewWriter(to)
	add := func(name string, mode, size int64) error {
		return archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: size, ModTime: time.Now()})
	}
	if withBinary {
		binary, err := os.Open(ownBinary)
		if err != nil {
			return err
		}
		defer binary.Close()
		info, err := binary.Stat()
		if err != nil {
			return err
		}
		err = add(path.Base(agentBinary), 0o755, info.Size())
		if _, copied := io.Copy(archive, binary); err != nil || copied != nil {
			return cmp.Or(err, copied)
		}
	}
	invitation, err := json.Marshal(agent.Invitation{Server: m.Join.ServerURL, Token: m.Join.Token, NodeID: m.NodeID, Name: m.Name})
	if err != nil {
		return err
	}
	if err := add(agent.InvitationFile, 0o600, int64(len(invitation))); err != nil {
		return err
	}
	_, err = archive.Write(invitation)
	return cmp.Or(err, archive.Close())
}

// Enrol implements driver.Enroller. The agent notices the invitation, and the command runs on.
func (d *containers) Enrol(ctx context.Context, m driver.Machine) error {
	c, err := d.inspect(ctx, m)
	if err != nil {
		return err
	}
	if _, wrapped := unwrap(c.Config.Entrypoint, nil, ""); !wrapped {
		return driver.Refuse("an agent cannot be added to a container that was made without one: adopt it with agent set to false, and then update it to a profile with an agent")
	}
	if err := verifyJoin(m.Join, properties{Network: string(c.HostConfig.NetworkMode)}); err != nil {
		return err
	}
	return d.invite(ctx, c.ID, m, false)
}
