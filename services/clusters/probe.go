package clusters

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/outbound"
)

// Limits on a probe: its time, and the bytes of its answer that are searched.
const (
	maxProbeTime = spec.Duration(time.Minute)
	maxProbeBody = 1 << 20
)

func cleanProbe(p *spec.HTTPProbe) error {
	var errs spec.Errors
	p.URL = models.Text(strings.TrimSpace(p.URL), 2000)
	filled, _ := probeURL(p.URL, "name", 1, "192.0.2.1")
	if u, err := url.Parse(filled); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(filled, "{}") {
		errs.Add("url", "this must be a URL such as http://{address}:8080/health; it may hold {address}, {name} and {index}")
	} else if u.User != nil {
		errs.Add("url", "leave the user and password out of the URL, where they would be shown")
	}
	if _, err := regexp.Compile(p.Expect); err != nil || len(p.Expect) > 1000 || strings.ContainsRune(p.Expect, 0) {
		errs.Add("expect", "this must be a regular expression of at most 1000 characters")
	}
	if p.Timeout < 0 || p.Timeout > maxProbeTime {
		errs.Add("timeout", "this is at most %s", maxProbeTime)
	}
	return errs.Err()
}

// probeURL fills in a probe's URL. A host's name and address are its own claims, so neither can add to the URL's structure.
func probeURL(pattern, name string, index int, address string) (string, error) {
	ip, err := netip.ParseAddr(address)
	if err != nil && strings.Contains(pattern, "{address}") {
		return "", errors.New("it has no address to probe")
	}
	if address = ip.WithZone("").String(); ip.Is6() {
		address = "[" + address + "]"
	}
	name = url.QueryEscape(name)
	return strings.NewReplacer("{address}", address, "{name}", name, "{nodename}", name, "{index}", strconv.Itoa(index)).Replace(pattern), nil
}

// probe returns why a member does not pass. It never quotes the answer, which may be from anywhere that the server can reach.
func probe(ctx context.Context, p spec.HTTPProbe, n *node, status driver.Status) error {
	target, err := probeURL(p.URL, n.Name, n.Index, cmp.Or(status.Address, n.Address))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(p.Timeout, spec.Duration(5*time.Second))))
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return fmt.Errorf("its probe has no valid URL: %w", err)
	}
	transport := outbound.Transport(&tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: p.Insecure})
	transport.DisableKeepAlives = true
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("its probe of %s got no answer: %w", target, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("its probe of %s got the status %d", target, resp.StatusCode)
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxProbeBody)) // what did arrive may be enough
	if found, _ := regexp.Match(p.Expect, body); !found {
		return fmt.Errorf("the answer to its probe of %s lacks %s", target, spec.Quote(p.Expect))
	}
	return nil
}
