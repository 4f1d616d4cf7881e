package states

import (
	"strings"
	"testing"

	"drover/models/spec"
)

func TestOnlyControlCharactersMakeATemplateTooLargeToStore(t *testing.T) {
	t.Parallel()
	for character, size := range map[string]int{"<": spec.MaxDocument, `"`: 2 * spec.MaxDocument, "\x01": 0} {
		body, err := encodeTemplate(spec.Template{Description: strings.Repeat(character, spec.MaxDocument)})
		if refused := err != nil && strings.Contains(err.Error(), "larger than 11 MiB"); refused != (size == 0) || len(body) < size || len(body) > size+200 {
			t.Errorf("%q: %d bytes, %v", character, len(body), err)
		}
	}
}
