package kubernetes

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/types"

	"drover/models/protocol"
)

const (
	// lookEvery is how often the mirror is asked for new pods and containers while output is followed.
	lookEvery = 250 * time.Millisecond
	// maxLine is how much of a line is read. It is cut again, after its secrets are masked whole.
	maxLine = 8 * protocol.MaxPluginLine
	// lastLines is how many lines of an ended container are asked for, and lastRetry when again if that fails.
	lastLines, lastRetry = 50, time.Minute
)

// Follow reads from every pod at once. One whose node does not answer holds up no other.
func (r *Runtime) Follow(ctx context.Context, id uuid.UUID, line func(protocol.PluginLine)) error {
	var readers sync.WaitGroup
	defer readers.Wait()
	var mu sync.Mutex
	emit := func(l protocol.PluginLine) {
		mu.Lock()
		defer mu.Unlock()
		line(l)
	}
	tails := map[types.UID]*tail{}
	for first := true; ctx.Err() == nil; sleep(ctx, lookEvery) {
		all, err := r.mirrors[pods].of(ctx, id)
		if err != nil {
			continue // Instances reports it, and the readers go on from where they were
		}
		// The pods that are there at the start share the backlog.
		backlog := protocol.PluginBacklog
		if first {
			backlog, first = max(backlog/max(len(all), 1), 1), false
		}
		live := map[types.UID]*tail{}
		for _, pod := range all {
			t := tails[pod.UID]
			if t == nil {
				t = &tail{pod: pod.Name, backlog: backlog, emit: emit}
			}
			if live[pod.UID] = t; t.busy.TryLock() {
				t.resume(ctx, r, pod.plugin(), &readers)
			}
		}
		tails = live
	}
	return nil
}

// tail reads one pod's output, across the restarts of its container.
type tail struct {
	pod     string
	backlog int
	emit    func(protocol.PluginLine)

	// busy is held while it reads, and guards the rest.
	busy sync.Mutex
	// sent is the time of the last line that was passed on.
	sent int64
	// drained is the ended container that was read to its end.
	drained ending
	failed  bool
}

// ending tells one end of a container from the others.
type ending struct {
	pod      string
	restarts int
	at       int64
}

func endingOf(pod string, c containerStatus) ending {
	return ending{pod, c.RestartCount, c.exit().FinishedAt.Unix()}
}

// resume starts a reader if the container may have more to say. It is given busy, and releases it.
func (t *tail) resume(ctx context.Context, r *Runtime, c containerStatus, readers *sync.WaitGroup) {
	running := c.State.Running != nil
	if !running && (c.exit() == nil || endingOf(t.pod, c) == t.drained) {
		t.busy.Unlock()
		return
	}
	readers.Go(func() {
		defer t.busy.Unlock()
		err := t.read(ctx, r.client)
		if err != nil && !t.failed && ctx.Err() == nil {
			r.cfg.Log.Warn("cannot read a pod's output", "pod", t.pod, "error", err)
		}
		if t.failed = err != nil; t.failed {
			sleep(ctx, retryPause)
			return
		}
		if !running {
			t.drained = endingOf(t.pod, c)
		}
		sleep(ctx, watchPause)
	})
}

func (t *tail) read(ctx context.Context, c client) error {
	request := c.log(t.pod).Param("follow", "true").Param("timestamps", "true").Param("tailLines", strconv.Itoa(t.backlog))
	if t.sent != 0 {
		request.Param("sinceTime", time.Unix(0, t.sent).UTC().Format(time.RFC3339))
	}
	stream, err := request.Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	t.backlog = protocol.PluginBacklog
	return t.pass(stream)
}

// pass sends on the lines that are new.
func (t *tail) pass(stream io.Reader) error {
	// What follows the last hyphen is what Kubernetes drew to tell this pod from the others.
	short := t.pod[strings.LastIndex(t.pod, "-")+1:]
	var at int64
	return eachLine(stream, func(line string) {
		stamp, text, _ := strings.Cut(line, " ")
		when, err := time.Parse(time.RFC3339Nano, stamp)
		if err != nil {
			return // the kubelet's own remark, as that the container is gone
		}
		// Lines of one moment are told apart in the same way on each reading.
		if at = max(at+1, when.UnixNano()); at > t.sent {
			t.sent = at
			t.emit(protocol.PluginLine{Copy: short, UnixNano: at, Text: text})
		}
	})
}

// eachLine gives the first maxLine bytes of each line. One that a broken
// stream cut short is dropped, as half a secret cannot be masked.
func eachLine(stream io.Reader, do func(string)) error {
	lines := bufio.NewReader(stream)
	var line []byte
	for {
		piece, err := lines.ReadSlice('\n')
		line = append(line, piece[:min(len(piece), maxLine-len(line))]...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case len(line) > 0:
			do(strings.TrimRight(string(line), "\r\n"))
		}
		if line = line[:0]; err != nil {
			return nil //nolint:nilerr // the end of the stream
		}
	}
}

// lastOutput is what a container printed before it ended. It is fetched once.
type lastOutput struct {
	ending  ending
	text    string
	retryAt time.Time
}

func (l *lastOutput) of(ctx context.Context, c client, pod object) string {
	status := pod.plugin()
	if e := endingOf(pod.Name, status); e != l.ending || !l.retryAt.IsZero() && time.Now().After(l.retryAt) {
		*l = lastOutput{ending: e}
		var err error
		if l.text, err = readLast(ctx, c, pod.Name, status.State.Terminated == nil); err != nil {
			l.text, l.retryAt = "[its output cannot be read: "+err.Error()+"]", time.Now().Add(lastRetry)
		}
	}
	return l.text
}

func readLast(ctx context.Context, c client, pod string, previous bool) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, retryPause)
	defer cancel()
	stream, err := c.log(pod).Param("previous", strconv.FormatBool(previous)).Param("tailLines", strconv.Itoa(lastLines)).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	// Whole lines are kept, and more than is shown: the supervisor masks secrets before it cuts.
	var lines []string
	size := 0
	err = eachLine(stream, func(line string) {
		for lines, size = append(lines, line), size+len(line); size-len(lines[0]) > protocol.MaxLastOutput; lines = lines[1:] {
			size -= len(lines[0])
		}
	})
	return strings.Join(lines, "\n"), err
}
