package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"drover/handlers/cloudforet/pb"
	"drover/web"
)

const (
	rulesFile = "testdata/access.txt"
	// grpcCall stands for the method of HTTP in the rule of a gRPC method.
	grpcCall = "GRPC"
)

// ladder has the rules that admit people, from the widest. Each admits those after it too.
var ladder = []string{"anyone", "viewer", "operator", "author", "admin", "system"}

// The other rules admit no person: an agent's route, and a method that a path does not take.
const (
	agentsOnly = "agent"
	notServed  = "none"
)

// door is one way into the server.
type door struct {
	method, path string
	// anyMethod says that the router hands every method to one handler, which picks among them.
	anyMethod bool
	// rpc describes a gRPC method, which the gateway's doors lead to as well.
	rpc protoreflect.MethodDescriptor
	// log is the kind of log, which stands before the id in the log viewer's paths.
	log string
}

// logsOf has the collection that each kind of log is about.
var logsOf = map[string]string{
	"node": "nodes", "machine": "machines", "install": "machines", "cluster": "clusters", "subject": "templates", "active-model": "active-models", "run": "runs", "plugin": "plugins",
}

// key names the door's rule.
func (d door) key() string {
	if d.rpc != nil {
		return grpcCall + " /" + string(d.rpc.Parent().FullName()) + "/" + string(d.rpc.Name())
	}
	if d.path == "/" {
		return d.method + " /"
	}
	return d.method + " " + strings.TrimSuffix(d.path, "/")
}

func (d door) under(roots ...string) bool {
	return slices.Contains(roots, strings.Split(d.path, "/")[1])
}

func (d door) isConsole() bool {
	return d.method != grpcCall && !d.under("api", "clustering", "hanlon", "plugin", "agent", "metrics")
}

// doors lists what the real router routes, and each method in Cloudforet's descriptors, by gRPC and by the gateway.
func doors() (all []door) {
	routes := web.Routes()
	takesAny := map[string]bool{}
	for _, r := range routes {
		takesAny[r.Path] = takesAny[r.Path] || r.Method == http.MethodTrace
	}
	protoregistry.GlobalFiles.RangeFilesByPackage(new(pb.SupervisorInfo).ProtoReflect().Descriptor().ParentFile().Package(), func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				rpc := service.Methods().Get(j)
				tail := strings.ToLower(string(service.Name())) + "/" + strings.ReplaceAll(string(rpc.Name()), "_", "-")
				all = append(all, door{method: grpcCall, path: "/" + string(service.FullName()) + "/" + string(rpc.Name()), rpc: rpc},
					door{method: http.MethodPost, path: "/plugin/" + tail, rpc: rpc}, door{method: http.MethodPost, path: "/plugin/v1/" + tail, rpc: rpc})
			}
		}
		return true
	})
	for _, r := range routes {
		d := door{method: r.Method, path: r.Path, anyMethod: takesAny[r.Path]}
		switch isGRPC := d.anyMethod && strings.Contains(strings.Split(r.Path, "/")[1], "."); {
		case isGRPC && r.Method == http.MethodPost && !slices.ContainsFunc(all, func(o door) bool { return o.path == r.Path }):
			all = append(all, door{method: grpcCall, path: r.Path})
		case isGRPC, r.Method == "echo_route_not_found":
		case strings.HasPrefix(r.Path, "/logs/:id"):
			for d.log = range logsOf {
				all = append(all, d)
			}
		case !d.anyMethod || slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}, r.Method):
			all = append(all, d)
		}
	}
	// Signing out goes last, for it ends the sessions that walk.
	order := func(d door) string { return strings.Replace(d.path, "/logout", "~", 1) + " " + d.method }
	slices.SortFunc(all, func(a, b door) int { return strings.Compare(order(a), order(b)) })
	return all
}

// readRules returns each rule by its method and path.
func readRules(t *testing.T) map[string]string {
	rules := map[string]string{}
	for line := range strings.Lines(readFile(t, rulesFile)) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		for pair := range slices.Chunk(words[1:], 2) {
			rule := pair[len(pair)-1]
			if !slices.Contains(ladder, rule) && rule != agentsOnly && rule != notServed || rules[pair[0]+" "+words[0]] != "" {
				t.Fatalf("%s has an unknown or a second rule: %s", rulesFile, line)
			}
			rules[pair[0]+" "+words[0]] = rule
		}
	}
	return rules
}
