package resources

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"drover/models/spec"
	"drover/services/resources/disk"
)

const (
	kernelSettings = "/proc/sys"
	// sysctlPrefix sorts after 99-sysctl.conf, through which /etc/sysctl.conf is read at boot.
	sysctlPrefix = "/etc/sysctl.d/99-zz-drover-"
	maxSysctlKey = 200
)

var sysctlType = Type{
	Name:    "Sysctl",
	Summary: "A setting of the kernel, now and after a reboot.",
	Properties: []Property{
		{Name: "Name", Kind: KindLine, Required: true, valid: checkSysctlName,
			Help: "Such as `net.ipv4.ip_forward`, or with slashes."},
		{Name: "Ensure", Kind: KindChoice, Default: "Present", Choices: []string{"Present", "Absent"},
			Help: "Absent removes Drover's file. The kernel keeps its value until the next boot."},
		{Name: "Value", Kind: KindText, valid: checkSysctlValue,
			Help: "As the kernel prints it. Any run of white space is one space."},
	},
	check: func(p properties, errs *spec.Errors) {
		if p.text["Ensure"] == "Present" && !p.given("Value") {
			errs.Add(propertyPath("Value"), "is required")
		}
	},
	build: buildSysctl,
}

var sysctlPath = regexp.MustCompile(`^[a-z0-9_]+(/[\w@:+-][\w@:+.-]*)+$`)

// swapSeparators turns a dotted name into a path and back: net.ipv4.conf.eth0/7.rp_filter is that of eth0.7.
var swapSeparators = strings.NewReplacer(".", "/", "/", ".").Replace

// sysctlPlace returns the path below /proc/sys. As in sysctl.d, the first separator says how the name is written.
func sysctlPlace(name string) string {
	name = strings.TrimPrefix(name, kernelSettings+"/")
	if at := strings.IndexAny(name, "./"); at >= 0 && name[at] == '.' {
		return swapSeparators(name)
	}
	return name
}

func checkSysctlName(text string) error {
	if len(text) > maxSysctlKey || !sysctlPath.MatchString(sysctlPlace(text)) {
		return fmt.Errorf("%s is not the name of a setting, such as net.ipv4.ip_forward", spec.Quote(text))
	}
	return nil
}

func checkSysctlValue(text string) error {
	if len(text) > MaxPath || strings.Contains(text, "\x00") {
		return fmt.Errorf("is text of at most %d bytes", MaxPath)
	}
	return nil
}

func spaced(text string) string { return strings.Join(strings.Fields(text), " ") }

func buildSysctl(p properties) planner {
	place := sysctlPlace(p.text["Name"])
	s := &sysctl{name: swapSeparators(place), live: path.Join(kernelSettings, place), value: spaced(p.text["Value"])}
	text := ""
	if p.text["Ensure"] == "Present" {
		text = s.name + " = " + s.value + "\n"
	}
	s.file = dropIn(sysctlPrefix+strings.ReplaceAll(s.name, "/", "%")+".conf", text)
	return s
}

// sysctl is one setting, with the file that restores it at boot.
type sysctl struct {
	*file
	name, live, value string
}

func (s *sysctl) Name() string { return "sysctl " + s.name }

func (s *sysctl) plan(r *run) (*change, error) {
	stored, err := s.file.plan(r)
	if err != nil || s.kind == disk.Missing {
		return stored, err
	}
	live, err := s.lookLive(r)
	if err != nil || live.Kind == disk.Missing {
		return stored, err
	}
	text, err := live.Read(MaxEdited)
	if err != nil || spaced(string(text)) == s.value {
		return stored, err
	}

	var out report
	out.altered("value", printable(spaced(string(text))), printable(s.value))
	if stored == nil {
		stored = &change{commit: func() error { return nil }}
	}
	out.body = stored.diff
	// The kernel comes first, so that a value which it refuses is not met again at boot.
	return out.change(func() error {
		if err := live.Overwrite(s.value + "\n"); err != nil {
			return fmt.Errorf("the kernel did not take the value: %w", err)
		}
		if err := stored.commit(); err != nil {
			return err
		}
		_, err := r.tree.Place()
		return err
	}), nil
}

// lookLive returns nothing under a root that has no /proc/sys, such as an image, where only the file counts.
func (s *sysctl) lookLive(r *run) (disk.Entry, error) {
	live, err := r.tree.Look(s.live)
	switch confined := r.host.root != "/"; {
	case err != nil:
		return live, err
	case confined && live.InKernel():
		return live, errors.New("the root has the running kernel's /proc, which cannot be confined to --root")
	case live.Kind != disk.Missing:
		return live, nil
	case confined:
		if top, err := r.tree.Look(kernelSettings); err != nil || top.Kind == disk.Missing {
			return top, err
		}
	}
	return live, unmet(fmt.Errorf("this kernel has no setting %s: is its module loaded?", s.name))
}
