package openstack

import (
	"context"
	"errors"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"

	"drover/models/spec"
	"drover/services/clusters/driver"
)

func (n nova) Reboot(ctx context.Context, m driver.Machine, soft bool) (err error) {
	defer n.censor(m).explain(&err)
	s, now, err := n.existing(ctx, m)
	if err != nil {
		return err
	}
	return s.reboot(ctx, now, soft)
}

// reboot is hard for a server that is not running, since Nova takes only that. It may cut a soft one short.
func (s *server) reboot(ctx context.Context, now *servers.Server, soft bool) error {
	method := servers.HardReboot
	switch {
	case now.Status == "HARD_REBOOT" || now.Status == "REBOOT" && soft:
		return nil
	case now.Status == "REBOOT":
	case busy(now) != "":
		return errors.New(busy(now))
	case now.Status == "RESCUE":
		return servers.Unrescue(ctx, s.compute, s.ID).Err
	case strings.HasPrefix(now.Status, "SHELVED"):
		return act(ctx, s.compute, s.ID, "unshelve", none)
	case soft && now.Status == "ACTIVE":
		method = servers.SoftReboot
	}
	return servers.Reboot(ctx, s.compute, s.ID, servers.RebootOpts{Type: method}).Err
}

func imageID(now *servers.Server) string {
	id, _ := now.Image["id"].(string)
	return id
}

func (n nova) Rebuild(ctx context.Context, m driver.Machine) (err error) {
	defer n.censor(m).explain(&err)
	s, now, err := n.existing(ctx, m)
	switch {
	case err != nil:
		return err
	case imageID(now) == "" || s.want.Image == "":
		return driver.Refuse("only a server that boots from an image can be rebuilt: recreate this one")
	case s.want.Agent && m.Join == nil:
		return driver.Refuse("without a new join token the agent could not come back: recover the node by rebuild instead")
	}
	image, err := s.image(ctx, s.want.Image)
	switch {
	case err != nil:
		return err
	case now.Status == "REBUILD" && imageID(now) == image:
		return nil
	case busy(now) != "":
		return errors.New(busy(now))
	case now.Status != "ACTIVE" && now.Status != "ERROR":
		// Nova leaves a stopped server stopped after a rebuild, and refuses one in most other states.
		if err := s.reboot(ctx, now, false); err != nil {
			return err
		}
		return driver.NotYet("%s, and is being started so that it can be rebuilt", resting(now))
	}
	body, compute := s.boot(image)
	if compute.Microversion == lastWithFiles {
		body.UserData = "" // it keeps what it has
	}
	return act(ctx, compute, m.ID, "rebuild", body)
}

// switches are the operations that only lead to a status. One that is repeated finds the server there, and does nothing.
var switches = map[string]struct{ action, status string }{
	"start": {"os-start", "ACTIVE"}, "stop": {"os-stop", "SHUTOFF"},
	"pause": {"pause", "PAUSED"}, "unpause": {"unpause", "ACTIVE"},
	"suspend": {"suspend", "SUSPENDED"}, "resume": {"resume", "ACTIVE"},
	"rescue": {"rescue", "RESCUE"}, "unrescue": {"unrescue", "ACTIVE"},
}

func (n nova) Operate(ctx context.Context, m driver.Machine, op spec.Operation) (err error) {
	switch op.Name {
	case "reboot":
		return n.Reboot(ctx, m, op.Parameters["type"].Text() != "HARD")
	case "rebuild":
		return n.Rebuild(ctx, m)
	}
	defer n.censor(m).add(op.Parameters["admin_pass"]).explain(&err)
	s, now, err := n.existing(ctx, m)
	to, isSwitch := switches[op.Name]
	switch {
	case err != nil:
		return err
	case op.Name == "lock" || op.Name == "unlock":
		return act(ctx, s.compute, m.ID, op.Name, none)
	case op.Name == "evacuate" && now.Status == "REBUILD":
		return nil
	case busy(now) != "":
		return errors.New(busy(now))
	case op.Name == "evacuate":
		body := spec.Values{}
		for name, value := range op.Parameters {
			body[name] = value
		}
		return act(ctx, s.compute, m.ID, op.Name, body)
	case op.Name == "change_password":
		return servers.ChangeAdminPassword(ctx, s.compute, m.ID, op.Parameters["admin_pass"].Text()).Err
	case !isSwitch:
		return driver.Refuse("a server has no operation %s", spec.Quote(op.Name))
	case now.Status == to.status:
		return nil
	case !op.Parameters["image_ref"].IsZero():
		image, err := s.image(ctx, op.Parameters["image_ref"].Text())
		if err != nil {
			return err
		}
		return servers.Rescue(ctx, s.compute, m.ID, servers.RescueOpts{RescueImageRef: image}).Err
	}
	return act(ctx, s.compute, m.ID, to.action, none)
}

// Snapshot does not wait: Verify holds back what needs the image until it is saved.
func (n nova) Snapshot(ctx context.Context, m driver.Machine, name string) (properties spec.Values, err error) {
	defer n.censor(m).explain(&err)
	s, _, err := n.existing(ctx, m)
	if err != nil {
		return nil, err
	}
	namesakes, err := s.images(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, image := range namesakes {
		if image.Name == name && image.Server == m.ID && image.saving() {
			return spec.Values{"image": spec.StringValue(image.ID)}, nil
		}
	}
	var made struct {
		ID string `json:"image_id"`
	}
	body := map[string]servers.CreateImageOpts{"createImage": {Name: name}}
	if _, err := s.compute.Post(ctx, s.compute.ServiceURL("servers", m.ID, "action"), body, &made, nil); err != nil { //nolint:bodyclose // gophercloud closes it
		return nil, err
	}
	return spec.Values{"image": spec.StringValue(made.ID)}, nil
}
