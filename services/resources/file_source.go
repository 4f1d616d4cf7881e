package resources

import (
	"cmp"
	"context"
	"crypto"
	_ "crypto/sha256" // for crypto.SHA256
	_ "crypto/sha512" // for crypto.SHA512
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"drover/models/spec"
	"drover/services/resources/disk"
)

// Limits on a source.
const (
	// MaxSource bounds a download or a copy, in bytes.
	MaxSource    = 32 << 30
	maxRedirects = 10
)

// checksum is the digest of some contents. The zero value is none.
type checksum struct {
	hash crypto.Hash
	hex  string
}

var hashNames = map[crypto.Hash]string{crypto.SHA256: "sha256", crypto.SHA512: "sha512"}

func (c checksum) String() string { return hashNames[c.hash] + ":" + c.hex }

// parseChecksum also takes bare digits, and a line as sha256sum prints it.
func parseChecksum(text string) (checksum, error) {
	text = strings.ToLower(text)
	for hash, name := range hashNames {
		digits := strings.TrimLeft(strings.TrimPrefix(text, name), ":=- ")
		digits, _, _ = strings.Cut(digits, " ")
		if sum, err := hex.DecodeString(digits); err == nil && len(sum) == hash.Size() {
			return checksum{hash, digits}, nil
		}
	}
	return checksum{}, fmt.Errorf("%s is not a checksum: write sha256: and 64 hexadecimal digits, or sha512: and 128", spec.Quote(text))
}

func checkChecksum(text string) error {
	_, err := parseChecksum(text)
	return err
}

// copySum copies up to MaxSource bytes, until ctx ends, and returns their checksum.
func copySum(ctx context.Context, hash crypto.Hash, to io.Writer, from io.Reader) (checksum, error) {
	sum := hash.New()
	n, err := io.Copy(io.MultiWriter(sum, to), io.LimitReader(untilDone{ctx, from}, MaxSource+1))
	if n > MaxSource {
		err = errSourceSize
	}
	return checksum{hash, hex.EncodeToString(sum.Sum(nil))}, err
}

var errSourceSize = fmt.Errorf("it is larger than %d GiB", MaxSource>>30)

// untilDone is a reader that ends with its context.
type untilDone struct {
	ctx  context.Context
	from io.Reader
}

func (u untilDone) Read(p []byte) (int, error) {
	if err := context.Cause(u.ctx); err != nil {
		return 0, err
	}
	return u.from.Read(p)
}

// sumOf returns the checksum of a file.
func (r *run) sumOf(e disk.Entry, hash crypto.Hash) (checksum, error) {
	f, err := e.Open()
	if err != nil {
		return checksum{}, err
	}
	defer f.Close()
	return copySum(r.ctx, hash, io.Discard, f)
}

// source is where contents come from: a URL, or a path on the node.
type source struct {
	url  *url.URL
	path string
	sum  checksum
}

func parseSource(text string) (s source, err error) {
	if strings.HasPrefix(text, "/") {
		s.path, err = cleanPath(text)
		return s, err
	}
	if checkURL(text) != nil {
		return s, errors.New("is neither an absolute path nor a URL such as https://example.com/path")
	}
	s.url, err = url.Parse(text)
	return s, err
}

func checkSource(text string) error {
	_, err := parseSource(text)
	return err
}

// sourceOf returns the source that valid properties give, or nil.
func sourceOf(p properties) *source {
	if !p.has("SourcePath") {
		return nil
	}
	s, _ := parseSource(p.text["SourcePath"])
	s.sum, _ = parseChecksum(p.text["Checksum"])
	return &s
}

// String leaves out the parts of a URL that carry passwords and tokens.
func (s *source) String() string {
	if s.url == nil {
		return s.path
	}
	return (&url.URL{Scheme: s.url.Scheme, Host: s.url.Host, Path: s.url.Path}).String()
}

// claims has a source on the node watched, unless a checksum pins it.
func (s *source) claims() []Claim {
	if s == nil || s.url != nil || s.sum.hex != "" {
		return nil
	}
	return []Claim{watches(s.path)}
}

// wanted returns the checksum that the contents should have. Without a given one, it reads the source.
func (s *source) wanted(r *run) (checksum, error) {
	if s.sum.hex != "" {
		return s.sum, nil
	}
	if sum, known := r.fetched[s]; known {
		return sum, nil
	}
	return s.copy(r, io.Discard)
}

// copy streams the source to w. If it fails, what was written must not be used.
func (s *source) copy(r *run, w io.Writer) (checksum, error) {
	from, err := s.open(r)
	if err != nil {
		return checksum{}, err
	}
	defer from.Close()
	sum, err := copySum(r.ctx, max(s.sum.hash, crypto.SHA256), w, from)
	switch {
	case err != nil:
		return sum, fmt.Errorf("read %s: %w", s, err)
	case s.sum.hex != "" && sum != s.sum:
		return sum, fmt.Errorf("%w: %s has %s, not %s", errChecksum, s, sum, s.sum)
	case s.url != nil:
		// The check after applying needs no further download.
		r.fetched[s] = sum
	}
	return sum, nil
}

var errChecksum = errors.New("the checksum is wrong")

func (s *source) open(r *run) (io.ReadCloser, error) {
	if s.url != nil {
		body, err := s.get(r.ctx)
		if err != nil {
			return nil, fmt.Errorf("download %s: %w", s, err)
		}
		return body, nil
	}
	e, err := s.local(r)
	if err != nil {
		return nil, err
	}
	return e.Open()
}

// local returns the file that a source on the node names.
func (s *source) local(r *run) (disk.Entry, error) {
	e, err := r.tree.Reach(s.path)
	switch {
	case err != nil:
		return e, err
	case e.Kind == disk.Missing:
		return e, unmet(fmt.Errorf("the source %s does not exist", s))
	case e.Kind != disk.File:
		return e, fmt.Errorf("the source %s is a %s, not a file", s, e.Kind)
	}
	return e, nil
}

// downloads leaves a body as it was sent: a .tar.gz served with a Content-Encoding must keep its checksum.
var downloads = sync.OnceValue(func() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableCompression = true
	return transport
})

func (s *source) get(ctx context.Context) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url.String(), nil)
	if err != nil {
		return nil, errors.Unwrap(err) // which would repeat the whole URL
	}
	client := http.Client{Transport: downloads(), CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		next.Header.Del("Referer") // it would pass the query on
		switch {
		case len(earlier) > maxRedirects:
			return fmt.Errorf("more than %d redirects", maxRedirects)
		case s.sum.hex == "" && s.url.Scheme == "https" && next.URL.Scheme != "https":
			return errors.New("it redirects to plain HTTP, and there is no Checksum")
		}
		return nil
	}}
	response, err := client.Do(request)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case response.StatusCode != http.StatusOK:
		err = fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case response.ContentLength > MaxSource:
		err = errSourceSize
	default:
		return response.Body, nil
	}
	response.Body.Close()
	return nil, err
}

// compareSource is compareContents for a file that has a source.
func (p *filePlan) compareSource() (same bool, err error) {
	want, err := p.source.wanted(p.run)
	if err != nil {
		return false, err
	}
	p.foundSum, err = p.run.sumOf(p.found, want.hash)
	p.wantSum = want
	return p.foundSum == want, err
}

// diffSource gives checksums, and lines only for a source that anyone on the node may read.
func (p *filePlan) diffSource(before side) error {
	if p.foundSum.hex != "" {
		p.report.header("old checksum %s", p.foundSum)
	}
	if sum := cmp.Or(p.wantSum, p.source.sum); sum.hex != "" {
		p.report.header("new checksum %s", sum)
	}
	p.report.header("new source %s", printable(p.source.String()))
	if p.source.url != nil {
		return nil
	}
	from, err := p.source.local(p.run)
	if err == nil && from.Mode&0o004 != 0 {
		p.report.contents(before, sideOf(p.source.path, from))
	}
	return err
}
