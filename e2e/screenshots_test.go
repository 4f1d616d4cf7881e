//go:build screenshots

package e2e

import (
	"bytes"
	"cmp"
	picture "image"
	"image/color"
	"image/png"
	"maps"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
)

// TestScreenshots rewrites the images of the README and the docs. `make screenshots` runs it.
func TestScreenshots(t *testing.T) {
	s := startDemo(t)
	b := s.browse(s.token)
	b.do(chromedp.EmulateViewport(1280, 860, chromedp.EmulateScale(1.5)))
	show := func(path, theme string) {
		b.open(path)
		script[string](b, "document.documentElement.dataset.theme = %s", theme)
	}

	show("/plugins/hello", "light")
	b.awaitCount("#halted", 1)
	b.shoot("plugin")

	show("/", "light")
	b.shoot("overview")

	show("/nodes?q=tag:web+or+tag:db&group=compliance", "light")
	b.shoot("nodes")

	show("/logs?source=web-3", "dark")
	script[bool](b, `[...document.querySelectorAll("[role=log] :is([data-kind='report.drifted'], [data-kind='report.repaired']) summary")].slice(-2).forEach((line) => line.click()), true`)
	b.awaitText("[role=log] details[open]", "PermitRootLogin yes")
	b.awaitCount("[role=log] details[open] .diff", 2)
	script[bool](b, `document.querySelector(".viewer-box").scrollBy(0, 1e6), true`)
	b.shoot("logs")

	show("/clusters/workers", "light")
	s.cli("cluster", "update", "workers", "--profile", "worker-v2", "--yes")
	b.awaitText("#members", "worker-v2")
	b.shoot("cluster")
}

func (b *tab) shoot(name string) {
	b.t.Helper()
	shot, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err != nil {
		b.t.Fatal(err)
	}
	full, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		b.t.Fatal(err)
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, paletted(full)); err != nil {
		b.t.Fatal(err)
	}
	writeFile(b.t, "../docs/images/"+name+".png", file.String())
}

// paletted redraws an image in 256 colours, which takes a third of the space. Each colour
// that joins the palette is the one that is worst served so far, by its distance and its use.
func paletted(full picture.Image) *picture.Paletted {
	bounds, uses := full.Bounds(), map[color.Color]int{}
	for i := range bounds.Dx() * bounds.Dy() {
		uses[full.At(i%bounds.Dx(), i/bounds.Dx())]++
	}
	type shade struct {
		color.Color
		uses, distance int
		index          uint8
	}
	var shades []*shade
	for c := range maps.Keys(uses) {
		shades = append(shades, &shade{Color: c, uses: uses[c], distance: 1 << 20})
	}
	small := picture.NewPaletted(bounds, nil)
	for index := range 256 {
		worst := slices.MaxFunc(shades, func(a, b *shade) int { return cmp.Compare(a.uses*a.distance, b.uses*b.distance) })
		small.Palette = append(small.Palette, worst.Color)
		for _, s := range shades {
			if d := colourDistance(s.Color, worst.Color); d < s.distance {
				s.distance, s.index = d, uint8(index)
			}
		}
	}
	indexes := map[color.Color]uint8{}
	for _, s := range shades {
		indexes[s.Color] = s.index
	}
	for i := range small.Pix {
		small.Pix[i] = indexes[full.At(i%bounds.Dx(), i/bounds.Dx())]
	}
	return small
}

func colourDistance(a, b color.Color) int {
	square := func(x, y uint32) int { return (int(x>>8) - int(y>>8)) * (int(x>>8) - int(y>>8)) }
	r1, g1, b1, _ := a.RGBA()
	r2, g2, b2, _ := b.RGBA()
	return square(r1, r2) + square(g1, g2) + square(b1, b2)
}
