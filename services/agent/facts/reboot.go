package facts

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"drover/models/spec"
)

// rebootFlag is what Debian's and Ubuntu's packages leave, and rebootNeeded what SUSE's do.
const (
	rebootFlag   = "run/reboot-required"
	rebootNeeded = "run/reboot-needed"
)

// rebootRequired reports whether a package has asked for a reboot, or a newer kernel is installed than the one that runs.
func (m machine) rebootRequired(context.Context) (spec.Value, error) {
	if m.exists(rebootFlag) || m.exists(rebootNeeded) {
		return spec.BoolValue(true), nil
	}
	// A container runs its host's kernel, whatever it has installed.
	if slices.ContainsFunc([]string{".dockerenv", "run/.containerenv", "run/systemd/container"}, m.exists) {
		return spec.BoolValue(false), nil
	}
	running, err := m.read("proc/sys/kernel/osrelease")
	return spec.BoolValue(slices.ContainsFunc(m.kernels(), func(installed string) bool { return newerKernel(installed, running) })), err
}

// kernels returns the releases that are installed. Modules alone may be left over from one that was removed.
func (m machine) kernels() (releases []string) {
	for _, place := range [][2]string{{"boot/vmlinuz-", ""}, {"lib/modules/", "/vmlinuz"}} {
		paths, _ := fs.Glob(m.root, place[0]+"*"+place[1]) // it fails only for a bad pattern
		for _, path := range paths {
			releases = append(releases, strings.TrimSuffix(strings.TrimPrefix(path, place[0]), place[1]))
		}
	}
	return releases
}

// newerKernel compares releases of one flavour. The letters tell that: a machine that runs cloud-amd64 will not boot rt-amd64.
func newerKernel(installed, running string) bool {
	letters := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	// The numbers before the first letter come first, since there may be more of them in one than in the other.
	version := func(s string) []int { return numbers(s[:strings.IndexFunc(s+"x", unicode.IsLetter)]) }
	return running != "" && letters(installed) == letters(running) &&
		cmp.Or(slices.Compare(version(installed), version(running)), slices.Compare(numbers(installed), numbers(running))) > 0
}

func numbers(text string) (all []int) {
	for _, digits := range strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits) // one that is too large reads as the largest
		all = append(all, n)
	}
	return all
}

// updateStamp changes when rebootRequired may have. It is cheap enough for every scan.
func (m machine) updateStamp() string {
	var stamp strings.Builder
	for _, path := range []string{rebootFlag, rebootNeeded, "boot", "lib/modules"} {
		if info, err := fs.Stat(m.root, path); err == nil {
			fmt.Fprintln(&stamp, path, info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}
