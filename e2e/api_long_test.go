//go:build long

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
)

func TestAPITakesALargeTemplateAndExportsIt(t *testing.T) {
	t.Parallel()
	c := startAPI(t)
	// JSON spells each < in six bytes, and the export indents each short line by ten.
	contents := strings.Repeat("<<<<<<<\n", 4<<20/8)
	quoted, _ := json.Marshal(contents)
	c.want(200, "PUT /templates/large", strings.Replace(bannerTemplate, `"hello\n"`, string(quoted), 1))
	if got := call[models.TemplateDetail](c.server, "GET", "/templates/large", "").Spec.States[0].Properties["Contents"].Text(); got != contents {
		t.Errorf("%d bytes came back of %d", len(got), len(contents))
	}
	c.want(200, "POST /apply", c.want(200, "GET /export", ""), `"action":"unchanged"`)
	c.fault("PUT /templates/large", strings.Replace(bannerTemplate, "hello", strings.Repeat("x", spec.MaxDocument), 1), "line 1: the document is larger than 5 MiB")
}
