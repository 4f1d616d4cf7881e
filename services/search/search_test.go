package search_test

import (
	"strings"
	"testing"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/search"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestFindsWhatTheActorMaySee(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	web := f.Join("web-1", "site:a+b")
	f.Join("old-web")
	var facts spec.Value
	fleettest.Must(0, facts.UnmarshalJSON([]byte(`{"ip": "192.0.2.7", "serial": "SN-X99", "nics": [{"mac": "52:54:00:aa:bb:cc"}]}`)))(t)
	f.Connect(web, facts.Fields())
	fleettest.Must(f.Apply("kind: Model\nname: web\nspec: {steps: [{approve: true}]}"))(t)
	reader, stranger := f.Admin, f.Admin
	reader.Permissions, stranger.DomainID = []spec.Permission{spec.PermitRead}, uuid.New()
	for _, c := range []struct {
		actor      models.Actor
		text, want string
	}{
		{reader, " WEB ", "model web, node web-1, node old-web"},
		{reader, "node web", "node web-1, node old-web"},
		{reader, "192.0.2.7", "node web-1"},
		{reader, "sn-x99", "node web-1"},
		{reader, "5254.00AA.BBCC", "node web-1"},
		{reader, "00:AA:BB", "node web-1"},
		{reader, web.ID.String()[:8], "node web-1"},
		{reader, "site:", "tag site:a+b, node web-1"},
		{reader, "%", ""},
		{reader, " ", ""},
		{reader, "token any", ""},
		{f.Admin, "token any", "token any"},
		{stranger, "web", ""},
	} {
		var got []string
		for _, hit := range fleettest.Must(search.Find(t.Context(), f.DB, c.actor, c.text))(t) {
			if got = append(got, hit.Kind+" "+hit.Name); hit.Kind == "tag" && hit.Path != "/nodes?tag=site%3Aa%2Bb" {
				t.Errorf("the tag leads to %s", hit.Path)
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%q finds %q, want %q", c.text, got, c.want)
		}
	}
}
