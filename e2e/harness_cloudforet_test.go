package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"

	"drover/models/spec"
	"drover/services/reflection"
)

// cloudforet calls Cloudforet's API with grpcurl, which has only reflection to go by, or with curl.
type cloudforet struct {
	*server
	as string
	// gateway is the start of curl's paths. If it is empty, grpcurl calls.
	gateway string
	// authority is the file of the certificate to trust, if the server has TLS.
	authority string
	options   []string
}

func startCloudforet(t *testing.T, flags ...string) cloudforet {
	t.Helper()
	s := startServer(t, flags...)
	return cloudforet{server: s, as: s.token}
}

// drover runs a client command that must succeed, trusting the server's certificate.
func (c cloudforet) drover(args ...string) string {
	c.t.Helper()
	got := finish(c.t, command(append(c.adminEnv(), "SSL_CERT_FILE="+c.authority), args...))
	if got.status != 0 {
		c.t.Fatalf("drover %v gave %+v", args, got)
	}
	return strings.TrimSpace(got.stdout)
}

func (c cloudforet) declare(name, spec string) {
	c.t.Helper()
	c.drover("apply", "-f", writeFile(c.t, filepath.Join(c.t.TempDir(), "fleet.yaml"), fmt.Sprintf("{kind: Plugin, name: %s, spec: {%s}}", name, spec)))
}

// holding returns the client of a new token.
func (c cloudforet) holding(permission spec.Permission, domain string) cloudforet {
	c.t.Helper()
	c.as = c.drover("token", "create", "may-"+string(permission), "--permission", string(permission), "--domain", domain)
	return c
}

// with returns the client with more arguments for its program.
func (c cloudforet) with(options ...string) cloudforet {
	c.options = options
	return c
}

func (c cloudforet) grpcurl(words ...string) *exec.Cmd {
	args := []string{"-plaintext"}
	if c.authority != "" {
		args = []string{"-cacert", c.authority}
	}
	_, address, _ := strings.Cut(c.url, "://")
	return exec.Command("grpcurl", append(append(append(args, c.options...), address), words...)...)
}

// command returns the program that calls a method of either service.
func (c cloudforet) command(method, body string) (cmd *exec.Cmd) {
	service := "Supervisor"
	if strings.HasPrefix(method, "get_plugin_") || method == "notify_failure" {
		service = "Plugin"
	}
	if c.gateway == "" {
		cmd = c.with(append([]string{"-rpc-header", "token: " + c.as, "-d", "@"}, c.options...)...).grpcurl("spaceone.api.plugin.v1." + service + "/" + method)
	} else {
		cmd = exec.Command("curl", append([]string{
			"-sS", "--noproxy", "*", "--cacert", cmp.Or(c.authority, "/dev/null"), "-H", "Authorization: Bearer " + c.as, "--data-binary", "@-", "-w", "%{stderr}%{http_code}",
			c.url + c.gateway + "/" + strings.ToLower(service) + "/" + strings.ReplaceAll(method, "_", "-"),
		}, c.options...)...)
	}
	cmd.Stdin = strings.NewReader(body)
	return cmd
}

var (
	grpcurlError = regexp.MustCompile(`Code: (\w+)\n\s*Message: (.*)`)
	// grpcurl prints the names of fields in camel case.
	camelField = regexp.MustCompile(`"[a-z]+[A-Z][a-z]+":`)
	capital    = regexp.MustCompile(`[A-Z]`)
	// httpStatuses has those that the gateway answers with in place of gRPC's.
	httpStatuses = map[string]string{
		"InvalidArgument": "400", "FailedPrecondition": "400", "Unauthenticated": "401", "PermissionDenied": "403", "NotFound": "404", "AlreadyExists": "409", "Internal": "500",
	}
)

// send returns a call's answer, or an error that reads "STATUS ERROR_NAME: sentence".
func (c cloudforet) send(method, body string) (spec.Value, error) {
	c.t.Helper()
	got := finish(c.t, c.command(method, body))
	switch m := grpcurlError.FindStringSubmatch(got.stderr); {
	case m != nil:
		return spec.Value{}, errors.New(m[1] + " " + m[2])
	case got.status != 0:
		c.t.Fatalf("%s gave %+v", method, got)
	case c.gateway == "":
		got.stdout = camelField.ReplaceAllStringFunc(got.stdout, func(name string) string { return strings.ToLower(capital.ReplaceAllString(name, "_$0")) })
	case got.stderr != "200":
		detail := fromJSON[spec.Values](c.t, got.stdout)["detail"].Fields()
		return spec.Value{}, fmt.Errorf("%s %s: %s", got.stderr, detail["code"].Text(), detail["message"].Text())
	}
	return fromJSON[spec.Value](c.t, got.stdout), nil
}

// varying matches what differs from run to run, in the form that it must have.
var varying = map[string]*regexp.Regexp{
	`"ID"`:     regexp.MustCompile(`"supervisor-[0-9a-f]{12}"`),
	`"DOMAIN"`: regexp.MustCompile(`"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"`),
	`"TIME"`:   regexp.MustCompile(`"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"`),
}

// check says how a call's answer differs from want, which has ID, DOMAIN and TIME for what varies.
func (c cloudforet) check(method, body, want string) (spec.Values, error) {
	c.t.Helper()
	answer, err := c.send(method, body)
	got := answer.Text()
	for word, form := range varying {
		got = form.ReplaceAllString(got, word)
	}
	if err == nil && want != "" && !fromJSON[spec.Value](c.t, got).Equal(fromJSON[spec.Value](c.t, want)) {
		err = fmt.Errorf("got  %s\nwant %s", got, fromJSON[spec.Value](c.t, want).Text())
	}
	return answer.Fields(), err
}

// gives insists on success and, unless want is empty, on that answer.
func (c cloudforet) gives(method, body, want string) spec.Values {
	c.t.Helper()
	answer, err := c.check(method, body, want)
	if err != nil {
		c.t.Fatalf("%s %.300s:\n%v", method, body, err)
	}
	return answer
}

func (c cloudforet) comesTo(method, body, want string) {
	c.t.Helper()
	eventually(c.t, method+" answers as it should", func() error {
		_, err := c.check(method, body, want)
		return err
	})
}

// refuses insists on an error, given as gRPC's status and the error's name, whose sentence has each text.
func (c cloudforet) refuses(method, body, want string, texts ...string) {
	c.t.Helper()
	if status, name, _ := strings.Cut(want, " "); c.gateway != "" {
		want = cmp.Or(httpStatuses[status], status) + " " + name
	}
	answer, err := c.send(method, body)
	ok := err != nil && strings.HasPrefix(err.Error(), want+": ")
	for _, text := range texts {
		ok = ok && strings.Contains(err.Error(), text)
	}
	if !ok {
		c.t.Errorf("%s %.300s:\ngot  %.500s %v\nwant %s %q", method, body, answer.Text(), err, want, texts)
	}
}

// collectorSchema has its own numbers and a field more, as each kind of plugin has.
const collectorSchema = `syntax = "proto3"; package spaceone.api.inventory.plugin; import "google/protobuf/struct.proto";
service Collector { rpc init(InitRequest) returns (PluginInfo); }
message InitRequest { string domain_id = 1; google.protobuf.Struct options = 7; }
message PluginInfo { google.protobuf.Struct metadata = 3; }`

// startCollector stands in for a Cloudforet plugin, with only the older reflection as those have.
// Its init returns the options under "echo", and fails if there are none.
func startCollector(t *testing.T) (endpoint string, stop func()) {
	t.Helper()
	source := &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(map[string]string{"collector.proto": collectorSchema})}
	compiled, err := (&protocompile.Compiler{Resolver: protocompile.WithStandardImports(source)}).Compile(t.Context(), "collector.proto")
	if err != nil {
		t.Fatal(err)
	}
	files, service := new(protoregistry.Files), compiled[0].Services().Get(0)
	if err := errors.Join(files.RegisterFile(structpb.File_google_protobuf_struct_proto), files.RegisterFile(compiled[0])); err != nil {
		t.Fatal(err)
	}
	method, path, mux := service.Methods().Get(0), "/"+string(service.FullName())+"/init", http.NewServeMux()
	schema := reflection.Server{Files: files, Services: []string{string(service.FullName())}}
	mux.Handle(reflection.PathV1Alpha, connect.NewBidiStreamHandler(reflection.PathV1Alpha, schema.Serve))
	mux.Handle(path, connect.NewUnaryHandlerSimple(path, func(_ context.Context, in *dynamicpb.Message) (*dynamicpb.Message, error) {
		options, out := in.Get(method.Input().Fields().ByName("options")).Message().Interface(), dynamicpb.NewMessage(method.Output())
		if text := protojson.Format(options); text != "{}" {
			return out, protojson.Unmarshal([]byte(`{"metadata": {"echo": `+text+`}}`), out)
		}
		return nil, connect.NewError(connect.CodeInvalidArgument, errors.New("ERROR_REQUIRED_PARAMETER: options.region"))
	}, connect.WithRequestInitializer(func(_ connect.Spec, in any) error {
		*in.(*dynamicpb.Message) = *dynamicpb.NewMessage(method.Input())
		return nil
	})))
	plugin := httptest.NewUnstartedServer(mux)
	plugin.Config.Protocols = new(http.Protocols)
	plugin.Config.Protocols.SetUnencryptedHTTP2(true)
	plugin.Start()
	t.Cleanup(plugin.Close)
	return "grpc://" + plugin.Listener.Addr().String(), plugin.Close
}
