package containers

import (
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"

	"drover/models/protocol"
	"drover/services/agent/supervisor/copies"
	"drover/services/docker"
)

func (b *backend) Output(ctx context.Context, id uuid.UUID, name copies.Name, last int, follow bool, line func(protocol.PluginLine)) error {
	frames, err := b.engine.ContainerLogs(ctx, b.containerName(id, name), client.ContainerLogsOptions{
		ShowStdout: true, ShowStderr: true, Timestamps: true, Tail: strconv.Itoa(last), Follow: follow,
	})
	if docker.NoContainer(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer frames.Close()
	text, unframed := io.Pipe()
	defer text.Close()
	go func() {
		_, err := stdcopy.StdCopy(unframed, unframed, frames)
		_ = unframed.CloseWithError(err)
	}()
	var at int64
	return copies.Lines(text, func(stamped string, _ bool) {
		// Lines that were printed together share a time.
		at++
		stamp, rest, _ := strings.Cut(stamped, " ")
		if parsed, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
			at, stamped = max(at, parsed.UnixNano()), rest
		}
		line(protocol.PluginLine{Copy: name.String(), UnixNano: at, Text: stamped})
	})
}
