package api

import (
	"errors"
	"slices"

	"drover/models"
	"drover/models/spec"
	"drover/services/secrets"
)

func (s *server) mountSecrets() {
	list(s, route{path: "/secrets", id: "list-secrets", summary: "List secrets, without their values", needs: spec.PermitRead}, secrets.Schema, s.Vault.List)
	show(s, route{path: "/secrets/{ref}", id: "show-secret", summary: "Show a secret, without its value", needs: spec.PermitRead}, s.Vault.Get)
	remove(s, route{path: "/secrets/{ref}", id: "delete-secret", summary: "Delete an unused secret and all its values", needs: spec.PermitAuthor}, s.Vault.Delete)
	definition[spec.Secret, models.Secret]{
		noun: "secret", path: "/secrets", save: s.States.SaveSecret, get: s.Vault.Get,
		name:       func(s models.Secret) string { return s.Name },
		unreadable: unquoted(`a secret's spec is {"value": "text", "description": "text"}`, "value", "description"),
	}.mount(s)
}

// unquoted keeps only the line of a fault in a body that holds a secret, and its path if that is one of
// some keys. Any other part, even an unknown key, may be a piece of a value that was sent without its quotes.
func unquoted(shape string, keys ...string) func(error) error {
	return func(err error) error {
		faults, ok := errors.AsType[spec.Errors](err)
		if !ok {
			return err
		}
		fault := spec.FieldError{Line: faults[0].Line, Message: "the body cannot be read, and is not quoted here because it holds a secret: " + shape + ", in UTF-8"}
		if path := faults[0].Path; path == "name" || path == "spec" || slices.Contains(keys, path) {
			fault.Path = path
		}
		return spec.Errors{fault}
	}
}
