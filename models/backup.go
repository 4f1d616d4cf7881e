package models

import (
	"time"

	"github.com/google/uuid"
)

// Backup is a file that `drover backup` has made.
type Backup struct {
	MadeAt time.Time `json:"made_at" doc:"The moment that it holds"`
	Host   string    `json:"host" doc:"Where it was written; empty without the system permission"`
	File   string    `json:"file" doc:"Its path there; empty without the system permission"`
	Bytes  int64     `json:"bytes"`
}

// Safety says when the database was last backed up and restored.
type Safety struct {
	Epoch   int64    `json:"epoch" doc:"Each restore raises it"`
	Backup  *Backup  `json:"last_backup,omitempty"`
	Restore *Restore `json:"last_restore,omitempty"`
}

// Reviewing says that a restore has frozen Drover, and its review is not closed.
func (s Safety) Reviewing() bool { return s.Restore != nil && s.Restore.Open }

// Restore is one time that a backup became the database.
type Restore struct {
	BackupAt   time.Time `json:"backup_at"`
	RestoredAt time.Time `json:"restored_at"`
	Moved      bool      `json:"moved" doc:"It was a planned move, in which nothing was lost"`
	Open       bool      `json:"open" doc:"Drover is frozen until an admin has seen the difference"`
}

// Review sums up how the fleet differs from a restored database, in all domains.
type Review struct {
	Safety
	Changing  int    `json:"changing" doc:"How many nodes resuming would change"`
	Alike     int    `json:"alike" doc:"How many nodes hold what the database has"`
	Unheard   int    `json:"unheard" doc:"How many nodes have not said what they hold"`
	Strangers int    `json:"strangers" doc:"How many agents wait to be admitted or dismissed"`
	Stopped   int    `json:"stopped" doc:"How many things the restore stopped or took back"`
	Digest    string `json:"digest" doc:"Names this difference, for a resume. Empty if resuming needs no confirmation."`
}

// FindingKind says what sort of difference a finding is.
type FindingKind string

// The kinds of finding.
const (
	// FindingChange is something on a node that resuming would change.
	FindingChange FindingKind = "change"
	// FindingStopped is work or leave that the restore has ended.
	FindingStopped FindingKind = "stopped"
	// FindingUnheard is a node that has not said what it holds.
	FindingUnheard FindingKind = "unheard"
)

// Choices lists the kinds.
func (FindingKind) Choices() []string {
	return []string{string(FindingChange), string(FindingStopped), string(FindingUnheard)}
}

// Finding is one line of a review.
type Finding struct {
	Kind   FindingKind `json:"kind" enum:"change,stopped,unheard"`
	Domain string      `json:"domain"`
	Noun   string      `json:"noun" doc:"What the id and name are of, as in node or cluster"`
	ID     uuid.UUID   `json:"id"`
	Name   string      `json:"name"`
	// Configuration is empty unless the change is to one.
	Configuration string `json:"configuration"`
	Detail        string `json:"detail"`
}

// Interruption is something that a restore has stopped, because it may have happened since the backup.
type Interruption struct {
	DomainID     uuid.UUID
	Noun         string
	ID           uuid.UUID
	Name, Detail string
}

// Restored is the reason that such work is given.
const Restored = "Drover was restored from a backup that was made while this was under way"

// Stranger is an agent that Drover took in, or gave a new credential, after the backup was made.
type Stranger struct {
	ID      uuid.UUID `json:"id" doc:"That of the node which it was"`
	Name    string    `json:"name"`
	Domain  string    `json:"domain" doc:"Empty if the domain is newer than the backup"`
	Known   bool      `json:"known" doc:"The database has its node, with an older credential or none"`
	Address string    `json:"address"`
	SeenAt  time.Time `json:"seen_at"`
}

// Unreviewed is the key in a query that accepts a LateAdmission.
const Unreviewed = "unreviewed"

// LateAdmission is what follows when a stranger is admitted after the resume.
const LateAdmission = "Drover has resumed, so an admitted machine gets what the database has at once, with no review. That may turn it back to older files and secrets."

// Story says what has happened to it since the backup.
func (s Stranger) Story() string {
	switch {
	case s.Known:
		return "was installed, or got a new credential, after the backup"
	case s.Domain == "":
		return "joined a domain that was made after the backup"
	}
	return "joined after the backup"
}

// Consequence says in a few sentences what resuming does.
func (r Review) Consequence() string {
	text := "Resuming changes " + Count(r.Changing, "node") + "."
	if r.Unheard > 0 {
		text += " It may change the " + Count(r.Unheard, "node") + " not heard from."
	}
	if r.Strangers > 0 {
		text += " It leaves " + Count(r.Strangers, "stranger") + " waiting: admit first, or no review will show what changes there."
	}
	return text
}
