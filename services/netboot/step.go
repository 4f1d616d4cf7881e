package netboot

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/gateway"
	"drover/services/netboot/answers"
	"drover/services/query"
	"drover/services/states"
)

// Job is an install step on one node.
type Job struct {
	NodeID, ActiveModelID uuid.UUID
	StepNumber            int
	Plan                  models.InstallPlan
	// Policy and Number are the active model's, for the host name.
	Policy string
	Number int
}

const hasSystem = "it has a system already, which stays; to replace that, reinstall the node"

// Attempt starts an attempt at an install step. A machine that has a system is left alone, unless a person has allowed otherwise.
func (s *Service) Attempt(tx *database.Tx, job Job) error {
	return s.with(tx, nil, job.NodeID, func(sub *subject) (err error) {
		i := sub.i
		if i != nil && i.Kind == protocol.OrderErase && sub.working() {
			return nil
		}
		if again := i != nil && i.ActiveModelID != nil && *i.ActiveModelID == job.ActiveModelID && i.StepNumber == job.StepNumber; !again || sub.in(models.InstallDone, models.InstallSkipped) {
			sub.i = &install{NodeID: sub.ID, Mark: uuid.New(), ActiveModelID: &job.ActiveModelID, StepNumber: job.StepNumber, Kind: protocol.OrderImage, Plan: job.Plan}
			if job.Plan.Installer != nil {
				sub.i.Kind = protocol.OrderInstaller
			}
			if sub.m == nil || len(sub.grant()) == 0 && (sub.enrolled() || sub.m.InstalledAt != nil) {
				sub.become(models.InstallSkipped, hasSystem)
				return nil
			}
			if sub.i.Hostname, err = s.name(tx, sub, job); err != nil {
				return err
			}
		}
		if sub.live = true; sub.in(models.InstallWritten) {
			return nil
		}
		return s.start(tx, sub)
	})
}

func (s *Service) start(tx *database.Tx, sub *subject) error {
	if !sub.attempt() {
		return nil
	}
	return askReboot(tx, sub.ID, uuid.New(), 10*time.Minute)
}

// settle ends an install whose new system has come up. What the node reported before was of the old one.
func (s *Service) settle(tx *database.Tx, sub *subject) error {
	if sub.forestalled() {
		sub.fail(models.InstallSkipped, hasSystem)
	}
	if !sub.claimed() {
		return nil
	}
	if !sub.in(models.InstallWritten) {
		sub.written()
	}
	sub.become(models.InstallDone, "installed as "+sub.i.Hostname)
	sub.m.Stage = models.StageDisk
	if sub.i.Credential == nil {
		return nil
	}
	return states.Reset(tx, sub.ID)
}

// Standing returns how a node's install stands.
func (s *Service) Standing(tx *database.Tx, nodeID uuid.UUID) (state models.InstallState, reason string, err error) {
	err = s.with(tx, nil, nodeID, func(sub *subject) error {
		switch {
		case sub.i == nil:
			state, reason = models.InstallFailed, "it was started afresh"
		case sub.i.Kind == protocol.OrderErase:
			state, reason = models.InstallRefused, "the machine is being released"
		default:
			state, reason = sub.i.State, sub.i.Reason
		}
		return nil
	})
	return state, reason, err
}

// SetBootMode is the model step that says what a machine boots when it is not being installed.
func (s *Service) SetBootMode(tx *database.Tx, nodeID uuid.UUID, mode spec.BootMode) error {
	return s.with(tx, nil, nodeID, func(sub *subject) error {
		if sub.m != nil {
			sub.m.BootMode = mode
		}
		return nil
	})
}

// askReboot has a node's agent reboot its machine, unless that has booted since. One that has not said which boot it is in is not asked.
func askReboot(tx *database.Tx, nodeID, requestID uuid.UUID, life time.Duration) error {
	request := gateway.Request{ID: requestID, NodeID: nodeID, Kind: protocol.RequestReboot}
	err := tx.Raw("SELECT COALESCE((SELECT facts->>'boot_id' FROM node_facts WHERE node_id = ?), ''), now() + make_interval(secs => ?)", nodeID, life.Seconds()).
		Row().Scan(&request.BootID, &request.ExpiresAt)
	if err != nil || request.BootID == "" {
		return err
	}
	return gateway.Ask(tx, []gateway.Request{request})
}

// Reboot starts the model step: by the node's agent or, in discovery, at its next check-in.
func (s *Service) Reboot(tx *database.Tx, nodeID, requestID uuid.UUID, life time.Duration) error {
	return s.with(tx, nil, nodeID, func(sub *subject) (err error) {
		if sub.enrolled() {
			err = askReboot(tx, nodeID, requestID, life)
		} else if sub.m != nil {
			sub.m.Command = protocol.Reboot
		}
		return err
	})
}

// Rebooted reports whether that reboot is over and, if not, why. Refused says that it never will be.
func Rebooted(db *gorm.DB, nodeID, requestID uuid.UUID) (done, refused bool, why string, err error) {
	var row struct {
		Enrolled, Online, Told, Asked, Booted bool
		Answer                                *protocol.Answer `gorm:"serializer:json"`
	}
	err = db.Raw(`
		SELECT n.enrolled, n.online, COALESCE(m.command = '', false) AS told, r.id IS NOT NULL AS asked, r.answer, COALESCE(f.facts->>'boot_id' <> r.boot_id, false) AS booted
		FROM node_readings n LEFT JOIN machines m ON m.node_id = n.id LEFT JOIN node_facts f ON f.node_id = n.id LEFT JOIN requests r ON r.id = ? WHERE n.id = ?`,
		requestID, nodeID).Scan(&row).Error
	switch {
	case !row.Enrolled && !row.Asked:
		return row.Told, false, "the machine has not checked in", err
	case row.Booted && row.Online:
		return true, false, "", err
	case !row.Asked:
		return false, false, "its agent has not said which boot it is in", err
	case row.Answer != nil && row.Answer.Status == protocol.Failed:
		return false, true, row.Answer.Message, err
	}
	return false, false, "it has not come back from its reboot", err
}

var (
	notInLabel  = regexp.MustCompile(`[^a-z0-9]+`)
	placeholder = regexp.MustCompile(`\{\s*\w*\s*\}`)
)

// label returns any text as part of a host name.
func label(text string) string {
	text = strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(text), "-"), "-")
	return strings.TrimRight(text[:min(len(text), 48)], "-")
}

// hostname fills in a pattern. Its first label is cut short enough to take a suffix.
func hostname(pattern string, values map[string]string) (first, domain string) {
	filled := placeholder.ReplaceAllStringFunc(strings.ToLower(pattern), func(key string) string {
		if value, known := values[strings.Trim(key, "{} ")]; known {
			return label(value)
		}
		return key
	})
	first, domain, _ = strings.Cut(filled, ".")
	if first = strings.Trim(first[:min(len(first), 56)], "-"); first == "" {
		first = "node"
	}
	return first, domain
}

// name gives a machine a host name that no other of its domain has. A node that nobody has named takes it.
func (s *Service) name(tx *database.Tx, sub *subject, job Job) (string, error) {
	unnamed, pattern := sub.m.Declared == nil && strings.HasPrefix(sub.Name, "machine-"), job.Plan.Hostname
	if pattern == "" && unnamed {
		pattern = "{policy}-{number}"
	} else if pattern == "" {
		pattern = "{name}"
	}
	short, _, _ := strings.Cut(sub.Name, ".")
	first, domain := hostname(pattern, map[string]string{
		"name": short, "policy": job.Policy, "number": strconv.Itoa(job.Number), "serial": sub.m.Identity.Serial, "id": sub.ID.String()[:8],
	})
	if err := tx.Lock("hostnames " + sub.DomainID.String()); err != nil {
		return "", err
	}
	var taken models.Strings
	err := tx.Raw("SELECT ARRAY(SELECT hostname FROM machines WHERE domain_id = ? AND node_id <> ? AND starts_with(hostname, ?))", sub.DomainID, sub.ID, first).Row().Scan(&taken)
	name := strings.TrimSuffix(first+"."+domain, ".")
	for n := 2; taken.HasAny([]string{name}); n++ {
		name = strings.TrimSuffix(fmt.Sprintf("%s-%d.%s", first, n, domain), ".")
	}
	if sub.m.Hostname = name; err != nil || !unnamed {
		return name, err
	}
	sub.Name = name
	_, err = s.nodes.Edit(tx, models.System(sub.DomainID), sub.ID.String(), spec.NodeUpdate{Name: &name}, nil)
	return name, err
}

// MaxInstallDisks is how many disks one install mirrors.
const MaxInstallDisks = 16

// FindImage returns one of the domain's images.
func FindImage(db *gorm.DB, actor models.Actor, ref string) (models.Image, error) {
	return query.Get[models.Image](query.InDomain(db, "images", actor), "image", ref)
}

// Freeze puts an install step into its stored form, and returns it as it runs, with the ids of its images.
func Freeze(find func(ref string) (models.Image, error), in *spec.Install) (plan models.InstallPlan, images []uuid.UUID, err error) {
	var errs spec.Errors
	use := func(path string, ref *string, kind spec.ImageKind) models.Image {
		image, bad := find(strings.TrimSpace(*ref))
		switch {
		case bad != nil:
			if bad := models.NestFaults(&errs, path, bad); bad != nil {
				err = bad
			}
		case image.Kind != "" && image.Kind != kind:
			errs.Add(path, "%s is an image of the kind %s, and this takes one of the kind %s", image.Name, image.Kind, kind)
		case image.State != "" && image.State != models.ImageReady:
			errs.Add(path, "the image %s is %s", image.Name, image.State)
		default:
			*ref, images = image.Name, append(images, image.ID)
		}
		return image
	}
	switch hasImage := strings.TrimSpace(in.Image) != ""; {
	case hasImage == (in.Installer != nil):
		errs.Add("", "give either an image or an installer")
	case hasImage:
		image := use("image", &in.Image, spec.DiskImage)
		if plan.ImageSum, plan.ImageBytes = image.SHA256, image.Bytes; in.Disk.Count > 1 {
			errs.Add("disk.count", "an image goes on one disk; only an installer can mirror")
		}
	default:
		in.Installer = new(*in.Installer)
		plan.KernelSum = use("installer.kernel", &in.Installer.Kernel, spec.KernelImage).SHA256
		plan.InitrdSum = use("installer.initrd", &in.Installer.Initrd, spec.InitrdImage).SHA256
		errs.Nest("installer", answers.CleanInstaller(in.Installer))
	}
	if rule := in.Disk; rule.Count < 0 || rule.Count > MaxInstallDisks {
		errs.Add("disk.count", "this must be from 1 to %d", MaxInstallDisks)
	} else if rule.MaxSize > 0 && rule.MinSize > rule.MaxSize {
		errs.Add("disk.min_size", "this is above max_size")
	}
	in.Disk.Model = models.Text(strings.TrimSpace(in.Disk.Model), spec.MaxName)
	if in.Hostname = strings.TrimSpace(in.Hostname); in.Hostname != "" {
		first, domain := hostname(in.Hostname, map[string]string{"name": "a", "policy": "a", "number": "1", "serial": "a", "id": "a"})
		if _, after, _ := strings.Cut(in.Hostname, "."); answers.CheckHostname(strings.TrimSuffix(first+"."+domain, ".")) != nil || strings.Contains(after, "{") || len(domain) > 180 {
			errs.Add("hostname", "this must be a host name, whose first part may hold {name}, {policy}, {number}, {serial} and {id}")
		}
	}
	keys, bad := answers.CleanSSHKeys(in.SSHKeys)
	errs.Nest("ssh_keys", bad)
	in.SSHKeys = keys
	if plan.Install = *in; err != nil {
		return plan, nil, err
	}
	return plan, images, errs.Err()
}
