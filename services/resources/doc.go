// Package resources compares a machine with the states of a template, and repairs it.
//
// A resource plans, and a Host then either reports the plan or commits it, so
// checking and applying cannot disagree. After a commit it plans again, and
// fails unless nothing is left to do.
//
// # Writing a type
//
// A type is one file, with a Type that declares its properties and a line in
// the types table. Its build function returns a planner, whose Claims say what
// it owns, shares or only watches (claim.go). Planning and committing use the run:
//
//   - r.ctx ends at the state's timeout.
//   - r.tree reads and writes files under the root.
//   - r.exec and r.ask are the only way to run a program (program.go).
//   - r.manages tells whether any resource has a path, so that it is not purged.
//   - safeguards writes a file with its Validate and kept copy, and startEdit reads a shared one.
//   - r.onTrial takes back a set of changes that fails, even after a crash (file_trial.go).
//   - r.private is a folder for kept copies and markers.
//   - remember shares one answer among resources, until the next commit.
//   - unmet marks an error that an earlier state may clear, which a check then
//     reports as drift.
//
// The fields of change let neighbours commit together, or skip the check after
// applying. A planner that is also a reactor can be named in Notify.
//
// Show a file's contents only through report.contents, labelled with its path.
// The run then keeps sensitive text out of results, and a type need not.
package resources
