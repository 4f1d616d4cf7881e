package inventory_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/inventory"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func packages(versions ...string) protocol.Inventory {
	in := protocol.Inventory{Kind: protocol.Applications, Hash: fmt.Sprint(versions)}
	for _, text := range versions {
		name, version, _ := strings.Cut(text, " ")
		in.Items = append(in.Items, protocol.Item{Name: name, Version: version, Manager: protocol.Dpkg})
	}
	return in
}

func search(f *fleettest.Fleet, s *inventory.Service, actor models.Actor, params string) models.Page[models.InventoryItem] {
	return must(s.Search(f.T.Context(), actor, must(query.Parse(must(url.ParseQuery(params))(f.T)))(f.T)))(f.T)
}

func TestOnlyWhatChangedIsAskedForAndWritten(t *testing.T) {
	f := fleettest.New(t)
	s, ctx := inventory.New(f.DB), t.Context()
	a, b := f.Connect(f.Join("a", "web"), nil).Session, f.Connect(f.Join("b"), nil).Session
	scan := func(sql string) (text string) {
		must(0, f.DB.Read(ctx).Raw(sql).Scan(&text).Error)(t)
		return text
	}
	finds := func(params, want string) {
		t.Helper()
		var got []string
		for _, item := range search(f, s, f.Admin, params).Items {
			got = append(got, item.NodeName+" "+item.Name+" "+item.Version)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s finds %q, want %q", params, got, want)
		}
	}
	first := packages("bash 5.2-1", "openssl 3.0.9-1", "nul\x00 1")
	offer := protocol.InventoryOffer{Hashes: map[protocol.InventoryKind]string{protocol.Applications: first.Hash[:5], "from-a-newer-agent": "x"}}
	first.Hash = first.Hash[:5]
	if want := must(s.Offer(ctx, a, offer))(t); fmt.Sprint(want.Kinds) != "[applications]" {
		t.Errorf("the server wants %+v", want)
	}
	must(0, s.Store(ctx, a, first))(t)
	must(0, s.Store(ctx, b, packages("bash 5.2-1", "openssl 3.0.15-1", "openssl-doc 1-1")))(t)
	finds("q=OpenSSL+below+3.0.15", "a openssl 3.0.9-1")
	finds("name=openssl&at_least=3.0.9&sort=-node", "b openssl 3.0.15-1, a openssl 3.0.9-1")
	finds("q=ssl&tag=web&above=1", "a openssl 3.0.9-1")
	finds("node=b&kind=applications&below=2", "b openssl-doc 1-1")

	// A row's transaction ids change with any write to it, or lock on it.
	const stamps = `SELECT concat((SELECT array_agg(xmin::text || xmax::text) FROM inventories), (SELECT array_agg(xmin::text || xmax::text) FROM node_items))`
	before := scan(stamps)
	if want := must(s.Offer(ctx, a, offer))(t); len(want.Kinds) > 0 || scan(stamps) != before {
		t.Errorf("an unchanged inventory is wanted or written: %+v", want)
	}
	must(0, s.Store(ctx, a, packages("bash 5.2-1", "openssl 3.0.15-1")))(t)
	if got := scan("SELECT count(DISTINCT xmin::text) FROM node_items WHERE node_id = '" + a.Actor.ID.String() + "'"); got != "2" {
		t.Errorf("the row of bash was written again")
	}
	finds("q=openssl<3.0.15", "")
	if got := scan("SELECT diff FROM events WHERE kind = 'node.packages'"); !strings.HasSuffix(got, "-openssl 3.0.9-1\n+openssl 3.0.15-1\n") {
		t.Errorf("the timeline has %q", got)
	}

	must(s.Offer(ctx, b, protocol.InventoryOffer{}))(t)
	must(0, s.Tidy(ctx))(t)
	finds("", "a bash 5.2-1, a openssl 3.0.15-1")
	if got := scan("SELECT count(*) FROM inventory_items"); got != "2" {
		t.Errorf("the catalogue has %s items", got)
	}
	if other := must(f.Auth.CreateDomain(ctx, f.Admin, spec.Domain{Name: "acme"}))(t); search(f, s, models.System(other.ID), "").Total != 0 {
		t.Error("another domain sees it")
	}
}

// populate gives each of some nodes the same packages, in one of ten versions.
func populate(f *fleettest.Fleet, nodes, packages int) {
	for _, sql := range []string{
		`INSERT INTO nodes (id, domain_id, profile_id, name, status, status_reason, index) SELECT gen_random_uuid(), '%[1]s', '%[1]s', 'n' || n, 'ACTIVE', '', -1 FROM generate_series(1, %[2]d) n`,
		`INSERT INTO inventory_items SELECT gen_random_uuid(), '%[1]s', 'applications', 'p' || p, '1.' || v || '-1', 'dpkg', '{"architecture": "amd64"}' FROM generate_series(1, %[3]d) p, generate_series(0, 9) v`,
		`INSERT INTO node_items SELECT n.id, i.id FROM nodes n JOIN inventory_items i ON i.version = '1.' || right(n.name, 1) || '-1' WHERE n.domain_id = '%[1]s' ORDER BY 1, 2`,
		`ANALYZE nodes, inventory_items, node_items -- %[1]s`,
	} {
		must(0, f.DB.Read(f.T.Context()).Exec(fmt.Sprintf(sql, f.Admin.DomainID, nodes, packages)).Error)(f.T)
	}
}

var searches = []string{"q=p7+below+1.3", "name=p7", "q=p177", "node=n5", ""}

func TestASearchFollowsAnIndex(t *testing.T) {
	f := fleettest.New(t)
	populate(f, 400, 500)
	s := inventory.New(f.DB)
	var queries []string
	db := f.DB.Read(t.Context())
	must(0, db.Callback().Row().After("gorm:row").Register("note", func(db *gorm.DB) {
		if sql := db.Statement.SQL.String(); strings.Contains(sql, "keyhole") && !strings.HasPrefix(sql, "EXPLAIN") {
			queries = append(queries, db.Explain(sql, db.Statement.Vars...))
		}
	}))(t)
	for i, total := range []int64{120, 400, 400, 500, 0} {
		if got := search(f, s, f.Admin, searches[i]); got.Total != total && !got.Estimated {
			t.Errorf("%s finds %d", searches[i], got.Total)
		}
		var plan []string
		must(0, db.Raw("EXPLAIN "+queries[i]).Scan(&plan).Error)(t)
		if text := strings.Join(plan, "\n"); strings.Contains(text, "Seq Scan on node_items") {
			t.Errorf("%s reads every row:\n%s", searches[i], text)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	f := fleettest.New(b)
	populate(f, 10_000, 1000)
	s := inventory.New(f.DB)
	for _, params := range searches {
		b.Run(params, func(b *testing.B) {
			for b.Loop() {
				search(f, s, f.Admin, params)
			}
		})
	}
}
