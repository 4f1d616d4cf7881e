// Package integrations shows the fleet to other programs in their own formats: Prometheus and Ansible.
package integrations

import (
	"context"
	"net/netip"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
	"drover/services/outbound"
	"drover/services/query"
)

// Service only reads.
type Service struct{ db *database.DB }

// New returns the service.
func New(db *database.DB) *Service { return &Service{db} }

// node is as much of a node as other programs are told.
type node struct {
	ID, Name, Status, Compliance string
	Address, OS, Cluster, Role   string
	Online                       bool
	Tags                         models.Strings
	Facts                        spec.Values `gorm:"serializer:json"`
}

// matching returns every node that passes a filter of the node list.
func (s *Service) matching(ctx context.Context, actor models.Actor, filter query.Filter, withFacts bool) (all []node, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	condition, err := nodes.Schema.Condition(filter)
	if err != nil {
		return nil, err
	}
	columns := "id, name, status, compliance, address, os, cluster, role, online, tags"
	if withFacts {
		columns += ", COALESCE((SELECT facts FROM node_facts WHERE node_id = node_readings.id), '{}') AS facts"
	}
	err = query.InDomain(s.db.Read(ctx), "node_readings", actor).Select(columns).Where(condition).Order("lower(name), id").Scan(&all).Error
	return all, err
}

// address is the node's own claim, so it is passed on only if it is an IP address to which Drover itself would connect.
func (n node) address() (netip.Addr, bool) {
	addr, err := netip.ParseAddr(n.Address)
	return addr, err == nil && addr.Zone() == "" && outbound.Allowed(addr) == nil
}
