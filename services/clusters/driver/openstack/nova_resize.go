package openstack

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"net/http"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"

	"drover/services/clusters/driver"
)

// resizeNote is kept in the server's metadata. It holds what a stopped server with its old flavor does not
// tell: whether it ran before, and whether the resize is still to come or has failed.
type resizeNote struct {
	ran bool
	// flavor is a checksum of the flavor that is asked for, and earlier counts the resizes before this one.
	flavor  uint32
	earlier int
	refusal string
}

func (r resizeNote) String() string {
	return strings.TrimSpace(fmt.Sprintf("%t %d %d %s", r.ran, r.flavor, r.earlier, shorten(r.refusal, 220)))
}

func readNote(text string) (r resizeNote, ok bool) {
	_, err := fmt.Sscanf(text, "%t %d %d", &r.ran, &r.flavor, &r.earlier)
	if fields := strings.SplitN(text, " ", 4); len(fields) == 4 {
		r.refusal = fields[3]
	}
	return r, err == nil
}

func flavorName(now *servers.Server) string {
	name, _ := now.Flavor["original_name"].(string)
	return name
}

// resize takes a step towards the profile's flavor: note, stop, resize, confirm, start, and remove the note.
func (s *server) resize(ctx context.Context, now *servers.Server, before serverSpec) (done bool, err error) {
	flavor := named{Name: flavorName(now)}
	if flavor.Name != s.want.Flavor {
		// A server keeps a flavor that the cloud has withdrawn, and other changes can go on.
		if found, err := s.flavor(ctx, s.want.Flavor); err == nil {
			flavor = found
		} else if !driver.Refused(err) || s.want.Flavor != before.Flavor {
			return false, err
		}
	}
	note, noted := readNote(now.Metadata[markResize])
	sized := flavor.Name == flavorName(now)
	switch {
	case sized && !noted:
		return true, nil
	case now.Status == "VERIFY_RESIZE" && noted:
		return false, s.settle(ctx, sized)
	case now.Status != "ACTIVE" && now.Status != "SHUTOFF":
		return false, driver.Refuse("the flavor cannot be changed: %s", resting(now))
	case sized:
		return s.endResize(ctx, now, note)
	}
	count, err := s.resizes(ctx)
	if err != nil {
		return false, err
	}
	switch sum := crc32.ChecksumIEEE([]byte(flavor.ID)); {
	case !noted || note.flavor != sum:
		return false, s.note(ctx, resizeNote{ran: note.ran || now.Status == "ACTIVE", flavor: sum, earlier: count})
	case note.refusal != "" || count > note.earlier:
		if ended, err := s.endResize(ctx, now, note); !ended {
			return false, err
		}
		return false, driver.Refuse("the server was not resized to %s: %s", flavor.Name, cmp.Or(note.refusal, "Nova gave up, as it does when no host has room"))
	case now.Status == "ACTIVE":
		return false, servers.Stop(ctx, s.compute, s.ID).Err
	}
	err = servers.Resize(ctx, s.compute, s.ID, servers.ResizeOpts{FlavorRef: flavor.ID}).Err
	if f := faultOf(err); f.lasts() {
		note.refusal = f.Message
		return false, s.note(ctx, note)
	}
	return false, err
}

// settle confirms a resize, or reverts one to a flavor that is no longer wanted.
func (s *server) settle(ctx context.Context, keep bool) (err error) {
	if keep {
		err = servers.ConfirmResize(ctx, s.compute, s.ID).Err
	} else {
		err = servers.RevertResize(ctx, s.compute, s.ID).Err
	}
	// Confirming sets no task state, so only asking again shows that it is under way, or has just ended.
	if f := faultOf(err); f.status == http.StatusBadRequest && strings.Contains(f.Message, "not been resized") || f.status == http.StatusConflict && strings.Contains(f.Message, "vm_state") {
		return nil
	}
	return err
}

func (s *server) endResize(ctx context.Context, now *servers.Server, note resizeNote) (ended bool, err error) {
	if note.ran && now.Status == "SHUTOFF" {
		return false, servers.Start(ctx, s.compute, s.ID).Err
	}
	err = s.unset(ctx, markResize)
	return err == nil, err
}

func (s *server) note(ctx context.Context, note resizeNote) error {
	return servers.UpdateMetadata(ctx, s.compute, s.ID, servers.MetadataOpts{markResize: note.String()}).Err
}

// resizes counts those that Nova has begun on the server, with any outcome.
func (s *server) resizes(ctx context.Context) (count int, err error) {
	var log struct{ InstanceActions []struct{ Action string } }
	err = fetch(ctx, s.compute, s.compute.ServiceURL("servers", s.ID, "os-instance-actions"), &log)
	for _, entry := range log.InstanceActions {
		if entry.Action == "resize" {
			count++
		}
	}
	return count, err
}
