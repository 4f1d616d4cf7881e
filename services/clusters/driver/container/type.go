// Package container is the profile type whose machine is a container on an engine that serves the Docker API.
package container

import (
	"net/url"

	"github.com/moby/moby/client"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/docker"
)

// Name is that of the profile type.
const Name = "drover.container-1.0"

// Type returns the profile type.
func Type() driver.Type {
	const line, text, list, mapping, boolean = models.PropertyLine, models.PropertyText, models.PropertyList, models.PropertyMap, models.PropertyBoolean
	const anew, inPlace = models.ChangeRecreate, models.ChangeInPlace
	return driver.Type{
		ProfileType: models.ProfileType{
			Name: Name, Help: "A container on Docker or podman.", Connection: spec.ConnectDocker, Makes: true, Snapshots: true,
			Properties: []models.Property{
				{Name: "image", Kind: line, Change: anew, Required: true, Help: "The image, as in nginx:1.27."},
				{Name: "pull", Kind: line, Change: inPlace, Choices: []string{"missing", "always", "never"}, Default: spec.StringValue("missing"), Help: "When the image is pulled."},
				{Name: "registry_login", Kind: line, Change: inPlace, Secret: true, Help: "The user:password with which to pull."},
				{Name: "agent", Kind: boolean, Change: anew, Default: spec.BoolValue(true), Help: "Run an agent beside the command."},
				{Name: "command", Kind: list, Item: text, Change: anew, Help: "Replaces the image's command, one argument an item."},
				{Name: "entrypoint", Kind: list, Item: text, Change: anew, Help: "Replaces the image's entrypoint, and drops its command."},
				{Name: "env", Kind: mapping, Item: text, Change: anew, Help: "Environment variables."},
				{Name: "secret_env", Kind: mapping, Item: text, Change: anew, Secret: true, Help: "Environment variables that are stored sealed and never shown."},
				{Name: "user", Kind: line, Change: anew, Help: "Who runs the command, as user or user:group."},
				{Name: "workdir", Kind: line, Change: anew, Help: "The folder in which the command starts."},
				{Name: "network", Kind: line, Change: anew, Help: "The name of a network, or host, or none."},
				{Name: "ports", Kind: list, Item: line, Change: anew, Help: "Ports to publish, as in 80, 8080:80 or 127.0.0.1:53:53/udp."},
				{Name: "volumes", Kind: list, Item: line, Change: anew, Help: "What to mount, as in /cache, data:/data or /srv/www:/www:ro."},
				{Name: "memory", Kind: line, Change: anew, Help: "The most memory that it may use, as in 512m."},
				{Name: "cpus", Kind: line, Change: anew, Help: "The most processors that it may use, as in 1.5."},
				{Name: "labels", Kind: mapping, Item: text, Change: anew, Help: "Labels for the engine and its tools."},
				{Name: "restart", Kind: line, Change: anew, Choices: []string{"no", "on-failure", "always", "unless-stopped"}, Help: "When the engine itself starts it again."},
				{Name: "privileged", Kind: boolean, Change: anew, Help: "Give it every right on the engine's machine."},
			},
			Recoveries: []spec.Recovery{spec.Reboot, spec.Recreate},
			Operations: []models.Operation{
				{Name: "start", Help: "Start the container."},
				{Name: "stop", Help: "Stop the container, and keep its files."},
				{Name: "pause", Help: "Freeze its processes."},
				{Name: "unpause", Help: "Let its processes go on."},
				{Name: "reboot", Help: "Stop the container and start it again.", Parameters: []models.Property{{
					Name: "type", Kind: line, Choices: []string{"SOFT", "HARD"}, Default: spec.StringValue("SOFT"), Help: "SOFT lets the command end by itself, and HARD kills it.",
				}}},
			},
		},
		Check: func(values spec.Values) error {
			p, err := driver.Decode[properties](values)
			if err == nil {
				_, err = p.options()
			}
			return err
		},
		Agent: func(values spec.Values) bool { return values["agent"].Text() != "false" },
		Open:  open,
	}
}

// containers is the driver for one engine.
type containers struct {
	engine *client.Client
	// host is the name or address of the engine's machine.
	host string
}

func open(c spec.Connection) (driver.Driver, error) {
	engine, err := docker.Connect(docker.Endpoint{Address: c.Endpoint, CA: c.CA, Certificate: c.Secret})
	if err != nil {
		return nil, err
	}
	d := &containers{engine: engine, host: "127.0.0.1"}
	if u, err := url.Parse(engine.DaemonHost()); err == nil && u.Scheme == "tcp" && u.Hostname() != "localhost" {
		d.host = u.Hostname()
	}
	return d, nil
}
