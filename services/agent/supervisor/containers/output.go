package containers

import (
	"bytes"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"

	"drover/models/protocol"
	"drover/services/agent/supervisor/copies"
	"drover/services/docker"
)

// Output always reads the log, which is bounded, from its start. Podman gives times in whole seconds, so
// only counting tells a line from its neighbours; and it garbles long lines when it is asked for the last few.
func (b *backend) Output(ctx context.Context, id uuid.UUID, name copies.Name, last int, follow bool, line func(protocol.PluginLine)) error {
	if follow {
		return b.readLog(ctx, id, name, true, line)
	}
	var lines []protocol.PluginLine
	err := b.readLog(ctx, id, name, false, func(l protocol.PluginLine) { lines = append(lines[max(0, len(lines)+1-last):], l) })
	for _, l := range lines {
		line(l)
	}
	return err
}

func (b *backend) readLog(ctx context.Context, id uuid.UUID, name copies.Name, follow bool, line func(protocol.PluginLine)) error {
	found, err := b.engine.ContainerInspect(ctx, b.containerName(id, name), client.ContainerInspectOptions{})
	if docker.NoContainer(err) {
		return nil
	} else if err != nil {
		return err
	}
	frames, err := b.engine.ContainerLogs(ctx, found.Container.ID, client.ContainerLogsOptions{ShowStdout: true, ShowStderr: true, Timestamps: true, Follow: follow})
	if err != nil {
		return err
	}
	defer frames.Close()
	// Its lines then come after those of the copy before it, even within one second.
	at, _ := time.Parse(time.RFC3339Nano, found.Container.Created)
	pass := func(stamp time.Time, text string) {
		if at = at.Add(1); stamp.After(at) {
			at = stamp
		}
		line(protocol.PluginLine{Copy: name.String(), UnixNano: at.UnixNano(), Text: text})
	}
	stdout, stderr := &joiner{line: pass}, &joiner{line: pass}
	if _, err := stdcopy.StdCopy(stdout, stderr, frames); err != nil {
		return err
	}
	// A running copy may yet finish its line, and half a secret would not be masked.
	if !found.Container.State.Running {
		stdout.flush()
		stderr.flush()
	}
	return nil
}

// joiner makes lines of one stream's frames. Each frame starts with a time, also if it only continues a line.
type joiner struct {
	line  func(time.Time, string)
	stamp time.Time
	text  []byte
}

func (j *joiner) Write(frame []byte) (int, error) {
	first, rest, _ := bytes.Cut(frame, []byte(" "))
	if stamp, err := time.Parse(time.RFC3339Nano, string(first)); err == nil {
		j.stamp = stamp
	} else {
		rest = frame
	}
	for part := range bytes.Lines(rest) {
		j.text = append(j.text, part[:min(len(part), copies.LongestLine-len(j.text))]...)
		if part[len(part)-1] == '\n' {
			j.flush()
		}
	}
	return len(frame), nil
}

func (j *joiner) flush() {
	if len(j.text) > 0 {
		j.line(j.stamp, strings.TrimRight(string(j.text), "\r\n"))
		j.text = j.text[:0]
	}
}
