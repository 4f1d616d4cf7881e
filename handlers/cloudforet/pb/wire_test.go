package pb

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// wire is what clients that were compiled elsewhere count on. A name alone is a string, and [] marks a list.
const wire = `
PublishSupervisorRequest: name 1, hostname 2, secret_key 3, plugin_info 4 []PluginInfo, is_public 5 bool, labels 6 ListValue, tags 7 Struct, domain_id 21
RegisterSupervisorRequest: supervisor_id 1, name 2, is_public 3 bool, priority 4 int32, labels 5 Struct, tags 6 Struct, domain_id 21
SupervisorRequest: supervisor_id 1, domain_id 21
RecoverPluginRequest: supervisor_id 1, version 2, domain_id 21, plugin_id 22
SupervisorQuery: query 1 Query, supervisor_id 2, name 3, is_public 4 bool, domain_id 21
SupervisorStatQuery: query 1 StatisticsQuery, domain_id 2
PluginQuery: query 1 Query, supervisor_id 2, hostname 3, plugin_id 4, version 5, state 6 State, endpoint 7, domain_id 21
PluginQuery.State: NONE 0, PROVISIONING 1, ACTIVE 2, RE_PROVISIONING 3, ERROR 4
SupervisorInfo: supervisor_id 1, name 2, hostname 3, state 4 State, is_public 5 bool, labels 6 Struct, tags 7 Struct, domain_id 21, created_at 31, updated_at 32
SupervisorInfo.State: NONE 0, ENABLED 1, DISABLED 2, PENDING 3, DISCONNECTED 4
SupervisorsInfo: results 1 []SupervisorInfo, total_count 2 int32
PluginInfo: plugin_id 1, version 2, state 3 State, endpoint 4, managed 7 bool, endpoints 8 []string, domain_id 21, supervisor_id 22, supervisor_name 23
PluginInfo.State: NONE 0, PROVISIONING 1, ACTIVE 2, RE_PROVISIONING 3, ERROR 4
PluginsInfo: results 1 []PluginInfo, total_count 2 int32
PluginEndpointRequest: plugin_id 1, version 2, upgrade_mode 3 UpgradeMode, labels 4 Struct, domain_id 21
PluginEndpointRequest.UpgradeMode: MANUAL 0, AUTO 1
PluginMetadataRequest: plugin_id 1, version 2, upgrade_mode 3 UpgradeMode, options 4 Struct
PluginMetadataRequest.UpgradeMode: MANUAL 0, AUTO 1
PluginFailureRequest: supervisor_id 1, version 2, domain_id 21, plugin_id 22
PluginEndpoint: endpoint 1, access_token 2, updated_version 3
PluginMetadata: metadata 1 Struct
Query: filter 1 []Filter, filter_or 2 []Filter, sort 3 []Sort, page 4 Page, minimal 5 bool, count_only 6 bool, only 7 []string, keyword 8, unwind 9 Unwind, lookup 10 ListValue, add_fields 11 Struct
Filter: key 1, k 2, value 3 Value, v 4 Value, operator 5, o 6
Sort: key 1, desc 2 bool
Page: start 1 uint32, limit 2 uint32
Unwind: path 1, filter 2 []Filter
StatisticsQuery: filter 1 []Filter, filter_or 2 []Filter, aggregate 3 []StatisticsAggregate, page 4 Page, distinct 5, keyword 6
StatisticsAggregate: unwind 1 Unwind, group 2 AggregateGroup, count 3 AggregateCount, sort 4 ListValue, project 5 AggregateProject, limit 6 int32, skip 7 int32
AggregateGroup: keys 1 []AggregateGroupKey, fields 2 []AggregateGroupField
AggregateGroupKey: key 1, k 2, name 3, n 4, date_format 5
AggregateGroupField: key 1, k 2, name 3, n 4, operator 5, o 6, fields 7 []AggregateGroupSubField, conditions 8 []AggregateSubCondition
AggregateGroupSubField: key 1, k 2, name 3, n 4
AggregateSubCondition: key 1, k 2, value 3 Value, v 4 Value, operator 5, o 6
AggregateCount: name 1
AggregateProject: fields 1 []AggregateProjectField, exclude_keys 2 bool
AggregateProjectField: key 1, k 2, name 3, n 4, operator 5, o 6
`

func TestNamesAndNumbersAreCloudforets(t *testing.T) {
	got := "\n"
	for _, file := range []protoreflect.FileDescriptor{
		File_spaceone_api_plugin_v1_supervisor_proto, File_spaceone_api_plugin_v1_plugin_proto, File_spaceone_api_core_v2_query_proto,
	} {
		for i := range file.Messages().Len() {
			message := file.Messages().Get(i)
			got += fmt.Sprintf("%s: %s\n", message.Name(), joined(message.Fields(), describeField))
			for j := range message.Enums().Len() {
				enum := message.Enums().Get(j)
				got += fmt.Sprintf("%s.%s: %s\n", message.Name(), enum.Name(), joined(enum.Values(), func(v protoreflect.EnumValueDescriptor) string {
					return fmt.Sprint(v.Name(), " ", v.Number())
				}))
			}
		}
	}
	if diff := cmp.Diff(wire, got); diff != "" {
		t.Error(diff)
	}
}

func describeField(field protoreflect.FieldDescriptor) string {
	kind := field.Kind().String()
	if field.Message() != nil {
		kind = string(field.Message().Name())
	} else if field.Enum() != nil {
		kind = string(field.Enum().Name())
	}
	if field.IsList() {
		kind = "[]" + kind
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %d %s", field.Name(), field.Number(), kind), " string")
}

func joined[T any](list interface {
	Len() int
	Get(int) T
}, describe func(T) string) string {
	words := make([]string, list.Len())
	for i := range words {
		words[i] = describe(list.Get(i))
	}
	return strings.Join(words, ", ")
}
