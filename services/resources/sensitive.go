package resources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/resources/disk"
)

// sensitiveDir holds an empty file, named by the hash of its real path, for each path that has been sensitive.
const sensitiveDir = "sensitive"

const withheld = "details withheld as sensitive"

var (
	// secretNames match a file's own name, less the ending of a backup.
	secretNames = []string{
		"shadow", "gshadow", "opasswd", "master.passwd", "*htpasswd*", "*htdigest*", ".pgpass", ".netrc", ".my.cnf", ".mylogin.cnf", "debian.cnf",
		".git-credentials", ".npmrc", ".pypirc", ".env", ".vault-token", "credentials", "kubeconfig", "sasl_passwd", "*-secrets", "*.secrets",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", "ssh_host_*_key",
		"*.key", "*key.pem", "*.p12", "*.pfx", "*.jks", "*.keytab", "*.keyring", "wpa_supplicant*.conf", "*.nmconnection",
	}
	// secretPlaces match a part of its path.
	secretPlaces = []string{"/etc/ssl/private/", "/etc/pki/tls/private/", "/etc/wireguard/", "/etc/apt/auth.conf", "/.kube/config", "/.docker/config.json"}
	backupEnding = regexp.MustCompile(`([-~]|\.(bak|old|orig))$`)

	// secretText finds private keys and password hashes.
	secretText = regexp.MustCompile(`(?m)PRIVATE KEY( BLOCK)?-----|PuTTY-User-Key-File|AGE-SECRET-KEY-1|BEGIN OpenVPN Static key|` +
		`^[ \t]*(PrivateKey|PresharedKey)[ \t]*=|\$(1|2[aby]|5|6|7|y|gy|apr1|argon2i?d?)\$[!-9;-~]{20}`)
)

// sensitiveName reports whether a file at name usually holds passwords or private keys.
func sensitiveName(name string) bool {
	base := backupEnding.ReplaceAllString(strings.ToLower(path.Base(name)), "")
	return slices.ContainsFunc(secretNames, func(pattern string) bool { matches, _ := path.Match(pattern, base); return matches }) ||
		slices.ContainsFunc(secretPlaces, func(place string) bool { return strings.Contains(name, place) })
}

// CheckSecrets refuses those of the named properties that say where or what a
// resource is, which reports and logs must be free to repeat.
func CheckSecrets(resourceType string, names []string) error {
	t, _, err := findType(resourceType)
	if err != nil {
		return nil //nolint:nilerr // Clean reports it
	}
	var errs spec.Errors
	for _, name := range names {
		if p, ok := t.property(name); ok && slices.Contains([]PropertyKind{KindPath, KindTarget, KindMode, KindAccount, KindChoice}, cmp.Or(p.Item, p.Kind)) {
			errs.Add(propertyPath(name), "is shown in reports, so it cannot use a secret")
		}
	}
	return errs.Err()
}

// marks returns the names of the files that would mark a path as sensitive: as it is written, and where it leads.
func (r *run) marks(name string) []string {
	places := slices.Compact([]string{filepath.Join(r.host.root, name), r.host.Locate(name)})
	for i, place := range places {
		places[i] = protocol.Hash([]byte(place))
	}
	return places
}

// marked takes any doubt for yes.
func (r *run) marked(mark string) bool {
	_, err := os.Lstat(filepath.Join(r.host.StateDir, sensitiveDir, mark))
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// markSensitive remembers the paths of the sensitive resources before anything is written to them,
// so that no later state shows what they held as removed lines.
func (r *run) markSensitive() (int, error) {
	fresh := map[string]string{}
	for i, resource := range r.list {
		if r.host.Traceless || !resource.Sensitive && !r.copiesSensitive(resource) {
			continue
		}
		for _, claim := range resource.Claims() {
			if claim.Path == "" {
				continue
			}
			for _, mark := range r.marks(claim.Path) {
				if _, err := os.Lstat(filepath.Join(r.host.StateDir, sensitiveDir, mark)); err != nil {
					fresh[mark] = ""
				}
			}
		}
		if len(fresh) == 0 {
			continue
		}
		if err := r.host.keep(sensitiveDir, fresh); err != nil {
			return i, fmt.Errorf("%w: %w", errUnmarked, err)
		}
		// A later resource may copy from these.
		clear(fresh)
		r.anyMarks = nil
	}
	return 0, nil
}

// copiesSensitive reports whether a resource is a file whose source is a sensitive path.
func (r *run) copiesSensitive(resource Resource) bool {
	_, isFile := resource.planner.(*file)
	return isFile && slices.ContainsFunc(resource.Claims(), func(c Claim) bool { return c.Watch && r.sensitivePath(c.Path) })
}

var errUnmarked = errors.New("cannot record in the state folder that it is sensitive")

func (r *run) sensitivePath(name string) bool {
	if sensitiveName(name) {
		return true
	}
	if r.anyMarks == nil {
		r.anyMarks = new(r.host.StateDir != "" && r.marked(""))
	}
	return *r.anyMarks && slices.ContainsFunc(r.marks(name), r.marked)
}

// hidden reports whether what resource i prints, finds and would write must stay on the machine.
func (r *run) hidden(i int) bool {
	hide, known := r.hiding[i]
	if !known {
		hide = r.list[i].Sensitive || slices.ContainsFunc(r.list[i].Paths(), r.sensitivePath)
		r.hiding[i] = hide
	}
	return hide
}

// diffHeader finds the files of a diff, which for a folder are not the resource's own paths.
var diffHeader = regexp.MustCompile(`(?m)^(?:---|\+\+\+) (/.*)$`)

// conceal makes the results fit to leave the machine.
func (r *run) conceal() {
	for i := range r.results {
		result := &r.results[i]
		if output := r.outputs[i]; output != nil {
			result.Output = output.String()
		}
		if result.Result != protocol.ResultUnchanged && result.Result != protocol.ResultSkipped && (r.hidden(i) || r.showsSensitive(result.Diff)) {
			result.Diff, result.Output = "", ""
			result.Message = joinNotes(r.harmless(i), withheld)
		}
		mask := r.host.Mask
		result.Name, result.Message, result.Diff = mask.Apply(result.Name), mask.Apply(result.Message), bound(mask.Apply(result.Diff))
	}
}

func (r *run) showsSensitive(diff string) bool {
	return strings.Contains(diff, "--- /") && slices.ContainsFunc(diffHeader.FindAllStringSubmatch(diff, -1), func(header []string) bool {
		return header[1] != noFile && r.sensitivePath(header[1])
	})
}

var (
	// plainNote matches the parts of a message that have no room for a value.
	plainNote = regexp.MustCompile(`^(created|missing|removed|should be absent|contents|mode [0-7]{4} → [0-7]{4}|` +
		`ran|would run|(re)?started|reloaded|stopped|depends on an earlier change)$`)
	plainErrors = []error{errRejected, errUnconfined, errUnmarked, errNotHeld, errChecksum, context.Canceled}
	// plainEndings follow a name, which is left out.
	plainEndings = map[error]string{
		errNoAccount: "a user or group", errNoProgram: "a program", disk.ErrNotDirectory: "a parent",
		disk.ErrNotEmpty: "the path", disk.ErrChanged: "the path", disk.ErrPlanted: "the path has a link",
	}
)

// harmless returns what can be said of a hidden resource's result in words of Drover's own.
func (r *run) harmless(i int) string {
	err := r.causes[i]
	if err == nil {
		notes := strings.FieldsFunc(r.results[i].Message, func(c rune) bool { return c == ',' || c == ':' })
		for j, note := range notes {
			if notes[j] = strings.TrimSpace(note); !plainNote.MatchString(notes[j]) {
				notes[j] = ""
			}
		}
		return joinNotes(notes...)
	}
	if timeout, ok := errors.AsType[timeoutError](err); ok {
		return timeout.Error()
	}
	if at := slices.IndexFunc(plainErrors, func(plain error) bool { return errors.Is(err, plain) }); at >= 0 {
		return plainErrors[at].Error()
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return "a program ended with " + exit.how
	}
	for ending, subject := range plainEndings {
		if errors.Is(err, ending) {
			return subject + " " + ending.Error()
		}
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return ""
}
