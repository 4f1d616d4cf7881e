package answers

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"

	"drover/models/spec"
)

// The limits on what an install step holds.
const (
	MaxKeys    = 100
	MaxKeySize = 8 << 10
	MaxAnswers = 64 << 10
	// MaxArgs is in bytes, and leaves room for Drover's own in the 2048 that a kernel reads.
	MaxArgs   = 1024
	MaxMirror = 256
)

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// madeOf reports whether text has only ASCII letters, digits and some others, and is not empty.
func madeOf(text, others string) bool {
	return text != "" && strings.Trim(text, alphanumeric+others) == ""
}

func unixLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text)
}

// CheckHostname refuses what is not a host name, with or without a domain.
func CheckHostname(name string) error {
	if len(name) > 253 {
		return spec.Invalid("", "a host name has at most 253 characters")
	}
	for label := range strings.SplitSeq(name, ".") {
		if !madeOf(label, "-") || len(label) > 63 || strings.Trim(label, "-") != label {
			return spec.Invalid("", "%s is not a host name: each part between dots has 1 to 63 letters, digits and inner hyphens", spec.Quote(name))
		}
	}
	return nil
}

// CleanSSHKeys returns each public key once, on one line. An item may be a whole authorized_keys file.
func CleanSSHKeys(given []string) (keys []string, err error) {
	var errs spec.Errors
	for i, item := range given {
		for line := range strings.Lines(unixLines(item)) {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			key, err := cleanKey(line)
			if err != nil {
				errs.Nest(fmt.Sprintf("[%d]", i), err)
				break
			}
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
			if len(keys) > MaxKeys {
				return nil, spec.Invalid("", "there may be at most %d keys", MaxKeys)
			}
		}
	}
	return keys, errs.Capped().Err()
}

// cleanKey never quotes the line, which may be a secret pasted by mistake.
func cleanKey(line string) (string, error) {
	if len(line) > MaxKeySize {
		return "", fmt.Errorf("a key has at most %d bytes", MaxKeySize)
	} else if strings.Contains(line, "PRIVATE KEY-") {
		return "", errors.New("this is a private key: give the public one, from the file that ends in .pub")
	}
	key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return "", errors.New(`this is not a public key on one line, such as "ssh-ed25519 AAAA… name"`)
	}
	comment = strings.Join(strings.Fields(strings.ToValidUTF8(comment, "?")), " ")
	line = strings.TrimSpace(strings.Join(options, ",") + " " + strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))) + " " + comment)
	if strings.ContainsFunc(line, unicode.IsControl) {
		return "", errors.New("the key's line has a control character")
	}
	return line, nil
}

// CleanInstaller tidies and checks all of an installer but its Kernel and Initrd.
func CleanInstaller(in *spec.Installer) error {
	var errs spec.Errors
	in.Format = spec.AnswerFormat(strings.ToLower(strings.TrimSpace(string(in.Format))))
	if !slices.Contains(in.Format.Choices(), string(in.Format)) {
		errs.Add("format", "must be preseed or kickstart")
	}
	if in.Mirror = strings.TrimRight(strings.TrimSpace(in.Mirror), "/"); in.Mirror != "" {
		u, err := url.Parse(in.Mirror)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || !madeOf(in.Mirror, "-._~:/%+[]") || len(in.Mirror) > MaxMirror {
			errs.Add("mirror", "must be an http or https URL of at most %d characters, without a password or a query", MaxMirror)
		} else {
			in.Mirror = u.String()
		}
	} else if in.Format == spec.Kickstart {
		errs.Add("mirror", "is required for kickstart: the URL of the folder that holds .treeinfo")
	}
	args := strings.Join(in.Args, " ")
	if len(args) > MaxArgs {
		errs.Add("args", "may have at most %d bytes in all", MaxArgs)
	} else {
		for i, item := range in.Args {
			for arg := range strings.FieldsSeq(item) {
				name, _, _ := strings.Cut(arg, "=")
				name = strings.TrimSuffix(name[strings.LastIndex(name, ":")+1:], "?")
				if !madeOf(arg, "-._:/=,+@%[]") {
					errs.Add(fmt.Sprintf("args[%d]", i), "%s may hold only letters, digits and -._:/=,+@%%[]", spec.Quote(arg))
				} else if guardedQuestion(name) || slices.Contains([]string{"url", "file", "ks", "inst.ks", "initrd"}, name) {
					errs.Add(fmt.Sprintf("args[%d]", i), guardedFault, name)
				}
			}
		}
		if len(errs) == 0 && args != "" {
			in.Args = strings.Fields(args)
		}
	}
	switch in.Answers = strings.TrimRight(unixLines(in.Answers), " \t\n"); {
	case len(in.Answers) > MaxAnswers:
		errs.Add("answers", "may have at most %d bytes", MaxAnswers)
	case strings.ContainsFunc(in.Answers, func(r rune) bool {
		return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp))
	}):
		errs.Add("answers", "has a control character")
	case in.Format == spec.Preseed:
		errs.Nest("answers", checkPreseed(in.Answers))
	case in.Format == spec.Kickstart:
		errs.Nest("answers", checkKickstart(in.Answers))
	}
	return errs.Capped().Err()
}

const guardedFault = "%s cannot be set: it could get round the choice of disks, or the reports to Drover"
