package components

import (
	"context"
	"io"
	"strings"

	"github.com/a-h/templ"
)

// Region is the contents of one Live element.
type Region struct {
	ID   string
	HTML string
}

type regionsKey struct{}

// Live marks its children as a part of the page that stays current. Keep fields
// that people type in outside it, and do not nest one Live in another.
//
// Inside it, give a list an id and data-rows, and each of its rows an id: the
// browser then holds back a change that would move the row under the pointer.
func Live(id string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		regions, ok := ctx.Value(regionsKey{}).(*[]Region)
		if !ok {
			return liveElement(id).Render(ctx, w)
		}
		children := templ.GetChildren(ctx)
		html, err := HTML(templ.ClearChildren(ctx), children)
		*regions = append(*regions, Region{ID: id, HTML: html})
		return err
	})
}

// Regions renders a page and returns only its Live parts.
func Regions(ctx context.Context, page templ.Component) ([]Region, error) {
	var regions []Region
	err := page.Render(context.WithValue(ctx, regionsKey{}, &regions), io.Discard)
	return regions, err
}

// HTML renders a component to a string.
func HTML(ctx context.Context, c templ.Component) (string, error) {
	var b strings.Builder
	err := c.Render(ctx, &b)
	return b.String(), err
}
