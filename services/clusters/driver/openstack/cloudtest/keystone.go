package cloudtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// Connection signs in with a password.
func (c *Cloud) Connection() spec.Connection {
	return spec.Connection{Kind: spec.ConnectOpenStack, Endpoint: c.URL + "/identity/v3", CA: c.ca, Region: Region, User: "drover", Project: "fleet", Domain: "Default", Secret: "correct-horse"}
}

// ApplicationConnection signs in with an application credential.
func (c *Cloud) ApplicationConnection() spec.Connection {
	return spec.Connection{Kind: spec.ConnectOpenStack, Endpoint: c.URL + "/identity/v3", CA: c.ca, Region: Region, ApplicationCredential: "0a1b2c3d4e5f", Secret: "battery-staple"}
}

// ExpireTokens ends every sign-in.
func (c *Cloud) ExpireTokens() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.tokens)
}

func unauthorized() answer {
	return answer{status: http.StatusUnauthorized, body: object{"error": object{"code": 401, "title": "Unauthorized", "message": "The request needs authentication."}}}
}

func (c *Cloud) keystone() map[string]handler {
	return map[string]handler{"POST /identity/v3/auth/tokens": c.signIn}
}

func (c *Cloud) signIn(r *http.Request) answer {
	type inDomain struct {
		Name, Password string
		Domain         struct{ Name string }
	}
	var body struct {
		Auth struct {
			Identity struct {
				Methods     []string
				Password    struct{ User inDomain }
				Application struct{ ID, Secret string } `json:"application_credential"`
			}
			Scope *struct{ Project inDomain }
		}
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil {
		return unauthorized()
	}
	identity, scope, person, application := body.Auth.Identity, body.Auth.Scope, c.Connection(), c.ApplicationConnection()
	user := identity.Password.User
	byPassword := slices.Equal(identity.Methods, []string{"password"}) && user.Name == person.User && user.Password == person.Secret &&
		user.Domain.Name == person.Domain && scope != nil && scope.Project.Name == person.Project && scope.Project.Domain.Name == person.Domain
	// An application credential has its project already, and may not ask for one.
	byCredential := slices.Equal(identity.Methods, []string{"application_credential"}) && scope == nil &&
		identity.Application.ID == application.ApplicationCredential && identity.Application.Secret == application.Secret
	if !byPassword && !byCredential {
		return unauthorized()
	}
	var catalog []object
	for kind, path := range map[string]string{"compute": computePath, "network": "/network", "image": "/image/", "orchestration": heatPath} {
		endpoints := []object{
			{"interface": "internal", "region": Region, "region_id": Region, "url": c.URL + "/internal"},
			{"interface": "public", "region": Region, "region_id": Region, "url": c.URL + path},
		}
		if c.settings.TwoRegions {
			endpoints = slices.Insert(endpoints, 0, object{"interface": "public", "region": "two", "region_id": "two", "url": c.URL + "/two"})
		}
		if kind != c.settings.Unlisted {
			catalog = append(catalog, object{"id": ID(kind), "type": kind, "endpoints": endpoints})
		}
	}
	token := uuid.NewString()
	c.tokens[token] = true
	return answer{status: http.StatusCreated, header: map[string]string{"X-Subject-Token": token}, body: object{"token": object{
		"methods": identity.Methods, "expires_at": time.Now().Add(time.Hour).UTC(), "catalog": catalog,
		"project": object{"id": projectID, "name": person.Project, "domain": object{"id": "default", "name": person.Domain}},
	}}}
}
