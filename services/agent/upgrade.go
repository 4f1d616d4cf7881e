package agent

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"time"

	"drover/models/protocol"
	"drover/services/agent/chore"
	"drover/services/agent/upgrade"
)

// downloadAttempts outlast a server's restart.
const downloadAttempts = 12

// handover is why an agent stops in order that a new binary can be tried.
type handover struct{ trial *upgrade.Trial }

func (handover) Error() string { return "the agent is being upgraded" }

// upgrade fetches a binary, and then either stops the agent for its trial or records why not.
func (a *agent) upgrade(ctx context.Context, record chore.Record, c protocol.Chore) error {
	if upgrade.Runs(c.SHA256) {
		return record.Write(protocol.Outcome{Ending: protocol.EndedWell, Message: "it already runs this binary"})
	}
	trial, err := upgrade.Begin(a.dir, c)
	if err != nil {
		return err
	}
	a.postOutcome(protocol.Outcome{ID: c.ID, Message: "is fetching and trying the new binary"})
	for attempt := 1; ; attempt++ {
		if err = a.download(ctx, trial); !worthRetrying(err) || attempt == downloadAttempts || !sleep(ctx, ReconnectDelay(attempt)) {
			break
		}
	}
	switch {
	case cancelled(ctx):
		return trial.End(protocol.EndedStopped, errCancelled.Error())
	case err != nil:
		return trial.End(protocol.EndedBadly, "the new binary could not be fetched, and nothing has changed: "+err.Error())
	}
	a.chores.end(handover{trial})
	return nil
}

func worthRetrying(err error) bool {
	if p, ok := errors.AsType[problem](err); ok {
		return p.passing()
	}
	_, ownDisk := errors.AsType[*fs.PathError](err)
	return err != nil && !ownDisk && !errors.Is(err, upgrade.ErrChecksum)
}

func (a *agent) download(ctx context.Context, trial *upgrade.Trial) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(protocol.SilenceLimit, func() { cancel(errors.New("the download stalled")) })
	defer stall.Stop()
	body, err := withCredential(a, func(id identity, credential string) (io.ReadCloser, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, id.Server+protocol.PathBinary+trial.SHA256, nil)
		if err != nil {
			return nil, err
		}
		req.Header.Set("Authorization", "Bearer "+credential)
		// A transport follows no redirect, which would carry the credential to a place that nobody named.
		resp, err := id.transport().RoundTrip(req)
		if err != nil {
			return nil, err
		}
		if resp.StatusCode != http.StatusOK {
			defer resp.Body.Close()
			return nil, readProblem(resp)
		}
		return resp.Body, nil
	})
	if err != nil {
		return err
	}
	defer body.Close()
	return trial.Receive(flowing{body, stall})
}

// flowing puts a timer off for as long as bytes keep coming.
type flowing struct {
	io.Reader
	stall *time.Timer
}

func (f flowing) Read(p []byte) (int, error) {
	f.stall.Reset(protocol.SilenceLimit)
	return f.Reader.Read(p)
}
