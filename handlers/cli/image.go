package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"drover/models"
	"drover/models/spec"
	"drover/services/images"
)

var imageNoun = noun{"image", "images", spec.PermitRead, spec.PermitAuthor}

func newImageCommand() *cobra.Command {
	return imageNoun.command("Add the disk images, kernels and initrds that machines install and boot",
		newImageAddCommand(),
		newImageDiscoveryCommand(),
		listVerb(imageNoun, images.Schema, table[models.Image]{"ID,NAME,KIND,STATE,SIZE,ADDED,USED BY", func(i models.Image) []string {
			return []string{shortID(i.ID), i.Name, string(i.Kind), string(i.State), imageSize(i), clock(i.CreatedAt), commas(i.UsedBy)}
		}}),
		showVerb(imageNoun, "Show an image", drawImage),
		deleteVerb(imageNoun, "A deleted image's file is removed from the server."),
	)
}

func byteSize(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

// portion words how much of a total, which may not be known, is done.
func portion(done, total int64) string {
	if total <= 0 {
		return byteSize(done)
	}
	return fmt.Sprintf("%s of %s (%d%%)", byteSize(done), byteSize(total), done*100/total)
}

func imageSize(i models.Image) string {
	if i.State == models.ImageReady || i.State == models.ImageMissing {
		return byteSize(i.Bytes)
	}
	return portion(i.Bytes, i.TotalBytes)
}

func drawImage(out *screen, i models.Image) {
	out.grid(
		[]string{"Name:", i.Name},
		[]string{"ID:", i.ID.String()},
		[]string{"Kind:", string(i.Kind)},
		[]string{"State:", strings.TrimSuffix(string(i.State)+": "+i.Reason, ": ")},
		[]string{"Size:", imageSize(i)},
		[]string{"SHA-256:", i.SHA256},
		[]string{"From:", cmp.Or(i.URL, "an upload")},
		[]string{"Used by:", commas(i.UsedBy)},
		[]string{"Added:", clock(i.CreatedAt) + ", by " + i.CreatedBy},
	)
}

func newImageAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME FILE|URL", Short: "Upload an image, or have the server fetch one", Args: arguments(2, 2),
		Long:    "A disk image is raw, or compressed by gzip, xz or zstd. A FILE of - is standard input.\nAdding the same file under the same name again changes nothing.",
		Example: "  drover image add debian-13 debian-13.raw.zst\n  drover image add installer-kernel https://mirror.example.com/linux --sha256 \"$SUM\"",
	}
	var in spec.Image
	cmd.Flags().StringVar((*string)(&in.Kind), "kind", "", "the `kind`: disk, kernel, initrd or agent (default: told from the content)")
	cmd.Flags().StringVar(&in.SHA256, "sha256", "", "the `checksum` that the file must have")
	cmd.Flags().BoolVar(&in.Replace, "replace", false, "take the place of an unused image of this name")
	noWait := cmd.Flags().Bool("no-wait", false, "return while the server is still fetching")
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, args []string) (err error) {
		// --sha256 "$UNSET" must not come to mean no check.
		if cmd.Flags().Changed("sha256") && strings.TrimSpace(in.SHA256) == "" {
			return errors.New("--sha256 is empty")
		}
		var got answer[models.Image]
		if in.Name = args[0]; strings.Contains(args[1], "://") {
			in.URL = args[1]
			got, err = fetchImage(s, in, !*noWait)
		} else {
			got, err = uploadImageFile(s, in, args[1])
		}
		if err != nil {
			return err
		}
		return s.print(got, func(out *screen) { drawImage(out, got.value) })
	})
}

func fetchImage(s *session, in spec.Image, wait bool) (answer[models.Image], error) {
	got, err := fetch[models.Image](s.client, withJSON(http.MethodPost, "/images", in))
	if err != nil || !wait {
		return got, unplaced(err)
	}
	progress := newMeter(s, "Fetching "+in.Name, got.value.TotalBytes)
	defer progress.end()
	got, err = poll(s, imageNoun.path(got.value.ID.String()), func(i models.Image) bool {
		progress.show(i.Bytes)
		return i.State != models.ImageFetching
	})
	if err == nil && got.value.State == models.ImageFailed {
		err = fmt.Errorf("image %s failed: %s", got.value.Name, got.value.Reason)
	}
	return got, err
}

func uploadImageFile(s *session, in spec.Image, path string) (none answer[models.Image], _ error) {
	if path == "-" {
		return uploadImage(s, in, s.cmd.InOrStdin(), -1)
	}
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return none, err
	case info.IsDir():
		return none, fmt.Errorf("%s is a folder", path)
	case !info.Mode().IsRegular():
		return uploadImage(s, in, file, -1)
	default:
		return uploadImage(s, in, file, info.Size())
	}
}

// uploadImage streams content, whose size is -1 if that is not known.
func uploadImage(s *session, in spec.Image, content io.Reader, size int64) (answer[models.Image], error) {
	whole, err := interruptible(s.ctx, func() (io.Reader, error) { return images.Screen(in, content, size) })
	if err != nil {
		return answer[models.Image]{}, err
	}
	progress := newMeter(s, "Uploading "+in.Name, size)
	defer progress.end()
	return fetch[models.Image](s.client, request{
		method: http.MethodPut, path: imageNoun.path(in.Name) + "/file", media: "application/octet-stream", stream: io.TeeReader(whole, progress), size: size,
		query: url.Values{"kind": {string(in.Kind)}, "sha256": {in.SHA256}, "replace": {strconv.FormatBool(in.Replace)}},
	})
}

// meter shows progress on standard error: in place at a terminal, and else as a line now and then.
type meter struct {
	out         io.Writer
	label       string
	total, sent int64
	terminal    bool

	mu           sync.Mutex
	last         time.Time
	drawn, ended bool
}

func newMeter(s *session, label string, total int64) *meter {
	file, isFile := s.cmd.ErrOrStderr().(*os.File)
	return &meter{out: s.cmd.ErrOrStderr(), label: inert(label), total: total, terminal: isFile && term.IsTerminal(int(file.Fd())), last: time.Now()}
}

func (m *meter) Write(p []byte) (int, error) {
	m.sent += int64(len(p))
	m.show(m.sent)
	return len(p), nil
}

func (m *meter) show(done int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	pause, layout := 10*time.Second, "%s: %s\n"
	if m.terminal {
		pause, layout = 200*time.Millisecond, "\r%s: %s\x1b[K"
	}
	if !m.ended && time.Since(m.last) >= pause {
		m.last, m.drawn = time.Now(), true
		fmt.Fprintf(m.out, layout, m.label, portion(done, m.total))
	}
}

func (m *meter) end() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ended = true; m.terminal && m.drawn {
		fmt.Fprint(m.out, "\r\x1b[K")
	}
}
