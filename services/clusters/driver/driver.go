// Package driver says what a profile type must do. Drivers know no database.
//
// No call waits for a machine: it asks for a change, or says how things stand, and the
// caller asks again. Any call may be cut short and then repeated, on any server.
package driver

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
)

// Type is a profile type: its description, and how to get its driver.
type Type struct {
	models.ProfileType
	// Check, if set, finds the faults that the kinds of the properties cannot express. They are clean, with their defaults.
	Check func(properties spec.Values) error
	// Agent reports whether a machine with these properties starts an agent. Nil means never.
	Agent func(properties spec.Values) bool
	// Open returns the driver for a connection, whose secret is in the clear. It makes no request.
	// The driver is kept until the connection is edited, and is called from many goroutines.
	Open func(spec.Connection) (Driver, error)
}

// Machine is a node as its driver needs it.
type Machine struct {
	NodeID uuid.UUID
	Name   string
	// ClusterID is empty, and Index -1, for an orphan.
	ClusterID string
	Index     int
	// ID is the physical id. It is empty until Create has answered.
	ID string
	// Key is a UUID that names one making of a machine, and is stored before that starts. Create marks
	// all that it makes with it. It is empty for an adopted machine.
	Key string
	// Properties are the profile's: clean, with their defaults, and with secrets in the clear.
	Properties spec.Values
	// Join is given to Create, Rebuild and Enrol, if the machine starts an agent. Verify gets one with only its ServerURL.
	Join *Join
}

// Join lets an agent come up as its node, once. Every call gets a new token, and any one of them will do.
type Join struct {
	ServerURL, Token string
	// Command is a shell line that downloads, checks and installs the agent, as root.
	Command string
}

// State is how a machine stands.
type State int

// The states. A driver that cannot tell returns an error instead.
const (
	// Busy is on its way to another state: being built, rebooted, changed or deleted.
	Busy State = iota + 1
	Healthy
	Sick
	// Gone is only for an answer that says so, never for a missing one.
	Gone
)

// Status is a state with its cause.
type Status struct {
	State State
	// Reason is a phrase such as "the container exited with status 3".
	Reason string
	// Address is an IP address at which a probe may reach the machine, if the driver knows one.
	Address string
}

// Found is a machine that exists, read as a profile.
type Found struct {
	// ID is its physical id, however it was named.
	ID         string
	Properties spec.Values
	// Key is the one that it is marked with, if Drover made it.
	Key string
	// Warnings are sentences that name what of it the properties cannot hold.
	Warnings []string
}

// Driver makes and minds machines. An error is taken for passing, and the call is tried again, unless it is a Refusal.
type Driver interface {
	// Verify makes sure that a machine could be made, as far as that can be known, and fetches
	// what it needs. It comes before anything is destroyed.
	Verify(ctx context.Context, m Machine) error
	// Create starts to make the machine with m.Key, or goes on with one that has that key already.
	// It returns the id as soon as there is one, even with an error.
	Create(ctx context.Context, m Machine) (id string, err error)
	// Find returns the ids of all machines that are marked with m.Key.
	Find(ctx context.Context, m Machine) ([]string, error)
	// Status changes nothing.
	Status(ctx context.Context, m Machine) (Status, error)
	// Delete starts or goes on destroying m.ID, and reports whether it is gone. One that is gone already is no error.
	Delete(ctx context.Context, m Machine) (gone bool, err error)
	// Reboot also starts a machine that is stopped. Once it returns, Status must not report the state from before.
	Reboot(ctx context.Context, m Machine, soft bool) error
	// Rebuild starts the machine afresh from m.Properties, under the same id. Status follows as for Reboot.
	Rebuild(ctx context.Context, m Machine) error
	// Update takes the next step towards those of m.Properties that change in place,
	// from those that it had before, and reports whether none is left.
	Update(ctx context.Context, m Machine, before spec.Values) (done bool, err error)
	// Operate starts one of the type's operations, whose parameters are clean. Status follows as for Reboot.
	Operate(ctx context.Context, m Machine, op spec.Operation) error
	// Details is shown to anyone who may read the node, so it holds no secret.
	Details(ctx context.Context, m Machine) (spec.Values, error)
	// Read finds a machine by id or name, and changes nothing.
	Read(ctx context.Context, identity string) (Found, error)
	// Snapshot makes an image of m.ID under a name, and returns the properties that use it.
	Snapshot(ctx context.Context, m Machine, name string) (spec.Values, error)
}

// Labeller is a driver whose machines carry their cluster and index.
type Labeller interface {
	// Label brings them into line with m.
	Label(ctx context.Context, m Machine) error
}

// Sweeper is a driver whose Create makes things beside the machine, such as ports.
type Sweeper interface {
	// Sweep removes those that are marked with m.Key. It is called once the machine is gone, or if none was ever made.
	Sweep(ctx context.Context, m Machine) error
}

// Inspector is a driver whose machines have a thorough check, too costly to run at each interval.
type Inspector interface {
	// Inspect starts it. Status then reports Busy until there is a result.
	Inspect(ctx context.Context, m Machine) error
}

// Enroller is a driver that can start an agent on a machine that was adopted.
type Enroller interface {
	Enrol(ctx context.Context, m Machine) error
}

// Refusal is an error that trying again will not mend.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// Refuse returns a Refusal.
func Refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// Refused reports whether err is a Refusal.
func Refused(err error) bool { return errors.As(err, new(Refusal)) }

// notYet is an error that time will mend.
type notYet struct{ error }

// NotYet returns an error for something that is on its way, such as an image being saved. Only the action's timeout ends the wait.
func NotYet(format string, args ...any) error { return notYet{fmt.Errorf(format, args...)} }

// Coming reports whether err is from NotYet.
func Coming(err error) bool { return errors.As(err, new(notYet)) }
