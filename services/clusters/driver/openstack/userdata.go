package openstack

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"mime/multipart"
	"net/mail"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"drover/models/spec"
	"drover/services/clusters/driver"
)

const (
	// maxUserData is Nova's limit, on the encoded text.
	maxUserData = 65535
	// joinAllowance is the room that a profile must leave for the join command.
	joinAllowance = 1024
)

// joinScript tries for some minutes, since the network or the server may not be there at first.
const joinScript = `#!/bin/sh
for try in 1 2 3 4 5 6 7 8 9 10; do
  %s && exit 0
  sleep 15
done
exit 1
`

// userData returns the user's own data and, with a join, scripts that write the files and install the agent. It is encoded for Nova.
func userData(own string, join *driver.Join, files []fileSpec) string {
	if join == nil {
		return base64.StdEncoding.EncodeToString([]byte(own))
	}
	var b bytes.Buffer
	w := multipart.NewWriter(&b)
	fmt.Fprintf(&b, "Content-Type: multipart/mixed; boundary=%q\r\nMIME-Version: 1.0\r\n\r\n", w.Boundary())
	// cloud-init runs scripts in the order of their names, so the user's come between these two.
	if len(files) > 0 {
		addPart(w, "text/x-shellscript", "00-drover-files", filesScript(files))
	}
	if message, err := mail.ReadMessage(strings.NewReader(own)); err == nil && message.Header.Get("MIME-Version") != "" {
		part, _ := w.CreatePart(textproto.MIMEHeader(message.Header)) // a buffer takes every write
		_, _ = io.Copy(part, message.Body)
	} else if own != "" {
		addPart(w, "text/plain", "user-data", own) // cloud-init tells its kind from the first line
	}
	addPart(w, "text/x-shellscript", "zz-drover-join", fmt.Sprintf(joinScript, join.Command))
	_ = w.Close()
	return base64.StdEncoding.EncodeToString(b.Bytes())
}

func addPart(w *multipart.Writer, kind, name, text string) {
	part, _ := w.CreatePart(textproto.MIMEHeader{ // a buffer takes every write
		"Content-Type":              {kind + "; charset=utf-8"},
		"Content-Disposition":       {"attachment; filename=" + name},
		"Content-Transfer-Encoding": {"base64"},
	})
	for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString([]byte(text))), 76) {
		fmt.Fprintf(part, "%s\r\n", line)
	}
}

// filesScript stands in for personality, which no version of Nova takes in one rebuild with new user data.
func filesScript(files []fileSpec) string {
	var b strings.Builder
	b.WriteString("#!/bin/sh -e\n")
	for _, f := range files {
		fmt.Fprintf(&b, "mkdir -p %s\n(umask 077; echo %s | base64 -d >%s)\n", spec.ShellQuote(path.Dir(f.Path)), base64.StdEncoding.EncodeToString([]byte(f.Contents)), spec.ShellQuote(f.Path))
	}
	return b.String()
}
