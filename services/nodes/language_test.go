package nodes_test

import (
	"encoding/csv"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/fleettest"
	"drover/services/nodes"
	"drover/services/query"
)

type pasture struct{ *fleettest.Fleet }

func (p pasture) add(name, facts, metadata string, tags ...string) {
	p.T.Helper()
	id, db := p.Join(name, tags...).ID, p.DB.Read(p.T.Context())
	must(0, db.Exec("INSERT INTO node_facts VALUES (?, '', ?::text::jsonb) ON CONFLICT (node_id) DO UPDATE SET facts = excluded.facts", id, facts).Error)(p.T)
	must(0, db.Exec("UPDATE nodes SET metadata = ?::text::jsonb WHERE id = ?", metadata, id).Error)(p.T)
}

func newPasture(t *testing.T) pasture {
	p := pasture{fleettest.New(t)}
	p.add("web-1", `{"cpus": 16, "memory_bytes": 17179869184, "kernel": "6.10.3-amd64", "virtual": true, "disks": [{"size_bytes": 5e11}, {"size_bytes": 2e12}]}`,
		`{"Rack": "12", "a.b?": "it's \"so\"", "until": "2027-05-01"}`, "web", "role:front")
	p.add("web-2", `{"cpus": 4, "memory_bytes": 16000000000, "kernel": "6.9", "virtual": false}`, `{"rack": 9}`, "web")
	p.add("db 1", `{"cpus": "many", "memory_bytes": {"a": [1]}, "kernel": null, "disks": 3}`, `{"rack": "-1+1"}`, "db", "role:back")
	p.add("=1+1", `{}`, `{}`)
	must(0, p.DB.Read(t.Context()).Exec("UPDATE nodes SET created_at = '2020-03-01T10:00:00Z', address = 'fe80::1', os = 'Debian 12' WHERE name = 'db 1'").Error)(t)
	return p
}

func filtered(text string) query.List { return query.List{}.Where("q", text) }

func (p pasture) names(list query.List) string {
	p.T.Helper()
	var names []string
	for _, node := range must(p.Nodes.List(p.T.Context(), p.Admin, list))(p.T).Items {
		names = append(names, node.Name)
	}
	slices.Sort(names)
	return strings.Join(names, ";")
}

func TestFiltersAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	p := newPasture(t)
	for want, texts := range map[string][]string{
		"web-1": {
			"tag:web compliance:Unknown facts.cpus>8", " TAG : Web \u00a0and\r\nFacts.CPUs > 8 ", "tag=web, facts.cpus:>=16", "facts.memory_bytes>=16GiB",
			"facts.memory_bytes ≥ 16 gib", "facts.memory_bytes:16G", "facts.disks.size_bytes>1.5TB", "metadata.rack>10", "facts.kernel>6.9.0", "facts.virtual:yes",
			`metadata."a.b?":"it's \"so\""`, "metadata.until<2028-01-01", "web -web-2", "tag:*front", "w*-1",
		},
		"web-2":       {"facts.memory_bytes:16GB", "tag:web facts.cpus!=16", "facts.kernel<=6.9.0", "web not(tag:role:*)", "facts.cpus:4.0"},
		"web-1;web-2": {"web", "name:WEB-*", "web-1,web-2", "facts.cpus>0", "facts.kernel:*", "name:web-1|web-2", "name:web-1|name:web-2", "name: web-1 , web-2"},
		"db 1": {
			`name:"db 1"`, "name:“DB 1”", "name:‘db 1’", `"db 1"`, "fe80::1", "address:fe80::*", "created_at>7d", "created > 2 days ago",
			"created_at:2020-03-01", "created_at<=2020-03-01", "facts.cpus>'a'", "facts.memory_bytes.a:1", "os:debian", `os:"debian 12"`,
		},
		"db 1;web-1":       {"tag:role:front,role:back", "tag:db OR tag:web facts.cpus>8", "(tag:db || web) –facts.cpus<8"},
		"=1+1":             {"-tag:*", "! metadata.rack:*", `"=1"`},
		"=1+1;db 1;web-2":  {"-facts.cpus>8"},
		"=1+1;web-1;web-2": {"created_at<1h", "created_at>2020-03-01", "-index>0 -cluster:* -tag:db"},
		"":                 {"w*front", `name:"web-*"`, "name:web_1*", "name:%", "facts.absent.deeper>1", "or", "presence_at<1h", "os:deb"},
	} {
		for _, text := range texts {
			if got := p.names(filtered(text)); got != want {
				t.Errorf("%s finds %q, want %q", text, got, want)
			}
		}
	}
	for text, want := range map[string]string{
		"web tga:web":                 `at character 5: there is no field "tga": did you mean "tag"?`,
		"cpus>8":                      `did you mean "facts.cpus"?`,
		"“é” compliance:Failde":       `at character 16: "Failde" is not allowed: did you mean "Failed"?`,
		"-tag: status:ERROR":          "at character 2: tag needs a value",
		"a (b or c":                   "at character 3: this bracket is never closed",
		"a)":                          "at character 2: this bracket closes nothing",
		`name:"a`:                     "at character 6: this quote is never closed",
		"a or":                        "at character 5: a condition is missing",
		"()":                          "at character 2: a condition is missing",
		`""`:                          "hold nothing",
		">8":                          "a field is missing",
		"facts..a:1":                  "a name is missing",
		"name>a":                      "name has no order",
		"name.a:b":                    "name has no entries",
		"facts.a>16GiBs":              `at character 9: "16GiBs" is not a number`,
		"created_at>soon":             "is not a time",
		"name~web":                    "no such operator",
		"not tag in (web,db)":         "at character 9: there is no such operator",
		"address:192.0.2.0/24":        "is a network",
		"id:abc":                      "is not an id",
		strings.Repeat("a ", 51):      "at most 50 conditions",
		strings.Repeat("a,", 201):     "at most 200 values",
		strings.Repeat("(", 11) + "a": "at most 10 deep",
		strings.Repeat("é", 50_000):   "at most 4000 bytes",
	} {
		if _, err := p.Nodes.List(t.Context(), p.Admin, filtered(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gives %v, want %s", text, err, want)
		}
	}
}

func TestAnAddressAndItsPhraseSelectTheSameNodes(t *testing.T) {
	t.Parallel()
	p := newPasture(t)
	addresses := []string{"tag=web&q=db+or+1", "tag=web,role:back&q=1&q=db|web", "name=db+1", "name=web-*", "name=%3D1%2B1&online=no", "profile=HOST&status=active,error"}
	for _, field := range nodes.Schema.Fields {
		// Whichever of these the field takes.
		for _, value := range []string{"true", "Unknown", "ACTIVE", p.Admin.DomainID.String()} {
			if _, err := nodes.Schema.Condition(query.Filter{Field: field.Name, Values: []string{value}}); err == nil {
				addresses = append(addresses, field.Name+"="+value)
			}
		}
	}
	for _, address := range addresses {
		list := must(query.Parse(must(url.ParseQuery(address))(t)))(t)
		if text := must(nodes.Schema.Phrase(list.Filter))(t); p.names(filtered(text)) != p.names(list) {
			t.Errorf("%s finds %q, and %s finds %q", address, p.names(list), text, p.names(filtered(text)))
		}
	}
}

func TestASelectionIsRefusedOnceOtherNodesMatch(t *testing.T) {
	t.Parallel()
	p, ctx := newPasture(t), t.Context()
	shown := must(p.Nodes.Select(ctx, p.Admin, spec.Selection{Filter: "tag:web"}))(t)
	agreed := spec.Selection{Nodes: []string{"WEB-2", shown[0].ID.String(), "web-1"}, Digest: models.DigestOf(shown)}
	must(p.Nodes.Select(ctx, p.Admin, agreed))(t)
	must(p.Nodes.Retag(ctx, p.Admin, []string{"db 1"}, []string{"web"}, nil))(t)
	must(p.Nodes.Retag(ctx, p.Admin, []string{"web-1"}, nil, []string{"web"}))(t)
	for want, in := range map[string]spec.Selection{
		"have changed": {Filter: "tag:web", Digest: agreed.Digest}, "name some nodes": {Filter: " "}, "only one": {Filter: "a", All: true},
		"filter: at character 1": {Filter: "tga:web"}, "no node matches": {Filter: "tag:none"}, `no node "x"`: {Nodes: []string{"x"}},
		"a condition is missing": {Filter: "\u200b,"}, "has no condition": {Filter: "\u200b"},
	} {
		if _, err := p.Nodes.Select(ctx, p.Admin, in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %s", in, err, want)
		}
	}
}

func TestColumnsGroupsAndExport(t *testing.T) {
	t.Parallel()
	p, ctx := newPasture(t), t.Context()
	list, got := query.List{Limit: 1, Sort: []query.Order{{Field: "metadata.rack", Descending: true}}}, ""
	for range 4 {
		page := must(p.Nodes.Rows(ctx, p.Admin, list, []string{"Tags, facts.disks.size_bytes;index"}))(t)
		got, list.Marker = got+page.Items[0].Name+spec.ObjectValue(page.Items[0].Chosen).Text(), page.Next
	}
	if want := `web-1{"facts.disks.size_bytes":[500000000000,2000000000000],"index":null,"tag":["role:front","web"]}web-2{`; !strings.HasPrefix(got, want) || list.Marker != "" {
		t.Errorf("got %s", got)
	}
	for by, want := range map[string]string{
		"tag": "db 1,role:back 1,role:front 1,web 2, 1,", "facts.cpus": "4 1,16 1,many 1, 1,", "status": "ACTIVE 4,", "cluster": " 4,", "bound": "false 4,",
		"index": " 4,", `metadata."a.b?"`: `it's "so" 1, 3,`, "facts.memory_bytes": `16000000000 1,17179869184 1,{"a": [1]} 1, 1,`,
	} {
		got := ""
		for _, g := range must(p.Nodes.Grouped(ctx, p.Admin, query.List{}, by))(t).Items {
			got += fmt.Sprintf("%s %d,", g.Value, g.Count)
			if n := must(p.Nodes.List(ctx, p.Admin, filtered(g.Filter)))(t).Total; n != g.Count || len(g.First) != int(n) {
				t.Errorf("%s finds %d nodes, want %+v", g.Filter, n, g)
			}
		}
		if got != want {
			t.Errorf("by %s: got %q, want %q", by, got, want)
		}
	}
	for _, c := range []struct{ filter, columns, by, want string }{
		{"-web", "name,metadata.rack,tag", "", `[[name metadata.rack tag] ['=1+1  ] [db 1 '-1+1 db, role:back]]`},
		{"web", "name,tag", "tag", `[[tag name] [role:front web-1] [web web-1] [web web-2]]`},
		{"web", "", "facts.cpus", `[[facts.cpus count] [4 1] [16 1]]`},
		{"tag:db", "created", "", `[[created_at] [2020-03-01T10:00:00Z]]`},
	} {
		file := must(p.Nodes.Export(ctx, p.Admin, filtered(c.filter), []string{c.columns}, c.by))(t)
		rows := must(csv.NewReader(file).ReadAll())(t)
		// Where "=" sorts depends on the database's locale.
		if c.filter == "-web" {
			slices.SortFunc(rows[1:], slices.Compare)
		}
		if got := fmt.Sprint(rows); file.Close() != nil || got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestSuggestions(t *testing.T) {
	t.Parallel()
	p := newPasture(t)
	for typed, want := range map[string]string{
		"web -compl": "web -compliance:", "FAC": "facts.", "cpu": "facts.cpus:", "facts.di": "facts.disks.", "facts.disks.": "facts.disks.size_bytes:",
		"(tag:db,w": "(tag:db,web", "tag:": "tag:web", "compliance: notc": "compliance: NotCompliant", `name:"db`: `name:"db 1"`, "web ": "web name:",
		"metadata.a": `metadata."a.b?":`, "facts.cpus>1": "facts.cpus>16", "created_at<7": "created_at<7d", "a or": "a orphan:", "nothing:": "", "a)": "", "\x00.": "",
	} {
		got := ""
		if found := must(p.Nodes.Suggest(t.Context(), p.Admin, typed))(t); len(found) > 0 {
			got = found[0].Text
		}
		if got != want {
			t.Errorf("%q goes on as %q, want %q", typed, got, want)
		}
	}
}

func TestABareWordFindsAnIDOnlyByItsStart(t *testing.T) {
	t.Parallel()
	p := pasture{fleettest.New(t)}
	id := p.Join("n").ID.String()
	for text, want := range map[string]string{id: "n", strings.ToUpper(id[:8]): "n", id[:3]: "", id[9:]: "", "n*" + id[:8]: ""} {
		if got := p.names(filtered(text)); got != want {
			t.Errorf("%s finds %q, want %q", text, got, want)
		}
	}
}
