//go:build long

package e2e

import (
	"testing"

	"github.com/moby/moby/client"

	"drover/services/agent/supervisor/demoplugin"
	"drover/services/docker/dockertest"
)

func TestAPluginIsKeptAsAContainer(t *testing.T) {
	t.Parallel()
	s, engine := startServer(t), dockertest.Start(t)
	engine.Load(dockertest.Image{Name: demoImage, Entrypoint: []string{"/bin/drover"}, Files: map[string][]byte{"/bin/drover": []byte(readFile(t, binary))}})
	a := s.startPluginHost("host-1", "--supervisor", "docker", "--supervisor-label", "zone=eu", "--supervisor-engine", engine.Endpoint, "--supervisor-network", "host")
	running := func() []string {
		list, err := engine.Client.ContainerList(t.Context(), client.ContainerListOptions{})
		if err != nil {
			t.Fatal(err)
		}
		var ids []string
		for _, c := range list.Items {
			ids = append(ids, c.ID)
		}
		return ids
	}
	keepPlugin(t, s, a, func() int { return len(running()) }, func(demoplugin.Answer) error {
		_, err := engine.Client.ContainerKill(t.Context(), running()[0], client.ContainerKillOptions{Signal: "KILL"})
		return err
	})
	eventually(t, "the containers are removed", func() error { return holds(len(engine.Containers()) == 0) })
}
