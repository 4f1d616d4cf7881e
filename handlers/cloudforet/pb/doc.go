// Package pb holds Cloudforet's messages and those of gRPC's health check, generated from the .proto files under this folder.
package pb

//go:generate go run ./compile grpc/health/v1/health.proto spaceone/api/core/v2/query.proto spaceone/api/plugin/v1/supervisor.proto spaceone/api/plugin/v1/plugin.proto
