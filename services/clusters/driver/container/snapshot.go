package container

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/docker"
)

// snapshotRepository is on no registry, and is Drover's own, so a snapshot never replaces someone's image.
const snapshotRepository = "localhost/drover-snapshot"

var notInTag = regexp.MustCompile(`^[.-]|[^\w.-]+`)

// Snapshot implements driver.Driver. The image has neither Drover's wrapper and labels nor the values of secret variables.
func (d *containers) Snapshot(ctx context.Context, m driver.Machine, name string) (spec.Values, error) {
	c, err := d.inspect(ctx, m)
	if err != nil {
		return nil, err
	}
	p, _, err := d.read(ctx, c)
	if err != nil {
		return nil, err
	}
	var changes []string
	for _, name := range slices.Concat(slices.Collect(maps.Keys(p.SecretEnv)), m.Properties["secret_env"].Fields().Names()) {
		if !variableName.MatchString(name) {
			return nil, driver.Refuse("the variable %s cannot be kept out of an image", spec.Quote(name))
		}
		changes = append(changes, fmt.Sprintf(`ENV %s=""`, name))
	}
	for _, label := range []string{labelKey, labelNode, labelName, labelSecrets} {
		if c.Config.Labels[label] != "" {
			changes = append(changes, fmt.Sprintf(`LABEL %s=""`, label))
		}
	}
	if run, wrapped := unwrap(c.Config.Entrypoint, c.Config.Cmd, ""); wrapped {
		changes = append(changes, "ENTRYPOINT "+jsonList(run.entrypoint), "CMD "+jsonList(run.command), "USER "+cmp.Or(run.user, "0"))
	}
	reference := snapshotRepository + ":" + tagFor(name)
	// Podman wants a Config, and Docker fills an empty one from the container.
	if _, err := d.engine.ContainerCommit(ctx, c.ID, client.ContainerCommitOptions{Reference: reference, Changes: changes, Config: &container.Config{}}); err != nil {
		return nil, err
	}
	return spec.Values{"image": spec.StringValue(reference), "pull": spec.StringValue(string(docker.PullNever))}, nil
}

func jsonList(items []string) string {
	text, _ := json.Marshal(append([]string{}, items...)) // strings always encode
	return string(text)
}

// tagFor keeps names apart that differ only in what a tag cannot hold.
func tagFor(name string) string {
	tag := notInTag.ReplaceAllString(name, "_")
	if tag == name && tag != "" && len(tag) <= 128 {
		return tag
	}
	return fmt.Sprintf("%.100s_%.4x", tag, sha256.Sum256([]byte(name)))
}
