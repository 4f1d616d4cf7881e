package docker

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/distribution/reference"
	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/api/types/registry"
	"github.com/moby/moby/client"
)

// Pull says when an image is fetched from its registry.
type Pull string

// The times to pull. The zero value is PullMissing.
const (
	PullMissing Pull = "missing"
	PullAlways  Pull = "always"
	PullNever   Pull = "never"
)

// ErrNoImage marks the failures that asking again will not mend: the image does not exist, or may not be had.
var ErrNoImage = errors.New("there is no image")

// Image names an image, and says how to get it.
type Image struct {
	Name string
	Pull Pull
	// Login is user:password, for a registry that asks.
	Login string
}

// CheckName fails unless name is an image's reference or id.
func CheckName(name string) error {
	_, err := reference.ParseAnyReference(name)
	return err
}

// NoImage reports whether the engine says that it lacks an image.
func NoImage(err error) bool { return Said(err, "no such image", "image not known") }

// EnsureImage makes sure that the engine has an image, and describes it.
func EnsureImage(ctx context.Context, engine *client.Client, want Image) (image.InspectResponse, error) {
	ref, err := reference.ParseAnyReference(want.Name)
	if err != nil {
		return image.InspectResponse{}, fmt.Errorf("%w %q: %w", ErrNoImage, want.Name, err)
	}
	_, named := ref.(reference.Named)
	if want.Pull != PullAlways || !named {
		found, err := engine.ImageInspect(ctx, want.Name)
		switch {
		case !NoImage(err):
			return found.InspectResponse, err
		case want.Pull == PullNever || !named:
			return found.InspectResponse, fmt.Errorf("%w %s on the engine, and it is not to be pulled", ErrNoImage, want.Name)
		}
	}
	switch err := pull(ctx, engine, want); {
	case Said(err, "manifest unknown", "name unknown", "not found", "does not exist", "denied", "unauthorized", "authentication required", "no matching manifest", "no image found"):
		return image.InspectResponse{}, fmt.Errorf("%w %s to be had: %w", ErrNoImage, want.Name, err)
	case err != nil:
		return image.InspectResponse{}, fmt.Errorf("cannot pull %s: %w", want.Name, err)
	}
	found, err := engine.ImageInspect(ctx, want.Name)
	return found.InspectResponse, err
}

func pull(ctx context.Context, engine *client.Client, want Image) error {
	var options client.ImagePullOptions
	if user, password, given := strings.Cut(want.Login, ":"); given {
		login, err := json.Marshal(registry.AuthConfig{Username: user, Password: password})
		if err != nil {
			return err
		}
		options.RegistryAuth = base64.URLEncoding.EncodeToString(login)
	}
	progress, err := engine.ImagePull(ctx, want.Name, options)
	if err != nil {
		return err
	}
	defer progress.Close()
	// An engine answers 200 at once, and names a failure among the messages. Some set only the older of its two fields.
	for messages := json.NewDecoder(progress); messages.More(); {
		var message struct {
			Error  string
			Detail struct{ Message string } `json:"errorDetail"`
		}
		if err := messages.Decode(&message); err != nil {
			return err
		}
		if cause := cmp.Or(message.Detail.Message, message.Error); cause != "" {
			return errors.New(cause)
		}
	}
	return ctx.Err()
}
