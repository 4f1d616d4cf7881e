package components

import (
	"context"
	"fmt"
	"io"

	"github.com/a-h/templ"

	"drover/static"
)

// Icon draws one of the icons in static/lib. It is decoration: put a word beside it.
func Icon(name string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		shapes, ok := static.Icon(name)
		if !ok {
			return fmt.Errorf("there is no icon named %q", name)
		}
		_, err := io.WriteString(w, `<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">`+shapes+`</svg>`)
		return err
	})
}
