package outbound_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// elsewhere matches the folders whose code runs on a node, at a terminal or in tests, and this one.
var elsewhere = regexp.MustCompile(`^(e2e|handlers/cli|services/(agent|resources|outbound))$|test$|(^|/)(testdata|\.\w+)$`)

// unguarded matches what connects by a dialer of its own.
var unguarded = regexp.MustCompile(`^(http\.(DefaultClient|DefaultTransport|Get|Head|Post|PostForm)|(net|tls|smtp|textproto|rpc)\.Dial\w*|smtp\.SendMail|` +
	`websocket\.(Default)?Dialer|httputil\.\w*ReverseProxy|grpc\.(Dial\w*|NewClient))$`)

// handedIn names libraries' constructors that connect by themselves, each with what its package must hand the guard in by.
var handedIn = map[string]string{
	"mail.NewClient": "mail.WithDialContextFunc", "oidc.NewProvider": "oidc.ClientContext", "client.New": "client.WithHTTPClient",
	"client.NewClient": "outbound.Dialer", "gofish.ConnectContext": "outbound.Transport",
}

// bypasses returns the ways in which a package's files could connect without the guard.
func bypasses(files ...*ast.File) (found []string) {
	var named []string
	for _, file := range files {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				named = append(named, types.ExprString(n))
			case *ast.CompositeLit:
				guarded := slices.ContainsFunc(n.Elts, func(e ast.Expr) bool {
					field, ok := e.(*ast.KeyValueExpr)
					return ok && types.ExprString(field.Key) == "Transport"
				})
				if n.Type == nil {
					break
				}
				if name := types.ExprString(n.Type); name == "http.Transport" || name == "http2.Transport" || name == "http.Client" && !guarded {
					found = append(found, name+"{}")
				}
			case *ast.CallExpr:
				if call := types.ExprString(n); call == "new(http.Client)" || call == "new(http.Transport)" {
					found = append(found, call)
				}
			case *ast.ValueSpec:
				if n.Type != nil && types.ExprString(n.Type) == "http.Client" {
					found = append(found, "var http.Client")
				}
			}
			return true
		})
	}
	for _, name := range named {
		if by, ok := handedIn[name]; unguarded.MatchString(name) || ok && !slices.Contains(named, by) {
			found = append(found, name)
		}
	}
	return found
}

func TestTheServerConnectsOnlyByTheGuardedDialer(t *testing.T) {
	root, packages := os.DirFS("../.."), map[string][]*ast.File{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && elsewhere.MatchString(name):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, "_templ.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.SkipObjectResolution)
		packages[path.Dir(name)] = append(packages[path.Dir(name)], file)
		return err
	})
	if err != nil || packages["services/images"] == nil {
		t.Fatalf("the source was not read: %v", err)
	}
	for folder, files := range packages {
		for _, name := range bypasses(files...) {
			t.Errorf("%s uses %s, which connects without the guard: use outbound.Dialer or outbound.Transport", folder, name)
		}
	}
}

func TestEachWayRoundTheGuardIsNoticed(t *testing.T) {
	for code, want := range map[string]int{
		`http.Get(u)`: 1, `http.DefaultClient.Do(r)`: 1, `&http.Client{Timeout: 1}`: 1, `new(http.Client)`: 1, `new(net.Dialer)`: 1, `tls.Dial("tcp", a, nil)`: 1,
		`http.Client{Transport: &http.Transport{}}`: 1, `mail.NewClient(host)`: 1, `http.Client{Transport: outbound.Transport(nil)}`: 0,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; var _ = "+code, 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := bypasses(file); len(got) != want {
			t.Errorf("%s: found %q, want %d", code, got, want)
		}
	}
}
