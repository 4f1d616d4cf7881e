package alerts

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/textproto"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/outbound"
)

func sendMail(ctx context.Context, to spec.Receiver, trust *tls.Config, alert models.Alert) outcome {
	err := handOver(ctx, to, trust, alert)
	if err == nil {
		return outcome{result: "accepted by " + to.SMTP, delivered: true}
	}
	if _, garbled := errors.AsType[textproto.ProtocolError](err); garbled {
		return outcome{result: "it did not answer in SMTP; check the port and the security"}
	}
	result := unreached(err, err.Error())
	if reply, ok := errors.AsType[*textproto.Error](err); ok && strings.Contains(result, "AUTH") {
		// A server may repeat what it was sent, in any encoding.
		result = "it refused the user or the password, with " + strconv.Itoa(reply.Code)
	} else if to.Secret != "" {
		result = strings.ReplaceAll(result, to.Secret, spec.Hidden)
	}
	return outcome{result: result}
}

func handOver(ctx context.Context, to spec.Receiver, trust *tls.Config, alert models.Alert) error {
	host, _, err := net.SplitHostPort(to.SMTP)
	message := mail.NewMsg()
	if err := errors.Join(err, message.From(to.From), message.To(to.To...)); err != nil {
		return err
	}
	message.Subject(title(alert))
	message.SetMessageIDWithValue(alert.ID.String() + "@drover")
	message.SetUserAgent("drover/" + protocol.Release)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, mailText(alert))

	// The library's deadlines are for each command, and it leaves the connection open after some faults.
	attempt, end := context.WithCancel(ctx)
	defer end()
	trust.ServerName = host
	options := []mail.Option{
		mail.WithTimeout(attemptTimeout), mail.WithTLSConfig(trust), mail.WithTLSPolicy(mail.NoTLS), mail.WithoutRset(),
		mail.WithDialContextFunc(func(ctx context.Context, _, _ string) (net.Conn, error) {
			conn, err := outbound.Dialer().DialContext(ctx, "tcp", to.SMTP)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(attempt, func() { _ = conn.Close() })
			if to.Security == spec.MailTLS {
				return tls.Client(conn, trust), nil
			}
			return conn, nil
		}),
	}
	if to.Security == spec.MailStartTLS {
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory))
	}
	if to.User != "" {
		options = append(options, mail.WithUsername(to.User), mail.WithPassword(to.Secret),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	client, err := mail.NewClient(host, options...)
	if err != nil {
		return err
	}
	// Once the server has taken the message, a fault in parting must not send it again.
	if err := client.DialAndSendWithContext(ctx, message); err != nil && !message.IsDelivered() {
		return errors.Join(ctx.Err(), err)
	}
	return nil
}
