package alerts

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/outbound"
)

type slackMessage struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
}

// post sends an alert to a webhook or to Slack. Of the answer it keeps only the status: the
// body may repeat the URL, or be that of a service which the caller could not otherwise read.
func post(ctx context.Context, to spec.Receiver, trust *tls.Config, alert models.Alert) outcome {
	body, _ := json.Marshal(alert) // it has been read from JSON
	if to.Type == spec.BySlack {
		body, _ = json.Marshal(slackMessage{Text: slackText(alert)})
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return outcome{result: "its URL cannot be used"}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "drover/"+protocol.Release)
	request.Header.Set("Drover-Delivery", alert.ID.String())
	if to.Type == spec.ByWebhook {
		stamp := strconv.FormatInt(time.Now().Unix(), 10)
		mac := hmac.New(sha256.New, []byte(to.Secret))
		_, _ = fmt.Fprintf(mac, "%s.%s.%s", alert.ID, stamp, body)
		request.Header.Set("Drover-Timestamp", stamp)
		request.Header.Set("Drover-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	}
	transport := outbound.Transport(trust)
	transport.DisableKeepAlives, transport.MaxResponseHeaderBytes = true, 64<<10
	client := http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	answer, err := client.Do(request)
	if err != nil {
		return outcome{result: unreached(err, "it did not answer in HTTP; check the port, and http or https")}
	}
	defer answer.Body.Close()
	status := answer.StatusCode
	o := outcome{
		result: strings.TrimSpace(fmt.Sprintf("answered %d %s", status, http.StatusText(status))), delivered: status/100 == 2,
		hopeless: status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity,
	}
	if status/100 == 3 {
		o.result += ", and redirects are not followed"
	}
	if seconds, err := strconv.ParseUint(answer.Header.Get("Retry-After"), 10, 31); err == nil {
		o.notBefore = min(time.Duration(seconds)*time.Second, time.Hour)
	}
	return o
}

// unreached words the errors that are known to quote no secret and nothing that the other end said.
func unreached(err error, otherwise string) string {
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("it did not answer within %s", spec.Duration(attemptTimeout))
	} else if dial, ok := errors.AsType[*net.OpError](err); ok {
		return dial.Error()
	} else if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate.Error()
	}
	return otherwise
}
