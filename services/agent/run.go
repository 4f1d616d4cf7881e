package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/resources"
)

// stopPatience is how long a stopping agent lets a run go on. systemd waits 90 seconds for it.
const stopPatience = time.Minute

// run runs t once, reports it and sets its timers.
func (e *engine) run(ctx context.Context, t *task) protocol.Report {
	defer e.enterRun()()
	began := time.Now()
	mode, _ := e.mode(t)
	mode, held, opens := t.window(mode, began)
	if e.nodePaused() {
		mode, held = protocol.Monitor, protocol.HeldByPause
	}
	at, timed := t.timer(began)
	timed = timed && !at.After(began)
	stirred := t.stirred
	t.asked, t.blocked, t.stirred = false, "", map[string]bool{}

	ctx, cancel := linger(ctx)
	defer cancel()
	results, err := e.execute(ctx, t, mode)
	report := t.report(mode, began, results, err)
	report.Message, report.Held = e.mask.Apply(report.Message), e.held(results, held)
	t.held, report.Clash = report.Held == protocol.HeldByPause, t.blocked

	settled := outcomeOf(report)
	news := settled != t.settled || count(results, protocol.ResultRepaired) > 0
	noted := e.damp(t, stirred, began, news)
	report.Restless, t.calm = t.findRestless(time.Now())
	news, t.restless = news || !slices.Equal(report.Restless, t.restless), report.Restless
	// One that a pause covers must run once more after it, to say that it is no longer held.
	applied := mode == protocol.Apply && report.Status == protocol.Compliant && !t.held
	if _, runs := decide(t.config.Mode, applied || e.ledger.applied(t.section), e.id.Observe); runs {
		report.NextMS, report.PeriodMS = t.outlook(e.id.NodeID.String(), began, time.Now())
	}
	queued := true
	if timed || news {
		if queued = e.record(t, report, news); queued {
			t.settled = settled
		}
	}
	// The report is on disk before the mark, so a crash between them repeats the
	// apply rather than leaving an ApplyOnly configuration silent for ever.
	succeeded := queued && (report.Status == protocol.Compliant || report.Status == protocol.NotCompliant && t.held)
	if applied && queued {
		e.ledger.markApplied(t.section)
	}
	e.saveLedger()

	now := time.Now()
	switch {
	// A run whose report found no room on the disk is repeated in any mode, or the server would not hear until the next.
	case succeeded || queued && (mode != protocol.Apply || t.fault != nil):
		t.failures, t.retry = 0, time.Time{}
	case timed || t.retry.IsZero():
		t.failures++
		t.retry = now.Add(retryDelay(t.failures))
	}
	if timed {
		t.plan(e.id.NodeID.String(), now)
	}
	t.next = earlier(t.next, opens)
	for _, d := range noted {
		// A change that Validate takes back stirs its own path, and would be tried again without end.
		if d.idles > 1 && t.retry.After(d.until) {
			d.until = t.retry
		}
	}
	if _, runs := e.mode(t); !runs {
		e.rewatch()
	}
	if timed || news {
		e.publish()
		e.outputs.raise()
	}
	return report
}

// linger returns a context that outlasts ctx by stopPatience, so that a run that has
// begun is finished and reported. Until then, each state's own timeout bounds it.
func linger(ctx context.Context) (context.Context, func()) {
	lingering, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	release := context.AfterFunc(ctx, func() {
		if sleep(lingering, stopPatience) {
			cancel(errors.New("the agent is stopping"))
		}
	})
	return lingering, func() { release(); cancel(nil) }
}

// prepare returns the resources of a definition on this node, and the host to run them on.
func (e *engine) prepare(d *definition) ([]resources.Resource, *resources.Host, error) {
	if d.fault != nil {
		return nil, nil, d.fault
	}
	if e.scope.fault != "" {
		return nil, nil, errors.New(e.scope.fault)
	}
	// Any configuration may come upon the secrets of another.
	for _, t := range e.tasks {
		t.conceal(&e.mask)
	}
	d.conceal(&e.mask)
	list, err := d.resolve(e.scope)
	if err != nil {
		return nil, nil, err
	}
	host, err := resources.NewHost(e.root)
	if err != nil {
		return nil, nil, err
	}
	host.StateDir, host.Observe, host.Mask = filepath.Join(e.dir, stateDir), e.id.Observe, &e.mask
	host.Owner, host.Foreign = d.config.ID.String(), e.ledger.foreign(d.section.Name)
	host.Paused = e.pauses.paths
	return list, host, nil
}

// execute resolves t, claims and watches its paths, and runs its resources.
func (e *engine) execute(ctx context.Context, t *task, mode protocol.RunMode) (results []protocol.ResourceResult, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			e.log.Error("a run crashed", "configuration", t.name(), "cause", e.mask.Apply(fmt.Sprint(cause)), "stack", string(debug.Stack()))
			results, err = nil, errors.New("the run crashed: see the agent's log")
		}
	}()
	list, host, err := e.prepare(&t.definition)
	if err != nil {
		return nil, err
	}
	host.Traceless = t.preview
	if mode == protocol.Apply {
		host.Sink = func(resource, line string) { e.printed.add(t.section.Name, resource, line) }
	}

	var located []resources.Claim
	var watched []string
	locate, done := host.Locator()
	for _, resource := range list {
		for _, claim := range resource.Claims() {
			if path := claim.Path; path != "" {
				claim.Path = locate(path)
				// Where a link leads to the path, the link is watched too.
				watched = append(watched, claim.Path, filepath.Join(e.root, path))
			}
			located = append(located, claim)
		}
	}
	done()
	if clash := e.claim(t, located); clash != nil {
		t.blocked, watched = e.nameOf(clash.owner), nil
		err = fmt.Errorf("%s is already managed on this node by the configuration %s", describeClaim(list, clash.index), t.blocked)
	}
	// Watching comes first, so that a change during the run sets off another.
	if !t.preview && t.watch(watched) {
		e.rewatch()
	}
	if err != nil {
		return nil, err
	}
	found := e.collect(host)
	results = host.Run(ctx, list, mode)
	if !t.preview {
		e.restock(t, found, protocol.StatusOf(results) == protocol.Failed)
	}
	t.differing = e.differing(host, list, results)
	return results, nil
}

// describeClaim words the claim at an index among all those of list.
func describeClaim(list []resources.Resource, index int) string {
	for _, resource := range list {
		claims := resource.Claims()
		if index < len(claims) {
			return resource.Describe(claims[index])
		}
		index -= len(claims)
	}
	return ""
}

// claim takes claims for t if it writes, and gives up any that it had if it does not.
func (e *engine) claim(t *task, claims []resources.Claim) *conflict {
	if !writes(t.config.Mode, e.id.Observe) {
		claims = nil
	}
	if t.preview {
		return e.ledger.rival(t.section.Name, claims)
	}
	clash, freed := e.ledger.claim(t.section.Name, claims)
	if freed {
		e.unblock()
	}
	return clash
}

func (e *engine) nameOf(section string) string {
	for _, t := range e.tasks {
		if t.section.Name == section {
			return t.name()
		}
	}
	return section
}

// record queues and logs a report, and says whether it is safe on disk.
func (e *engine) record(t *task, r protocol.Report, news bool) bool {
	t.last = &Result{
		Time: r.Time.Round(time.Second), Revision: r.Revision, Mode: r.Mode, Status: r.Status, Message: r.Message,
		Repaired: count(r.Resources, protocol.ResultRepaired), Drifted: count(r.Resources, protocol.ResultDrifted),
		Held: r.Held, Restless: r.Restless,
	}
	if news {
		e.log.Info("ran", "configuration", t.name(), "revision", r.Revision, "mode", r.Mode, "result", t.last.String())
	}
	if r.ConfigurationID == uuid.Nil {
		return true // too damaged to be named to the server, which will send it again
	}
	err := e.queue.Add(r, news)
	if err != nil {
		e.log.Error("cannot queue a report", "configuration", t.name(), "error", err)
	}
	return err == nil
}

// report describes a run of t. err is why it did not reach its resources.
func (t *task) report(mode protocol.RunMode, began time.Time, results []protocol.ResourceResult, err error) protocol.Report {
	r := protocol.Report{
		ConfigurationID: t.config.ID, Revision: t.config.Revision, Serial: t.section.Serial,
		Time: began.UTC(), DurationMS: time.Since(began).Milliseconds(),
		Mode: mode, Status: protocol.StatusOf(results), Resources: results,
	}
	if i := slices.IndexFunc(results, func(r protocol.ResourceResult) bool { return r.Result == protocol.ResultFailed }); i >= 0 {
		err = fmt.Errorf("%s: %s", results[i].Name, results[i].Message)
	}
	if err != nil {
		r.Status, r.Message = protocol.Failed, strings.ReplaceAll(err.Error(), "\n", "; ")
	}
	return r
}

// outcome is a digest of how a run left the machine.
type outcome [sha256.Size]byte

// outcomeOf leaves out what was repaired, so the check that the agent's own write sets off has the same outcome.
func outcomeOf(r protocol.Report) outcome {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%s %s %q", r.Status, r.Held, protocol.Steady(r.Message))
	for _, res := range r.Resources {
		if res.Result == protocol.ResultDrifted || res.Result == protocol.ResultFailed {
			_, _ = fmt.Fprintf(sum, "%q %s %q %q", res.Name, res.Result, res.Diff, protocol.Steady(res.Message))
		}
	}
	return outcome(sum.Sum(nil))
}

func count(results []protocol.ResourceResult, result protocol.Result) int {
	n := 0
	for _, r := range results {
		if r.Result == result {
			n++
		}
	}
	return n
}
