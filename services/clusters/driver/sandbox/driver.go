package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"drover/models/spec"
	"drover/services/agent"
	"drover/services/clusters/driver"
)

// Verify implements driver.Driver.
func (s *Sandboxes) Verify(_ context.Context, m driver.Machine) error {
	return s.locked(func() error {
		_, err := s.verify(m)
		return err
	})
}

func (s *Sandboxes) verify(m driver.Machine) (properties, error) {
	p, err := driver.Decode[properties](m.Properties)
	if err != nil || p.Snapshot == "" {
		return p, err
	}
	if err := checkSnapshotName(p.Snapshot); err != nil {
		return p, err
	}
	if _, err = os.Stat(s.path(snapshotsDir, p.Snapshot)); errors.Is(err, fs.ErrNotExist) {
		err = driver.Refuse("there is no snapshot %s in %s", spec.Quote(p.Snapshot), s.path(snapshotsDir))
	}
	return p, err
}

// Create implements driver.Driver.
func (s *Sandboxes) Create(ctx context.Context, m driver.Machine) (string, error) {
	var id string
	// resume goes on with a sandbox that exists.
	resume := func() (err error) {
		if id, err = s.idFor(m); err != nil {
			return err
		}
		r, err := s.look(id)
		if err != nil {
			return err
		}
		if a := s.agents[id]; a != nil && a.hasEnded() { // perhaps for a token that has expired
			if err := s.invite(s.path(id), m); err != nil {
				return err
			}
			s.stop(id)
		}
		return s.turn(id, r, true)
	}
	err := s.locked(resume)
	if errors.Is(err, errGone) {
		err = s.make(ctx, m, func(built string) error {
			if err := resume(); !errors.Is(err, errGone) {
				return err // another call was quicker
			}
			return s.replace(id, built, m.Name)
		})
	}
	if err != nil {
		return "", err
	}
	return id, nil
}

// Rebuild implements driver.Driver. It needs no folder to be there, since an earlier try may have removed it.
func (s *Sandboxes) Rebuild(ctx context.Context, m driver.Machine) error {
	if err := s.locked(func() error { return s.owns(m.ID) }); err != nil {
		return err
	}
	return s.make(ctx, m, func(built string) error { return s.replace(m.ID, built, m.Name) })
}

// make builds m's folder aside, and hands it to finish under the lock.
func (s *Sandboxes) make(ctx context.Context, m driver.Machine, finish func(built string) error) error {
	built, err := s.scratch()
	if err != nil {
		return err
	}
	if err = s.build(ctx, built, m); err == nil {
		err = s.locked(func() error { return finish(built) })
	}
	return errors.Join(err, removeTree(built))
}

func (s *Sandboxes) replace(id, built, name string) error {
	if err := s.destroy(id); err != nil {
		return err
	}
	if err := place(built, s.path(id)); err != nil {
		return err
	}
	s.start(id, name)
	return nil
}

// Find implements driver.Driver.
func (s *Sandboxes) Find(_ context.Context, m driver.Machine) (ids []string, err error) {
	if m.Key == "" {
		return nil, nil
	}
	err = s.locked(func() error {
		id, err := s.idFor(m)
		if err != nil {
			return err
		}
		if _, err = s.look(id); err == nil {
			ids = []string{id}
		}
		return err
	})
	if errors.Is(err, errGone) {
		return nil, nil
	}
	return ids, err
}

// Status implements driver.Driver.
func (s *Sandboxes) Status(_ context.Context, m driver.Machine) (status driver.Status, err error) {
	err = s.with(m.ID, func(r *record) error {
		status = s.status(m.ID, r)
		return nil
	})
	if errors.Is(err, errGone) {
		return driver.Status{State: driver.Gone, Reason: err.Error()}, nil
	}
	return status, err
}

func (s *Sandboxes) status(id string, r *record) driver.Status {
	_, err := os.Stat(s.path(id, agentDir, agent.InvitationFile))
	switch a := s.agents[id]; {
	case r.Stopped:
		return driver.Status{State: driver.Sick, Reason: "the sandbox is stopped"}
	case a == nil:
		return driver.Status{State: driver.Busy, Reason: "the sandbox's agent is about to start"}
	case a.hasEnded():
		return driver.Status{State: driver.Sick, Reason: fmt.Sprintf("the sandbox's agent ended: %v", a.err)}
	case err == nil:
		return driver.Status{State: driver.Busy, Reason: "the sandbox's agent is enrolling"}
	}
	return driver.Status{State: driver.Healthy, Reason: "the sandbox is running", Address: "127.0.0.1"}
}

// Delete implements driver.Driver.
func (s *Sandboxes) Delete(_ context.Context, m driver.Machine) (bool, error) {
	err := s.locked(func() error {
		if err := s.owns(m.ID); err != nil {
			return err
		}
		return s.destroy(m.ID)
	})
	return err == nil, err
}

// Reboot implements driver.Driver.
func (s *Sandboxes) Reboot(_ context.Context, m driver.Machine, _ bool) error {
	return s.with(m.ID, func(r *record) error {
		s.stop(m.ID)
		return s.turn(m.ID, r, true)
	})
}

// Operate implements driver.Driver.
func (s *Sandboxes) Operate(ctx context.Context, m driver.Machine, op spec.Operation) error {
	switch op.Name {
	case "reboot":
		return s.Reboot(ctx, m, true)
	case "start", "stop":
		return s.with(m.ID, func(r *record) error { return s.turn(m.ID, r, op.Name == "start") })
	}
	return driver.Refuse("a sandbox has no operation %s", spec.Quote(op.Name))
}

// turn starts or stops a sandbox, unless it is so already.
func (s *Sandboxes) turn(id string, r *record, on bool) error {
	if r.Stopped == on {
		r.Stopped = !on
		if err := r.save(s.path(id)); err != nil {
			return err
		}
	}
	if a := s.agents[id]; a != nil && (!on || a.hasEnded()) {
		s.stop(id)
	}
	if on && s.agents[id] == nil {
		s.start(id, r.Name)
	}
	return nil
}

// Update implements driver.Driver.
func (s *Sandboxes) Update(_ context.Context, m driver.Machine, _ spec.Values) (bool, error) {
	err := s.with(m.ID, func(r *record) error {
		r.Properties.Facts = m.Properties["facts"].Fields()
		if err := writeFacts(s.path(m.ID), r.Properties.Facts); err != nil {
			return err
		}
		return r.save(s.path(m.ID))
	})
	return err == nil, err
}

// Enrol implements driver.Enroller. The root stays as it is.
func (s *Sandboxes) Enrol(ctx context.Context, m driver.Machine) error {
	if _, err := s.Update(ctx, m, nil); err != nil {
		return err
	}
	return s.with(m.ID, func(r *record) error {
		s.stop(m.ID)
		if err := s.invite(s.path(m.ID), m); err != nil {
			return err
		}
		r.Name = m.Name
		if err := r.save(s.path(m.ID)); err != nil {
			return err
		}
		return s.turn(m.ID, r, true)
	})
}

// Details implements driver.Driver.
func (s *Sandboxes) Details(_ context.Context, m driver.Machine) (details spec.Values, err error) {
	err = s.with(m.ID, func(r *record) error {
		details, err = driver.Encode(struct {
			ID       string `json:"id"`
			Name     string `json:"name"`
			Status   string `json:"status"`
			Folder   string `json:"folder"`
			Root     string `json:"root"`
			Snapshot string `json:"snapshot,omitempty"`
		}{m.ID, r.Name, s.status(m.ID, r).Reason, s.path(m.ID), s.path(m.ID, rootDir), r.Properties.Snapshot})
		return err
	})
	return details, err
}

// Read implements driver.Driver. A sandbox's name is the one with which its agent enrolled.
func (s *Sandboxes) Read(_ context.Context, identity string) (found driver.Found, err error) {
	err = s.locked(func() error {
		id, err := s.resolve(strings.TrimSpace(identity))
		if err != nil {
			return err
		}
		r, err := s.load(id)
		if err != nil {
			return err
		}
		found.ID, found.Key = id, idForm.FindStringSubmatch(id)[1]
		found.Properties, err = driver.Encode(r.Properties)
		return err
	})
	return found, err
}

func (s *Sandboxes) resolve(identity string) (string, error) {
	if id := strings.ToLower(identity); idForm.MatchString(id) {
		return id, nil
	}
	ids, err := s.list()
	if err != nil {
		return "", err
	}
	var named []string
	for _, id := range ids {
		if r, err := s.load(id); err == nil && strings.EqualFold(r.Name, identity) {
			named = append(named, id)
		}
	}
	switch len(named) {
	case 0:
		return "", driver.Refuse("there is no sandbox %s", spec.Quote(identity))
	case 1:
		return named[0], nil
	}
	return "", driver.Refuse("several sandboxes are named %s: give one of the ids %s", spec.Quote(identity), strings.Join(named, ", "))
}

// Snapshot implements driver.Driver. It copies the root, which holds no credential, and replaces a snapshot of that name.
func (s *Sandboxes) Snapshot(ctx context.Context, m driver.Machine, name string) (spec.Values, error) {
	if err := checkSnapshotName(name); err != nil {
		return nil, err
	}
	if err := s.with(m.ID, func(*record) error { return os.MkdirAll(s.path(snapshotsDir), 0o700) }); err != nil {
		return nil, err
	}
	aside, err := s.scratch()
	if err != nil {
		return nil, err
	}
	if err = copyTree(ctx, s.path(m.ID, rootDir), filepath.Join(aside, "new")); err == nil {
		err = s.locked(func() error {
			_ = os.Rename(s.path(snapshotsDir, name), filepath.Join(aside, "old")) // if it stays, place fails
			return place(filepath.Join(aside, "new"), s.path(snapshotsDir, name))
		})
	}
	return spec.Values{"snapshot": spec.StringValue(name)}, errors.Join(err, removeTree(aside))
}
