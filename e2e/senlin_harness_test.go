package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"drover/models/spec"
)

const senlinRoot = "/clustering/v1"

// senlinClient calls Senlin's API as one token. It reads the wire, not the server's types.
type senlinClient struct {
	*server
	as string
}

// startSenlin has two sandbox profiles: box, and broken, whose machines cannot be made.
func startSenlin(t *testing.T) senlinClient {
	t.Helper()
	s := startServer(t, "--sandbox")
	c := senlinClient{s, s.token}
	c.addProfile("box", `{}`)
	c.addProfile("broken", `{"snapshot": "missing"}`)
	return c
}

func (c senlinClient) addProfile(name, properties string) {
	c.t.Helper()
	body := fmt.Sprintf(`{"profile": {"name": %q, "spec": {"type": "drover.sandbox", "version": 1.0, "properties": %s}}}`, name, properties)
	c.want(201, "POST /profiles", body)
}

// with returns the client of a new token.
func (c senlinClient) with(name string, flags ...string) senlinClient {
	c.t.Helper()
	c.as = strings.TrimSpace(c.cli(append([]string{"token", "create", name}, flags...)...))
	return c
}

// send takes a method and a path, as in "GET /nodes".
func (c senlinClient) send(target, body string, headers ...string) answer {
	c.t.Helper()
	method, path, _ := strings.Cut(target, " ")
	return c.request("", method, senlinRoot+path, body, append([]string{"X-Auth-Token", c.as}, headers...)...)
}

func (c senlinClient) want(status int, target, body string) spec.Value {
	c.t.Helper()
	got := c.send(target, body)
	if got.status != status {
		c.t.Fatalf("%s %.300s: %d %s; want %d", target, body, got.status, got.body, status)
	}
	return fromJSON[spec.Value](c.t, got.body)
}

// get returns what is in the envelope of an object or a list.
func (c senlinClient) get(path string) spec.Value {
	c.t.Helper()
	fields := c.want(200, "GET "+path, "").Fields()
	delete(fields, "next")
	delete(fields, "links")
	if len(fields) != 1 {
		c.t.Fatalf("%s has the keys %v", path, fields.Names())
	}
	return fields[fields.Names()[0]]
}

// refuses insists on an error in Senlin's shape. Want is its status and type, as in "404 ResourceNotFound".
func (c senlinClient) refuses(want, target, body, words string, headers ...string) {
	c.t.Helper()
	got := c.send(target, body, headers...)
	if got.header.Get("Content-Type") != "application/json" {
		c.t.Errorf("%s %.200s: %d %.300s; want %s", target, body, got.status, got.body, want)
		return
	}
	v, status := fromJSON[spec.Value](c.t, got.body), fmt.Sprint(got.status)
	if status+" "+keyOf(v, "error.type").Text() != want || keyOf(v, "code").Text() != status || keyOf(v, "error.code").Text() != status ||
		keyOf(v, "title").IsZero() || keyOf(v, "explanation").IsZero() || !strings.Contains(keyOf(v, "error.message").Text(), words) {
		c.t.Errorf("%.200s %.200s: %d %.500s; want %s with %q", target, body, got.status, got.body, want, words)
	}
}

// starts makes a request that must be accepted, and returns the id in its Location.
func (c senlinClient) starts(target, body string) string {
	c.t.Helper()
	got := c.send(target, body)
	id, ok := strings.CutPrefix(got.header.Get("Location"), c.url+senlinRoot+"/actions/")
	if got.status != 202 || !ok {
		c.t.Fatalf("%s %s: %d %s, at %q", target, body, got.status, got.body, got.header.Get("Location"))
	}
	return id
}

// ends waits for an action, and insists on how it ends.
func (c senlinClient) ends(status, id string) (action spec.Value) {
	c.t.Helper()
	eventually(c.t, "action "+id+" ends", func() error {
		action = c.get("/actions/" + id)
		return holds(!keyOf(action, "end_time").IsZero())
	})
	if keyOf(action, "status").Text() != status {
		c.t.Fatalf("want %s of %s", status, action.Text())
	}
	return action
}

// does makes a request whose action must succeed, and returns that.
func (c senlinClient) does(target, body string) spec.Value {
	c.t.Helper()
	return c.ends("SUCCEEDED", c.starts(target, body))
}

// rest waits until no action is open.
func (c senlinClient) rest() {
	c.t.Helper()
	eventually(c.t, "no action is open", func() error {
		return holds(len(c.get("/actions?status=INIT&status=READY&status=RUNNING&status=WAITING").Items()) == 0)
	})
}

// hasFields checks fields of an object, given as "path=text".
func hasFields(t *testing.T, object spec.Value, fields ...string) {
	t.Helper()
	for _, field := range fields {
		path, want, _ := strings.Cut(field, "=")
		if got := keyOf(object, path).Text(); got != want {
			t.Errorf("%s is %q, want %q, in %s", path, got, want, object.Text())
		}
	}
}

// columnOf returns one field of each row.
func columnOf(rows spec.Value, key string) []string {
	all := []string{}
	for _, row := range rows.Items() {
		all = append(all, keyOf(row, key).Text())
	}
	return all
}

func hasColumn(t *testing.T, rows spec.Value, key string, want ...string) {
	t.Helper()
	if got := columnOf(rows, key); fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("the column %s is %q, want %q", key, got, want)
	}
}

// openstackCLI is the unmodified openstack command in its interactive mode, which pays for its start only once.
type openstackCLI struct {
	*process
	senlin senlinClient
	input  io.Writer
	dir    string
	runs   int
}

// openstackCommand has a token and no Keystone.
func (c senlinClient) openstackCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("openstack", args...)
	cmd.Dir = c.t.TempDir()
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "PYTHONUNBUFFERED=1", "LANG=C.UTF-8",
		"OS_AUTH_TYPE=admin_token", "OS_TOKEN=" + c.as, "OS_ENDPOINT=" + c.url + senlinRoot,
	}
	return cmd
}

func (c senlinClient) openstack() *openstackCLI {
	c.t.Helper()
	cmd := c.openstackCommand()
	input, err := cmd.StdinPipe()
	if err != nil {
		c.t.Fatal(err)
	}
	return &openstackCLI{process: launch(c.t, cmd), senlin: c, input: input, dir: cmd.Dir}
}

// file writes a file into the command's working folder.
func (o *openstackCLI) file(name, text string) {
	writeFile(o.senlin.t, filepath.Join(o.dir, name), text)
}

// says runs "cluster" with a line, insists on some texts in what it prints on either stream, and returns that.
func (o *openstackCLI) says(line string, texts ...string) string {
	t := o.senlin.t
	t.Helper()
	o.runs++
	before, mark := len(o.output()), fmt.Sprint("end-of-command-", o.runs)
	if _, err := fmt.Fprintf(o.input, "cluster %s\nshell echo %s\n", line, mark); err != nil {
		t.Fatal(err)
	}
	o.await(t, mark+"\n")
	printed, _, _ := strings.Cut(o.output()[before:], mark)
	for _, text := range texts {
		if !strings.Contains(printed, text) {
			t.Fatalf("cluster %s printed no %q:\n%s", line, text, printed)
		}
	}
	return printed
}

// shows returns the object or the rows that a command prints.
func (o *openstackCLI) shows(line string) spec.Value {
	o.senlin.t.Helper()
	return fromJSON[spec.Value](o.senlin.t, o.says(line+" -f json"))
}

var acceptedBy = regexp.MustCompile(`accepted by action:? ([0-9a-f-]{36})`)

// starts returns the action that a command names. The exit status would not tell whether there is one.
func (o *openstackCLI) starts(line string) string {
	o.senlin.t.Helper()
	return acceptedBy.FindStringSubmatch(o.says(line, "accepted by action"))[1]
}

// does waits for that action to succeed, and returns it.
func (o *openstackCLI) does(line string) spec.Value {
	o.senlin.t.Helper()
	return o.senlin.ends("SUCCEEDED", o.starts(line))
}
