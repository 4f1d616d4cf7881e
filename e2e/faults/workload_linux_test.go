package faults

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"drover/models"
)

// places is the maximum of the policy, for which every agent's node competes.
const places = 2

// workload is what people and stray programs do to a fleet.
type workload struct {
	*rig
	seed uint64

	// enrolling is held by whoever adds an agent.
	enrolling sync.Mutex
	// secrets holds the value of each version that was acknowledged.
	secrets sync.Map
}

// deeds are what a user does. Each notes what must hold if it is acknowledged.
var deeds = []func(*user){
	(*user).saveTemplate, (*user).saveSite, (*user).saveMonitor, (*user).setSecret, (*user).resumeRollout, (*user).tag, (*user).addPolicy, (*user).tidy,
	(*user).enrol, (*user).approve, (*user).unbind, (*user).resize, (*user).recoverMember, (*user).command,
}

func (w *workload) user(name string, number uint64) *user {
	return &user{workload: w, name: name, dice: rand.New(rand.NewPCG(w.seed, number)), server: w.servers[0], patience: patience}
}

// template manages one file on each node's own disk.
func (w *workload) template(file, description, mark string) string {
	return fmt.Sprintf(`{"Description": %q, "Parameters": {"release": {"Type": "String", "Default": ""}},
		"States": [{"ResourceType": "File", "Properties": {"DestinationPath": %q, "Mode": "0640", "Contents": %q}}]}`,
		description, w.managed("{{ node.name }}", file), contents(mark))
}

// furnish makes the definitions and the first agents, while all is well.
func (w *workload) furnish() {
	u := w.user("founder", 1)
	put := func(path, body string) {
		if _, ok := send[struct{}](u, http.MethodPut, path, body); !ok {
			w.t.Fatalf("PUT %s failed: %v", path, w.history.violations)
		}
	}
	u.setSecret()
	u.saveTemplate()
	put("/templates/vault", w.template("vault.conf", "", "{{ secret.key }}"))
	put("/templates/role", w.template("role.conf", "", "role"))
	put("/templates/monitor", fmt.Sprintf(`{"Parameters": {"release": {"Type": "String"}},
		"States": [{"ResourceType": "File", "Properties": {"DestinationPath": %q, "Ensure": "Absent"}}]}`, w.managed("{{ node.name }}", "{{ release }}")))
	u.saveSite()
	u.saveMonitor()
	put("/configurations/vault", `{"template": "vault", "mode": "ApplyAndAutoCorrect", "targets": {"all": true}, "rollout": "none"}`)
	put("/configurations/role", `{"template": "role", "mode": "ApplyAndAutoCorrect", "rollout": "none"}`)
	put("/models/server", `{"steps": [{"approve": "Is it ours?"}, {"apply": "role"}]}`)
	put("/policies/servers", fmt.Sprintf(`{"tags": ["server"], "model": "server", "maximum": %d}`, places))
	put("/profiles/box", `{"type": "drover.sandbox"}`)
	put("/clusters/pool", `{"profile": "box", "desired_capacity": 1, "max_size": 3, "rollout": "none", "health": {"interval": "3s"}}`)
	for range founders {
		u.enrol()
	}
	must(w.t, w.settle())
}

// run has three users and some drift go on until ctx ends.
func (w *workload) run(ctx context.Context) {
	var all sync.WaitGroup
	defer all.Wait()
	repeat := func(u *user, pause time.Duration, step func()) {
		all.Go(func() {
			for ctx.Err() == nil {
				step()
				time.Sleep(time.Duration(u.dice.Int64N(int64(2 * pause))))
			}
		})
	}
	for i, name := range []string{"left", "middle", "right"} {
		u := w.user(name, uint64(10+i))
		// It gives up as a script would, and its write may land after later ones.
		u.patience = 5 * time.Second
		var deck []int
		repeat(u, 500*time.Millisecond, func() {
			if len(deck) == 0 {
				deck = u.dice.Perm(len(deeds))
			}
			u.server = pick(u.dice, w.servers[:])
			deeds[deck[0]](u)
			deck = deck[1:]
		})
	}
	stray := w.user("stray", 4)
	repeat(stray, 400*time.Millisecond, stray.drift)
}

func (u *user) saveTemplate() {
	mark := u.mark()
	if saved, ok := send[models.Change](u, http.MethodPut, "/templates/site", u.template("site.conf", mark, mark+" {{ release }}")); ok {
		u.history.expect(fmt.Sprint("version ", saved.Version, " of the template"), `EXISTS (SELECT FROM template_versions JOIN contents USING (hash)
			WHERE template_id = $1 AND version = $2 AND strpos(convert_from(body, 'UTF8'), $3) > 0)`, saved.ID, saved.Version, mark)
	}
}

func (u *user) saveSite() {
	u.saveConfiguration("site", `"mode": "ApplyAndAutoCorrect", "rollout": {"canary": 1, "batch": "50%", "pause": "1s"}`)
}

func (u *user) saveMonitor() { u.saveConfiguration("monitor", `"mode": "MonitorOnly"`) }

func (u *user) saveConfiguration(name, rest string) {
	mark := u.mark()
	spec := fmt.Sprintf(`{"template": %q, "targets": {"all": true}, "parameters": {"release": %q}, %s}`, name, mark, rest)
	if saved, ok := send[models.Change](u, http.MethodPut, "/configurations/"+name, spec); ok {
		u.history.expect(fmt.Sprint("revision ", saved.Version, " of ", name), `
			EXISTS (SELECT FROM revisions WHERE configuration_id = $1 AND number = $2 AND spec->'parameters'->>'release' = $3)
			AND (SELECT count(*) FROM events WHERE subject_id = $1 AND diff ~ ('\+ *release: ' || $3)) = 1`, saved.ID, saved.Version, mark)
	}
}

func (u *user) setSecret() {
	value := "hush-" + u.mark()
	if saved, ok := send[models.Change](u, http.MethodPut, "/secrets/key", fmt.Sprintf(`{"value": %q}`, value)); ok {
		u.secrets.Store(saved.Version, value)
		u.history.expect(fmt.Sprint("version ", saved.Version, " of the secret"), "(SELECT count(*) FROM secret_values WHERE secret_id = $1) >= $2", saved.ID, saved.Version)
	}
}

func (u *user) resumeRollout() {
	send[struct{}](u, http.MethodPost, "/configurations/site/rollout/resume", "", http.StatusConflict)
}

// made notes a write that a later one may undo.
func (u *user) made(subject string, undo func() bool, condition string, args ...any) {
	u.history.expect(subject, condition, args...)
	u.leftovers = append(u.leftovers, func() {
		if u.history.withdraw(subject); undo() {
			u.history.expect("the removal of "+subject, "NOT "+condition, args...)
		}
	})
}

// tidy takes away the oldest thing that it has made.
func (u *user) tidy() {
	if len(u.leftovers) > 0 {
		u.leftovers[0]()
		u.leftovers = u.leftovers[1:]
	}
}

func (u *user) founder() *agent { return u.fleet()[u.dice.IntN(founders)] }

func (u *user) tag() {
	node, tag := u.founder().name, u.mark()
	change := func(field string) bool {
		_, ok := send[struct{}](u, http.MethodPatch, "/nodes/"+node, fmt.Sprintf(`{%q: [%q]}`, field, tag))
		return ok
	}
	if change("add_tags") {
		u.made("the tag "+tag, func() bool { return change("remove_tags") }, "EXISTS (SELECT FROM nodes WHERE name = $1 AND $2 = ANY (tags))", node, tag)
	}
}

func (u *user) addPolicy() {
	name := u.mark()
	if saved, ok := send[models.Change](u, http.MethodPut, "/policies/"+name, `{"tags": ["spare"], "model": "server"}`); ok {
		u.made("the policy "+name, func() bool {
			_, ok := send[struct{}](u, http.MethodDelete, "/policies/"+name, "")
			return ok
		}, "EXISTS (SELECT FROM policies WHERE id = $1)", saved.ID)
	}
}

// enrol starts an agent with a token that works once, which an answer that is lost must not use up.
func (u *user) enrol() {
	u.enrolling.Lock()
	defer u.enrolling.Unlock()
	if len(u.fleet()) == founders+newcomers {
		return
	}
	token, ok := send[models.IssuedToken](u, http.MethodPost, "/tokens", fmt.Sprintf(`{"name": %q, "kind": "join", "max_uses": 1, "tags": ["server"]}`, u.mark()))
	if !ok {
		return
	}
	u.history.expect("the token "+token.Name, "EXISTS (SELECT FROM tokens WHERE id = $1 AND uses = 1)", token.ID)
	if err := u.startAgent(token.Secret); err != nil {
		u.history.violate(harnessFailed, "start an agent: %v", err)
	}
}

// anyOf returns one item of a list, if that can be read and has one.
func anyOf[T any](u *user, path string) (item T, found bool) {
	if page, _ := send[models.Page[T]](u, http.MethodGet, path, ""); len(page.Items) > 0 {
		return pick(u.dice, page.Items), true
	}
	return item, false
}

func (u *user) approve() {
	if model, found := anyOf[models.ActiveModel](u, "/active-models?state=waiting"); found {
		mark := u.mark()
		if _, ok := send[struct{}](u, http.MethodPost, "/active-models/"+model.ID.String()+"/approve", fmt.Sprintf(`{"comment": %q}`, mark), http.StatusConflict, http.StatusNotFound); ok {
			u.history.expect("the approval of "+model.ID.String(), `(SELECT count(*) FROM events WHERE strpos(message, $2) > 0) = 1
				AND NOT EXISTS (SELECT FROM active_models WHERE id = $1 AND step_number = 1)`, model.ID, mark)
		}
	}
}

func (u *user) unbind() {
	if model, found := anyOf[models.ActiveModel](u, "/active-models?state=complete"); found {
		if _, ok := send[struct{}](u, http.MethodDelete, "/active-models/"+model.ID.String(), "", http.StatusConflict, http.StatusNotFound); ok {
			u.history.expect("the removal of "+model.ID.String(), "NOT EXISTS (SELECT FROM active_models WHERE id = $1)", model.ID)
		}
	}
}

func (u *user) resize() {
	u.act("/clusters/pool/resize", fmt.Sprintf(`{"number": %d}`, 1+u.dice.IntN(3)))
}

func (u *user) recoverMember() {
	if node, found := anyOf[models.Node](u, "/nodes?cluster=pool"); found {
		u.act("/nodes/"+node.ID.String()+"/recover", fmt.Sprintf(`{"operation": %q}`, pick(u.dice, []string{"reboot", "rebuild", "recreate"})))
	}
}

// act asks the one server that has sandboxes.
func (u *user) act(path, body string) {
	u.server = u.servers[0]
	if action, ok := send[models.Action](u, http.MethodPost, path, body, http.StatusConflict, http.StatusNotFound); ok {
		u.history.expect("the action "+action.ID.String(), "EXISTS (SELECT FROM actions WHERE id = $1)", action.ID)
	}
}

// command leaves a line for each time that it runs, on a disk that is never full.
func (u *user) command() {
	script := fmt.Sprintf("echo %s >> '%s'; sleep 1", u.mark(), u.commandLog())
	body := fmt.Sprintf(`{"kind": "command", "command": %q, "targets": {"nodes": [%q]}, "rollout": "none"}`, script, u.founder().name)
	// One for a node that is offline is refused.
	if operation, ok := send[models.FleetOperation](u, http.MethodPost, "/operations", body, http.StatusConflict, http.StatusUnprocessableEntity); ok {
		u.history.expect("the operation "+operation.ID.String(), "EXISTS (SELECT FROM operations WHERE id = $1)", operation.ID)
	}
}

func (w *workload) commandLog() string { return filepath.Join(w.dir, "commands") }

// drift spoils a managed file, each time in one step. On a full disk some of that fails, as it would for anyone.
func (u *user) drift() {
	path := u.managed(pick(u.dice, u.fleet()).name, pick(u.dice, []string{"site.conf", "vault.conf"}))
	var err error
	how := pick(u.dice, []string{"replace", "replace", "remove", "chmod"})
	switch how {
	case "replace":
		if err = os.WriteFile(path+".edit", []byte(contents(u.mark())), 0o640); err == nil {
			err = os.Rename(path+".edit", path)
		} else {
			err = errors.Join(err, os.Remove(path+".edit"))
		}
	case "remove":
		err = os.Remove(path)
	case "chmod":
		err = os.Chmod(path, 0o600)
	}
	u.history.Printf("drift: %s %s: %v", how, path, err)
}
