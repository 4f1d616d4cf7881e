package resources

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"drover/models/spec"
)

const (
	// serviceProbation is how long a unit must stay up. systemd calls a simple service started before it has read its settings.
	serviceProbation = 500 * time.Millisecond
	journalLines     = 20
)

var serviceType = Type{
	Name:    "Service",
	Summary: "A systemd unit.",
	Properties: []Property{
		{Name: "Name", Kind: KindLine, Required: true, valid: checkUnitName,
			Help: "The unit. Without a suffix such as `.timer`, it is a `.service`."},
		{Name: "Ensure", Kind: KindChoice, Choices: []string{"Running", "Stopped"},
			Help: "Unset, it is left as it is."},
		{Name: "Enabled", Kind: KindBool,
			Help: "Whether it starts at boot. Unset, it is left as it is."},
		{Name: "Masked", Kind: KindBool,
			Help: "Whether nothing can start it. Unset, a mask is kept and obeyed."},
		{Name: "OnNotify", Kind: KindChoice, Default: "Restart", Choices: []string{"Restart", "Reload"},
			Help: "What a notification does. A unit that cannot reload is restarted."},
	},
	Reacts: true,
	check:  checkService,
	build:  buildService,
}

var (
	// unitName has no pattern and no path, which systemctl would take for other units.
	unitName     = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9:_.@\\-]*$`)
	unitSuffixes = []string{".service", ".socket", ".timer", ".path", ".target", ".mount", ".automount", ".swap", ".slice"}
)

func checkUnitName(text string) error {
	if !unitName.MatchString(text) || len(text) > 247 {
		return fmt.Errorf("%s is not the name of one unit", spec.Quote(text))
	}
	return nil
}

func checkService(p properties, errs *spec.Errors) {
	if p.flag("Masked") && (p.text["Ensure"] == "Running" || p.flag("Enabled")) {
		errs.Add(propertyPath("Masked"), "a masked unit can be neither Running nor Enabled")
	}
}

func buildService(p properties) planner {
	s := &service{unit: p.text["Name"], enabled: p.choice("Enabled"), masked: p.choice("Masked"), reloads: p.text["OnNotify"] == "Reload"}
	if !slices.Contains(unitSuffixes, path.Ext(s.unit)) {
		s.unit += ".service"
	}
	if p.has("Ensure") {
		s.running = wishFor(p.text["Ensure"] == "Running")
	}
	return s
}

// service is what one unit should be doing.
type service struct {
	unit                     string
	running, enabled, masked wish
	reloads                  bool
}

func (s *service) Name() string { return "service " + strings.TrimSuffix(s.unit, ".service") }

// Claims is empty for a state that only receives notifications, so that several configurations may have one.
func (s *service) Claims() []Claim {
	if s.running == indifferent && s.enabled == indifferent && s.masked == indifferent {
		return nil
	}
	return []Claim{holds("unit", s.unit)}
}

// unitStatus is what systemd says of a unit.
type unitStatus struct {
	// id is its own name, where it was asked for by an alias.
	id                        string
	load, active, sub, result string
	// file is what is-enabled says.
	file             string
	stale, canReload bool
	// oneShot says that it does its work and ends.
	oneShot bool
	pid     int
}

func (u unitStatus) running() bool { return u.active == "active" || u.active == "reloading" }
func (u unitStatus) stopped() bool { return u.active == "inactive" || u.active == "failed" }
func (u unitStatus) masked() bool  { return u.load == "masked" || u.file == "masked" }

func systemctl(args ...string) program {
	return command(append([]string{"systemctl", "--no-pager", "--no-ask-password"}, args...)...)
}

func (s *service) status(r *run) (unitStatus, error) {
	if err := cmp.Or(r.wholeMachine("a service"), r.unconfined()); err != nil {
		return unitStatus{}, err
	}
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return unitStatus{}, errors.New("this machine is not run by systemd")
	}
	text, err := r.ask(systemctl("show", "--property=Id,LoadState,ActiveState,SubState,Result,NeedDaemonReload,CanReload,Type,RemainAfterExit,MainPID", "--", s.unit))
	if err != nil {
		return unitStatus{}, err
	}
	u := parseUnitStatus(text)
	if s.enabled != indifferent || s.masked != indifferent {
		// Unlike show, this reads the links on disk, and knows of init scripts.
		text, err = r.ask(systemctl("is-enabled", "--", u.id))
		u.file = strings.TrimSpace(text)
	}
	return u, tolerate(err)
}

func parseUnitStatus(text string) unitStatus {
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		fields[name] = value
	}
	pid, _ := strconv.Atoi(fields["MainPID"]) // only a service has one
	return unitStatus{
		id: fields["Id"], load: fields["LoadState"], active: fields["ActiveState"], sub: fields["SubState"], result: fields["Result"],
		stale: fields["NeedDaemonReload"] == "yes", canReload: fields["CanReload"] == "yes",
		oneShot: fields["Type"] == "oneshot" && fields["RemainAfterExit"] == "no", pid: pid,
	}
}

// unitStep is one verb of systemctl, and what it changes.
type unitStep struct{ verb, what, from, to string }

// steps lists what would put u right, in order. After daemon-reload or unmask, the rest is a guess.
func (s *service) steps(u unitStatus) ([]unitStep, error) {
	var steps []unitStep
	if u.stale {
		steps = append(steps, unitStep{"daemon-reload", "unit files", "changed", "loaded"})
	}
	if u.masked() && s.masked == wishNo {
		steps = append(steps, unitStep{"unmask", "mask", "masked", "unmasked"})
	}
	switch needed := s.running == wishYes || s.enabled == wishYes; {
	case !needed || len(steps) > 0:
	case u.masked():
		return nil, fmt.Errorf("%s is masked: set Masked to false to let Drover use it", s.unit)
	case u.load == "not-found":
		return nil, unmet(fmt.Errorf("there is no unit %s", s.unit))
	case u.oneShot && s.running == wishYes:
		return nil, fmt.Errorf("%s runs once and ends, so it cannot be kept Running: give it RemainAfterExit=yes, or leave Ensure out", s.unit)
	}

	// A static or indirect unit has no say in whether it starts at boot.
	switch {
	case s.enabled == wishYes && slices.Contains([]string{"disabled", "enabled-runtime", "linked", "masked"}, u.file):
		steps = append(steps, unitStep{"enable", "at boot", u.file, "enabled"})
	case s.enabled == wishNo && u.file == "enabled":
		steps = append(steps, unitStep{"disable", "at boot", u.file, "disabled"})
	}
	switch {
	case s.running == wishYes && !u.running():
		steps = append(steps, unitStep{"start", "state", u.active, "running"})
	case s.running == wishNo && !u.stopped():
		steps = append(steps, unitStep{"stop", "state", u.active, "stopped"})
	}
	if s.masked == wishYes && u.file != "masked" {
		steps = append(steps, unitStep{"mask", "mask", "unmasked", "masked"})
	}
	return steps, nil
}

func (s *service) plan(r *run) (*change, error) {
	u, err := s.status(r)
	if err != nil {
		return nil, err
	}
	steps, err := s.steps(u)
	if len(steps) == 0 {
		return nil, err
	}
	var rep report
	for _, step := range steps {
		rep.altered(step.what, step.from, step.to)
	}
	c := rep.change(func() error { return s.take(r, u, steps) })
	// A unit that is already on its way up may have read its settings before they changed.
	c.answers = s.running == wishYes && u.stopped()
	return c, nil
}

// take carries out steps, and plans again after each that changes what systemd knows.
func (s *service) take(r *run, u unitStatus, steps []unitStep) (err error) {
	done := map[string]bool{}
	for len(steps) > 0 {
		verb := steps[0].verb
		if steps = steps[1:]; done[verb] {
			continue
		}
		done[verb] = true
		if err := s.do(r, u, verb); err != nil {
			return err
		}
		if verb == "daemon-reload" || verb == "unmask" {
			if u, err = s.status(r); err != nil {
				return err
			}
			if steps, err = s.steps(u); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *service) react(r *run) (*change, error) {
	u, err := s.status(r)
	if err != nil || s.running == wishNo || u.masked() || s.running == indifferent && u.stopped() {
		return nil, err
	}
	verb, message := "restart", "restarted"
	if s.reloads && u.canReload && u.running() {
		verb, message = "reload", "reloaded"
	}
	if !r.apply {
		message = "would be " + message
	}
	return &change{message: message, unverified: true, commit: func() error {
		if u.stale {
			if err := s.do(r, u, "daemon-reload"); err != nil {
				return err
			}
		}
		return s.do(r, u, verb)
	}}, nil
}

func (s *service) do(r *run, u unitStatus, verb string) error {
	own := u.pid == os.Getpid()
	switch {
	case verb == "daemon-reload":
		return r.exec(systemctl(verb))
	case verb == "stop" && own:
		return errors.New("this is Drover's own service, which it does not stop")
	case verb == "restart" && own:
		// Killed now, it would find the notification still waiting, and restart for ever.
		return r.exec(command("systemd-run", "--on-active=10s", "--timer-property=AccuracySec=1s", "--collect", "systemctl", "restart", "--", u.id))
	case verb != "start" && verb != "restart" && verb != "reload":
		return r.exec(systemctl(verb, "--", u.id))
	}

	// A unit that has failed too often refuses to start, even with its settings mended.
	if _, err := r.ask(systemctl("reset-failed", "--", u.id)); tolerate(err) != nil {
		return err
	}
	err := r.exec(systemctl(verb, "--", u.id))
	if err == nil && !u.oneShot {
		err = s.watchProbation(r)
	}
	if err == nil {
		return nil
	}
	s.showJournal(r, u.id)
	if _, ended := exited(err); ended {
		err = errors.New("its journal is in the output") // systemctl only says where to look
	}
	return fmt.Errorf("%s did not %s: %w", s.unit, verb, err)
}

func (s *service) watchProbation(r *run) error {
	if err := r.rest(serviceProbation); err != nil {
		return err
	}
	u, err := s.status(r)
	if err == nil && !u.running() {
		err = fmt.Errorf("it is %s (%s, %s)", u.active, u.sub, u.result)
	}
	return err
}

// showJournal has time of its own, because a unit that hangs has used up the state's.
func (s *service) showJournal(r *run, unit string) {
	_ = r.within(r.at, 10*time.Second, func() error { // the unit's failure is what matters
		_, _ = r.ask(command("journalctl", "--sync"))
		return r.exec(command("journalctl", "--no-pager", "--quiet", "--lines="+strconv.Itoa(journalLines), "--unit="+unit))
	})
}
