package alerts

import (
	"cmp"
	"fmt"
	"net"
	"net/mail"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"drover/models"
	"drover/models/spec"
	"drover/services/outbound"
)

// Limits on a receiver.
const (
	maxField      = 4 << 10
	maxCA         = 256 << 10
	maxRecipients = 50
	maxWait       = 24 * time.Hour
)

var mailPorts = map[spec.MailSecurity]string{spec.MailStartTLS: "587", spec.MailTLS: "465", spec.MailPlain: "25"}

// clean tidies a spec and fills in its defaults and kept secrets. It returns as much of the address as
// may be shown. No fault quotes the URL or the secret.
func clean(in *spec.Receiver, before spec.Receiver, errs *spec.Errors) (target string) {
	if len(in.CA) > maxCA {
		errs.Add("ca", "this has at most %d KiB; give only the authority that signed the receiver's certificate", maxCA>>10)
		return ""
	}
	in.Description, in.CA = models.Description(in.Description), models.Text(strings.TrimSpace(in.CA), maxCA)
	in.URL, in.SMTP, in.User, in.From = strings.TrimSpace(in.URL), strings.TrimSpace(in.SMTP), strings.TrimSpace(in.User), strings.TrimSpace(in.From)
	for _, f := range [][2]string{{"url", in.URL}, {"secret", in.Secret}, {"smtp", in.SMTP}, {"user", in.User}, {"from", in.From}} {
		if len(f[1]) > maxField || strings.ContainsFunc(f[1], unicode.IsControl) {
			errs.Add(f[0], "this is one line of at most %d bytes", maxField)
			return ""
		}
	}
	_, err := outbound.Trust(in.CA)
	errs.Nest("ca", err)
	in.Tags, err = spec.CleanTags(in.Tags)
	errs.Nest("tags", err)
	chosen := in.Kinds
	in.Kinds = nil
	for _, kind := range spec.AlertDrift.Choices() {
		if len(chosen) == 0 || slices.Contains(chosen, spec.AlertKind(kind)) {
			in.Kinds = append(in.Kinds, spec.AlertKind(kind))
		}
	}
	if in.Wait = cmp.Or(in.Wait, spec.DefaultAlertWait); time.Duration(in.Wait) < time.Second || time.Duration(in.Wait) > maxWait {
		errs.Add("wait", "this is from 1s to %s", spec.Duration(maxWait))
	}
	// What was given for one type is never sent by another.
	if in.Type != before.Type {
		before = spec.Receiver{}
	}
	switch in.Type {
	case spec.ByWebhook, spec.BySlack:
		return cleanHook(in, before, errs)
	case spec.ByEmail:
		return cleanMail(in, before, errs)
	}
	errs.Add("type", "a type is required: %s", spec.Offer(in.Type.Choices()))
	return ""
}

func kept(value string) bool { return value == "" || value == spec.Hidden }

func cleanHook(in *spec.Receiver, before spec.Receiver, errs *spec.Errors) (target string) {
	if in.SMTP+in.User+in.From+string(in.Security) != "" || len(in.To) > 0 {
		errs.Add("type", "smtp, security, user, from and to are only for the type email")
	}
	if kept(in.URL) {
		in.URL = before.URL
	}
	if kept(in.Secret) {
		in.Secret = before.Secret
	}
	if in.Type == spec.ByWebhook && in.Secret == "" {
		errs.Add("secret", "a secret to sign with is required; `openssl rand -hex 32` makes one")
	} else if in.Type == spec.BySlack && in.Secret != "" {
		errs.Add("secret", "Slack takes no secret but its URL")
	}
	u, err := url.Parse(in.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		errs.Add("url", "a URL that starts with https:// or http:// is required")
		return ""
	}
	errs.Nest("url", outbound.AllowedHost(u.Hostname()))
	return u.Host
}

func cleanMail(in *spec.Receiver, before spec.Receiver, errs *spec.Errors) (target string) {
	if !kept(in.URL) {
		errs.Add("url", "e-mail takes no URL; name its server in smtp")
	}
	in.URL, in.Security = "", cmp.Or(in.Security, spec.MailStartTLS)
	host, port, err := net.SplitHostPort(in.SMTP)
	if err != nil {
		host, port = strings.Trim(in.SMTP, "[]"), mailPorts[in.Security]
	}
	_, notIP := netip.ParseAddr(host)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 || host == "" || notIP != nil && strings.ContainsAny(host, " /@:") {
		errs.Add("smtp", "a mail server is required, such as smtp.example.com or smtp.example.com:587")
	}
	errs.Nest("smtp", outbound.AllowedHost(host))
	in.SMTP = net.JoinHostPort(host, port)

	switch {
	case in.User == "" && !kept(in.Secret):
		errs.Add("user", "a password needs a user")
	case in.User == "":
		in.Secret = ""
	case in.Security == spec.MailPlain:
		errs.Add("security", "a password is sent only over starttls or tls")
	case !kept(in.Secret):
	case before.Secret == "":
		errs.Add("secret", "a user needs a password")
	case in.SMTP != before.SMTP || in.CA != before.CA:
		// Otherwise whoever may edit a receiver could have its password sent to a server of their own.
		errs.Add("secret", "give the password again with a new server or authority")
	default:
		in.Secret = before.Secret
	}

	if _, err := mail.ParseAddress(in.From); err != nil {
		errs.Add("from", "a sender is required, such as drover@example.com or Drover <drover@example.com>")
	}
	typed := in.To
	in.To = nil
	for i, entry := range typed[:min(len(typed), maxRecipients+1)] {
		list, err := mail.ParseAddressList(strings.Join(spec.SplitList(entry), ", "))
		if err != nil || len(entry) > maxField {
			errs.Add(fmt.Sprintf("to[%d]", i), "%s is not an e-mail address", spec.Quote(entry))
			return ""
		}
		for _, a := range list {
			// String quotes what needs it.
			if bare := strings.Trim((&mail.Address{Address: a.Address}).String(), "<>"); !slices.Contains(in.To, bare) {
				in.To = append(in.To, bare)
			}
		}
	}
	if len(in.To) == 0 || len(in.To) > maxRecipients || len(typed) > maxRecipients {
		errs.Add("to", "from 1 to %d addresses are required", maxRecipients)
	}
	return strings.Join(in.To, ", ")
}
