package openstack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"drover/services/clusters/driver"
)

// fault is an answer that is no success. Without a message it is not from an OpenStack service, but from something in between.
type fault struct {
	status int
	// Type is Neutron's or Heat's name for it, or the key under which Nova sends it.
	Type    string `json:"type"`
	Message string `json:"message"`
}

// faultOf returns the zero fault if err is no answer at all.
func faultOf(err error) fault {
	var answer gophercloud.ErrUnexpectedResponseCode
	if !errors.As(err, &answer) || errors.As(err, new(*gophercloud.ErrUnableToReauthenticate)) {
		return fault{}
	}
	var envelope map[string]json.RawMessage
	if json.Unmarshal(answer.Body, &envelope) == nil {
		for key, inner := range envelope {
			var f fault
			if json.Unmarshal(inner, &f) == nil && f.Message != "" {
				return fault{status: answer.Actual, Type: cmp.Or(f.Type, key), Message: f.Message}
			}
		}
	}
	return fault{status: answer.Actual}
}

func (f fault) String() string {
	return cmp.Or(f.Message, fmt.Sprintf("the cloud answered %d %s", f.status, http.StatusText(f.status)))
}

// absent reports whether the service itself says that it has no such thing.
func (f fault) absent() bool { return f.status == http.StatusNotFound && f.Message != "" }

// lasts reports whether the same request would get the same answer later.
func (f fault) lasts() bool {
	switch {
	case f.Message == "":
		return false
	case f.status == http.StatusConflict:
		return !f.busy()
	}
	return f.status >= 400 && f.status < 500 && f.status != http.StatusUnauthorized && f.status != http.StatusRequestTimeout && f.status != http.StatusTooManyRequests
}

// busy tells a conflict with other work from one with a lock, a quota or a state of rest. Nova tells them apart only in words.
func (f fault) busy() bool {
	switch f.Type {
	case "OverQuota", "IpAddressAlreadyAllocated", "IpAddressInUse", "IpAddressGenerationFailure", "FloatingIPPortAlreadyAssociated":
		return false
	}
	resting := strings.Contains(f.Message, "vm_state") && !strings.Contains(f.Message, "vm_state building")
	return !resting && !strings.Contains(f.Message, "is locked")
}

// classify puts the cloud's message in place of gophercloud's, which quotes the whole answer, and makes a Refusal of what lasts.
func classify(err error) error {
	var signIn *gophercloud.ErrUnableToReauthenticate
	if errors.As(err, &signIn) {
		return signIn.ErrReauth
	}
	switch f := faultOf(err); {
	case f.status == 0:
		return err
	case f.lasts():
		return driver.Refuse("%s", f)
	default:
		return errors.New(f.String())
	}
}

// unlessAbsent makes the removal of what is gone already a success.
func unlessAbsent(err error) error {
	if faultOf(err).absent() {
		return nil
	}
	return err
}
