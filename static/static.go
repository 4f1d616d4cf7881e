// Package static embeds the console's stylesheet, scripts and icons.
// The files under lib/ are other people's, unmodified, each beside its licence.
package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

// Prefix is the path under which Handler is mounted.
const Prefix = "/static/"

const iconFolder = "lib/lucide-1.62.0/"

//go:embed finding.css
//go:embed people.css
//go:embed logs.css
//go:embed operations.css
//go:embed console.css plugins.css machines.css favicon.svg js lib
var files embed.FS

// hashes maps each file's name to a digest of its contents.
var hashes = sync.OnceValue(func() map[string]string {
	sums := map[string]string{}
	// Reading embedded files cannot fail.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			data, _ := files.ReadFile(name)
			sum := sha256.Sum256(data)
			sums[name] = hex.EncodeToString(sum[:6])
		}
		return nil
	})
	return sums
})

// URL returns an address for a file that changes whenever the file does.
func URL(name string) string { return Prefix + name + "?v=" + hashes()[name] }

// Handler serves the files. One fetched through URL may be cached for ever.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, Prefix)
		hash, ok := hashes()[name]
		if !ok {
			http.NotFound(w, r)
			return
		}
		caching := "no-cache"
		if r.URL.Query().Get("v") == hash {
			caching = "public, max-age=31536000, immutable"
		}
		w.Header().Set("Cache-Control", caching)
		w.Header().Set("ETag", `"`+hash+`"`)
		http.ServeFileFS(w, r, files, name)
	})
}

// icons maps each icon's name to the shapes inside its svg element.
var icons = sync.OnceValue(func() map[string]string {
	shapes := map[string]string{}
	paths, _ := fs.Glob(files, iconFolder+"*.svg")
	for _, path := range paths {
		data, _ := files.ReadFile(path)
		_, svg, _ := strings.Cut(string(data), "<svg")
		_, svg, _ = strings.Cut(svg, ">")
		svg, _, _ = strings.Cut(svg, "</svg>")
		name := strings.TrimSuffix(strings.TrimPrefix(path, iconFolder), ".svg")
		shapes[name] = strings.Join(strings.Fields(svg), " ")
	}
	return shapes
})

// Icon returns the shapes of an icon, drawn on a grid of 24 by 24.
func Icon(name string) (shapes string, ok bool) {
	shapes, ok = icons()[name]
	return shapes, ok
}
