package alerts

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"mime"
	"net"
	"net/http/httptest"
	"net/mail"
	"strings"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"drover/models"
	"drover/models/spec"
)

// mailbox is a mail server's session, which takes one password.
type mailbox struct{ got chan *mail.Message }

func (mailbox) Reset()                               {}
func (mailbox) Logout() error                        { return nil }
func (mailbox) Mail(string, *smtp.MailOptions) error { return nil }
func (mailbox) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (mailbox) AuthMechanisms() []string             { return []string{sasl.Plain} }

func (mailbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if user != "drover" || password != "hunter2" {
			return errors.New("not " + password)
		}
		return nil
	}), nil
}

func (m mailbox) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	m.got <- message
	return err
}

func TestMail(t *testing.T) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	certificate, roots := &tls.Config{Certificates: lender.TLS.Certificates}, x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	for name, c := range map[string]struct {
		offers, asks spec.MailSecurity
		password     string
		roots        *x509.CertPool
		result       string
	}{
		"starttls":          {spec.MailStartTLS, spec.MailStartTLS, "hunter2", roots, "accepted"},
		"tls":               {spec.MailTLS, spec.MailTLS, "hunter2", roots, "accepted"},
		"a plain relay":     {spec.MailPlain, spec.MailPlain, "", nil, "accepted"},
		"no downgrade":      {spec.MailPlain, spec.MailStartTLS, "hunter2", roots, "STARTTLS"},
		"a stranger's cert": {spec.MailStartTLS, spec.MailStartTLS, "hunter2", x509.NewCertPool(), "unknown authority"},
		"a wrong password":  {spec.MailStartTLS, spec.MailStartTLS, "hunter3", roots, "refused the user or the password"},
	} {
		t.Run(name, func(t *testing.T) {
			box := mailbox{make(chan *mail.Message, 1)}
			server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return box, nil }))
			server.ErrorLog = log.New(io.Discard, "", 0)
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			switch c.offers {
			case spec.MailTLS:
				listener = tls.NewListener(listener, certificate)
			case spec.MailStartTLS:
				server.TLSConfig = certificate
			}
			go func() { _ = server.Serve(listener) }()
			defer server.Close()

			to := spec.Receiver{SMTP: listener.Addr().String(), Security: c.asks, Secret: c.password, From: "Drover <drover@example.com>", To: []string{"ops@example.com"}}
			if c.password != "" {
				to.User = "drover"
			}
			o := sendMail(t.Context(), to, &tls.Config{RootCAs: c.roots}, models.Alert{Domain: "default", Summary: "Offline: né\r\nBcc: thief@example.com"})
			if !strings.Contains(o.result, c.result) || strings.Contains(o.result, "hunter") || o.delivered != (c.result == "accepted") {
				t.Fatalf("got %+v, want %q", o, c.result)
			}
			if o.delivered {
				header := (<-box.got).Header
				subject, _ := new(mime.WordDecoder).DecodeHeader(header.Get("Subject"))
				if subject != "[Drover] Offline: né Bcc: thief@example.com" || header.Get("Bcc") != "" || header.Get("To") != "<ops@example.com>" {
					t.Errorf("the header is %q", header)
				}
			}
		})
	}
}
