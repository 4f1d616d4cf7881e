package cloudforet

import (
	"context"
	"io"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"drover/handlers/intake"
	"drover/models"
	"drover/models/spec"
)

// makeRoom waits until there is room to decode a request, or refuses it for the number of its fields.
func makeRoom(ctx context.Context, request frame, of protoreflect.MessageDescriptor) error {
	fields := countFields(request, of, maxNesting)
	if fields > maxFields {
		return refuse(errInvalid, "the request has more than %d fields", maxFields)
	}
	return intake.Of(ctx).Work(ctx, len(request), fields)
}

// maxFields allows for a Struct, in which each value takes several.
const maxFields = 2 * spec.MaxValues

// countFields stops at a fault, which the decoder then names.
func countFields(encoded []byte, of protoreflect.MessageDescriptor, depth int) (fields int) {
	for len(encoded) > 0 && depth >= 0 {
		number, kind, size := protowire.ConsumeField(encoded)
		if size < 0 {
			break
		}
		fields++
		if field := of.Fields().ByNumber(number); field != nil && field.Message() != nil && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(encoded)
			inner, _ := protowire.ConsumeBytes(encoded[tag:])
			fields += countFields(inner, field.Message(), depth-1)
		}
		encoded = encoded[size:]
	}
	return fields
}

// arriving is a request's body, which gives a lack of room its code in gRPC.
type arriving struct {
	io.Closer
	body io.Reader
}

func (a arriving) Read(p []byte) (int, error) {
	n, err := a.body.Read(p)
	if models.Refused(err, models.Throttled) {
		err = connect.NewError(connect.CodeResourceExhausted, refuse(errThrottled, "%s", err))
	}
	return n, err
}
