package hanlon

import (
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
)

// Template is the one of Hanlon's policy templates that every policy passes for.
const Template = "linux_deploy"

// Identity starts every object.
type Identity struct {
	UUID  uuid.UUID `json:"@uuid"`
	Class string    `json:"@classname"`
	Noun  string    `json:"@noun"`
}

func activeIdentity(id uuid.UUID) Identity {
	return Identity{id, "ProjectHanlon::PolicyTemplate::LinuxDeploy", "active_model"}
}

// Stub stands for an active model in a list.
type Stub struct {
	Identity
	URI string `json:"@uri"`
}

func stubOf(serverURL string, id uuid.UUID) Stub {
	return Stub{activeIdentity(id), serverURL + Prefix + "/active_model/" + id.String()}
}

// Record starts every full object.
type Record struct {
	Identity
	Version    int  `json:"@version"`
	IsTemplate bool `json:"@is_template"`
}

// ActiveModel is the full object: the policy as it was, with the binding.
type ActiveModel struct {
	Record
	Label        string    `json:"@label"`
	Description  string    `json:"@description"`
	Template     string    `json:"@template"`
	Enabled      bool      `json:"@enabled"`
	Tags         []string  `json:"@tags"`
	MatchUsing   string    `json:"@match_using"`
	MaximumCount int       `json:"@maximum_count"`
	IsDefault    bool      `json:"@is_default"`
	Bound        bool      `json:"@bound"`
	RootPolicy   uuid.UUID `json:"@root_policy"`
	NodeUUID     uuid.UUID `json:"@node_uuid"`
	BindTime     int64     `json:"@bind_timestamp"`
	Model        Model     `json:"@model"`
	// Broker is always null.
	Broker *struct{} `json:"@broker"`
}

// Model is an active model's copy of its model, which holds its state.
type Model struct {
	Record
	Name         string            `json:"@name"`
	Label        string            `json:"@label"`
	Description  string            `json:"@description"`
	Template     string            `json:"@template"`
	CurrentState models.ModelState `json:"@current_state"`
	FinalState   models.ModelState `json:"@final_state"`
	Counter      int               `json:"@counter"`
	Log          []LogEntry        `json:"@log"`
	Node         Node              `json:"@node"`
}

// Node is the bound node as it is now.
type Node struct {
	Record
	HardwareIDs []string    `json:"@hw_id"`
	Tags        []string    `json:"@tags"`
	Attributes  spec.Values `json:"@attributes_hash"`
}

func objectOf(a models.ActiveModelDetail) ActiveModel {
	policy := a.PolicySpec
	match := "and"
	if policy.Match == spec.MatchAny {
		match = "or"
	}
	log := make([]LogEntry, len(a.Log))
	for i, t := range a.Log {
		log[i] = entryOf(t)
	}
	return ActiveModel{
		Record: Record{Identity: activeIdentity(a.ID), Version: a.LogLines},
		Label:  a.Policy, Description: policy.Description, Template: Template, Enabled: true,
		Tags: append([]string{}, policy.Tags...), MatchUsing: match, MaximumCount: policy.Maximum, IsDefault: policy.Default,
		Bound: true, RootPolicy: a.PolicyID, NodeUUID: a.NodeID, BindTime: a.CreatedAt.Unix(),
		Model: Model{
			Record: Record{Identity: Identity{a.Model.ID, "ProjectHanlon::ModelTemplate::Base", "model"}, Version: a.Model.Version},
			Name:   a.Model.Name, Label: a.Model.Name, Description: a.Model.Description, Template: Template,
			CurrentState: a.State, FinalState: models.ModelComplete, Counter: a.Number, Log: log,
			Node: Node{
				Record:      Record{Identity: Identity{a.NodeID, "ProjectHanlon::Node", "node"}, Version: a.Node.Version},
				HardwareIDs: hardwareIDs(a.Node.Facts), Tags: append([]string{}, a.Node.Tags...), Attributes: a.Node.Facts,
			},
		},
	}
}

// hardwareIDs spells them as Hanlon does: the SMBIOS UUID alone if there is one, else each MAC without its colons.
func hardwareIDs(facts spec.Values) []string {
	if id := facts["smbios_uuid"]; id.Kind() == spec.String && id.Text() != "" {
		return []string{strings.ToUpper(id.Text())}
	}
	ids := []string{}
	for _, nic := range facts["nics"].Items() {
		if mac := nic.Fields()["mac"]; mac.Kind() == spec.String && mac.Text() != "" {
			ids = append(ids, strings.ToUpper(strings.ReplaceAll(mac.Text(), ":", "")))
		}
	}
	return ids
}
