// Package policies draws the policy table and its models.
package policies
