package api

import (
	"bytes"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"drover/handlers/intake"
	"drover/models/spec"
)

const (
	mediaJSON = "application/json"
	mediaYAML = "application/yaml"

	// maxDefinition is the limit on a body with definitions, as sent. JSON can spend six
	// bytes on one, so it is the decoder that holds each to spec.MaxDocument.
	maxDefinition = spec.MaxFile
	// maxBody is the limit on any other.
	maxBody = 4 << 20
	// uploadTime is how long a body may take to arrive.
	uploadTime = 5 * time.Minute
)

// bodyOf documents a body that decodes into a T.
func bodyOf[T any](s *server) *huma.RequestBody {
	media := &huma.MediaType{Schema: s.schema(reflect.TypeFor[T]())}
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{mediaJSON: media, mediaYAML: media}}
}

// optionalBodyOf is bodyOf for withOptionalBody.
func optionalBodyOf[T any](s *server) *huma.RequestBody {
	body := bodyOf[T](s)
	body.Required = false
	return body
}

func (c *call) read(limit int64) ([]byte, error) {
	return Body(limit).ReadFile(c.echo.Response(), c.echo.Request())
}

// Body describes a body from a caller who has shown a credential.
func Body(limit int64) intake.Body {
	return intake.Body{Lane: intake.People, Limit: limit, Time: uploadTime}
}

// withBody decodes the body for use, and gives the faults that use finds their lines in it.
func withBody[In, Out any](c *call, use func(In) (Out, error)) (out Out, err error) {
	text, err := c.read(maxBody)
	if err != nil {
		return out, err
	}
	return decoded(text, use)
}

// withOptionalBody takes an empty body for the zero In.
func withOptionalBody[In, Out any](c *call, use func(In) (Out, error)) (out Out, err error) {
	text, err := c.read(maxBody)
	if err != nil {
		return out, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return use(*new(In))
	}
	return decoded(text, use)
}

func decoded[In, Out any](text []byte, use func(In) (Out, error)) (out Out, err error) {
	var in In
	document, err := spec.Decode("", text, &in)
	if err != nil {
		return out, err
	}
	out, err = use(in)
	return out, document.Locate(err)
}
