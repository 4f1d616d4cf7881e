--
-- PostgreSQL database dump
--



SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: pg_trgm; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA public;


--
-- Name: river_job_state; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);


--
-- Name: as_words(text[]); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.as_words(parts text[]) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN lower(array_to_string(parts, '
'::text));


--
-- Name: keep_host_profile(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.keep_host_profile() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        DELETE FROM profiles WHERE id = OLD.id;
        RETURN OLD;
    END IF;
    INSERT INTO profiles (id, domain_id, name, spec, type, version) SELECT * FROM host_profiles WHERE id = NEW.id;
    RETURN NEW;
END $$;


--
-- Name: keep_tally(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.keep_tally() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format(TG_ARGV[0], concat_ws(' UNION ALL ',
        CASE WHEN TG_OP <> 'INSERT' THEN 'SELECT *, -1 AS sign FROM old_rows' END,
        CASE WHEN TG_OP <> 'DELETE' THEN 'SELECT *, 1 AS sign FROM new_rows' END));
    RETURN NULL;
END
$$;


--
-- Name: plain_text(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.plain_text(printed text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (strpos(printed, ''::text) = 0) THEN printed ELSE regexp_replace(printed, '\u001b(\[[0-?]*[ -/]*[@-~]?|[]PX^_][^\u0007\u001b\n]*\u0007?|[ -/]*[0-~]?)'::text, ''::text, 'g'::text) END;


--
-- Name: printed_level(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.printed_level(printed text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (public.plain_text(printed) ~* '\y(error|fatal|panic)\y'::text) THEN 'error'::text WHEN (public.plain_text(printed) ~* '\ywarn(ing)?\y'::text) THEN 'warning'::text ELSE 'info'::text END;


--
-- Name: river_job_state_in_bitmask(bit, public.river_job_state); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: actions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.actions (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    target_id uuid NOT NULL,
    target text NOT NULL,
    cluster_id uuid,
    cluster text NOT NULL,
    parent_id uuid,
    status text NOT NULL,
    status_reason text NOT NULL,
    done integer NOT NULL,
    total integer NOT NULL,
    cancelling boolean NOT NULL,
    inputs json NOT NULL,
    outputs json NOT NULL,
    timeout json NOT NULL,
    plan json NOT NULL,
    actor text NOT NULL,
    owner uuid,
    due_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    start_id uuid DEFAULT (encode(set_bit(uuid_send(gen_random_uuid()), (7)::bigint, 0), 'hex'::text))::uuid NOT NULL,
    end_id uuid DEFAULT (encode(set_bit(uuid_send(gen_random_uuid()), (7)::bigint, 1), 'hex'::text))::uuid NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    sealed bytea,
    CONSTRAINT actions_check CHECK (((ended_at IS NULL) = (status = ANY (ARRAY['INIT'::text, 'READY'::text, 'RUNNING'::text, 'WAITING'::text])))),
    CONSTRAINT actions_check1 CHECK (((due_at IS NOT NULL) = (status = ANY (ARRAY['READY'::text, 'RUNNING'::text, 'WAITING'::text]))))
)
WITH (fillfactor='70');


--
-- Name: action_events; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.action_events AS
 SELECT both_ends.id,
    both_ends.domain_id,
    both_ends.name,
    both_ends.created_at,
    both_ends.action_id,
    both_ends.kind,
    both_ends.target_type,
    both_ends.target_id,
    both_ends.target,
    both_ends.cluster_id,
    both_ends.cluster,
    both_ends.actor,
    both_ends.status,
    both_ends.level,
    both_ends.status_reason
   FROM ( SELECT actions.start_id AS id,
            actions.domain_id,
            NULL::text AS name,
            actions.started_at AS created_at,
            actions.id AS action_id,
            actions.kind,
            split_part(actions.kind, '_'::text, 1) AS target_type,
            actions.target_id,
            actions.target,
            actions.cluster_id,
            actions.cluster,
            actions.actor,
            'start'::text AS status,
            'INFO'::text AS level,
            'Started'::text AS status_reason
           FROM public.actions
        UNION ALL
         SELECT actions.end_id,
            actions.domain_id,
            NULL::text,
            actions.ended_at,
            actions.id,
            actions.kind,
            split_part(actions.kind, '_'::text, 1) AS split_part,
            actions.target_id,
            actions.target,
            actions.cluster_id,
            actions.cluster,
            actions.actor,
                CASE actions.status
                    WHEN 'SUCCEEDED'::text THEN 'end'::text
                    ELSE 'error'::text
                END AS "case",
                CASE actions.status
                    WHEN 'SUCCEEDED'::text THEN 'INFO'::text
                    WHEN 'CANCELLED'::text THEN 'WARN'::text
                    ELSE 'ERROR'::text
                END AS "case",
            actions.status_reason
           FROM public.actions) both_ends
  WHERE (both_ends.created_at IS NOT NULL);


--
-- Name: active_model_log; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.active_model_log (
    active_model_id uuid NOT NULL,
    seq integer NOT NULL,
    domain_id uuid NOT NULL,
    "time" timestamp with time zone NOT NULL,
    old_state text NOT NULL,
    state text NOT NULL,
    step_number integer NOT NULL,
    step text NOT NULL,
    action text NOT NULL,
    result text NOT NULL,
    actor text NOT NULL,
    since_last_ms bigint NOT NULL,
    since_first_ms bigint NOT NULL,
    id bigint NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL
);


--
-- Name: active_models; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.active_models (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    node_id uuid NOT NULL,
    policy_id uuid NOT NULL,
    policy text NOT NULL,
    policy_spec json NOT NULL,
    number integer NOT NULL,
    model jsonb NOT NULL,
    state text NOT NULL,
    step_number integer NOT NULL,
    attempt integer NOT NULL,
    reason text NOT NULL,
    began_at timestamp with time zone,
    deadline timestamp with time zone,
    awaited_id uuid,
    awaited text NOT NULL,
    due_at timestamp with time zone,
    lines integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    passed integer DEFAULT 0 NOT NULL,
    CONSTRAINT active_models_check CHECK (((state <> 'running'::text) OR (due_at IS NOT NULL))),
    CONSTRAINT active_models_state_check CHECK ((state = ANY (ARRAY['running'::text, 'waiting'::text, 'complete'::text, 'failed'::text])))
)
WITH (fillfactor='70');


--
-- Name: nodes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.nodes (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    status text NOT NULL,
    status_reason text NOT NULL,
    cluster_id uuid,
    index integer DEFAULT '-1'::integer NOT NULL,
    role text DEFAULT ''::text NOT NULL,
    physical_id text DEFAULT ''::text NOT NULL,
    metadata json DEFAULT '{}'::json NOT NULL,
    credential_hash bytea,
    tags text[] DEFAULT '{}'::text[] NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    os text DEFAULT ''::text NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    profile_id uuid NOT NULL,
    build_key text DEFAULT ''::text NOT NULL,
    building boolean DEFAULT false NOT NULL,
    built_at timestamp with time zone DEFAULT now(),
    status_at timestamp with time zone DEFAULT now() NOT NULL,
    adopted_id text,
    tainted boolean DEFAULT false NOT NULL,
    recovery text DEFAULT ''::text NOT NULL,
    cluster_vouched boolean DEFAULT false NOT NULL,
    words text GENERATED ALWAYS AS (public.as_words((ARRAY[name, address, os] || tags))) STORED NOT NULL,
    CONSTRAINT nodes_check CHECK (((cluster_id IS NULL) = (index = '-1'::integer)))
);


--
-- Name: active_model_lines; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.active_model_lines AS
 SELECT l.active_model_id,
    l.seq,
    l.domain_id,
    l."time",
    l.old_state,
    l.state,
    l.step_number,
    l.step,
    l.action,
    l.result,
    l.actor,
    l.since_last_ms,
    l.since_first_ms,
    l.id,
    l.xid,
    0 AS part,
    l.active_model_id AS subject_id,
    l.result AS message,
    a.node_id,
    n.name AS node_name,
    a.policy_id,
    a.policy,
        CASE
            WHEN (l.state = 'failed'::text) THEN 'error'::text
            WHEN ((l.state = 'running'::text) AND (l.action = ANY (ARRAY['timeout'::text, 'fail'::text, 'report'::text]))) THEN 'warning'::text
            ELSE 'info'::text
        END AS level
   FROM ((public.active_model_log l
     JOIN public.active_models a ON ((a.id = l.active_model_id)))
     JOIN public.nodes n ON ((n.id = a.node_id)));


--
-- Name: active_model_log_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.active_model_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: active_model_log_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.active_model_log_id_seq OWNED BY public.active_model_log.id;


--
-- Name: clusters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.clusters (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    wanted_id uuid NOT NULL,
    profile_id uuid NOT NULL,
    last_index integer DEFAULT 0 NOT NULL,
    held text DEFAULT ''::text NOT NULL,
    crowded_at timestamp with time zone,
    doomed boolean DEFAULT false NOT NULL,
    check_due_at timestamp with time zone DEFAULT now() NOT NULL,
    version integer NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    built_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    restored boolean DEFAULT false NOT NULL
)
WITH (fillfactor='70');


--
-- Name: installation; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.installation (
    only_row boolean DEFAULT true NOT NULL,
    epoch bigint DEFAULT 1 NOT NULL,
    set_up_at timestamp with time zone,
    ca_certificate bytea,
    ca_sealed_key bytea,
    frozen_at timestamp with time zone,
    frozen_by text DEFAULT ''::text NOT NULL,
    frozen_reason text DEFAULT ''::text NOT NULL,
    resumed_at timestamp with time zone,
    voucher_key bytea DEFAULT (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())) NOT NULL,
    master_key_id text DEFAULT ''::text NOT NULL,
    next_ca_certificate bytea,
    next_ca_sealed_key bytea,
    next_ca_at timestamp with time zone,
    next_ca_by text DEFAULT ''::text NOT NULL,
    former_cas text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT installation_check CHECK ((num_nulls(next_ca_certificate, next_ca_sealed_key, next_ca_at) = ANY (ARRAY[0, 3]))),
    CONSTRAINT installation_only_row_check CHECK (only_row)
);


--
-- Name: models; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.models (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    steps jsonb NOT NULL,
    version integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: node_states; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.node_states (
    node_id uuid NOT NULL,
    domain_id uuid NOT NULL,
    session bigint DEFAULT 0 NOT NULL,
    server_id uuid,
    presence_at timestamp with time zone,
    observe boolean DEFAULT false NOT NULL,
    compliance text DEFAULT 'Unknown'::text NOT NULL,
    report_stream uuid,
    report_seq bigint DEFAULT 0 NOT NULL,
    targets_due_at timestamp with time zone,
    abilities jsonb,
    tags text[] DEFAULT '{}'::text[] NOT NULL,
    enrolled boolean DEFAULT false NOT NULL,
    overdue boolean DEFAULT false NOT NULL,
    restless boolean DEFAULT false NOT NULL,
    unheard boolean DEFAULT false NOT NULL,
    authorities text[],
    instance uuid,
    contested boolean DEFAULT false NOT NULL
)
WITH (fillfactor='70');


--
-- Name: pauses; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pauses (
    node_id uuid NOT NULL,
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    path text NOT NULL,
    reason text NOT NULL,
    author text NOT NULL,
    origin text NOT NULL,
    delivered boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    over boolean DEFAULT false NOT NULL,
    CONSTRAINT pauses_origin_check CHECK ((origin = ANY (ARRAY['node'::text, 'server'::text])))
);


--
-- Name: profiles; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.profiles (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    sealed bytea,
    type text NOT NULL,
    connection_id uuid,
    version integer NOT NULL,
    created_by text DEFAULT 'drover'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: servers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.servers (
    id uuid NOT NULL,
    lease_until timestamp with time zone NOT NULL,
    key_file text DEFAULT ''::text NOT NULL,
    key_ids text[] DEFAULT '{}'::text[] NOT NULL
);


--
-- Name: node_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.node_readings AS
 SELECT n.id,
    n.domain_id,
    n.name,
    n.status,
    n.status_reason,
    n.cluster_id,
    n.index,
    n.role,
    n.physical_id,
    n.metadata,
    n.tags,
    n.address,
    n.os,
    n.version,
    n.created_at,
    n.updated_at,
    s.compliance,
    s.observe,
    s.presence_at,
    ((s.server_id IS NOT NULL) AND (s.server_id = ANY (ARRAY( SELECT servers.id
           FROM public.servers
          WHERE (servers.lease_until > now()))))) AS online,
    (EXISTS ( SELECT
           FROM public.pauses
          WHERE ((pauses.node_id = n.id) AND (NOT pauses.over) AND (pauses.ends_at > now())))) AS paused,
    s.overdue,
    s.restless,
    COALESCE(( SELECT clusters.name
           FROM public.clusters
          WHERE (clusters.id = n.cluster_id)), ''::text) AS cluster,
    n.profile_id,
    ( SELECT profiles.name
           FROM public.profiles
          WHERE (profiles.id = n.profile_id)) AS profile,
    ( SELECT profiles.type
           FROM public.profiles
          WHERE (profiles.id = n.profile_id)) AS profile_type,
    n.tainted,
    s.enrolled,
    n.built_at,
    n.recovery,
    n.build_key,
    n.building,
    n.status_at,
    n.words,
    s.node_id AS state_id,
    (s.server_id IS NOT NULL) AS connected
   FROM (public.nodes n
     LEFT JOIN public.node_states s ON (((s.node_id = n.id) AND (s.domain_id = n.domain_id))));


--
-- Name: policies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.policies (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    model_id uuid NOT NULL,
    version integer NOT NULL,
    counter integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone,
    turned_away boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: active_model_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.active_model_readings AS
 SELECT a.id,
    a.domain_id,
    a.node_id,
    n.name,
    n.online,
    a.policy_id,
    a.policy,
    a.policy_spec,
    a.number,
    a.model,
    (a.model ->> 'name'::text) AS model_name,
    a.state,
    a.step_number,
    a.attempt,
    a.deadline,
    a.created_at,
    a.updated_at,
    jsonb_array_length((a.model -> 'steps'::text)) AS step_count,
    a.lines AS log_lines,
        CASE
            WHEN (a.state = 'complete'::text) THEN ''::text
            ELSE (((a.model -> 'steps'::text) -> (a.step_number - 1)) ->> 'name'::text)
        END AS step,
        CASE
            WHEN (a.state <> 'running'::text) THEN a.reason
            WHEN ( SELECT (installation.frozen_at IS NOT NULL)
               FROM public.installation) THEN 'Drover is frozen'::text
            WHEN ((NOT n.online) AND ((((a.model -> 'steps'::text) -> (a.step_number - 1)) ->> 'kind'::text) <> ALL (ARRAY['install'::text, 'reboot'::text, 'boot'::text]))) THEN 'the node is offline'::text
            ELSE a.reason
        END AS reason,
    (p.id IS NULL) AS policy_deleted,
    (m.steps IS DISTINCT FROM (a.model -> 'steps'::text)) AS model_changed,
        CASE
            WHEN ((wanted.spec ->> 'match'::text) = 'any'::text) THEN ((n.tags && wanted.tags) OR (wanted.tags = '{}'::text[]))
            ELSE (n.tags @> wanted.tags)
        END AS fits
   FROM ((((public.active_models a
     JOIN public.node_readings n ON ((n.id = a.node_id)))
     LEFT JOIN public.policies p ON ((p.id = a.policy_id)))
     LEFT JOIN public.models m ON ((m.id = COALESCE(p.model_id, ((a.model ->> 'id'::text))::uuid))))
     CROSS JOIN LATERAL ( SELECT spec.spec,
            ARRAY( SELECT json_array_elements_text((spec.spec -> 'tags'::text)) AS json_array_elements_text) AS tags
           FROM COALESCE(p.spec, a.policy_spec) spec(spec)) wanted);


--
-- Name: assignment_serials; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.assignment_serials
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: assignment_tallies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.assignment_tallies (
    configuration_id uuid NOT NULL,
    status text NOT NULL,
    revision integer,
    withheld boolean NOT NULL,
    nodes integer NOT NULL,
    folded boolean DEFAULT false NOT NULL
);


--
-- Name: assignments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.assignments (
    node_id uuid NOT NULL,
    configuration_id uuid NOT NULL,
    revision integer,
    hash text NOT NULL,
    serial bigint DEFAULT nextval('public.assignment_serials'::regclass) NOT NULL,
    reason text NOT NULL,
    status text DEFAULT 'Unknown'::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    withheld boolean GENERATED ALWAYS AS (((revision IS NULL) AND starts_with(message, 'withheld'::text))) STORED NOT NULL,
    held text DEFAULT ''::text NOT NULL,
    outcome text DEFAULT ''::text NOT NULL,
    report_id uuid,
    checked_at timestamp with time zone,
    restless text[] DEFAULT '{}'::text[] NOT NULL,
    clash text DEFAULT ''::text NOT NULL,
    overdue_at timestamp with time zone
)
WITH (fillfactor='45');


--
-- Name: authority_fingerprints; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.authority_fingerprints AS
 SELECT trusted.trusted,
    (trusted.trusted || installation.former_cas) AS known
   FROM public.installation,
    LATERAL array_remove(ARRAY[encode(sha256(installation.ca_certificate), 'hex'::text), encode(sha256(installation.next_ca_certificate), 'hex'::text)], NULL::text) trusted(trusted);


--
-- Name: cluster_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.cluster_readings AS
 SELECT c.id,
    c.domain_id,
    c.name,
    c.spec,
    c.profile_id,
    p.name AS profile,
    p.type AS profile_type,
    c.held,
    c.version,
    c.created_by,
    c.created_at,
    c.built_at,
    c.updated_at,
    c.wanted_id,
    c.last_index,
    c.crowded_at,
    c.doomed,
    size.desired_capacity,
    size.min_size,
    size.max_size,
    m.members,
    m.active,
    a.id AS action_id,
        CASE
            WHEN (a.kind = 'CLUSTER_CREATE'::text) THEN 'CREATING'::text
            WHEN (a.kind = 'CLUSTER_DELETE'::text) THEN 'DELETING'::text
            WHEN (a.kind = 'CLUSTER_UPDATE'::text) THEN 'UPDATING'::text
            WHEN (a.kind = 'CLUSTER_CHECK'::text) THEN 'CHECKING'::text
            WHEN (a.kind = 'CLUSTER_RECOVER'::text) THEN 'RECOVERING'::text
            WHEN (a.kind = 'CLUSTER_OPERATION'::text) THEN 'OPERATING'::text
            WHEN (a.kind IS NOT NULL) THEN 'RESIZING'::text
            WHEN (m.active < size.min_size) THEN 'ERROR'::text
            WHEN (m.active < size.desired_capacity) THEN 'WARNING'::text
            ELSE 'ACTIVE'::text
        END AS status,
    COALESCE(a.status_reason, ((((m.active || ' of '::text) || size.desired_capacity) || ' members active'::text) ||
        CASE
            WHEN (m.active < size.min_size) THEN (', and the minimum is '::text || size.min_size)
            ELSE ''::text
        END)) AS status_reason
   FROM ((((public.clusters c
     JOIN public.profiles p ON ((p.id = c.profile_id)))
     CROSS JOIN LATERAL ( SELECT ((c.spec ->> 'desired_capacity'::text))::integer AS desired_capacity,
            COALESCE(((c.spec ->> 'min_size'::text))::integer, 0) AS min_size,
            COALESCE(((c.spec ->> 'max_size'::text))::integer, '-1'::integer) AS max_size) size)
     CROSS JOIN LATERAL ( SELECT count(*) FILTER (WHERE (nodes.status <> 'DELETING'::text)) AS members,
            count(*) FILTER (WHERE (nodes.status = 'ACTIVE'::text)) AS active
           FROM public.nodes
          WHERE (nodes.cluster_id = c.id)) m)
     LEFT JOIN LATERAL ( SELECT actions.id,
            actions.domain_id,
            actions.name,
            actions.kind,
            actions.target_id,
            actions.target,
            actions.cluster_id,
            actions.cluster,
            actions.parent_id,
            actions.status,
            actions.status_reason,
            actions.done,
            actions.total,
            actions.cancelling,
            actions.inputs,
            actions.outputs,
            actions.timeout,
            actions.plan,
            actions.actor,
            actions.owner,
            actions.due_at,
            actions.created_at,
            actions.started_at,
            actions.ended_at,
            actions.start_id,
            actions.end_id,
            actions.updated_at
           FROM public.actions
          WHERE ((actions.target_id = c.id) AND (actions.ended_at IS NULL))
          ORDER BY actions.created_at DESC
         LIMIT 1) a ON (true));


--
-- Name: cluster_uses; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.cluster_uses AS
 SELECT models.domain_id,
    ((step.value ->> 'cluster_id'::text))::uuid AS cluster_id,
    ('model '::text || models.name) AS used_by
   FROM public.models,
    LATERAL jsonb_array_elements(models.steps) step(value)
  WHERE ((step.value ->> 'cluster_id'::text) IS NOT NULL);


--
-- Name: compliance_samples; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.compliance_samples (
    domain_id uuid NOT NULL,
    "time" timestamp with time zone DEFAULT now() NOT NULL,
    compliant integer NOT NULL,
    not_compliant integer NOT NULL,
    failed integer NOT NULL,
    unknown integer NOT NULL
);


--
-- Name: configuration_uses; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.configuration_uses AS
 SELECT models.domain_id,
    ((step.value ->> 'configuration_id'::text))::uuid AS configuration_id,
    ('model '::text || models.name) AS used_by
   FROM public.models,
    LATERAL jsonb_array_elements(models.steps) step(value)
UNION ALL
 SELECT active_models.domain_id,
    ((step.value ->> 'configuration_id'::text))::uuid AS configuration_id,
    ('the active models of policy '::text || active_models.policy) AS used_by
   FROM public.active_models,
    LATERAL jsonb_array_elements((active_models.model -> 'steps'::text)) step(value);


--
-- Name: configurations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.configurations (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    template_id uuid NOT NULL,
    template_version integer NOT NULL,
    revision integer NOT NULL,
    stable integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: connections; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.connections (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    sealed bytea,
    version integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: connection_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.connection_readings AS
 SELECT c.id,
    c.domain_id,
    c.name,
    c.spec,
    c.version,
    c.created_at,
    c.updated_at,
    ARRAY( SELECT profiles.name
           FROM public.profiles
          WHERE (profiles.connection_id = c.id)
          ORDER BY profiles.name) AS used_by
   FROM public.connections c;


--
-- Name: contents; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.contents (
    domain_id uuid NOT NULL,
    hash text NOT NULL,
    body bytea NOT NULL
);


--
-- Name: deliveries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deliveries (
    id uuid NOT NULL,
    seq bigint NOT NULL,
    domain_id uuid NOT NULL,
    receiver_id uuid NOT NULL,
    kind text NOT NULL,
    summary text NOT NULL,
    alert json NOT NULL,
    state text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    result text DEFAULT ''::text NOT NULL,
    sending boolean DEFAULT false NOT NULL,
    due_at timestamp with time zone,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT deliveries_check CHECK (((state = 'pending'::text) = (due_at IS NOT NULL))),
    CONSTRAINT deliveries_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'delivered'::text, 'failed'::text])))
);


--
-- Name: deliveries_seq_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.deliveries_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: deliveries_seq_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.deliveries_seq_seq OWNED BY public.deliveries.seq;


--
-- Name: receivers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.receivers (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    sealed bytea NOT NULL,
    target text NOT NULL,
    kinds text[] NOT NULL,
    tags text[] NOT NULL,
    due_at timestamp with time zone,
    version integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: delivery_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.delivery_readings AS
 SELECT d.id,
    d.domain_id,
    NULL::text AS name,
    d.receiver_id,
    r.name AS receiver,
    d.kind,
    d.summary,
    d.alert,
    d.state,
    d.attempts,
    d.result,
    d.due_at AS next_attempt_at,
    d.created_at,
    d.updated_at
   FROM (public.deliveries d
     JOIN public.receivers r ON ((r.id = d.receiver_id)));


--
-- Name: departed; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.departed (
    id uuid NOT NULL,
    reading jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: domains; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.domains (
    id uuid NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events (
    id bigint NOT NULL,
    "time" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    domain_id uuid NOT NULL,
    level text NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    actor_kind text NOT NULL,
    subject_id uuid,
    subject_name text NOT NULL,
    node_id uuid,
    node_name text NOT NULL,
    message text NOT NULL,
    diff text NOT NULL,
    via text DEFAULT ''::text NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    credential text DEFAULT ''::text NOT NULL
)
PARTITION BY RANGE ("time");


--
-- Name: events_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: events_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.events_id_seq OWNED BY public.events.id;


--
-- Name: events_20261228; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events_20261228 (
    id bigint DEFAULT nextval('public.events_id_seq'::regclass) NOT NULL,
    "time" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    domain_id uuid NOT NULL,
    level text NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    actor_kind text NOT NULL,
    subject_id uuid,
    subject_name text NOT NULL,
    node_id uuid,
    node_name text NOT NULL,
    message text NOT NULL,
    diff text NOT NULL,
    via text DEFAULT ''::text NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    credential text DEFAULT ''::text NOT NULL
);


--
-- Name: events_20270104; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events_20270104 (
    id bigint DEFAULT nextval('public.events_id_seq'::regclass) NOT NULL,
    "time" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    domain_id uuid NOT NULL,
    level text NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    actor_kind text NOT NULL,
    subject_id uuid,
    subject_name text NOT NULL,
    node_id uuid,
    node_name text NOT NULL,
    message text NOT NULL,
    diff text NOT NULL,
    via text DEFAULT ''::text NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    credential text DEFAULT ''::text NOT NULL
);


--
-- Name: events_20270111; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events_20270111 (
    id bigint DEFAULT nextval('public.events_id_seq'::regclass) NOT NULL,
    "time" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    domain_id uuid NOT NULL,
    level text NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    actor_kind text NOT NULL,
    subject_id uuid,
    subject_name text NOT NULL,
    node_id uuid,
    node_name text NOT NULL,
    message text NOT NULL,
    diff text NOT NULL,
    via text DEFAULT ''::text NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    credential text DEFAULT ''::text NOT NULL
);


--
-- Name: events_20270118; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events_20270118 (
    id bigint DEFAULT nextval('public.events_id_seq'::regclass) NOT NULL,
    "time" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    domain_id uuid NOT NULL,
    level text NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    actor_kind text NOT NULL,
    subject_id uuid,
    subject_name text NOT NULL,
    node_id uuid,
    node_name text NOT NULL,
    message text NOT NULL,
    diff text NOT NULL,
    via text DEFAULT ''::text NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    credential text DEFAULT ''::text NOT NULL
);


--
-- Name: events_20270125; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events_20270125 (
    id bigint DEFAULT nextval('public.events_id_seq'::regclass) NOT NULL,
    "time" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    domain_id uuid NOT NULL,
    level text NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    actor_kind text NOT NULL,
    subject_id uuid,
    subject_name text NOT NULL,
    node_id uuid,
    node_name text NOT NULL,
    message text NOT NULL,
    diff text NOT NULL,
    via text DEFAULT ''::text NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    credential text DEFAULT ''::text NOT NULL
);


--
-- Name: events_20270201; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events_20270201 (
    id bigint DEFAULT nextval('public.events_id_seq'::regclass) NOT NULL,
    "time" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    domain_id uuid NOT NULL,
    level text NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    actor_kind text NOT NULL,
    subject_id uuid,
    subject_name text NOT NULL,
    node_id uuid,
    node_name text NOT NULL,
    message text NOT NULL,
    diff text NOT NULL,
    via text DEFAULT ''::text NOT NULL,
    address text DEFAULT ''::text NOT NULL,
    credential text DEFAULT ''::text NOT NULL
);


--
-- Name: goose_db_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


--
-- Name: goose_db_version_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: granted_roles; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.granted_roles (
    user_id uuid NOT NULL,
    domain_id uuid NOT NULL,
    role text NOT NULL,
    CONSTRAINT granted_roles_role_check CHECK ((role = ANY (ARRAY['viewer'::text, 'operator'::text, 'author'::text, 'admin'::text])))
);


--
-- Name: group_roles; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.group_roles (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT group_roles_role_check CHECK ((role = ANY (ARRAY['viewer'::text, 'operator'::text, 'author'::text, 'admin'::text])))
);


--
-- Name: holdings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.holdings (
    node_id uuid NOT NULL,
    removed boolean NOT NULL,
    name text,
    tags text[],
    metadata jsonb,
    configurations jsonb NOT NULL,
    supervision text NOT NULL,
    plugins text NOT NULL
);


--
-- Name: holds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.holds (
    node_id uuid NOT NULL,
    configuration_id uuid NOT NULL,
    reason text NOT NULL,
    approved boolean NOT NULL,
    tags text[] NOT NULL,
    any_tag boolean NOT NULL
);


--
-- Name: host_profiles; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.host_profiles AS
 SELECT domains.id,
    domains.id AS domain_id,
    'host'::text AS name,
    '{"description": "A machine that joined by itself", "type": "drover.host-1.0"}'::json AS spec,
    'drover.host-1.0'::text AS type,
    1 AS version
   FROM public.domains;


--
-- Name: identity_conflicts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.identity_conflicts (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    uuid text NOT NULL,
    serial text NOT NULL,
    macs text[] NOT NULL,
    candidates json NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: operations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.operations (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    chore json,
    image_id uuid,
    platform text NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    author text NOT NULL,
    batch integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    CONSTRAINT operations_check CHECK (((ended_at IS NULL) = (state = ANY (ARRAY['running'::text, 'halted'::text, 'cancelling'::text])))),
    CONSTRAINT operations_state_check CHECK ((state = ANY (ARRAY['running'::text, 'halted'::text, 'cancelling'::text, 'complete'::text, 'failed'::text, 'cancelled'::text])))
);


--
-- Name: image_uses; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.image_uses AS
 SELECT models.domain_id,
    (image_id.value)::uuid AS image_id,
    ('model '::text || models.name) AS used_by
   FROM public.models,
    LATERAL jsonb_array_elements(models.steps) step(value),
    LATERAL jsonb_array_elements_text((step.value -> 'image_ids'::text)) image_id(value)
UNION ALL
 SELECT active_models.domain_id,
    (image_id.value)::uuid AS image_id,
    ('the active models of policy '::text || active_models.policy) AS used_by
   FROM public.active_models,
    LATERAL jsonb_array_elements((active_models.model -> 'steps'::text)) step(value),
    LATERAL jsonb_array_elements_text((step.value -> 'image_ids'::text)) image_id(value)
UNION ALL
 SELECT operations.domain_id,
    operations.image_id,
    ('operation '::text || "left"((operations.id)::text, 8)) AS used_by
   FROM public.operations
  WHERE ((operations.image_id IS NOT NULL) AND (operations.ended_at IS NULL));


--
-- Name: images; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.images (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    state text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    sha256 text NOT NULL,
    bytes bigint NOT NULL,
    total_bytes bigint DEFAULT 0 NOT NULL,
    heard_at timestamp with time zone DEFAULT now() NOT NULL,
    url text DEFAULT ''::text NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: incidents; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.incidents (
    receiver_id uuid NOT NULL,
    kind text NOT NULL,
    key text NOT NULL,
    name text NOT NULL,
    detail text NOT NULL,
    path text NOT NULL,
    present boolean NOT NULL,
    told boolean NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    began_at timestamp with time zone NOT NULL,
    rounds integer NOT NULL
);


--
-- Name: installs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.installs (
    id uuid NOT NULL,
    node_id uuid NOT NULL,
    active_model_id uuid,
    step_number integer NOT NULL,
    kind text NOT NULL,
    plan json NOT NULL,
    hostname text NOT NULL,
    state text NOT NULL,
    state_at timestamp with time zone NOT NULL,
    reason text NOT NULL,
    ticket bytea,
    disks text[] NOT NULL,
    owned_until timestamp with time zone,
    named text[] NOT NULL,
    invited boolean NOT NULL,
    credential bytea,
    served boolean NOT NULL,
    tried_disk boolean NOT NULL,
    done bigint NOT NULL,
    total bigint NOT NULL,
    lines integer NOT NULL
);


--
-- Name: plugin_instances; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.plugin_instances (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    plugin_id uuid NOT NULL,
    supervisor_id uuid NOT NULL,
    run json NOT NULL,
    hash text NOT NULL,
    role text NOT NULL,
    replaces uuid,
    copies integer NOT NULL,
    generation integer NOT NULL,
    fetched integer NOT NULL,
    probe integer NOT NULL,
    follow_until timestamp with time zone,
    state text NOT NULL,
    state_at timestamp with time zone NOT NULL,
    reason text NOT NULL,
    unfetched boolean NOT NULL,
    endpoints text[] NOT NULL,
    ready integer NOT NULL,
    ready_at timestamp with time zone,
    served boolean NOT NULL,
    restarts integer NOT NULL,
    exit_code integer,
    output text NOT NULL,
    role_at timestamp with time zone NOT NULL,
    created_at timestamp with time zone NOT NULL
)
WITH (fillfactor='70');


--
-- Name: plugins; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.plugins (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    secrets text[] NOT NULL,
    secret_stamp bigint DEFAULT 0 NOT NULL,
    stable json,
    target text DEFAULT ''::text NOT NULL,
    upgrade text DEFAULT 'complete'::text NOT NULL,
    halted text DEFAULT ''::text NOT NULL,
    unplaced text DEFAULT ''::text NOT NULL,
    wanted integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone,
    version integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: supervisors; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.supervisors (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    hostname text NOT NULL,
    state text NOT NULL,
    state_at timestamp with time zone NOT NULL,
    approved boolean NOT NULL,
    vouched boolean NOT NULL,
    is_public boolean NOT NULL,
    priority integer NOT NULL,
    labels jsonb NOT NULL,
    tags jsonb NOT NULL,
    secret_hash bytea,
    runtime text NOT NULL,
    node_id uuid,
    fault text NOT NULL,
    host_network boolean NOT NULL,
    published_at timestamp with time zone NOT NULL,
    silent boolean NOT NULL,
    section bytea,
    secrets text[] DEFAULT '{}'::text[] NOT NULL,
    version integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    CONSTRAINT supervisors_state_check CHECK ((state = ANY (ARRAY['PENDING'::text, 'ENABLED'::text, 'DISABLED'::text, 'DISCONNECTED'::text])))
);


--
-- Name: instance_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.instance_readings AS
 SELECT i.id,
    i.domain_id,
    p.name AS plugin_id,
    i.plugin_id AS plugin_uuid,
    (i.run ->> 'version'::text) AS version,
    i.state,
    i.reason,
    COALESCE(i.endpoints[1], ''::text) AS endpoint,
    i.endpoints,
    (i.domain_id = s.domain_id) AS managed,
    ('supervisor-'::text || "left"(replace((s.id)::text, '-'::text, ''::text), 12)) AS supervisor_id,
    s.id AS supervisor_uuid,
    s.domain_id AS supervisor_domain_id,
    s.name AS supervisor_name,
    s.hostname,
    s.runtime,
    i.role,
    i.copies,
    i.ready,
    i.generation,
    i.restarts,
    i.exit_code,
    i.output,
    i.created_at,
    i.state_at
   FROM ((public.plugin_instances i
     JOIN public.plugins p ON ((p.id = i.plugin_id)))
     JOIN public.supervisors s ON ((s.id = i.supervisor_id)));


--
-- Name: interruptions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.interruptions (
    domain_id uuid NOT NULL,
    noun text NOT NULL,
    id uuid NOT NULL,
    name text NOT NULL,
    detail text NOT NULL
);


--
-- Name: inventories; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.inventories (
    node_id uuid NOT NULL,
    kind text NOT NULL,
    hash text NOT NULL,
    note text NOT NULL,
    items integer NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: inventory_items; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.inventory_items (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    version text NOT NULL,
    manager text NOT NULL,
    details jsonb NOT NULL
);


--
-- Name: last_backup; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.last_backup (
    only_row boolean DEFAULT true NOT NULL,
    made_at timestamp with time zone NOT NULL,
    host text NOT NULL,
    file text NOT NULL,
    bytes bigint NOT NULL,
    CONSTRAINT last_backup_only_row_check CHECK (only_row)
);


--
-- Name: machines; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.machines (
    node_id uuid NOT NULL,
    domain_id uuid NOT NULL,
    uuid text NOT NULL,
    serial text NOT NULL,
    macs text[] NOT NULL,
    declared json,
    disks json,
    stage text NOT NULL,
    boot_mac text NOT NULL,
    registered boolean NOT NULL,
    seen_at timestamp with time zone,
    boot_mode text NOT NULL,
    command text NOT NULL,
    hostname text NOT NULL,
    installed_at timestamp with time zone,
    installed_on text[] NOT NULL,
    locked boolean NOT NULL,
    granted text[] NOT NULL,
    pinned json,
    granted_by text NOT NULL,
    granted_until timestamp with time zone,
    power_wanted text[] NOT NULL,
    power text NOT NULL,
    version integer NOT NULL
);


--
-- Name: machine_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.machine_readings AS
 SELECT m.node_id AS id,
    m.domain_id,
    n.name,
    n.tags,
    n.online,
    n.enrolled,
    m.uuid,
    m.serial,
    m.macs,
    m.declared,
    COALESCE(m.disks, '[]'::json) AS disks,
        CASE
            WHEN n.online THEN 'running'::text
            WHEN ((m.stage = 'discovery'::text) AND (m.seen_at < (now() - '00:02:00'::interval))) THEN 'away'::text
            ELSE m.stage
        END AS stage,
    m.seen_at,
    m.boot_mode,
    m.hostname,
    m.installed_at,
    m.locked,
    m.power,
    m.version,
    n.created_at,
        CASE
            WHEN (m.granted_until > now()) THEN m.granted
            ELSE '{}'::text[]
        END AS granted,
    m.granted_by,
    m.granted_until,
    COALESCE(i.state, ''::text) AS install_state,
        CASE
            WHEN (i.id IS NOT NULL) THEN json_build_object('kind', i.kind, 'state', i.state, 'reason', i.reason, 'disks', i.disks, 'done', i.done, 'total', i.total, 'revocable', ((i.state = ANY (ARRAY['waiting'::text, 'cleared'::text, 'booted'::text])) AND COALESCE((i.owned_until > now()), false)))
            ELSE NULL::json
        END AS install
   FROM ((public.machines m
     JOIN public.node_readings n ON ((n.id = m.node_id)))
     LEFT JOIN public.installs i ON ((i.node_id = m.node_id)));


--
-- Name: member_health; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.member_health (
    node_id uuid NOT NULL,
    verdict text NOT NULL,
    reason text NOT NULL,
    since timestamp with time zone NOT NULL,
    strikes integer NOT NULL,
    proved boolean NOT NULL,
    recoveries integer NOT NULL
);


--
-- Name: model_tallies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.model_tallies (
    policy_id uuid NOT NULL,
    state text NOT NULL,
    domain_id uuid NOT NULL,
    nodes integer NOT NULL,
    folded boolean DEFAULT false NOT NULL
);


--
-- Name: node_copies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.node_copies (
    node_id uuid NOT NULL,
    instance uuid NOT NULL,
    hostname text NOT NULL,
    address text NOT NULL,
    noticed_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: node_tallies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.node_tallies (
    domain_id uuid NOT NULL,
    tag text NOT NULL,
    compliance text NOT NULL,
    server_id uuid,
    enrolled boolean NOT NULL,
    overdue boolean NOT NULL,
    restless boolean NOT NULL,
    nodes integer NOT NULL,
    folded boolean DEFAULT false NOT NULL
);


--
-- Name: node_counts; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.node_counts AS
 SELECT node_tallies.domain_id,
    node_tallies.tag,
    node_tallies.compliance,
    node_tallies.enrolled,
    node_tallies.overdue,
    node_tallies.restless,
    node_tallies.nodes,
    ((node_tallies.server_id IS NOT NULL) AND (node_tallies.server_id = ANY (ARRAY( SELECT servers.id
           FROM public.servers
          WHERE (servers.lease_until > now()))))) AS online
   FROM public.node_tallies;


--
-- Name: node_credentials; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.node_credentials (
    node_id uuid NOT NULL,
    first_hash bytea NOT NULL,
    asked_at timestamp with time zone,
    rotated_at timestamp with time zone,
    revoked_at timestamp with time zone
);


--
-- Name: node_facts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.node_facts (
    node_id uuid NOT NULL,
    hash text NOT NULL,
    facts jsonb NOT NULL,
    hardware text GENERATED ALWAYS AS (public.as_words(ARRAY[(facts ->> 'serial'::text), (facts ->> 'fqdn'::text), (jsonb_path_query_array(facts, '$."nics"[*].*'::jsonpath))::text])) STORED NOT NULL
);


--
-- Name: node_items; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.node_items (
    node_id uuid NOT NULL,
    item_id uuid NOT NULL
);


--
-- Name: node_notices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.node_notices (
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    node_ids uuid[],
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: node_tags; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.node_tags (
    node_id uuid NOT NULL,
    tag text NOT NULL,
    source text NOT NULL,
    given_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT node_tags_source_check CHECK ((source = ANY (ARRAY['person'::text, 'token'::text, 'agent'::text, 'rule'::text])))
);


--
-- Name: operation_nodes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.operation_nodes (
    operation_id uuid NOT NULL,
    node_id uuid NOT NULL,
    node_name text NOT NULL,
    grouped_by text NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    batch integer DEFAULT 0 NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    started_at timestamp with time zone,
    well_at timestamp with time zone,
    ended_at timestamp with time zone,
    boot_id text DEFAULT ''::text NOT NULL,
    drifted text[] DEFAULT '{}'::text[] NOT NULL,
    ending text DEFAULT ''::text NOT NULL,
    said text DEFAULT ''::text NOT NULL,
    exit_status integer,
    output text DEFAULT ''::text NOT NULL,
    digest text DEFAULT ''::text NOT NULL
);


--
-- Name: operated_nodes; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.operated_nodes AS
 SELECT m.node_id,
    o.id AS operation_id,
    o.kind
   FROM (public.operation_nodes m
     JOIN public.operations o ON ((o.id = m.operation_id)))
  WHERE (m.state = 'working'::text);


--
-- Name: operation_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.operation_readings AS
 SELECT o.id,
    o.domain_id,
    o.kind,
    o.name,
    o.spec,
    o.platform,
    o.state,
    o.author,
    o.batch,
    o.created_at,
    o.ended_at,
    n.total,
    n.waiting,
    n.working,
    n.succeeded,
    n.failed,
    n.skipped,
    n.cancelled,
        CASE
            WHEN ((o.state = 'running'::text) AND ( SELECT (installation.frozen_at IS NOT NULL)
               FROM public.installation)) THEN 'stands still while Drover is frozen'::text
            ELSE o.reason
        END AS reason
   FROM public.operations o,
    LATERAL ( SELECT count(*) AS total,
            count(*) FILTER (WHERE (operation_nodes.state = 'pending'::text)) AS waiting,
            count(*) FILTER (WHERE (operation_nodes.state = 'working'::text)) AS working,
            count(*) FILTER (WHERE (operation_nodes.state = 'succeeded'::text)) AS succeeded,
            count(*) FILTER (WHERE (operation_nodes.state = ANY (ARRAY['failed'::text, 'excused'::text]))) AS failed,
            count(*) FILTER (WHERE (operation_nodes.state = 'skipped'::text)) AS skipped,
            count(*) FILTER (WHERE (operation_nodes.state = 'cancelled'::text)) AS cancelled
           FROM public.operation_nodes
          WHERE (operation_nodes.operation_id = o.id)) n;


--
-- Name: output_lines; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.output_lines AS
 SELECT e."time",
    e.id,
    l.part,
    e.xid,
    e.domain_id,
    e.kind,
    e.node_id,
    e.node_name,
    l.message,
    public.printed_level(l.message) AS level,
    split_part(e.message, ': '::text, 1) AS configuration,
        CASE
            WHEN (e.kind = 'resource.output'::text) THEN split_part(e.message, ': '::text, 2)
            ELSE ''::text
        END AS origin
   FROM public.events e,
    LATERAL unnest(
        CASE
            WHEN (e.diff <> ''::text) THEN string_to_array(rtrim(e.diff, '
'::text), '
'::text)
            WHEN (e.kind = 'resource.output'::text) THEN ARRAY[regexp_replace(e.message, '^.*?: .*?: '::text, ''::text)]
            ELSE ARRAY[e.message]
        END) WITH ORDINALITY l(message, part);


--
-- Name: owned; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.owned (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    source text NOT NULL,
    file text NOT NULL
);


--
-- Name: password_links; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.password_links (
    user_id uuid NOT NULL,
    hash bytea NOT NULL,
    covers uuid[],
    maker_user_id uuid,
    maker_token_id uuid,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: plugin_demands; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.plugin_demands (
    plugin_id uuid NOT NULL,
    version text NOT NULL,
    labels jsonb NOT NULL,
    asked_at timestamp with time zone NOT NULL
);


--
-- Name: plugin_lines; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.plugin_lines (
    cursor bigint NOT NULL,
    plugin_id uuid NOT NULL,
    instance_id uuid NOT NULL,
    supervisor text NOT NULL,
    version text NOT NULL,
    copy text NOT NULL,
    unix_nano bigint NOT NULL,
    text text NOT NULL,
    stored_at timestamp with time zone DEFAULT now() NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    "time" timestamp with time zone GENERATED ALWAYS AS (timezone('UTC'::text, ('1970-01-01 00:00:00'::timestamp without time zone + (((GREATEST(unix_nano, (0)::bigint) / 1000))::double precision * '00:00:00.000001'::interval)))) STORED
);


--
-- Name: plugin_lines_cursor_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE UNLOGGED SEQUENCE public.plugin_lines_cursor_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: plugin_lines_cursor_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.plugin_lines_cursor_seq OWNED BY public.plugin_lines.cursor;


--
-- Name: plugin_output_lines; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.plugin_output_lines AS
 SELECT plugin_lines.cursor,
    plugin_lines.plugin_id,
    plugin_lines.instance_id,
    plugin_lines.supervisor,
    plugin_lines.version,
    plugin_lines.copy,
    plugin_lines.unix_nano,
    plugin_lines.text,
    plugin_lines.stored_at,
    plugin_lines.xid,
    plugin_lines."time",
    plugin_lines.cursor AS id,
    0 AS part,
    plugin_lines.text AS message,
    public.printed_level(plugin_lines.text) AS level,
    ((plugin_lines.supervisor || ' · '::text) || plugin_lines.version) AS origin
   FROM public.plugin_lines;


--
-- Name: plugin_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.plugin_readings AS
 SELECT p.id,
    p.domain_id,
    p.name,
    p.spec,
    COALESCE((p.stable ->> 'version'::text), ''::text) AS serving,
    p.wanted,
    p.unplaced,
    p.upgrade,
    p.halted,
    p.version,
    p.created_at,
    p.updated_at,
    i.instances,
    i.failing,
    LEAST(i.ready, (p.wanted)::bigint) AS ready
   FROM (public.plugins p
     CROSS JOIN LATERAL ( SELECT count(*) AS instances,
            count(*) FILTER (WHERE ((plugin_instances.state = 'ERROR'::text) AND ((plugin_instances.role <> 'requested'::text) OR plugin_instances.served OR ((p.spec ->> 'replicas'::text) = '0'::text)))) AS failing,
            COALESCE(sum(GREATEST(plugin_instances.ready, LEAST(cardinality(plugin_instances.endpoints), plugin_instances.copies))) FILTER (WHERE (plugin_instances.role <> 'trial'::text)), (0)::bigint) AS ready
           FROM public.plugin_instances
          WHERE (plugin_instances.plugin_id = p.id)) i);


--
-- Name: policy_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.policy_readings AS
 SELECT p.id,
    p.domain_id,
    p.name,
    p.spec,
    p.model_id,
    p.version,
    p.counter,
    p.due_at,
    p.turned_away,
    p.created_at,
    p.updated_at,
    ( SELECT COALESCE(sum(model_tallies.nodes), (0)::bigint) AS "coalesce"
           FROM public.model_tallies
          WHERE (model_tallies.policy_id = p.id)) AS bound,
    row_number() OVER (PARTITION BY p.domain_id ORDER BY ((p.spec ->> 'order'::text))::integer, (lower(p.name) COLLATE "C")) AS "position"
   FROM public.policies p;


--
-- Name: profile_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.profile_readings AS
 SELECT p.id,
    p.domain_id,
    p.name,
    p.spec,
    p.type,
    p.connection_id,
    p.version,
    p.created_by,
    p.created_at,
    p.updated_at,
    (p.id = p.domain_id) AS built_in,
    (( SELECT count(*) AS count
           FROM public.nodes
          WHERE (nodes.profile_id = p.id)) + ( SELECT count(*) AS count
           FROM public.actions
          WHERE ((actions.ended_at IS NULL) AND (actions.kind = 'NODE_UPDATE'::text) AND ((actions.plan ->> 'profile_id'::text) = (p.id)::text)))) AS nodes,
    ARRAY( SELECT clusters.name
           FROM public.clusters
          WHERE ((p.id = clusters.profile_id) OR (p.id = clusters.wanted_id))
          ORDER BY clusters.name) AS clusters
   FROM public.profiles p;


--
-- Name: receiver_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.receiver_readings AS
 SELECT r.id,
    r.domain_id,
    r.name,
    r.spec,
    r.target,
    r.version,
    r.created_at,
    r.updated_at,
    ( SELECT count(*) AS count
           FROM public.incidents
          WHERE ((incidents.receiver_id = r.id) AND incidents.told)) AS firing,
    ( SELECT count(*) AS count
           FROM public.deliveries
          WHERE ((deliveries.receiver_id = r.id) AND (deliveries.state = 'pending'::text))) AS pending,
    COALESCE(( SELECT
                CASE deliveries.state
                    WHEN 'delivered'::text THEN ''::text
                    ELSE deliveries.result
                END AS result
           FROM public.deliveries
          WHERE ((deliveries.receiver_id = r.id) AND (deliveries.result <> ''::text))
          ORDER BY deliveries.updated_at DESC
         LIMIT 1), ''::text) AS fault
   FROM public.receivers r;


--
-- Name: rollouts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rollouts (
    configuration_id uuid NOT NULL,
    domain_id uuid NOT NULL,
    revision integer NOT NULL,
    from_revision integer NOT NULL,
    state text NOT NULL,
    rolled_back boolean NOT NULL,
    reason text NOT NULL,
    batch integer NOT NULL,
    start_at timestamp with time zone,
    due_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT rollouts_check CHECK (((state <> 'running'::text) OR (due_at IS NOT NULL))),
    CONSTRAINT rollouts_state_check CHECK ((state = ANY (ARRAY['running'::text, 'halted'::text, 'complete'::text])))
);


--
-- Name: troubles; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.troubles AS
 SELECT n.domain_id,
    'node_offline'::text AS kind,
    (n.id)::text AS key,
    n.name,
    ''::text AS detail,
    ('/nodes/'::text || n.id) AS path,
    n.tags,
    (n.id IN ( SELECT active_models.node_id
           FROM public.active_models
          WHERE (active_models.state = 'running'::text)
        UNION ALL
         SELECT actions.target_id
           FROM public.actions
          WHERE ((actions.ended_at IS NULL) AND (actions.kind <> 'NODE_CHECK'::text))
        UNION ALL
         SELECT operated_nodes.node_id
           FROM public.operated_nodes
          WHERE (operated_nodes.kind <> 'command'::text))) AS excused
   FROM (public.node_states s
     JOIN public.nodes n ON ((n.id = s.node_id)))
  WHERE ((s.server_id IS NULL) AND (s.session > 0) AND (n.credential_hash IS NOT NULL))
UNION ALL
 SELECT n.domain_id,
    'drift'::text AS kind,
    ((n.id || '/'::text) || c.id) AS key,
    n.name,
    (c.name ||
        CASE a.status
            WHEN 'Failed'::text THEN (' failed: '::text || a.message)
            WHEN 'NotCompliant'::text THEN (': '::text || a.message)
            ELSE (' keeps repairing '::text || array_to_string(a.restless, ', '::text))
        END) AS detail,
    ('/nodes/'::text || n.id) AS path,
    n.tags,
    false AS excused
   FROM ((public.assignments a
     JOIN public.nodes n ON ((n.id = a.node_id)))
     JOIN public.configurations c ON ((c.id = a.configuration_id)))
  WHERE ((a.status = 'Failed'::text) OR ((a.status = 'NotCompliant'::text) AND (a.held <> 'paused'::text)) OR (a.restless <> '{}'::text[]))
UNION ALL
 SELECT n.domain_id,
    'model_failed'::text AS kind,
    (n.id)::text AS key,
    n.name,
    (((a.model ->> 'name'::text) || ': '::text) || a.reason) AS detail,
    ('/active-models/'::text || a.id) AS path,
    n.tags,
    false AS excused
   FROM (public.active_models a
     JOIN public.nodes n ON ((n.id = a.node_id)))
  WHERE (a.state = 'failed'::text)
UNION ALL
 SELECT c.domain_id,
    'rollout_halted'::text AS kind,
    ((c.id || '/'::text) || r.revision) AS key,
    c.name,
    ((('revision '::text || r.revision) || ': '::text) || r.reason) AS detail,
    ('/configurations/'::text || c.id) AS path,
    NULL::text[] AS tags,
    false AS excused
   FROM (public.rollouts r
     JOIN public.configurations c ON ((c.id = r.configuration_id)))
  WHERE (r.state = 'halted'::text)
UNION ALL
 SELECT plugins.domain_id,
    'rollout_halted'::text AS kind,
    ((plugins.id || '/'::text) || plugins.target) AS key,
    plugins.name,
    ('the plugin''s upgrade: '::text || plugins.halted) AS detail,
    ('/plugins/'::text || plugins.id) AS path,
    NULL::text[] AS tags,
    false AS excused
   FROM public.plugins
  WHERE (plugins.upgrade = 'halted'::text)
UNION ALL
 SELECT operations.domain_id,
    'rollout_halted'::text AS kind,
    (operations.id)::text AS key,
    operations.name,
    operations.reason AS detail,
    ('/operations/'::text || operations.id) AS path,
    NULL::text[] AS tags,
    false AS excused
   FROM public.operations
  WHERE ((operations.ended_at IS NULL) AND (operations.state = 'halted'::text) AND (operations.kind <> 'command'::text))
UNION ALL
 SELECT p.domain_id,
    'plugin_crashing'::text AS kind,
    (i.id)::text AS key,
    p.name,
    (((((i.run ->> 'version'::text) || ' on '::text) || s.name) || ': '::text) ||
        CASE
            WHEN (i.state = 'ERROR'::text) THEN i.reason
            ELSE (('restarted '::text || i.restarts) || ' times'::text)
        END) AS detail,
    ('/plugins/'::text || p.id) AS path,
    NULL::text[] AS tags,
    false AS excused
   FROM ((public.plugin_instances i
     JOIN public.plugins p ON ((p.id = i.plugin_id)))
     JOIN public.supervisors s ON ((s.id = i.supervisor_id)))
  WHERE (((i.state = 'ERROR'::text) AND ((i.role <> 'requested'::text) OR i.served OR ((p.spec ->> 'replicas'::text) = '0'::text))) OR ((i.restarts >= 3) AND (COALESCE(i.ready_at, now()) > (now() - '00:01:00'::interval))));


--
-- Name: receiver_troubles; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.receiver_troubles AS
 SELECT r.id AS receiver_id,
    t.domain_id,
    t.kind,
    t.key,
    t.name,
    t.detail,
    t.path,
    t.tags,
    t.excused,
    ((t.kind = ANY (r.kinds)) AND ((r.tags = '{}'::text[]) OR (t.tags IS NULL) OR (t.tags && r.tags)) AND ((NOT t.excused) OR (EXISTS ( SELECT
           FROM public.incidents i
          WHERE (((i.receiver_id = r.id) AND (i.kind = t.kind) AND (i.key = t.key)) AND i.told))))) AS chosen
   FROM (public.receivers r
     JOIN public.troubles t USING (domain_id));


--
-- Name: reports; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reports (
    id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    domain_id uuid NOT NULL,
    node_id uuid NOT NULL,
    node_name text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration text NOT NULL,
    revision integer NOT NULL,
    mode text NOT NULL,
    status text NOT NULL,
    message text NOT NULL,
    duration_ms bigint NOT NULL,
    resources json NOT NULL,
    held text DEFAULT ''::text NOT NULL,
    restless text[] DEFAULT '{}'::text[] NOT NULL,
    clash text DEFAULT ''::text NOT NULL
)
PARTITION BY RANGE (received_at);


--
-- Name: reports_20261228; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reports_20261228 (
    id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    domain_id uuid NOT NULL,
    node_id uuid NOT NULL,
    node_name text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration text NOT NULL,
    revision integer NOT NULL,
    mode text NOT NULL,
    status text NOT NULL,
    message text NOT NULL,
    duration_ms bigint NOT NULL,
    resources json NOT NULL,
    held text DEFAULT ''::text NOT NULL,
    restless text[] DEFAULT '{}'::text[] NOT NULL,
    clash text DEFAULT ''::text NOT NULL
);


--
-- Name: reports_20270104; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reports_20270104 (
    id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    domain_id uuid NOT NULL,
    node_id uuid NOT NULL,
    node_name text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration text NOT NULL,
    revision integer NOT NULL,
    mode text NOT NULL,
    status text NOT NULL,
    message text NOT NULL,
    duration_ms bigint NOT NULL,
    resources json NOT NULL,
    held text DEFAULT ''::text NOT NULL,
    restless text[] DEFAULT '{}'::text[] NOT NULL,
    clash text DEFAULT ''::text NOT NULL
);


--
-- Name: reports_20270111; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reports_20270111 (
    id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    domain_id uuid NOT NULL,
    node_id uuid NOT NULL,
    node_name text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration text NOT NULL,
    revision integer NOT NULL,
    mode text NOT NULL,
    status text NOT NULL,
    message text NOT NULL,
    duration_ms bigint NOT NULL,
    resources json NOT NULL,
    held text DEFAULT ''::text NOT NULL,
    restless text[] DEFAULT '{}'::text[] NOT NULL,
    clash text DEFAULT ''::text NOT NULL
);


--
-- Name: reports_20270118; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reports_20270118 (
    id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    domain_id uuid NOT NULL,
    node_id uuid NOT NULL,
    node_name text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration text NOT NULL,
    revision integer NOT NULL,
    mode text NOT NULL,
    status text NOT NULL,
    message text NOT NULL,
    duration_ms bigint NOT NULL,
    resources json NOT NULL,
    held text DEFAULT ''::text NOT NULL,
    restless text[] DEFAULT '{}'::text[] NOT NULL,
    clash text DEFAULT ''::text NOT NULL
);


--
-- Name: reports_20270125; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reports_20270125 (
    id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    domain_id uuid NOT NULL,
    node_id uuid NOT NULL,
    node_name text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration text NOT NULL,
    revision integer NOT NULL,
    mode text NOT NULL,
    status text NOT NULL,
    message text NOT NULL,
    duration_ms bigint NOT NULL,
    resources json NOT NULL,
    held text DEFAULT ''::text NOT NULL,
    restless text[] DEFAULT '{}'::text[] NOT NULL,
    clash text DEFAULT ''::text NOT NULL
);


--
-- Name: reports_20270201; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reports_20270201 (
    id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    domain_id uuid NOT NULL,
    node_id uuid NOT NULL,
    node_name text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration text NOT NULL,
    revision integer NOT NULL,
    mode text NOT NULL,
    status text NOT NULL,
    message text NOT NULL,
    duration_ms bigint NOT NULL,
    resources json NOT NULL,
    held text DEFAULT ''::text NOT NULL,
    restless text[] DEFAULT '{}'::text[] NOT NULL,
    clash text DEFAULT ''::text NOT NULL
);


--
-- Name: requests; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.requests (
    id uuid NOT NULL,
    node_id uuid NOT NULL,
    run_id uuid,
    kind text NOT NULL,
    configuration_id uuid NOT NULL,
    configuration text NOT NULL,
    repair boolean NOT NULL,
    hashes text[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    answer json,
    digest text,
    boot_id text,
    answered_at timestamp with time zone,
    operation_id uuid
);


--
-- Name: restores; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.restores (
    epoch bigint NOT NULL,
    backup_at timestamp with time zone NOT NULL,
    restored_at timestamp with time zone DEFAULT now() NOT NULL,
    moved boolean NOT NULL,
    open boolean DEFAULT true NOT NULL
);


--
-- Name: revisions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.revisions (
    configuration_id uuid NOT NULL,
    number integer NOT NULL,
    spec json NOT NULL,
    template_id uuid NOT NULL,
    template_name text NOT NULL,
    template_version integer NOT NULL,
    template_hash text NOT NULL,
    secrets jsonb NOT NULL,
    vouched json NOT NULL,
    author text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: river_job; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);


--
-- Name: river_job_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: river_job_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;


--
-- Name: river_leader; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);


--
-- Name: river_migration; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);


--
-- Name: river_notification; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);


--
-- Name: river_notification_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: river_notification_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;


--
-- Name: river_queue; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: users; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.users (
    id uuid NOT NULL,
    name text NOT NULL,
    home_id uuid,
    password_hash text DEFAULT ''::text NOT NULL,
    issuer text DEFAULT ''::text NOT NULL,
    subject text DEFAULT ''::text NOT NULL,
    groups text[] DEFAULT '{}'::text[] NOT NULL,
    disabled boolean DEFAULT false NOT NULL,
    signed_in_at timestamp with time zone,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT users_check CHECK (((issuer = ''::text) OR (password_hash = ''::text))),
    CONSTRAINT users_name_check CHECK ((name = lower(name)))
);


--
-- Name: roles; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.roles AS
 SELECT DISTINCT ON (held.user_id, held.domain_id) held.user_id,
    held.domain_id,
    held.role,
    held.from_group
   FROM ( SELECT granted_roles.user_id,
            granted_roles.domain_id,
            granted_roles.role,
            ''::text AS from_group
           FROM public.granted_roles
        UNION ALL
         SELECT u.id,
            g.domain_id,
            g.role,
            g.name
           FROM (public.users u
             JOIN public.group_roles g ON ((g.name = ANY (u.groups))))) held
  ORDER BY held.user_id, held.domain_id, (array_position('{admin,author,operator,viewer}'::text[], held.role)), held.from_group;


--
-- Name: rollout_nodes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rollout_nodes (
    configuration_id uuid NOT NULL,
    node_id uuid NOT NULL,
    node_name text NOT NULL,
    batch integer NOT NULL,
    grouped_by text NOT NULL,
    state text NOT NULL,
    message text NOT NULL,
    sent_at timestamp with time zone NOT NULL,
    compliant_at timestamp with time zone,
    request_id uuid
);


--
-- Name: rollout_tallies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rollout_tallies (
    configuration_id uuid NOT NULL,
    state text NOT NULL,
    nodes integer NOT NULL,
    folded boolean DEFAULT false NOT NULL
);


--
-- Name: rule_faults; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rule_faults (
    node_id uuid NOT NULL,
    rule_id uuid NOT NULL,
    message text NOT NULL
);


--
-- Name: runs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.runs (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    author text NOT NULL,
    targets integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: secret_values; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.secret_values (
    hash text NOT NULL,
    secret_id uuid NOT NULL,
    sealed bytea NOT NULL
);


--
-- Name: secrets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.secrets (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    version integer NOT NULL,
    hash text NOT NULL,
    updated_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: secret_plugins; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.secret_plugins AS
 SELECT plugins.domain_id,
    unnest(plugins.secrets) AS secret,
    plugins.name AS plugin
   FROM public.plugins
UNION
 SELECT p.domain_id,
    lower(s.name) AS secret,
    p.name AS plugin
   FROM public.plugins p,
    LATERAL ( SELECT p.stable AS run
        UNION ALL
         SELECT plugin_instances.run
           FROM public.plugin_instances
          WHERE (plugin_instances.plugin_id = p.id)) runs,
    LATERAL json_each_text((runs.run -> 'secrets'::text)) used(key, value),
    public.secret_values v,
    public.secrets s
  WHERE ((v.hash = used.value) AND (s.id = v.secret_id));


--
-- Name: secret_uses; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.secret_uses AS
 SELECT c.domain_id,
    jsonb_object_keys(r.secrets) AS secret,
    c.name AS configuration
   FROM (public.configurations c
     JOIN public.revisions r ON ((r.configuration_id = c.id)))
  WHERE ((r.secrets <> '{}'::jsonb) AND (((r.number = c.revision) OR (r.number = c.stable)) OR (EXISTS ( SELECT
           FROM public.assignments
          WHERE ((assignments.configuration_id = c.id) AND (assignments.revision = r.number))))));


--
-- Name: sign_in_attempts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sign_in_attempts (
    key bytea NOT NULL,
    attempts integer NOT NULL,
    ends_at timestamp with time zone NOT NULL
);


--
-- Name: strangers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.strangers (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    credential_hash bytea NOT NULL,
    vouched_at timestamp with time zone NOT NULL,
    address text NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    decided boolean DEFAULT false NOT NULL
);


--
-- Name: supervisor_readings; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.supervisor_readings AS
 SELECT s.id,
    ('supervisor-'::text || "left"(replace((s.id)::text, '-'::text, ''::text), 12)) AS supervisor_id,
    s.domain_id,
    s.name,
    s.hostname,
    s.state,
    s.state_at,
    s.approved,
    s.vouched,
    s.is_public,
    s.priority,
    s.labels,
    s.tags,
    s.runtime,
    s.node_id,
    s.fault,
    s.host_network,
    s.silent,
    s.version,
    s.created_at,
    s.updated_at,
    COALESCE(n.name, ''::text) AS node,
    COALESCE(n.online, false) AS online,
    COALESCE(n.presence_at, s.published_at) AS last_seen_at,
    ( SELECT count(*) AS count
           FROM public.plugin_instances
          WHERE ((plugin_instances.supervisor_id = s.id) AND (plugin_instances.domain_id = s.domain_id))) AS instances,
    ( SELECT count(*) AS count
           FROM public.plugin_instances
          WHERE ((plugin_instances.supervisor_id = s.id) AND (plugin_instances.domain_id = s.domain_id) AND (plugin_instances.state = 'ACTIVE'::text))) AS active,
    ( SELECT count(*) AS count
           FROM public.plugin_instances
          WHERE ((plugin_instances.supervisor_id = s.id) AND (plugin_instances.domain_id = s.domain_id) AND (plugin_instances.state = 'ERROR'::text))) AS failing
   FROM (public.supervisors s
     LEFT JOIN public.node_readings n ON ((n.id = s.node_id)));


--
-- Name: tag_counts; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.tag_counts AS
 SELECT node_tallies.domain_id,
    node_tallies.tag AS name,
    sum(node_tallies.nodes) AS nodes
   FROM public.node_tallies
  WHERE (node_tallies.tag <> ALL (ARRAY[''::text, '*'::text]))
  GROUP BY node_tallies.domain_id, node_tallies.tag
 HAVING (sum(node_tallies.nodes) > 0);


--
-- Name: tag_rules; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tag_rules (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    spec json NOT NULL,
    version integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: tag_uses; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.tag_uses AS
 SELECT policies.domain_id,
    json_array_elements_text((policies.spec -> 'tags'::text)) AS tag,
    ('policy '::text || policies.name) AS used_by
   FROM public.policies
UNION ALL
 SELECT configurations.domain_id,
    json_array_elements_text(((configurations.spec -> 'targets'::text) -> key.key)) AS tag,
    ('configuration '::text || configurations.name) AS used_by
   FROM public.configurations,
    unnest(ARRAY['tags'::text, 'exclude'::text]) key(key);


--
-- Name: template_versions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.template_versions (
    template_id uuid NOT NULL,
    version integer NOT NULL,
    hash text NOT NULL,
    source text NOT NULL,
    author text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: templates; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.templates (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    version integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: tokens; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tokens (
    id uuid NOT NULL,
    domain_id uuid NOT NULL,
    parent_id uuid,
    kind text NOT NULL,
    name text NOT NULL,
    hash bytea NOT NULL,
    permissions text[] NOT NULL,
    tags text[] NOT NULL,
    allowed_tags text[] NOT NULL,
    max_uses integer NOT NULL,
    uses integer DEFAULT 0 NOT NULL,
    expires_at timestamp with time zone,
    last_used_at timestamp with time zone,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    node_id uuid,
    user_id uuid,
    address text DEFAULT ''::text NOT NULL,
    CONSTRAINT tokens_check CHECK (((max_uses = 0) OR (uses <= max_uses))),
    CONSTRAINT tokens_kind_check CHECK ((kind = ANY (ARRAY['api'::text, 'join'::text, 'link'::text, 'session'::text])))
);


--
-- Name: events_20261228; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events ATTACH PARTITION public.events_20261228 FOR VALUES FROM ('2026-12-28 00:00:00+00') TO ('2027-01-04 00:00:00+00');


--
-- Name: events_20270104; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events ATTACH PARTITION public.events_20270104 FOR VALUES FROM ('2027-01-04 00:00:00+00') TO ('2027-01-11 00:00:00+00');


--
-- Name: events_20270111; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events ATTACH PARTITION public.events_20270111 FOR VALUES FROM ('2027-01-11 00:00:00+00') TO ('2027-01-18 00:00:00+00');


--
-- Name: events_20270118; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events ATTACH PARTITION public.events_20270118 FOR VALUES FROM ('2027-01-18 00:00:00+00') TO ('2027-01-25 00:00:00+00');


--
-- Name: events_20270125; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events ATTACH PARTITION public.events_20270125 FOR VALUES FROM ('2027-01-25 00:00:00+00') TO ('2027-02-01 00:00:00+00');


--
-- Name: events_20270201; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events ATTACH PARTITION public.events_20270201 FOR VALUES FROM ('2027-02-01 00:00:00+00') TO ('2027-02-08 00:00:00+00');


--
-- Name: reports_20261228; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports ATTACH PARTITION public.reports_20261228 FOR VALUES FROM ('2026-12-28 00:00:00+00') TO ('2027-01-04 00:00:00+00');


--
-- Name: reports_20270104; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports ATTACH PARTITION public.reports_20270104 FOR VALUES FROM ('2027-01-04 00:00:00+00') TO ('2027-01-11 00:00:00+00');


--
-- Name: reports_20270111; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports ATTACH PARTITION public.reports_20270111 FOR VALUES FROM ('2027-01-11 00:00:00+00') TO ('2027-01-18 00:00:00+00');


--
-- Name: reports_20270118; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports ATTACH PARTITION public.reports_20270118 FOR VALUES FROM ('2027-01-18 00:00:00+00') TO ('2027-01-25 00:00:00+00');


--
-- Name: reports_20270125; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports ATTACH PARTITION public.reports_20270125 FOR VALUES FROM ('2027-01-25 00:00:00+00') TO ('2027-02-01 00:00:00+00');


--
-- Name: reports_20270201; Type: TABLE ATTACH; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports ATTACH PARTITION public.reports_20270201 FOR VALUES FROM ('2027-02-01 00:00:00+00') TO ('2027-02-08 00:00:00+00');


--
-- Name: active_model_log id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.active_model_log ALTER COLUMN id SET DEFAULT nextval('public.active_model_log_id_seq'::regclass);


--
-- Name: deliveries seq; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries ALTER COLUMN seq SET DEFAULT nextval('public.deliveries_seq_seq'::regclass);


--
-- Name: events id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events ALTER COLUMN id SET DEFAULT nextval('public.events_id_seq'::regclass);


--
-- Name: plugin_lines cursor; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugin_lines ALTER COLUMN cursor SET DEFAULT nextval('public.plugin_lines_cursor_seq'::regclass);


--
-- Name: river_job id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);


--
-- Name: river_notification id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);


--
-- Data for Name: actions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.actions (id, domain_id, name, kind, target_id, target, cluster_id, cluster, parent_id, status, status_reason, done, total, cancelling, inputs, outputs, timeout, plan, actor, owner, due_at, created_at, started_at, ended_at, start_id, end_id, updated_at, sealed) FROM stdin;
8874c4bd-5a4b-496b-aa71-a502e9ad3535	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	cluster_create_7804ca01	CLUSTER_CREATE	7804ca01-4ffe-482d-90a6-378d4e51db28	pool	7804ca01-4ffe-482d-90a6-378d4e51db28	pool	\N	SUCCEEDED	0 of 0 members active	0	0	f	{"desired_capacity":0,"profile":"box"}	{}	"1 hour"	{}	admin	\N	\N	2026-12-31 12:53:50.041637+00	2026-12-31 12:53:50.041637+00	2026-12-31 12:53:50.041637+00	574515c9-6b91-4177-a29f-7554c1e8f9dc	e82e9b63-b995-4880-b15f-b0361dfc4b2a	2026-12-31 12:53:50.215675+00	\N
e7a30bc4-f5d8-4ee1-8263-c806e209cba8	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	cluster_create_be9b0bd4	CLUSTER_CREATE	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	\N	SUCCEEDED	0 of 0 members active	0	0	f	{"desired_capacity":0,"profile":"host"}	{}	"1 hour"	{}	admin	\N	\N	2026-12-31 12:53:50.34228+00	2026-12-31 12:53:50.34228+00	2026-12-31 12:53:50.34228+00	382c2c95-00f2-48bd-8e4e-4affb5e35454	8b086168-bb68-487e-9f3f-6fb3f82e5e46	2026-12-31 12:53:50.444089+00	\N
660af7a2-e854-4a8c-8964-0d28e026a647	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	cluster_add_nodes_be9b0bd4	CLUSTER_ADD_NODES	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	\N	SUCCEEDED	1 of 1 members active	0	0	f	{"nodes":["web-1"]}	{"nodes_added":[{"id":"91460970-6fbc-4c32-be44-e48107b2798b","name":"web-1"}]}	"1 hour"	{}	admin	\N	\N	2026-12-31 12:53:50.603456+00	2026-12-31 12:53:50.603456+00	2026-12-31 12:53:50.603456+00	02d5703c-89e1-44e9-a3db-3e56c48940ee	8590db39-dda2-4fdc-aad1-4b643f8ebc31	2026-12-31 12:53:50.937752+00	\N
\.


--
-- Data for Name: active_model_log; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.active_model_log (active_model_id, seq, domain_id, "time", old_state, state, step_number, step, action, result, actor, since_last_ms, since_first_ms, id, xid) FROM stdin;
5138e116-143e-45e3-9420-09ce637ed074	1	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:44.20314+00	unbound	running	1	approve	bind	tagged frontend	drover	0	0	1	789
5138e116-143e-45e3-9420-09ce637ed074	2	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:44.46806+00	running	waiting	1	approve	start	attempt 1 of 1	drover	264	264	2	794
5138e116-143e-45e3-9420-09ce637ed074	3	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:44.752445+00	waiting	running	1	approve	approve	approved by admin	admin	284	549	3	798
5138e116-143e-45e3-9420-09ce637ed074	4	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:45.25488+00	running	running	2	apply first-boot	start	attempt 1 of 3	drover	502	1051	4	807
5138e116-143e-45e3-9420-09ce637ed074	5	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:46.439398+00	running	complete	2	apply first-boot	succeed	Compliant	drover	1184	2236	5	823
259b1b86-94f6-4a6c-9382-f1e082e0544f	1	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:52.029389+00	unbound	running	1	install debian	bind	tagged acme	drover	0	0	6	912
259b1b86-94f6-4a6c-9382-f1e082e0544f	2	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:52.081474+00	running	running	1	install debian	start	attempt 1 of 1	drover	52	52	7	918
259b1b86-94f6-4a6c-9382-f1e082e0544f	3	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:55.017571+00	running	failed	1	install debian	fail	attempt 1 of 1 failed: the disk has failed	drover	2936	2988	8	976
\.


--
-- Data for Name: active_models; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.active_models (id, domain_id, node_id, policy_id, policy, policy_spec, number, model, state, step_number, attempt, reason, began_at, deadline, awaited_id, awaited, due_at, lines, created_at, updated_at, passed) FROM stdin;
5138e116-143e-45e3-9420-09ce637ed074	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	91460970-6fbc-4c32-be44-e48107b2798b	0dac0943-b29b-47c4-bffb-2c4df10412b0	web	{"order":20,"tags":["frontend"],"match":"all","model":"web-server","enabled":true}	1	{"id": "6a2e8dc3-9ad2-41a7-95ed-9e697567bebf", "name": "web-server", "steps": [{"kind": "approve", "name": "approve", "note": "Is it ours?", "attempts": 1}, {"kind": "apply", "name": "apply first-boot", "timeout": "10 minutes", "attempts": 3, "configuration_id": "4741b4fb-b199-4f52-9087-0e6defe5da99"}], "version": 1, "description": ""}	complete	2	1		\N	\N	\N		\N	5	2026-12-31 12:53:44.20314+00	2026-12-31 12:53:46.439398+00	0
259b1b86-94f6-4a6c-9382-f1e082e0544f	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	30ef4f13-7b75-43a5-a847-c5bc4ebb2326	49f41fbf-8cb5-49c4-a523-191cd75e35a0	metal	{"order":10,"tags":["acme"],"match":"all","model":"metal","enabled":true}	1	{"id": "63c5b70c-29ec-4396-ac03-3ab8b1828327", "name": "metal", "steps": [{"kind": "install", "name": "install debian", "install": {"image": "debian", "image_bytes": 512, "image_sha256": "b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6"}, "timeout": "1 hour", "attempts": 1, "image_ids": ["dc72a6a7-e123-46f3-8e8b-d0eb988445f1"]}], "version": 1, "description": ""}	failed	1	1	attempt 1 of 1 failed: the disk has failed	\N	\N	\N		\N	3	2026-12-31 12:53:52.029389+00	2026-12-31 12:53:55.017571+00	0
\.


--
-- Data for Name: assignment_tallies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.assignment_tallies (configuration_id, status, revision, withheld, nodes, folded) FROM stdin;
4741b4fb-b199-4f52-9087-0e6defe5da99	Compliant	1	f	1	t
0c4b3ab3-eaee-41d6-bb01-40005ada59f3	Compliant	2	f	1	t
07270501-0985-4e88-8156-9742aaeaa656	Unknown	1	f	3	t
69d06ed0-1898-4adc-8e1a-a903ef24930f	Unknown	2	f	3	t
69d06ed0-1898-4adc-8e1a-a903ef24930f	Compliant	2	f	1	t
07270501-0985-4e88-8156-9742aaeaa656	Compliant	1	f	1	t
0c4b3ab3-eaee-41d6-bb01-40005ada59f3	Unknown	2	f	3	t
\.


--
-- Data for Name: assignments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.assignments (node_id, configuration_id, revision, hash, serial, reason, status, message, held, outcome, report_id, checked_at, restless, clash, overdue_at) FROM stdin;
15939854-c5d9-48b7-a982-504a4511f6a6	07270501-0985-4e88-8156-9742aaeaa656	1	41ea120e21435c614ea3739901746c4b3f6f41176f69cac066022e64c32e590e	3	all nodes are targets	Unknown				\N	\N	{}		\N
91460970-6fbc-4c32-be44-e48107b2798b	07270501-0985-4e88-8156-9742aaeaa656	1	41ea120e21435c614ea3739901746c4b3f6f41176f69cac066022e64c32e590e	6	all nodes are targets	Compliant			a0e18f1081c8eda724586817	01a2cc29-dbd0-7311-9ed7-21bf09f61b09	2026-12-31 12:53:44.941518+00	{}		2026-12-31 13:30:01.300518+00
15939854-c5d9-48b7-a982-504a4511f6a6	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	2	4225336c42c4c03e0f9efa7ad0827691dff030dffa703edcdd56128d1416f53c	9	all nodes are targets	Unknown				\N	\N	{}		\N
91460970-6fbc-4c32-be44-e48107b2798b	4741b4fb-b199-4f52-9087-0e6defe5da99	1	7aaf1ab74c492a3cb8edaa2ad12b400b4d030a2be5e6b784fef59c907c2bd8e5	7	step 2 of model web-server, by policy web	Compliant			b805701e27b5f2563d050e94	01a2cc29-df4f-798b-a9e2-b3899ed98444	2026-12-31 12:53:45.893275+00	{}		\N
15939854-c5d9-48b7-a982-504a4511f6a6	69d06ed0-1898-4adc-8e1a-a903ef24930f	2	b392f01486eef4f59f249a99210e6f842f246aef9597513972eb8bf4a392a4d3	2	all nodes are targets	Unknown				\N	\N	{}		\N
91460970-6fbc-4c32-be44-e48107b2798b	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	2	4225336c42c4c03e0f9efa7ad0827691dff030dffa703edcdd56128d1416f53c	8	all nodes are targets	Compliant			6a0f21c713e1701c108db1ef	01a2cc29-ed49-7b68-96b3-b7e54075a81d	2026-12-31 12:53:49.731328+00	{}		2026-12-31 13:37:48.760328+00
30ef4f13-7b75-43a5-a847-c5bc4ebb2326	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	2	4225336c42c4c03e0f9efa7ad0827691dff030dffa703edcdd56128d1416f53c	14	all nodes are targets	Unknown				\N	\N	{}		\N
30ef4f13-7b75-43a5-a847-c5bc4ebb2326	69d06ed0-1898-4adc-8e1a-a903ef24930f	2	b392f01486eef4f59f249a99210e6f842f246aef9597513972eb8bf4a392a4d3	15	all nodes are targets	Unknown				\N	\N	{}		\N
30ef4f13-7b75-43a5-a847-c5bc4ebb2326	07270501-0985-4e88-8156-9742aaeaa656	1	41ea120e21435c614ea3739901746c4b3f6f41176f69cac066022e64c32e590e	16	all nodes are targets	Unknown				\N	\N	{}		\N
707b6e3b-dc22-4238-b7be-4bb0f6dfd175	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	2	4225336c42c4c03e0f9efa7ad0827691dff030dffa703edcdd56128d1416f53c	17	all nodes are targets	Unknown				\N	\N	{}		\N
91460970-6fbc-4c32-be44-e48107b2798b	69d06ed0-1898-4adc-8e1a-a903ef24930f	2	b392f01486eef4f59f249a99210e6f842f246aef9597513972eb8bf4a392a4d3	5	all nodes are targets	Compliant			5ac0b787cb3ca0db62dd4f62	01a2cc29-e6d6-712c-882f-cfd90ecbd20e	2026-12-31 12:54:03.162564+00	{}		2026-12-31 13:50:41.461564+00
707b6e3b-dc22-4238-b7be-4bb0f6dfd175	69d06ed0-1898-4adc-8e1a-a903ef24930f	2	b392f01486eef4f59f249a99210e6f842f246aef9597513972eb8bf4a392a4d3	18	all nodes are targets	Unknown				\N	\N	{}		\N
707b6e3b-dc22-4238-b7be-4bb0f6dfd175	07270501-0985-4e88-8156-9742aaeaa656	1	41ea120e21435c614ea3739901746c4b3f6f41176f69cac066022e64c32e590e	19	all nodes are targets	Unknown				\N	\N	{}		\N
\.


--
-- Data for Name: clusters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.clusters (id, domain_id, name, spec, wanted_id, profile_id, last_index, held, crowded_at, doomed, check_due_at, version, created_by, created_at, built_at, updated_at, restored) FROM stdin;
7804ca01-4ffe-482d-90a6-378d4e51db28	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	pool	{"profile":"box","desired_capacity":0,"max_size":5,"rollout":"none","config":{"node.name.format":"pool-$I"}}	0b8325a2-ff35-43cd-8763-a5515bfb88e6	0b8325a2-ff35-43cd-8763-a5515bfb88e6	0		\N	f	2026-12-31 12:54:20.112107+00	1	admin	2026-12-31 12:53:50.030758+00	2026-12-31 12:53:50.041637+00	2026-12-31 12:53:50.030758+00	f
be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	front	{"profile":"host","desired_capacity":1}	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	1		\N	f	2026-12-31 12:54:20.870772+00	2	admin	2026-12-31 12:53:50.327027+00	2026-12-31 12:53:50.34228+00	2026-12-31 12:53:50.566975+00	f
\.


--
-- Data for Name: compliance_samples; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.compliance_samples (domain_id, "time", compliant, not_compliant, failed, unknown) FROM stdin;
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:49.07038+00	1	0	0	1
ffcbfd7c-ae14-4659-b096-6563a0166aa0	2026-12-31 12:53:59.141652+00	0	0	0	1
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2026-12-31 12:53:59.183238+00	1	0	0	3
\.


--
-- Data for Name: configurations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.configurations (id, domain_id, name, spec, template_id, template_version, revision, stable, created_at, updated_at) FROM stdin;
4741b4fb-b199-4f52-9087-0e6defe5da99	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	first-boot	{"template":"first-boot","mode":"ApplyOnly","schedule":{"rate":"30 minutes"}}	865cd649-0868-4066-b3ff-049beaed260a	1	1	1	2026-12-31 12:53:41.365412+00	2026-12-31 12:53:40.617143+00
07270501-0985-4e88-8156-9742aaeaa656	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	stock	{"template":"stock","mode":"MonitorOnly","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	8c3fc6e8-22ac-41b6-9b0a-3e744495a4fe	1	1	1	2026-12-31 12:53:41.912895+00	2026-12-31 12:53:40.617143+00
69d06ed0-1898-4adc-8e1a-a903ef24930f	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	shop	{"template":"shop","mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	62cf1bb0-f1bc-4472-a095-b47bdfe9591f	1	2	2	2026-12-31 12:53:41.55358+00	2026-12-31 12:53:47.290707+00
0c4b3ab3-eaee-41d6-bb01-40005ada59f3	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	greeting	{"template":"banner","parameters":{"text":"welcome"},"mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":{"pause":"0 seconds"}}	b677b612-41e2-49ce-86b3-2a911c530b50	1	2	2	2026-12-31 12:53:41.432068+00	2026-12-31 12:53:48.25378+00
\.


--
-- Data for Name: connections; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.connections (id, domain_id, name, spec, sealed, version, created_at, updated_at) FROM stdin;
b085c097-8f67-4214-a855-9c5d1c54fc16	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	cloud	{"kind":"openstack","endpoint":"https://keystone.invalid/v3","secret":"(hidden)","user":"drover","project":"shop"}	\\xf37d02f2733bcc4064aa8a52463daf013feb7186db71672d80e82d031e33575cd8de811ce7	1	2026-12-31 12:53:49.882778+00	2026-12-31 12:53:49.882778+00
\.


--
-- Data for Name: contents; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.contents (domain_id, hash, body) FROM stdin;
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	0bc35e10f193e75d393e3644b6f1ab6e4158752b96ec97f3dc121e5063f5035f	\\x7b22466f726d617456657273696f6e223a224f4f532d323031392d30362d30312d5374617465222c22506172616d6574657273223a7b2274657874223a7b2254797065223a22537472696e67222c2244656661756c74223a2268656c6c6f227d7d2c22537461746573223a5b7b225265736f7572636554797065223a2246696c65222c2250726f70657274696573223a7b22436f6e74656e7473223a227b7b2074657874207d7d2066726f6d207b7b206e6f64652e6e616d65207d7d5c6e222c2244657374696e6174696f6e50617468223a222f6574632f62616e6e6572227d7d5d7d
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	cb7ecad0bbee372a3df0c9beaa2021ecd58f5ffd97ea8226bfdee744dc60cb8c	\\x7b22466f726d617456657273696f6e223a224f4f532d323031392d30362d30312d5374617465222c22537461746573223a5b7b225265736f7572636554797065223a2246696c65222c2250726f70657274696573223a7b22436f6e74656e7473223a226f6e63655c6e222c2244657374696e6174696f6e50617468223a222f6574632f66697273742d626f6f74227d7d5d7d
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	206514e807350cca9e94370801c652110832fda1ab7015967c0c7a0d3b768c5e	\\x7b22466f726d617456657273696f6e223a224f4f532d323031392d30362d30312d5374617465222c22537461746573223a5b7b225265736f7572636554797065223a2246696c65222c2250726f70657274696573223a7b22436f6e74656e7473223a2270617373776f72643d7b7b207365637265742e64622d70617373776f7264207d7d5c6e222c2244657374696e6174696f6e50617468223a222f6574632f73686f702f64622e636f6e66222c224d6f6465223a22363030227d7d5d7d
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	bbfed67a9f9c89cd23bf167342bdbe40fa935a3db73ca4b690fe12fcba8fb145	\\x7b22466f726d617456657273696f6e223a224f4f532d323031392d30362d30312d5374617465222c22537461746573223a5b7b225265736f7572636554797065223a224143533a496e76656e746f7279222c2250726f70657274696573223a7b22506f6c696379223a5b226170706c69636174696f6e73225d7d7d5d7d
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	fd9b9d6f5398c47bc5667d918b0b7bb13814f0d5091a4c5a48aca2363faaaf46	\\x7b226964223a2236396430366564302d313839382d346164632d386531612d613930336566323439333066222c226e616d65223a2273686f70222c227265766973696f6e223a312c2274656d706c617465223a2232303635313465383037333530636361396539343337303830316336353231313038333266646131616237303135393637633063376130643362373638633565222c226d6f6465223a224170706c79416e644175746f436f7272656374222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d2c2273656372657473223a7b2264622d70617373776f7264223a2231326539333761333061336532306261333232626465643863386430346631646265616362613837306435633633623239326532373234306635373836346132227d7d
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	41ea120e21435c614ea3739901746c4b3f6f41176f69cac066022e64c32e590e	\\x7b226964223a2230373237303530312d303938352d346538382d383135362d393734326161656161363536222c226e616d65223a2273746f636b222c227265766973696f6e223a312c2274656d706c617465223a2262626665643637613966396338396364323362663136373334326264626534306661393335613364623733636134623639306665313266636261386662313435222c226d6f6465223a224d6f6e69746f724f6e6c79222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d7d
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	7aaf1ab74c492a3cb8edaa2ad12b400b4d030a2be5e6b784fef59c907c2bd8e5	\\x7b226964223a2234373431623466622d623139392d346635322d393038372d306536646566653564613939222c226e616d65223a2266697273742d626f6f74222c227265766973696f6e223a312c2274656d706c617465223a2263623765636164306262656533373261336466306339626561613230323165636435386635666664393765613832323662666465653734346463363063623863222c226d6f6465223a224170706c794f6e6c79222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d7d
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	bcdfbd36584d2c9718c366d17962ada20586749f92aa47408a9cc5541d2b9137	\\x7b226964223a2230633462336162332d656165652d343164362d626230312d343030303561646135396633222c226e616d65223a226772656574696e67222c227265766973696f6e223a312c2274656d706c617465223a2230626333356531306631393365373564333933653336343462366631616236653431353837353262393665633937663364633132316535303633663530333566222c22706172616d6574657273223a7b2274657874223a2268656c6c6f227d2c226d6f6465223a224170706c79416e644175746f436f7272656374222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d7d
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	b392f01486eef4f59f249a99210e6f842f246aef9597513972eb8bf4a392a4d3	\\x7b226964223a2236396430366564302d313839382d346164632d386531612d613930336566323439333066222c226e616d65223a2273686f70222c227265766973696f6e223a322c2274656d706c617465223a2232303635313465383037333530636361396539343337303830316336353231313038333266646131616237303135393637633063376130643362373638633565222c226d6f6465223a224170706c79416e644175746f436f7272656374222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d2c2273656372657473223a7b2264622d70617373776f7264223a2262303333313563376164333461303463313561613161383233633230366536356137306462613637646636356431656166336130353335366530313161646261227d7d
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	4225336c42c4c03e0f9efa7ad0827691dff030dffa703edcdd56128d1416f53c	\\x7b226964223a2230633462336162332d656165652d343164362d626230312d343030303561646135396633222c226e616d65223a226772656574696e67222c227265766973696f6e223a322c2274656d706c617465223a2230626333356531306631393365373564333933653336343462366631616236653431353837353262393665633937663364633132316535303633663530333566222c22706172616d6574657273223a7b2274657874223a2277656c636f6d65227d2c226d6f6465223a224170706c79416e644175746f436f7272656374222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d7d
\.


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deliveries (id, seq, domain_id, receiver_id, kind, summary, alert, state, attempts, result, sending, due_at, queued_at, created_at, updated_at) FROM stdin;
c1e77b1d-d605-45de-8f4a-1b540b22c0eb	1	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	1eb4bb19-e51c-4a89-bd64-e23e1036f6b6	node_offline	Offline: 1 node (web-1)	{"id":"c1e77b1d-d605-45de-8f4a-1b540b22c0eb","time":"2026-12-31T12:54:00Z","domain":"default","receiver":"pager","kind":"node_offline","status":"firing","summary":"Offline: 1 node (web-1)","url":"http://127.0.0.1:44861/nodes/91460970-6fbc-4c32-be44-e48107b2798b","total":1,"items":[{"key":"91460970-6fbc-4c32-be44-e48107b2798b","name":"web-1","detail":"","since":"2026-12-31T12:53:59Z","url":"http://127.0.0.1:44861/nodes/91460970-6fbc-4c32-be44-e48107b2798b"}]}	delivered	1	answered 200 OK	f	\N	2026-12-31 12:54:00.90112+00	2026-12-31 12:54:01.040343+00	2026-12-31 12:54:01.179059+00
cf8b3d15-c7ff-4ead-879e-e312a5320598	2	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	1eb4bb19-e51c-4a89-bd64-e23e1036f6b6	model_failed	Model failed: 1 node (metal-1)	{"id":"cf8b3d15-c7ff-4ead-879e-e312a5320598","time":"2026-12-31T12:54:00Z","domain":"default","receiver":"pager","kind":"model_failed","status":"firing","summary":"Model failed: 1 node (metal-1)","url":"http://127.0.0.1:44861/active-models/259b1b86-94f6-4a6c-9382-f1e082e0544f","total":1,"items":[{"key":"30ef4f13-7b75-43a5-a847-c5bc4ebb2326","name":"metal-1","detail":"metal: attempt 1 of 1 failed: the disk has failed","since":"2026-12-31T12:53:59Z","url":"http://127.0.0.1:44861/active-models/259b1b86-94f6-4a6c-9382-f1e082e0544f"}]}	delivered	1	answered 200 OK	f	\N	2026-12-31 12:54:00.90112+00	2026-12-31 12:54:01.047032+00	2026-12-31 12:54:01.22699+00
\.


--
-- Data for Name: departed; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.departed (id, reading, created_at) FROM stdin;
\.


--
-- Data for Name: domains; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.domains (id, name, created_at) FROM stdin;
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	default	2026-12-31 12:53:28.993141+00
ffcbfd7c-ae14-4659-b096-6563a0166aa0	lab	2026-12-31 12:53:53.158759+00
\.


--
-- Data for Name: events_20261228; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events_20261228 (id, "time", xid, domain_id, level, kind, actor, actor_kind, subject_id, subject_name, node_id, node_name, message, diff, via, address, credential) FROM stdin;
1	2026-12-31 12:53:37.341039+00	755	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	token.created	drover	system	3a24f584-e3be-47c7-a462-958e09522726	admin	\N		Made API token admin, allowing system				
2	2026-12-31 12:53:38.15906+00	755	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	token.created	drover	system	6d015b52-c4cf-4f7a-b30a-5bf954f3d502	join	\N		Made join token join				
3	2026-12-31 12:53:38.982072+00	761	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	token.created	admin	token	3ba68ac4-9af4-494a-a1b6-ccc261144855	admin	\N		Made a sign-in link		api		admin
4	2026-12-31 12:53:39.968188+00	766	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	image.added	admin	token	dc72a6a7-e123-46f3-8e8b-d0eb988445f1	debian	\N		Added image debian, with the SHA-256 b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6		api	127.0.0.1	admin
5	2026-12-31 12:53:40.093404+00	768	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	secret.created	admin	token	be2abe69-d078-4d8b-990e-ad921dec4158	db-password	\N		Created secret db-password, version 1		api	127.0.0.1	admin
6	2026-12-31 12:53:40.795016+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	tag.created	admin	token	3105618e-d501-4b41-9b6b-470683860788	acme	\N		Created tag acme	--- a/acme\n+++ b/acme\n@@ -0,0 +1 @@\n+rule: has(facts.vendor) && facts.vendor == "Acme"\n	cli	127.0.0.1	admin
7	2026-12-31 12:53:40.867523+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	tag.created	admin	token	8cfda45f-7405-4e2f-b812-7a4c0e5e65f2	linux	\N		Created tag linux	--- a/linux\n+++ b/linux\n@@ -0,0 +1 @@\n+rule: facts.cpus > 0\n	cli	127.0.0.1	admin
8	2026-12-31 12:53:41.112732+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	machine.declared	admin	token	\N		15939854-c5d9-48b7-a982-504a4511f6a6	spare	Declared, with serial SN1	--- a/spare\n+++ b/spare\n@@ -0,0 +1 @@\n+serial: SN1\n	cli	127.0.0.1	admin
9	2026-12-31 12:53:41.182372+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	template.created	admin	token	b677b612-41e2-49ce-86b3-2a911c530b50	banner	\N		Created template banner, version 1	--- a/banner\n+++ b/banner\n@@ -0,0 +1,11 @@\n+FormatVersion: OOS-2019-06-01-State\n+Parameters:\n+  text:\n+    Type: String\n+    Default: hello\n+States:\n+  - ResourceType: File\n+    Properties:\n+      Contents: |\n+        {{ text }} from {{ node.name }}\n+      DestinationPath: /etc/banner\n	cli	127.0.0.1	admin
10	2026-12-31 12:53:41.214562+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	template.created	admin	token	865cd649-0868-4066-b3ff-049beaed260a	first-boot	\N		Created template first-boot, version 1	--- a/first-boot\n+++ b/first-boot\n@@ -0,0 +1,7 @@\n+FormatVersion: OOS-2019-06-01-State\n+States:\n+  - ResourceType: File\n+    Properties:\n+      Contents: |\n+        once\n+      DestinationPath: /etc/first-boot\n	cli	127.0.0.1	admin
11	2026-12-31 12:53:41.233428+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	template.created	admin	token	62cf1bb0-f1bc-4472-a095-b47bdfe9591f	shop	\N		Created template shop, version 1	--- a/shop\n+++ b/shop\n@@ -0,0 +1,8 @@\n+FormatVersion: OOS-2019-06-01-State\n+States:\n+  - ResourceType: File\n+    Properties:\n+      Contents: |\n+        password={{ secret.db-password }}\n+      DestinationPath: /etc/shop/db.conf\n+      Mode: "600"\n	cli	127.0.0.1	admin
12	2026-12-31 12:53:41.249315+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	template.created	admin	token	8c3fc6e8-22ac-41b6-9b0a-3e744495a4fe	stock	\N		Created template stock, version 1	--- a/stock\n+++ b/stock\n@@ -0,0 +1,6 @@\n+FormatVersion: OOS-2019-06-01-State\n+States:\n+  - ResourceType: ACS:Inventory\n+    Properties:\n+      Policy:\n+        - applications\n	cli	127.0.0.1	admin
13	2026-12-31 12:53:41.369705+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.created	admin	token	4741b4fb-b199-4f52-9087-0e6defe5da99	first-boot	\N		Created configuration first-boot, revision 1, with first-boot@1	--- a/first-boot\n+++ b/first-boot\n@@ -0,0 +1,4 @@\n+template: first-boot\n+mode: ApplyOnly\n+schedule:\n+  rate: 30 minutes\n	cli	127.0.0.1	admin
14	2026-12-31 12:53:41.437601+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.created	admin	token	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	\N		Created configuration greeting, revision 1, with banner@1	--- a/greeting\n+++ b/greeting\n@@ -0,0 +1,10 @@\n+template: banner\n+parameters:\n+  text: hello\n+mode: ApplyAndAutoCorrect\n+schedule:\n+  rate: 30 minutes\n+targets:\n+  all: true\n+rollout:\n+  pause: 0 seconds\n	cli	127.0.0.1	admin
15	2026-12-31 12:53:41.561874+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.created	admin	token	69d06ed0-1898-4adc-8e1a-a903ef24930f	shop	\N		Created configuration shop, revision 1, with shop@1	--- a/shop\n+++ b/shop\n@@ -0,0 +1,7 @@\n+template: shop\n+mode: ApplyAndAutoCorrect\n+schedule:\n+  rate: 30 minutes\n+targets:\n+  all: true\n+rollout: none\n	cli	127.0.0.1	admin
16	2026-12-31 12:53:41.766919+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	admin	token	69d06ed0-1898-4adc-8e1a-a903ef24930f	shop	15939854-c5d9-48b7-a982-504a4511f6a6	spare	Gets shop: all nodes are targets		cli	127.0.0.1	admin
17	2026-12-31 12:53:41.915769+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.created	admin	token	07270501-0985-4e88-8156-9742aaeaa656	stock	\N		Created configuration stock, revision 1, with stock@1	--- a/stock\n+++ b/stock\n@@ -0,0 +1,7 @@\n+template: stock\n+mode: MonitorOnly\n+schedule:\n+  rate: 30 minutes\n+targets:\n+  all: true\n+rollout: none\n	cli	127.0.0.1	admin
18	2026-12-31 12:53:42.086152+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	admin	token	07270501-0985-4e88-8156-9742aaeaa656	stock	15939854-c5d9-48b7-a982-504a4511f6a6	spare	Gets stock: all nodes are targets		cli	127.0.0.1	admin
19	2026-12-31 12:53:42.152621+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	model.created	admin	token	63c5b70c-29ec-4396-ac03-3ab8b1828327	metal	\N		Created model metal	--- a/metal\n+++ b/metal\n@@ -0,0 +1,4 @@\n+steps:\n+  - install:\n+      image: debian\n+    attempts: 1\n	cli	127.0.0.1	admin
20	2026-12-31 12:53:42.204909+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	model.created	admin	token	6a2e8dc3-9ad2-41a7-95ed-9e697567bebf	web-server	\N		Created model web-server	--- a/web-server\n+++ b/web-server\n@@ -0,0 +1,3 @@\n+steps:\n+  - approve: Is it ours?\n+  - apply: first-boot\n	cli	127.0.0.1	admin
21	2026-12-31 12:53:42.297656+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	policy.created	admin	token	49f41fbf-8cb5-49c4-a523-191cd75e35a0	metal	\N		Created policy metal	--- a/metal\n+++ b/metal\n@@ -0,0 +1,6 @@\n+order: 10\n+tags:\n+  - acme\n+match: all\n+model: metal\n+enabled: true\n	cli	127.0.0.1	admin
22	2026-12-31 12:53:42.348708+00	770	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	policy.created	admin	token	0dac0943-b29b-47c4-bffb-2c4df10412b0	web	\N		Created policy web	--- a/web\n+++ b/web\n@@ -0,0 +1,6 @@\n+order: 20\n+tags:\n+  - frontend\n+match: all\n+model: web-server\n+enabled: true\n	cli	127.0.0.1	admin
23	2026-12-31 12:53:43.754342+00	786	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	node.joined	web-1	node	\N		91460970-6fbc-4c32-be44-e48107b2798b	web-1	Joined with token join, tagged frontend				
24	2026-12-31 12:53:43.920284+00	789	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	node.tagged	drover	system	\N		91460970-6fbc-4c32-be44-e48107b2798b	web-1	Tagged linux, by rule				
25	2026-12-31 12:53:44.084795+00	789	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	69d06ed0-1898-4adc-8e1a-a903ef24930f	shop	91460970-6fbc-4c32-be44-e48107b2798b	web-1	Gets shop: all nodes are targets				
26	2026-12-31 12:53:44.084891+00	789	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	07270501-0985-4e88-8156-9742aaeaa656	stock	91460970-6fbc-4c32-be44-e48107b2798b	web-1	Gets stock: all nodes are targets				
27	2026-12-31 12:53:44.20314+00	789	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	active_model.bind	drover	system	5138e116-143e-45e3-9420-09ce637ed074	web #1	91460970-6fbc-4c32-be44-e48107b2798b	web-1	Bound as web #1, to model web-server: tagged frontend				
28	2026-12-31 12:53:44.457059+00	793	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	node.online	web-1	node	\N		91460970-6fbc-4c32-be44-e48107b2798b	web-1	Online				
29	2026-12-31 12:53:44.46806+00	794	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	active_model.waiting	drover	system	5138e116-143e-45e3-9420-09ce637ed074	web #1	91460970-6fbc-4c32-be44-e48107b2798b	web-1	web-server waits for approval at step 1 of 2				
30	2026-12-31 12:53:44.752445+00	798	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	active_model.approve	admin	token	5138e116-143e-45e3-9420-09ce637ed074	web #1	91460970-6fbc-4c32-be44-e48107b2798b	web-1	web-server, step 1 of 2, approve: approved by admin		api	127.0.0.1	admin
31	2026-12-31 12:53:45.184234+00	803	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	report.applied	web-1	node	01a2cc29-dbd0-72ca-aa24-5eb83d31b79c	shop	91460970-6fbc-4c32-be44-e48107b2798b	web-1	shop: changed /etc/shop/db.conf				
32	2026-12-31 12:53:45.184796+00	803	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	report.compliant	web-1	node	01a2cc29-dbd0-7311-9ed7-21bf09f61b09	stock	91460970-6fbc-4c32-be44-e48107b2798b	web-1	stock: nothing to change				
37	2026-12-31 12:53:45.989165+00	818	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	report.applied	web-1	node	01a2cc29-df4f-798b-a9e2-b3899ed98444	first-boot	91460970-6fbc-4c32-be44-e48107b2798b	web-1	first-boot: changed /etc/first-boot	new file\n--- /dev/null\n+++ /etc/first-boot\n@@ -0,0 +1 @@\n+once\n			
39	2026-12-31 12:53:46.439398+00	823	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	active_model.complete	drover	system	5138e116-143e-45e3-9420-09ce637ed074	web #1	91460970-6fbc-4c32-be44-e48107b2798b	web-1	web-server, step 2 of 2, apply first-boot: Compliant; the model is complete				
49	2026-12-31 12:53:49.529342+00	874	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	report.repaired	web-1	node	01a2cc29-ed49-7b68-96b3-b7e54075a81d	greeting	91460970-6fbc-4c32-be44-e48107b2798b	web-1	greeting: repaired drift in /etc/banner	--- /etc/banner\n+++ /etc/banner\n@@ -1 +1 @@\n-drift\n+welcome from web-1\n			
63	2026-12-31 12:53:51.148059+00	898	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	supervisor.published	admin	token	9cf14add-dc68-461b-96d4-72073fc02cd0	yard	\N		Supervisor yard asks to be registered		api	127.0.0.1	admin
69	2026-12-31 12:53:51.94266+00	912	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	warning	tag.failed	drover	system	8cfda45f-7405-4e2f-b812-7a4c0e5e65f2	linux	30ef4f13-7b75-43a5-a847-c5bc4ebb2326	machine-52-54-00-00-00-01	Not tagged linux, because its rule fails: there is no fact "cpus"				
70	2026-12-31 12:53:51.942743+00	912	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	node.tagged	drover	system	\N		30ef4f13-7b75-43a5-a847-c5bc4ebb2326	machine-52-54-00-00-00-01	Tagged acme, by rule				
71	2026-12-31 12:53:51.995063+00	912	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	30ef4f13-7b75-43a5-a847-c5bc4ebb2326	machine-52-54-00-00-00-01	Gets greeting: all nodes are targets				
72	2026-12-31 12:53:51.995126+00	912	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	69d06ed0-1898-4adc-8e1a-a903ef24930f	shop	30ef4f13-7b75-43a5-a847-c5bc4ebb2326	machine-52-54-00-00-00-01	Gets shop: all nodes are targets				
73	2026-12-31 12:53:51.995135+00	912	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	07270501-0985-4e88-8156-9742aaeaa656	stock	30ef4f13-7b75-43a5-a847-c5bc4ebb2326	machine-52-54-00-00-00-01	Gets stock: all nodes are targets				
74	2026-12-31 12:53:52.029389+00	912	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	active_model.bind	drover	system	259b1b86-94f6-4a6c-9382-f1e082e0544f	metal #1	30ef4f13-7b75-43a5-a847-c5bc4ebb2326	machine-52-54-00-00-00-01	Bound as metal #1, to model metal: tagged acme				
88	2026-12-31 12:53:54.351932+00	961	ffcbfd7c-ae14-4659-b096-6563a0166aa0	info	operation.started	admin	token	dc8b5fe2-f38d-4447-9957-480a5b77407f	Run echo hello	\N		Operation dc8b5fe2 (Run echo hello): started on 1 node	echo hello	api	127.0.0.1	admin
91	2026-12-31 12:53:54.876155+00	970	ffcbfd7c-ae14-4659-b096-6563a0166aa0	info	operation.node_succeeded	drover	system	dc8b5fe2-f38d-4447-9957-480a5b77407f	Run echo hello	cf002402-0140-4fa9-984a-502f5d0edb5b	bench-1	Operation dc8b5fe2 (Run echo hello): succeeded				
92	2026-12-31 12:53:54.894863+00	970	ffcbfd7c-ae14-4659-b096-6563a0166aa0	info	operation.complete	drover	system	dc8b5fe2-f38d-4447-9957-480a5b77407f	Run echo hello	\N		Operation dc8b5fe2 (Run echo hello): complete: 1 succeeded				
93	2026-12-31 12:53:55.032866+00	977	ffcbfd7c-ae14-4659-b096-6563a0166aa0	warning	node.offline	drover	system	\N		cf002402-0140-4fa9-984a-502f5d0edb5b	bench-1	Offline				
109	2026-12-31 12:54:03.360197+00	1045	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	warning	node.offline	drover	system	\N		91460970-6fbc-4c32-be44-e48107b2798b	web-1	Offline				
33	2026-12-31 12:53:45.424945+00	807	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	4741b4fb-b199-4f52-9087-0e6defe5da99	first-boot	91460970-6fbc-4c32-be44-e48107b2798b	web-1	Gets first-boot: step 2 of model web-server, by policy web				
34	2026-12-31 12:53:45.25488+00	807	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	active_model.start	drover	system	5138e116-143e-45e3-9420-09ce637ed074	web #1	91460970-6fbc-4c32-be44-e48107b2798b	web-1	web-server, step 2 of 2, apply first-boot: attempt 1 of 3				
40	2026-12-31 12:53:47.131032+00	838	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	rollout.complete	drover	system	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	\N		greeting, revision 1: the roll-out is complete				
41	2026-12-31 12:53:47.290196+00	838	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	15939854-c5d9-48b7-a982-504a4511f6a6	spare	Gets greeting: all nodes are targets				
44	2026-12-31 12:53:47.898836+00	849	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	report.applied	web-1	node	01a2cc29-e6d6-712c-882f-cfd90ecbd20e	shop	91460970-6fbc-4c32-be44-e48107b2798b	web-1	shop: changed /etc/shop/db.conf				
45	2026-12-31 12:53:48.468241+00	851	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.updated	admin	token	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	\N		Updated configuration greeting, revision 2, with banner@1	--- a/greeting\n+++ b/greeting\n@@ -1,6 +1,6 @@\n template: banner\n parameters:\n-  text: hello\n+  text: welcome\n mode: ApplyAndAutoCorrect\n schedule:\n   rate: 30 minutes\n	cli	127.0.0.1	admin
35	2026-12-31 12:53:45.759992+00	815	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	91460970-6fbc-4c32-be44-e48107b2798b	web-1	Gets greeting: all nodes are targets				
36	2026-12-31 12:53:45.790966+00	815	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	rollout.batch	drover	system	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	\N		greeting, revision 1: batch 1, of canaries, goes to 1 node				
38	2026-12-31 12:53:46.312024+00	822	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	report.applied	web-1	node	01a2cc29-e06c-77a4-8d4b-ca57655c4054	greeting	91460970-6fbc-4c32-be44-e48107b2798b	web-1	greeting: changed /etc/banner	new file\n--- /dev/null\n+++ /etc/banner\n@@ -0,0 +1 @@\n+hello from web-1\n			
42	2026-12-31 12:53:47.325329+00	845	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	secret.updated	admin	token	be2abe69-d078-4d8b-990e-ad921dec4158	db-password	\N		Updated secret db-password, version 2		cli	127.0.0.1	admin
43	2026-12-31 12:53:47.512775+00	845	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.updated	admin	token	69d06ed0-1898-4adc-8e1a-a903ef24930f	shop	\N		Updated configuration shop, revision 2, with shop@1		cli	127.0.0.1	admin
46	2026-12-31 12:53:48.769584+00	854	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	rollout.batch	drover	system	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	\N		greeting, revision 2: batch 1, of canaries, goes to 1 node				
47	2026-12-31 12:53:49.009545+00	857	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	report.applied	web-1	node	01a2cc29-eb22-7532-9d1f-9b69b129065e	greeting	91460970-6fbc-4c32-be44-e48107b2798b	web-1	greeting: changed /etc/banner	--- /etc/banner\n+++ /etc/banner\n@@ -1 +1 @@\n-hello from web-1\n+welcome from web-1\n			
50	2026-12-31 12:53:49.604457+00	876	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	run.started	admin	token	e331fbe8-3103-4194-91ad-4e2c7330879e	greeting	\N		Asked for a run of greeting on 1 node		api	127.0.0.1	admin
52	2026-12-31 12:53:50.009328+00	883	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	profile.created	admin	token	0b8325a2-ff35-43cd-8763-a5515bfb88e6	box	\N		Created profile box	--- a/box\n+++ b/box\n@@ -0,0 +1 @@\n+type: drover.sandbox-1.0\n	api	127.0.0.1	admin
53	2026-12-31 12:53:50.119143+00	885	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	cluster.created	admin	token	7804ca01-4ffe-482d-90a6-378d4e51db28	pool	\N		Created cluster pool	--- a/pool\n+++ b/pool\n@@ -0,0 +1,6 @@\n+profile: box\n+desired_capacity: 0\n+max_size: 5\n+rollout: none\n+config:\n+  node.name.format: pool-$I\n	api	127.0.0.1	admin
54	2026-12-31 12:53:50.12354+00	885	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	action.started	admin	token	7804ca01-4ffe-482d-90a6-378d4e51db28	pool	\N		Cluster pool: create started		api	127.0.0.1	admin
55	2026-12-31 12:53:50.216844+00	885	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	action.succeeded	admin	token	7804ca01-4ffe-482d-90a6-378d4e51db28	pool	\N		Cluster pool: create succeeded: 0 of 0 members active		api	127.0.0.1	admin
56	2026-12-31 12:53:50.383056+00	887	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	cluster.created	admin	token	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	\N		Created cluster front	--- a/front\n+++ b/front\n@@ -0,0 +1,2 @@\n+profile: host\n+desired_capacity: 0\n	api	127.0.0.1	admin
57	2026-12-31 12:53:50.386897+00	887	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	action.started	admin	token	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	\N		Cluster front: create started		api	127.0.0.1	admin
58	2026-12-31 12:53:50.455981+00	887	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	action.succeeded	admin	token	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	\N		Cluster front: create succeeded: 0 of 0 members active		api	127.0.0.1	admin
64	2026-12-31 12:53:51.527274+00	901	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	supervisor.registered	admin	token	9cf14add-dc68-461b-96d4-72073fc02cd0	yard	\N		Registered supervisor yard		api	127.0.0.1	admin
65	2026-12-31 12:53:51.611436+00	903	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	plugin.created	admin	token	659b8c7d-95b0-4934-9651-b68061bdf7d7	tool	\N		Created plugin tool	--- a/tool\n+++ b/tool\n@@ -0,0 +1,10 @@\n+version: "1"\n+rollout:\n+  pause: 0 seconds\n+limits:\n+  memory: 64MiB\n+versions:\n+  - version: "1"\n+    image: a\n+  - version: "2"\n+    image: b\n	api	127.0.0.1	admin
66	2026-12-31 12:53:51.656665+00	903	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	plugin.placed	admin	token	659b8c7d-95b0-4934-9651-b68061bdf7d7	tool	\N		Placed tool 1 on yard		api	127.0.0.1	admin
67	2026-12-31 12:53:51.717396+00	905	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	plugin.active	admin	token	659b8c7d-95b0-4934-9651-b68061bdf7d7	tool	\N		tool 1 on yard is ACTIVE at grpc://127.0.0.1:1		api	127.0.0.1	admin
68	2026-12-31 12:53:51.875265+00	909	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	machine.discovered	drover	system	\N		30ef4f13-7b75-43a5-a847-c5bc4ebb2326	machine-52-54-00-00-00-01	Discovered, with MAC 52:54:00:00:00:01; it is blank				
104	2026-12-31 12:53:57.709964+00	1004	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	receiver.created	admin	token	1eb4bb19-e51c-4a89-bd64-e23e1036f6b6	pager	\N		Created receiver pager	--- a/pager\n+++ b/pager\n@@ -0,0 +1,10 @@\n+type: webhook\n+kinds:\n+  - node_offline\n+  - drift\n+  - model_failed\n+  - rollout_halted\n+  - plugin_crashing\n+wait: 1 second\n+url: (hidden)\n+secret: (hidden)\n	api	127.0.0.1	admin
105	2026-12-31 12:53:57.817778+00	1006	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	warning	node.offline	drover	system	\N		91460970-6fbc-4c32-be44-e48107b2798b	web-1	Offline				
106	2026-12-31 12:54:01.405073+00	1030	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	receiver.updated	admin	token	1eb4bb19-e51c-4a89-bd64-e23e1036f6b6	pager	\N		Updated receiver pager	--- a/pager\n+++ b/pager\n@@ -1,10 +1,11 @@\n type: webhook\n+disabled: true\n kinds:\n   - node_offline\n   - drift\n   - model_failed\n   - rollout_halted\n   - plugin_crashing\n-wait: 1 second\n+wait: 30 seconds\n url: (hidden)\n secret: (hidden)\n	api	127.0.0.1	admin
107	2026-12-31 12:54:01.697716+00	1032	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	warning	node.paused	admin	token	\N		91460970-6fbc-4c32-be44-e48107b2798b	web-1	Paused /opt for 2 hours: an audit		api	127.0.0.1	admin
108	2026-12-31 12:54:02.84707+00	1034	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	node.online	web-1	node	\N		91460970-6fbc-4c32-be44-e48107b2798b	web-1	Online				
48	2026-12-31 12:53:49.263083+00	870	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	rollout.complete	drover	system	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	\N		greeting, revision 2: the roll-out is complete				
51	2026-12-31 12:53:49.929224+00	881	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	connection.created	admin	token	b085c097-8f67-4214-a855-9c5d1c54fc16	cloud	\N		Created connection cloud	--- a/cloud\n+++ b/cloud\n@@ -0,0 +1,5 @@\n+kind: openstack\n+endpoint: https://keystone.invalid/v3\n+secret: (hidden)\n+user: drover\n+project: shop\n	api	127.0.0.1	admin
59	2026-12-31 12:53:50.833014+00	889	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	cluster.joined	admin	token	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	91460970-6fbc-4c32-be44-e48107b2798b	web-1	Joined cluster front, with index 1		api	127.0.0.1	admin
60	2026-12-31 12:53:50.849398+00	889	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	cluster.updated	admin	token	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	\N		Updated cluster front	--- a/front\n+++ b/front\n@@ -1,2 +1,2 @@\n profile: host\n-desired_capacity: 0\n+desired_capacity: 1\n	api	127.0.0.1	admin
61	2026-12-31 12:53:50.855058+00	889	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	action.started	admin	token	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	\N		Cluster front: add members started		api	127.0.0.1	admin
62	2026-12-31 12:53:50.94107+00	889	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	action.succeeded	admin	token	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	front	\N		Cluster front: add members succeeded: 1 of 1 members active		api	127.0.0.1	admin
75	2026-12-31 12:53:52.150291+00	918	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	node.edited	drover	system	\N		30ef4f13-7b75-43a5-a847-c5bc4ebb2326	metal-1	Renamed from machine-52-54-00-00-00-01	--- a/node\n+++ b/node\n@@ -1 +1 @@\n-name: machine-52-54-00-00-00-01\n+name: metal-1\n			
76	2026-12-31 12:53:52.081474+00	918	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	active_model.start	drover	system	259b1b86-94f6-4a6c-9382-f1e082e0544f	metal #1	30ef4f13-7b75-43a5-a847-c5bc4ebb2326	machine-52-54-00-00-00-01	metal, step 1 of 1, install debian: attempt 1 of 1				
78	2026-12-31 12:53:53.017848+00	935	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	machine.discovered	drover	system	\N		707b6e3b-dc22-4238-b7be-4bb0f6dfd175	machine-sn2	Discovered, with serial SN2; UUID 8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f7; MAC 52:54:00:00:00:02; it is blank				
79	2026-12-31 12:53:53.092603+00	942	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	warning	machine.conflict	drover	system	\N		707b6e3b-dc22-4238-b7be-4bb0f6dfd175	machine-sn2	A machine (UUID 8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f7; MAC 52:54:00:00:00:03) has the same UUID, but other MACs. It boots from its disk until a person says whether it is this node				
81	2026-12-31 12:53:53.166985+00	944	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	domain.created	admin	token	ffcbfd7c-ae14-4659-b096-6563a0166aa0	lab	\N		Made domain lab		api	127.0.0.1	admin
85	2026-12-31 12:53:53.251756+00	950	ffcbfd7c-ae14-4659-b096-6563a0166aa0	info	token.created	admin	token	a2c6cffc-0c91-48a2-ae5c-79e185aac9c6	bench	\N		Made join token bench		api	127.0.0.1	admin
86	2026-12-31 12:53:54.027429+00	953	ffcbfd7c-ae14-4659-b096-6563a0166aa0	info	node.joined	bench-1	node	\N		cf002402-0140-4fa9-984a-502f5d0edb5b	bench-1	Joined with token bench				
87	2026-12-31 12:53:54.208736+00	958	ffcbfd7c-ae14-4659-b096-6563a0166aa0	info	node.online	bench-1	node	\N		cf002402-0140-4fa9-984a-502f5d0edb5b	bench-1	Online				
89	2026-12-31 12:53:54.483116+00	964	ffcbfd7c-ae14-4659-b096-6563a0166aa0	info	operation.batch	drover	system	dc8b5fe2-f38d-4447-9957-480a5b77407f	Run echo hello	\N		Operation dc8b5fe2 (Run echo hello): batch 1, of canaries, goes to 1 node				
90	2026-12-31 12:53:54.553036+00	964	ffcbfd7c-ae14-4659-b096-6563a0166aa0	info	operation.node_started	drover	system	dc8b5fe2-f38d-4447-9957-480a5b77407f	Run echo hello	cf002402-0140-4fa9-984a-502f5d0edb5b	bench-1	Operation dc8b5fe2 (Run echo hello): its turn has come, as admin asked				
94	2026-12-31 12:53:55.058931+00	980	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	role.granted	admin	token	70e755cd-5bf5-41c1-bbf5-8496efcf3354	platform	\N		Gave the group platform the role author	--- a/platform\n+++ b/platform\n@@ -0,0 +1 @@\n+role: author\n	api	127.0.0.1	admin
96	2026-12-31 12:53:55.104299+00	983	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	user.invited	admin	token	2aa502ee-145e-466d-94d8-4d283d1758f4	invited	\N		Invited user invited		api	127.0.0.1	admin
97	2026-12-31 12:53:55.109177+00	983	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	role.granted	admin	token	2aa502ee-145e-466d-94d8-4d283d1758f4	invited	\N		Gave invited the role viewer	--- a/invited\n+++ b/invited\n@@ -0,0 +1 @@\n+role: viewer\n	api	127.0.0.1	admin
98	2026-12-31 12:53:55.139485+00	985	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	user.invited	admin	token	b85156d8-116a-43f6-bc4c-eb5e966a72ba	on-call	\N		Invited user on-call		api	127.0.0.1	admin
99	2026-12-31 12:53:55.14063+00	985	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	role.granted	admin	token	b85156d8-116a-43f6-bc4c-eb5e966a72ba	on-call	\N		Gave on-call the role operator	--- a/on-call\n+++ b/on-call\n@@ -0,0 +1 @@\n+role: operator\n	api	127.0.0.1	admin
102	2026-12-31 12:53:56.005726+00	991	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	token.created	on-call	user	6ef2d2f8-2977-48cd-bb30-8a08be868d4f	on-call-laptop	\N		Made API token on-call-laptop, allowing logs, operate		console	127.0.0.1	
103	2026-12-31 12:53:57.62689+00	1002	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	user.password_set	on-call	user	b85156d8-116a-43f6-bc4c-eb5e966a72ba	on-call	\N		Changed their password		api	127.0.0.1	on-call-laptop
77	2026-12-31 12:53:52.730822+00	930	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	warning	install.began	drover	system	\N		30ef4f13-7b75-43a5-a847-c5bc4ebb2326	metal-1	Writing the image debian to disk D1; all its disks are blank				
80	2026-12-31 12:53:53.110966+00	941	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	warning	tag.failed	drover	system	8cfda45f-7405-4e2f-b812-7a4c0e5e65f2	linux	707b6e3b-dc22-4238-b7be-4bb0f6dfd175	machine-sn2	Not tagged linux, because its rule fails: there is no fact "cpus"				
82	2026-12-31 12:53:53.170498+00	941	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	707b6e3b-dc22-4238-b7be-4bb0f6dfd175	machine-sn2	Gets greeting: all nodes are targets				
83	2026-12-31 12:53:53.170599+00	941	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	69d06ed0-1898-4adc-8e1a-a903ef24930f	shop	707b6e3b-dc22-4238-b7be-4bb0f6dfd175	machine-sn2	Gets shop: all nodes are targets				
84	2026-12-31 12:53:53.170614+00	941	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	configuration.assigned	drover	system	07270501-0985-4e88-8156-9742aaeaa656	stock	707b6e3b-dc22-4238-b7be-4bb0f6dfd175	machine-sn2	Gets stock: all nodes are targets				
95	2026-12-31 12:53:55.017571+00	976	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	error	active_model.failed	drover	system	259b1b86-94f6-4a6c-9382-f1e082e0544f	metal #1	30ef4f13-7b75-43a5-a847-c5bc4ebb2326	metal-1	metal, step 1 of 1, install debian: attempt 1 of 1 failed: the disk has failed				
100	2026-12-31 12:53:55.820713+00	988	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	user.password_set	on-call	user	b85156d8-116a-43f6-bc4c-eb5e966a72ba	on-call	\N		Set their password by a link		console	127.0.0.1	
101	2026-12-31 12:53:55.873011+00	988	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	session.started	on-call	user	b85156d8-116a-43f6-bc4c-eb5e966a72ba	on-call	\N		Signed in with a new password		console	127.0.0.1	
110	2026-12-31 12:54:11.694351+00	1058	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	info	drover.backed_up	drover	system	\N		\N		Backed Drover up, in 289 KiB				
111	2026-12-31 12:54:11.694967+00	1058	ffcbfd7c-ae14-4659-b096-6563a0166aa0	info	drover.backed_up	drover	system	\N		\N		Backed Drover up, in 289 KiB				
\.


--
-- Data for Name: events_20270104; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events_20270104 (id, "time", xid, domain_id, level, kind, actor, actor_kind, subject_id, subject_name, node_id, node_name, message, diff, via, address, credential) FROM stdin;
\.


--
-- Data for Name: events_20270111; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events_20270111 (id, "time", xid, domain_id, level, kind, actor, actor_kind, subject_id, subject_name, node_id, node_name, message, diff, via, address, credential) FROM stdin;
\.


--
-- Data for Name: events_20270118; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events_20270118 (id, "time", xid, domain_id, level, kind, actor, actor_kind, subject_id, subject_name, node_id, node_name, message, diff, via, address, credential) FROM stdin;
\.


--
-- Data for Name: events_20270125; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events_20270125 (id, "time", xid, domain_id, level, kind, actor, actor_kind, subject_id, subject_name, node_id, node_name, message, diff, via, address, credential) FROM stdin;
\.


--
-- Data for Name: events_20270201; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events_20270201 (id, "time", xid, domain_id, level, kind, actor, actor_kind, subject_id, subject_name, node_id, node_name, message, diff, via, address, credential) FROM stdin;
\.


--
-- Data for Name: goose_db_version; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.goose_db_version (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-31 12:53:28.881187
2	1	t	2026-12-31 12:53:28.993141
3	2	t	2026-12-31 12:53:29.189428
4	3	t	2026-12-31 12:53:29.498862
5	4	t	2026-12-31 12:53:29.885857
6	5	t	2026-12-31 12:53:30.271138
7	6	t	2026-12-31 12:53:30.544228
8	7	t	2026-12-31 12:53:30.733204
9	8	t	2026-12-31 12:53:30.820902
10	9	t	2026-12-31 12:53:31.912454
11	10	t	2026-12-31 12:53:32.431286
12	11	t	2026-12-31 12:53:32.546816
13	12	t	2026-12-31 12:53:32.95447
14	13	t	2026-12-31 12:53:33.257987
15	15	t	2026-12-31 12:53:33.64835
16	16	t	2026-12-31 12:53:33.811625
17	17	t	2026-12-31 12:53:34.218822
18	18	t	2026-12-31 12:53:36.927599
19	19	t	2026-12-31 12:53:37.0628
\.


--
-- Data for Name: granted_roles; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.granted_roles (user_id, domain_id, role) FROM stdin;
2aa502ee-145e-466d-94d8-4d283d1758f4	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	viewer
b85156d8-116a-43f6-bc4c-eb5e966a72ba	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	operator
\.


--
-- Data for Name: group_roles; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.group_roles (id, domain_id, name, role, created_at) FROM stdin;
70e755cd-5bf5-41c1-bbf5-8496efcf3354	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	platform	author	2026-12-31 12:53:55.021071+00
\.


--
-- Data for Name: holdings; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.holdings (node_id, removed, name, tags, metadata, configurations, supervision, plugins) FROM stdin;
\.


--
-- Data for Name: holds; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.holds (node_id, configuration_id, reason, approved, tags, any_tag) FROM stdin;
91460970-6fbc-4c32-be44-e48107b2798b	4741b4fb-b199-4f52-9087-0e6defe5da99	step 2 of model web-server, by policy web	t	{frontend}	f
\.


--
-- Data for Name: identity_conflicts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.identity_conflicts (id, domain_id, uuid, serial, macs, candidates, created_at) FROM stdin;
488cc8de-8715-5507-988a-d719310e3039	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f7		{52:54:00:00:00:03}	[{"id":"707b6e3b-dc22-4238-b7be-4bb0f6dfd175","name":"machine-sn2","why":"the same UUID, but other MACs"}]	2026-12-31 12:53:53.069739+00
\.


--
-- Data for Name: images; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.images (id, domain_id, name, kind, state, reason, sha256, bytes, total_bytes, heard_at, url, created_by, created_at) FROM stdin;
dc72a6a7-e123-46f3-8e8b-d0eb988445f1	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	debian	disk	ready		b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6	512	512	2026-12-31 12:53:39.926242+00		admin	2026-12-31 12:53:39.926242+00
\.


--
-- Data for Name: incidents; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.incidents (receiver_id, kind, key, name, detail, path, present, told, changed_at, began_at, rounds) FROM stdin;
\.


--
-- Data for Name: installation; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.installation (only_row, epoch, set_up_at, ca_certificate, ca_sealed_key, frozen_at, frozen_by, frozen_reason, resumed_at, voucher_key, master_key_id, next_ca_certificate, next_ca_sealed_key, next_ca_at, next_ca_by, former_cas) FROM stdin;
t	1	2026-12-31 12:53:37.215409+00	\\x3082019230820137a00302010202145ef3d96acf0c56e44e488158e1fe5572816a3d27300a06082a8648ce3d0403023024312230200603550403131944726f76657220617574686f726974792047355047574f5a583020170d3235313233313132353333375a180f32303536313233313132353333375a3024312230200603550403131944726f76657220617574686f726974792047355047574f5a583059301306072a8648ce3d020106082a8648ce3d03010703420004830c883619687c9d25167c9967a3e86183eaeb6bdb4b804a96dc389b389c8f7e2b644b26f927a2504fb07089b032388bacb8ac0d4b614dd38d2b9bcc38de02aaa3453043300e0603551d0f0101ff04040302020430120603551d130101ff040830060101ff020100301d0603551d0e04160414fad694a32aaca96f844a41da2f9757cdfb72ec9e300a06082a8648ce3d0403020349003046022100a5347bcb1c1b9f2e5e00ee51693c100934163bff85fb778857e3c583d502e29c022100c87ae8fae9c8c54a30f456dbaa499cb69662acaaa85babe70d74ce723c5e39d5	\\x507328bc0c4401e56c8408c5bef943c70e34973f70b6a654ec867d7a97e60aca4b71a80bcc28dbcbd8143862601db44f66768d0b82468fe00dc173e437594189a66dfff16c35159d8b54aa24f76758ad0e2654c23341b28b5c44ef2e78c2236bae5b42c464e21e817ae32742668b0cf2b087606ab0d9b1218bddc35ad9f613fe29dd5af5229e1c2347c8eb44eeeec2da71c51c4a19	\N			\N	\\xc5bb9930b18a4d79bb6c13f0d674adb04774205d3440450e86d054f46346c8a7	4b0ffad85571a981	\N	\N	\N		{}
\.


--
-- Data for Name: installs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.installs (id, node_id, active_model_id, step_number, kind, plan, hostname, state, state_at, reason, ticket, disks, owned_until, named, invited, credential, served, tried_disk, done, total, lines) FROM stdin;
50e523d7-ca9c-43e4-911e-c10228647434	30ef4f13-7b75-43a5-a847-c5bc4ebb2326	259b1b86-94f6-4a6c-9382-f1e082e0544f	1	image	{"image":"debian","image_sha256":"b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6","image_bytes":512}	metal-1	failed	2026-12-31 12:53:52.790829+00	the disk has failed	\N	{D1}	2027-01-01 12:53:52.697394+00	{}	t	\N	f	f	0	0	0
\.


--
-- Data for Name: interruptions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.interruptions (domain_id, noun, id, name, detail) FROM stdin;
\.


--
-- Data for Name: inventories; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.inventories (node_id, kind, hash, note, items, changed_at) FROM stdin;
91460970-6fbc-4c32-be44-e48107b2798b	applications	cb936ca2e569e7f14d032d850d917d2586188683a4a157ab09be2db257bf825d		1	2026-12-31 12:53:45.240996+00
\.


--
-- Data for Name: inventory_items; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.inventory_items (id, domain_id, kind, name, version, manager, details) FROM stdin;
344e82d2-ae8f-81fd-be58-b1f38e0e2304	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	applications	openssl	3.0.11-1	dpkg	{"architecture": "amd64"}
\.


--
-- Data for Name: last_backup; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.last_backup (only_row, made_at, host, file, bytes) FROM stdin;
t	2026-12-31 12:54:08.626304+00	example	/var/tmp/TestMakeBaseline3437284335/001/drover.backup	295750
\.


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.machines (node_id, domain_id, uuid, serial, macs, declared, disks, stage, boot_mac, registered, seen_at, boot_mode, command, hostname, installed_at, installed_on, locked, granted, pinned, granted_by, granted_until, power_wanted, power, version) FROM stdin;
15939854-c5d9-48b7-a982-504a4511f6a6	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb		SN1	{}	{"serial":"SN1"}	\N	unseen		f	\N				\N	{}	f	{}	\N		\N	{}		1
30ef4f13-7b75-43a5-a847-c5bc4ebb2326	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb			{52:54:00:00:00:01}	\N	[{"id":"D1","name":"sda","model":"","bytes":8000000000,"rotational":false,"signature":"an install that has not finished","fault":""}]	discovery		f	2026-12-31 12:53:52.463443+00			metal-1	\N	{}	f	{}	[{"id":"D1","name":"sda","model":"","bytes":8000000000,"rotational":false,"signature":"","fault":""}]		\N	{}		0
707b6e3b-dc22-4238-b7be-4bb0f6dfd175	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f7	SN2	{52:54:00:00:00:02}	\N	[{"id":"D1","name":"sda","model":"","bytes":8000000000,"rotational":false,"signature":"","fault":""}]	discovery		t	2026-12-31 12:53:52.965833+00				\N	{}	f	{}	\N		\N	{}		0
\.


--
-- Data for Name: member_health; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.member_health (node_id, verdict, reason, since, strikes, proved, recoveries) FROM stdin;
\.


--
-- Data for Name: model_tallies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.model_tallies (policy_id, state, domain_id, nodes, folded) FROM stdin;
0dac0943-b29b-47c4-bffb-2c4df10412b0	complete	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	1	t
49f41fbf-8cb5-49c4-a523-191cd75e35a0	failed	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	1	t
\.


--
-- Data for Name: models; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.models (id, domain_id, name, spec, steps, version, created_at, updated_at) FROM stdin;
63c5b70c-29ec-4396-ac03-3ab8b1828327	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	metal	{"steps":[{"install":{"image":"debian"},"attempts":1}]}	[{"kind": "install", "name": "install debian", "install": {"image": "debian", "image_bytes": 512, "image_sha256": "b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6"}, "timeout": "1 hour", "attempts": 1, "image_ids": ["dc72a6a7-e123-46f3-8e8b-d0eb988445f1"]}]	1	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
6a2e8dc3-9ad2-41a7-95ed-9e697567bebf	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	web-server	{"steps":[{"approve":"Is it ours?"},{"apply":"first-boot"}]}	[{"kind": "approve", "name": "approve", "note": "Is it ours?", "attempts": 1}, {"kind": "apply", "name": "apply first-boot", "timeout": "10 minutes", "attempts": 3, "configuration_id": "4741b4fb-b199-4f52-9087-0e6defe5da99"}]	1	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
\.


--
-- Data for Name: node_copies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_copies (node_id, instance, hostname, address, noticed_at) FROM stdin;
\.


--
-- Data for Name: node_credentials; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_credentials (node_id, first_hash, asked_at, rotated_at, revoked_at) FROM stdin;
\.


--
-- Data for Name: node_facts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_facts (node_id, hash, facts) FROM stdin;
91460970-6fbc-4c32-be44-e48107b2798b	fb6f635b47c7356b96ab3714960658be6b836a5f9422a6e2c8aa45eac56a9aab	{"ip": "", "os": "debian", "arch": "amd64", "cpus": 2, "fqdn": "example", "nics": [], "disks": [], "kernel": "7.3.0-fc-v793", "serial": "", "vendor": "", "boot_id": "bb53c7c8-d0ed-44f2-84a7-23b5ed1bb448", "product": "", "virtual": "docker", "hostname": "example", "os_family": "debian", "os_version": "12.11", "smbios_uuid": "", "memory_bytes": 25273536512, "agent_version": "0.1.0", "reboot_required": false}
30ef4f13-7b75-43a5-a847-c5bc4ebb2326	44015a8644fb73fa0d8ce246071c386cd447089667fa20ff5dd038d4d7529307	{"vendor": "Acme"}
707b6e3b-dc22-4238-b7be-4bb0f6dfd175	5b4500de7224c3c7cac00b9b70af55842a1cc21b9c6115ef5f1db72396ae5c80	{"vendor": "Other"}
cf002402-0140-4fa9-984a-502f5d0edb5b	fb6f635b47c7356b96ab3714960658be6b836a5f9422a6e2c8aa45eac56a9aab	{"ip": "", "os": "debian", "arch": "amd64", "cpus": 2, "fqdn": "example", "nics": [], "disks": [], "kernel": "7.3.0-fc-v793", "serial": "", "vendor": "", "boot_id": "bb53c7c8-d0ed-44f2-84a7-23b5ed1bb448", "product": "", "virtual": "docker", "hostname": "example", "os_family": "debian", "os_version": "12.11", "smbios_uuid": "", "memory_bytes": 25273536512, "agent_version": "0.1.0", "reboot_required": false}
\.


--
-- Data for Name: node_items; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_items (node_id, item_id) FROM stdin;
91460970-6fbc-4c32-be44-e48107b2798b	344e82d2-ae8f-81fd-be58-b1f38e0e2304
\.


--
-- Data for Name: node_notices; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_notices (xid, node_ids, created_at) FROM stdin;
770	{15939854-c5d9-48b7-a982-504a4511f6a6}	2026-12-31 12:53:40.617143+00
770	{15939854-c5d9-48b7-a982-504a4511f6a6}	2026-12-31 12:53:40.617143+00
770	{15939854-c5d9-48b7-a982-504a4511f6a6}	2026-12-31 12:53:40.617143+00
770	{15939854-c5d9-48b7-a982-504a4511f6a6}	2026-12-31 12:53:40.617143+00
789	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:43.812857+00
789	{91460970-6fbc-4c32-be44-e48107b2798b,91460970-6fbc-4c32-be44-e48107b2798b,91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:43.812857+00
807	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:44.93272+00
807	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:44.93272+00
815	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:45.078648+00
828	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:46.130773+00
838	{15939854-c5d9-48b7-a982-504a4511f6a6}	2026-12-31 12:53:46.881538+00
845	{15939854-c5d9-48b7-a982-504a4511f6a6,91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:47.290707+00
854	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:48.706999+00
862	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:49.034195+00
870	{15939854-c5d9-48b7-a982-504a4511f6a6}	2026-12-31 12:53:49.116637+00
876	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:49.530818+00
889	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:53:50.566975+00
909	{30ef4f13-7b75-43a5-a847-c5bc4ebb2326}	2026-12-31 12:53:51.785417+00
912	{30ef4f13-7b75-43a5-a847-c5bc4ebb2326}	2026-12-31 12:53:51.896183+00
912	{30ef4f13-7b75-43a5-a847-c5bc4ebb2326,30ef4f13-7b75-43a5-a847-c5bc4ebb2326,30ef4f13-7b75-43a5-a847-c5bc4ebb2326}	2026-12-31 12:53:51.896183+00
918	{30ef4f13-7b75-43a5-a847-c5bc4ebb2326}	2026-12-31 12:53:52.052346+00
935	{707b6e3b-dc22-4238-b7be-4bb0f6dfd175}	2026-12-31 12:53:52.809731+00
941	{707b6e3b-dc22-4238-b7be-4bb0f6dfd175,707b6e3b-dc22-4238-b7be-4bb0f6dfd175,707b6e3b-dc22-4238-b7be-4bb0f6dfd175}	2026-12-31 12:53:53.050019+00
964	{cf002402-0140-4fa9-984a-502f5d0edb5b}	2026-12-31 12:53:54.39357+00
1032	{91460970-6fbc-4c32-be44-e48107b2798b}	2026-12-31 12:54:01.606842+00
\.


--
-- Data for Name: node_states; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_states (node_id, domain_id, session, server_id, presence_at, observe, compliance, report_stream, report_seq, targets_due_at, abilities, tags, enrolled, overdue, restless, unheard, authorities, instance, contested) FROM stdin;
15939854-c5d9-48b7-a982-504a4511f6a6	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	0	\N	\N	f	Unknown	\N	0	\N	\N	{}	f	f	f	t	\N	\N	f
91460970-6fbc-4c32-be44-e48107b2798b	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2	\N	2026-12-31 12:54:03.309881+00	f	Compliant	d02b5790-746b-4e60-a7cc-66ce540695f1	9	\N	{"platform": "linux-amd64", "refusals": {"reboot": "an agent with --root does not reboot its machine", "command": "a program cannot be confined to --root", "upgrade": "a program cannot be confined to --root"}}	{frontend,linux}	t	f	f	f	\N	\N	f
30ef4f13-7b75-43a5-a847-c5bc4ebb2326	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	0	\N	\N	f	Unknown	\N	0	\N	\N	{acme}	f	f	f	t	\N	\N	f
707b6e3b-dc22-4238-b7be-4bb0f6dfd175	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	0	\N	\N	f	Unknown	\N	0	\N	\N	{}	f	f	f	t	\N	\N	f
cf002402-0140-4fa9-984a-502f5d0edb5b	ffcbfd7c-ae14-4659-b096-6563a0166aa0	1	\N	2026-12-31 12:53:54.985116+00	f	Unknown	80e8a454-d783-4bca-ba39-6d657b6ab823	0	\N	{"platform": "linux-amd64", "refusals": {"reboot": "", "command": "", "upgrade": ""}}	{}	t	f	f	f	\N	\N	f
\.


--
-- Data for Name: node_tags; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_tags (node_id, tag, source, given_by, created_at) FROM stdin;
91460970-6fbc-4c32-be44-e48107b2798b	frontend	agent		2026-12-31 12:53:43.586084+00
91460970-6fbc-4c32-be44-e48107b2798b	linux	rule	linux	2026-12-31 12:53:43.812857+00
30ef4f13-7b75-43a5-a847-c5bc4ebb2326	acme	rule	acme	2026-12-31 12:53:51.896183+00
\.


--
-- Data for Name: node_tallies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_tallies (domain_id, tag, compliance, server_id, enrolled, overdue, restless, nodes, folded) FROM stdin;
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	acme	Unknown	\N	f	f	f	1	t
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb		Unknown	\N	f	f	f	2	t
ffcbfd7c-ae14-4659-b096-6563a0166aa0	*	Unknown	\N	t	f	f	1	t
ffcbfd7c-ae14-4659-b096-6563a0166aa0		Unknown	\N	t	f	f	1	t
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	*	Unknown	\N	f	f	f	3	t
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	linux	Compliant	\N	t	f	f	1	t
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	frontend	Compliant	\N	t	f	f	1	t
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	*	Compliant	\N	t	f	f	1	t
\.


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.nodes (id, domain_id, name, status, status_reason, cluster_id, index, role, physical_id, metadata, credential_hash, tags, address, os, version, created_at, updated_at, profile_id, build_key, building, built_at, status_at, adopted_id, tainted, recovery, cluster_vouched) FROM stdin;
15939854-c5d9-48b7-a982-504a4511f6a6	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	spare	ACTIVE	Declared	\N	-1		15939854-c5d9-48b7-a982-504a4511f6a6	{}	\N	{}			1	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb		f	\N	2026-12-31 12:53:40.617143+00	\N	f		f
91460970-6fbc-4c32-be44-e48107b2798b	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	web-1	ACTIVE	Joined by itself	be9b0bd4-3c2d-4c75-9c77-ff30cd7812b6	1		91460970-6fbc-4c32-be44-e48107b2798b	{}	\\xaf9f16eb1d4edc5fdd53943a9b2c861f320e9589c19b91d26f7f683f705b6006	{frontend,linux}		debian 12.11	1	2026-12-31 12:53:43.586084+00	2026-12-31 12:53:50.566975+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb		f	2026-12-31 12:53:43.586084+00	2026-12-31 12:53:43.586084+00	\N	f		t
30ef4f13-7b75-43a5-a847-c5bc4ebb2326	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	metal-1	ACTIVE	Discovered	\N	-1		30ef4f13-7b75-43a5-a847-c5bc4ebb2326	{}	\N	{acme}			2	2026-12-31 12:53:51.785417+00	2026-12-31 12:53:52.052346+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb		f	\N	2026-12-31 12:53:51.785417+00	\N	f		f
707b6e3b-dc22-4238-b7be-4bb0f6dfd175	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	machine-sn2	ACTIVE	Discovered	\N	-1		707b6e3b-dc22-4238-b7be-4bb0f6dfd175	{}	\N	{}			1	2026-12-31 12:53:52.809731+00	2026-12-31 12:53:52.809731+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb		f	\N	2026-12-31 12:53:52.809731+00	\N	f		f
cf002402-0140-4fa9-984a-502f5d0edb5b	ffcbfd7c-ae14-4659-b096-6563a0166aa0	bench-1	ACTIVE	Joined by itself	\N	-1		cf002402-0140-4fa9-984a-502f5d0edb5b	{}	\\x8577aee8ca76a14f176d59a589684363eedd7c9d2823ca56bb3a2a467e39cca7	{}		debian 12.11	1	2026-12-31 12:53:53.819369+00	2026-12-31 12:53:53.819369+00	ffcbfd7c-ae14-4659-b096-6563a0166aa0		f	2026-12-31 12:53:53.819369+00	2026-12-31 12:53:53.819369+00	\N	f		f
\.


--
-- Data for Name: operation_nodes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.operation_nodes (operation_id, node_id, node_name, grouped_by, state, batch, message, started_at, well_at, ended_at, boot_id, drifted, ending, said, exit_status, output, digest) FROM stdin;
dc8b5fe2-f38d-4447-9957-480a5b77407f	cf002402-0140-4fa9-984a-502f5d0edb5b	bench-1		succeeded	1		2026-12-31 12:53:54.398671+00	\N	2026-12-31 12:53:54.848068+00		{}	succeeded		0	hello\n	5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03
\.


--
-- Data for Name: operations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.operations (id, domain_id, kind, name, spec, chore, image_id, platform, state, reason, author, batch, created_at, ended_at) FROM stdin;
dc8b5fe2-f38d-4447-9957-480a5b77407f	ffcbfd7c-ae14-4659-b096-6563a0166aa0	command	Run echo hello	{"kind":"command","targets":{},"command":"echo hello","timeout":"10 minutes","rollout":{"pause":"0 seconds"}}	{"id":"dc8b5fe2-f38d-4447-9957-480a5b77407f","timeout_ms":600000,"script":"echo hello"}	\N		complete		admin	1	2026-12-31 12:53:54.286813+00	2026-12-31 12:53:54.853985+00
\.


--
-- Data for Name: owned; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.owned (id, domain_id, kind, name, source, file) FROM stdin;
\.


--
-- Data for Name: password_links; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.password_links (user_id, hash, covers, maker_user_id, maker_token_id, expires_at) FROM stdin;
2aa502ee-145e-466d-94d8-4d283d1758f4	\\xb8ad446ce7055ddcddc5b6db73c463421d3c9ec95301a58e1893604f07cc7c19	\N	\N	3a24f584-e3be-47c7-a462-958e09522726	2027-01-03 12:53:55.086588+00
\.


--
-- Data for Name: pauses; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.pauses (node_id, id, domain_id, path, reason, author, origin, delivered, created_at, ends_at, over) FROM stdin;
91460970-6fbc-4c32-be44-e48107b2798b	720a607b-f51f-4cb4-9192-60188a84aba4	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	/opt	an audit	admin	server	t	2026-12-31 12:54:01.606842+00	2026-12-31 14:54:01.606842+00	f
\.


--
-- Data for Name: plugin_demands; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.plugin_demands (plugin_id, version, labels, asked_at) FROM stdin;
\.


--
-- Data for Name: plugin_instances; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.plugin_instances (id, domain_id, plugin_id, supervisor_id, run, hash, role, replaces, copies, generation, fetched, probe, follow_until, state, state_at, reason, unfetched, endpoints, ready, ready_at, served, restarts, exit_code, output, role_at, created_at) FROM stdin;
9ab4382f-24df-458f-89c7-32b9bdfee1c0	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	659b8c7d-95b0-4934-9651-b68061bdf7d7	9cf14add-dc68-461b-96d4-72073fc02cd0	{"version":"1","image":"a","port":50051,"protocol":"grpc","limits":{"memory":"64MiB"},"health":{"check":"grpc","path":"/","interval":"5 seconds","timeout":"2 seconds","failures":3,"start":"1 minute"}}	2d01138b7e98196c66b7467d086fb9aad70769ee6fd5dbf5c97d900505cdae12	standing	\N	1	1	0	0	\N	ACTIVE	2026-12-31 12:53:51.706524+00		f	{grpc://127.0.0.1:1}	1	2026-12-31 12:53:51.706524+00	t	0	\N		2026-12-31 12:53:51.585938+00	2026-12-31 12:53:51.585938+00
\.


--
-- Data for Name: plugin_lines; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.plugin_lines (cursor, plugin_id, instance_id, supervisor, version, copy, unix_nano, text, stored_at, xid) FROM stdin;
\.


--
-- Data for Name: plugins; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.plugins (id, domain_id, name, spec, secrets, secret_stamp, stable, target, upgrade, halted, unplaced, wanted, due_at, version, created_at, updated_at) FROM stdin;
659b8c7d-95b0-4934-9651-b68061bdf7d7	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	tool	{"version":"1","rollout":{"pause":"0 seconds"},"limits":{"memory":"64MiB"},"versions":[{"version":"1","image":"a"},{"version":"2","image":"b"}]}	{}	0	{"version":"1","image":"a","port":50051,"protocol":"grpc","limits":{"memory":"64MiB"},"health":{"check":"grpc","path":"/","interval":"5 seconds","timeout":"2 seconds","failures":3,"start":"1 minute"}}	2d01138b7e98196c66b7467d086fb9aad70769ee6fd5dbf5c97d900505cdae12	complete			1	\N	1	2026-12-31 12:53:51.560459+00	2026-12-31 12:53:51.560459+00
\.


--
-- Data for Name: policies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.policies (id, domain_id, name, spec, model_id, version, counter, due_at, turned_away, created_at, updated_at) FROM stdin;
0dac0943-b29b-47c4-bffb-2c4df10412b0	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	web	{"order":20,"tags":["frontend"],"match":"all","model":"web-server","enabled":true}	6a2e8dc3-9ad2-41a7-95ed-9e697567bebf	1	1	\N	f	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
49f41fbf-8cb5-49c4-a523-191cd75e35a0	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	metal	{"order":10,"tags":["acme"],"match":"all","model":"metal","enabled":true}	63c5b70c-29ec-4396-ac03-3ab8b1828327	1	1	\N	f	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
\.


--
-- Data for Name: profiles; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.profiles (id, domain_id, name, spec, sealed, type, connection_id, version, created_by, created_at, updated_at) FROM stdin;
fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	host	{"description": "A machine that joined by itself", "type": "drover.host-1.0"}	\N	drover.host-1.0	\N	1	drover	2026-12-31 12:53:30.820902+00	2026-12-31 12:53:30.820902+00
0b8325a2-ff35-43cd-8763-a5515bfb88e6	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	box	{"type":"drover.sandbox-1.0"}	\\x4ba68e5a07d376d5a1c7065c92acac11e647ec7b6615d534aa39e14cde02	drover.sandbox-1.0	\N	1	admin	2026-12-31 12:53:49.954808+00	2026-12-31 12:53:49.954808+00
ffcbfd7c-ae14-4659-b096-6563a0166aa0	ffcbfd7c-ae14-4659-b096-6563a0166aa0	host	{"description": "A machine that joined by itself", "type": "drover.host-1.0"}	\N	drover.host-1.0	\N	1	drover	2026-12-31 12:53:53.158759+00	2026-12-31 12:53:53.158759+00
\.


--
-- Data for Name: receivers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.receivers (id, domain_id, name, spec, sealed, target, kinds, tags, due_at, version, created_at, updated_at) FROM stdin;
1eb4bb19-e51c-4a89-bd64-e23e1036f6b6	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	pager	{"type":"webhook","disabled":true,"kinds":["node_offline","drift","model_failed","rollout_halted","plugin_crashing"],"wait":"30 seconds","url":"(hidden)","secret":"(hidden)"}	\\x1f75e1e4982f74c5046210652165d0c3efbc56084f8fa7887cab333692aa8dde4cf512880c7f790f02fee03a474439e97a6ee335f05d34f9fd572646a946a3035ca5e7350a6096a0944e1ce93c0dedd3f28d76b23bdf876909820d43c5	127.0.0.1:34219	{}	{}	\N	2	2026-12-31 12:53:57.672018+00	2026-12-31 12:54:01.281671+00
\.


--
-- Data for Name: reports_20261228; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reports_20261228 (id, received_at, "time", domain_id, node_id, node_name, configuration_id, configuration, revision, mode, status, message, duration_ms, resources, held, restless, clash) FROM stdin;
01a2cc29-dbd0-72ca-aa24-5eb83d31b79c	2026-12-31 12:53:44.916251+00	2026-12-31 12:53:44.88354+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	91460970-6fbc-4c32-be44-e48107b2798b	web-1	69d06ed0-1898-4adc-8e1a-a903ef24930f	shop	1	Apply	Compliant	changed /etc/shop/db.conf	46	[{"name":"/etc/shop/db.conf","result":"repaired","diff":"","message":"created, details withheld as sensitive"}]		{}	
01a2cc29-dbd0-7311-9ed7-21bf09f61b09	2026-12-31 12:53:44.916251+00	2026-12-31 12:53:44.941518+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	91460970-6fbc-4c32-be44-e48107b2798b	web-1	07270501-0985-4e88-8156-9742aaeaa656	stock	1	Monitor	Compliant	nothing to change	33	[{"name":"inventory","result":"unchanged","diff":"","message":"applications: 1"}]		{}	
01a2cc29-df4f-798b-a9e2-b3899ed98444	2026-12-31 12:53:45.878785+00	2026-12-31 12:53:45.893275+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	91460970-6fbc-4c32-be44-e48107b2798b	web-1	4741b4fb-b199-4f52-9087-0e6defe5da99	first-boot	1	Apply	Compliant	changed /etc/first-boot	14	[{"name":"/etc/first-boot","result":"repaired","diff":"new file\\n--- /dev/null\\n+++ /etc/first-boot\\n@@ -0,0 +1 @@\\n+once\\n","message":"created"}]		{}	
01a2cc29-e06c-77a4-8d4b-ca57655c4054	2026-12-31 12:53:46.143349+00	2026-12-31 12:53:46.122145+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	91460970-6fbc-4c32-be44-e48107b2798b	web-1	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	1	Apply	Compliant	changed /etc/banner	38	[{"name":"/etc/banner","result":"repaired","diff":"new file\\n--- /dev/null\\n+++ /etc/banner\\n@@ -0,0 +1 @@\\n+hello from web-1\\n","message":"created"}]		{}	
01a2cc29-e6d6-712c-882f-cfd90ecbd20e	2026-12-31 12:53:47.84804+00	2026-12-31 12:53:47.845963+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	91460970-6fbc-4c32-be44-e48107b2798b	web-1	69d06ed0-1898-4adc-8e1a-a903ef24930f	shop	2	Apply	Compliant	changed /etc/shop/db.conf	5	[{"name":"/etc/shop/db.conf","result":"repaired","diff":"","message":"contents, details withheld as sensitive; kept as /srv/web-1/agent/state/kept/20261231T125347.835122Z+etc+shop+db.conf"}]		{}	
01a2cc29-eb22-7532-9d1f-9b69b129065e	2026-12-31 12:53:48.916838+00	2026-12-31 12:53:48.892916+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	91460970-6fbc-4c32-be44-e48107b2798b	web-1	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	2	Apply	Compliant	changed /etc/banner	1	[{"name":"/etc/banner","result":"repaired","diff":"--- /etc/banner\\n+++ /etc/banner\\n@@ -1 +1 @@\\n-hello from web-1\\n+welcome from web-1\\n","message":"contents; kept as /srv/web-1/agent/state/kept/20261231T125348.860977Z+etc+banner"}]		{}	
01a2cc29-ed49-7b68-96b3-b7e54075a81d	2026-12-31 12:53:49.488197+00	2026-12-31 12:53:49.496816+00	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	91460970-6fbc-4c32-be44-e48107b2798b	web-1	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	2	Apply	Compliant	repaired drift in /etc/banner	0	[{"name":"/etc/banner","result":"repaired","diff":"--- /etc/banner\\n+++ /etc/banner\\n@@ -1 +1 @@\\n-drift\\n+welcome from web-1\\n","message":"contents; kept as /srv/web-1/agent/state/kept/20261231T125349.476398Z+etc+banner"}]		{}	
\.


--
-- Data for Name: reports_20270104; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reports_20270104 (id, received_at, "time", domain_id, node_id, node_name, configuration_id, configuration, revision, mode, status, message, duration_ms, resources, held, restless, clash) FROM stdin;
\.


--
-- Data for Name: reports_20270111; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reports_20270111 (id, received_at, "time", domain_id, node_id, node_name, configuration_id, configuration, revision, mode, status, message, duration_ms, resources, held, restless, clash) FROM stdin;
\.


--
-- Data for Name: reports_20270118; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reports_20270118 (id, received_at, "time", domain_id, node_id, node_name, configuration_id, configuration, revision, mode, status, message, duration_ms, resources, held, restless, clash) FROM stdin;
\.


--
-- Data for Name: reports_20270125; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reports_20270125 (id, received_at, "time", domain_id, node_id, node_name, configuration_id, configuration, revision, mode, status, message, duration_ms, resources, held, restless, clash) FROM stdin;
\.


--
-- Data for Name: reports_20270201; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reports_20270201 (id, received_at, "time", domain_id, node_id, node_name, configuration_id, configuration, revision, mode, status, message, duration_ms, resources, held, restless, clash) FROM stdin;
\.


--
-- Data for Name: requests; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.requests (id, node_id, run_id, kind, configuration_id, configuration, repair, hashes, created_at, expires_at, answer, digest, boot_id, answered_at, operation_id) FROM stdin;
90328bf6-f3e4-429d-93c4-6d385a7f4b99	91460970-6fbc-4c32-be44-e48107b2798b	\N	check	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	f	{}	2026-12-31 12:53:46.130773+00	2026-12-31 13:13:46.527808+00	{"id":"90328bf6-f3e4-429d-93c4-6d385a7f4b99","revision":1,"status":"Compliant","message":"nothing to change","resources":[]}	3307feee0353292e317f9ee8a5220f9fab9519fd05db9a2d4467196798b05ecb		2026-12-31 12:53:46.829783+00	\N
a62c90aa-5c1c-459c-b701-a69f0551009a	91460970-6fbc-4c32-be44-e48107b2798b	\N	check	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	f	{}	2026-12-31 12:53:49.034195+00	2026-12-31 13:13:49.037061+00	{"id":"a62c90aa-5c1c-459c-b701-a69f0551009a","revision":2,"status":"Compliant","message":"nothing to change","resources":[]}	3307feee0353292e317f9ee8a5220f9fab9519fd05db9a2d4467196798b05ecb		2026-12-31 12:53:49.095379+00	\N
84f418d4-bb65-4aa8-8507-cbba58866253	91460970-6fbc-4c32-be44-e48107b2798b	e331fbe8-3103-4194-91ad-4e2c7330879e	run	0c4b3ab3-eaee-41d6-bb01-40005ada59f3	greeting	f	{}	2026-12-31 12:53:49.530818+00	2026-12-31 13:13:49.60103+00	{"id":"84f418d4-bb65-4aa8-8507-cbba58866253","revision":2,"status":"Compliant","message":"nothing to change","resources":[]}	3307feee0353292e317f9ee8a5220f9fab9519fd05db9a2d4467196798b05ecb		2026-12-31 12:53:49.713319+00	\N
\.


--
-- Data for Name: restores; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.restores (epoch, backup_at, restored_at, moved, open) FROM stdin;
\.


--
-- Data for Name: revisions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.revisions (configuration_id, number, spec, template_id, template_name, template_version, template_hash, secrets, vouched, author, created_at) FROM stdin;
4741b4fb-b199-4f52-9087-0e6defe5da99	1	{"template":"first-boot","mode":"ApplyOnly","schedule":{"rate":"30 minutes"}}	865cd649-0868-4066-b3ff-049beaed260a	first-boot	1	cb7ecad0bbee372a3df0c9beaa2021ecd58f5ffd97ea8226bfdee744dc60cb8c	{}	{}	admin	2026-12-31 12:53:40.617143+00
0c4b3ab3-eaee-41d6-bb01-40005ada59f3	1	{"template":"banner","parameters":{"text":"hello"},"mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":{"pause":"0 seconds"}}	b677b612-41e2-49ce-86b3-2a911c530b50	banner	1	0bc35e10f193e75d393e3644b6f1ab6e4158752b96ec97f3dc121e5063f5035f	{}	{}	admin	2026-12-31 12:53:40.617143+00
69d06ed0-1898-4adc-8e1a-a903ef24930f	1	{"template":"shop","mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	62cf1bb0-f1bc-4472-a095-b47bdfe9591f	shop	1	206514e807350cca9e94370801c652110832fda1ab7015967c0c7a0d3b768c5e	{"db-password": "12e937a30a3e20ba322bded8c8d04f1dbeacba870d5c63b292e27240f57864a2"}	{}	admin	2026-12-31 12:53:40.617143+00
07270501-0985-4e88-8156-9742aaeaa656	1	{"template":"stock","mode":"MonitorOnly","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	8c3fc6e8-22ac-41b6-9b0a-3e744495a4fe	stock	1	bbfed67a9f9c89cd23bf167342bdbe40fa935a3db73ca4b690fe12fcba8fb145	{}	{}	admin	2026-12-31 12:53:40.617143+00
69d06ed0-1898-4adc-8e1a-a903ef24930f	2	{"template":"shop","mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	62cf1bb0-f1bc-4472-a095-b47bdfe9591f	shop	1	206514e807350cca9e94370801c652110832fda1ab7015967c0c7a0d3b768c5e	{"db-password": "b03315c7ad34a04c15aa1a823c206e65a70dba67df65d1eaf3a05356e011adba"}	{}	admin	2026-12-31 12:53:47.290707+00
0c4b3ab3-eaee-41d6-bb01-40005ada59f3	2	{"template":"banner","parameters":{"text":"welcome"},"mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":{"pause":"0 seconds"}}	b677b612-41e2-49ce-86b3-2a911c530b50	banner	1	0bc35e10f193e75d393e3644b6f1ab6e4158752b96ec97f3dc121e5063f5035f	{}	{}	admin	2026-12-31 12:53:48.25378+00
\.


--
-- Data for Name: river_job; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) FROM stdin;
1	completed	1	1	2026-12-31 12:53:39.10264+00	2026-12-31 12:53:39.043246+00	2026-12-31 12:53:39.519579+00	2026-12-31 12:53:39.043246+00	1	{"task": "tidy", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
4	completed	1	1	2026-12-31 12:53:42.408689+00	2026-12-31 12:53:42.298289+00	2026-12-31 12:53:42.425427+00	2026-12-31 12:53:42.298289+00	1	{"task": "bind", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
5	completed	1	1	2026-12-31 12:53:42.408689+00	2026-12-31 12:53:42.354707+00	2026-12-31 12:53:42.573167+00	2026-12-31 12:53:42.354707+00	1	{"task": "bind", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
3	completed	1	1	2026-12-31 12:53:42.408689+00	2026-12-31 12:53:41.508012+00	2026-12-31 12:53:42.656651+00	2026-12-31 12:53:41.508012+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
2	completed	1	1	2026-12-31 12:53:42.408689+00	2026-12-31 12:53:40.992552+00	2026-12-31 12:53:42.907118+00	2026-12-31 12:53:40.992552+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
6	completed	1	1	2026-12-31 12:53:42.582204+00	2026-12-31 12:53:42.55017+00	2026-12-31 12:53:42.923103+00	2026-12-31 12:53:42.55017+00	1	{"task": "bind", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
7	completed	1	1	2026-12-31 12:53:43.19922+00	2026-12-31 12:53:43.075372+00	2026-12-31 12:53:43.335402+00	2026-12-31 12:53:43.075372+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
8	completed	1	1	2026-12-31 12:53:43.19922+00	2026-12-31 12:53:43.105688+00	2026-12-31 12:53:43.420305+00	2026-12-31 12:53:43.105688+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
9	completed	1	1	2026-12-31 12:53:43.780211+00	2026-12-31 12:53:43.670961+00	2026-12-31 12:53:44.257174+00	2026-12-31 12:53:43.670961+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
10	completed	1	1	2026-12-31 12:53:44.265944+00	2026-12-31 12:53:44.222487+00	2026-12-31 12:53:44.561214+00	2026-12-31 12:53:44.222487+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
12	completed	1	1	2026-12-31 12:53:45.069278+00	2026-12-31 12:53:44.947249+00	2026-12-31 12:53:45.086504+00	2026-12-31 12:53:44.947249+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
11	completed	1	1	2026-12-31 12:53:44.914694+00	2026-12-31 12:53:44.780541+00	2026-12-31 12:53:45.575417+00	2026-12-31 12:53:44.780541+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
15	completed	1	1	2026-12-31 12:53:45.569063+00	2026-12-31 12:53:45.512541+00	2026-12-31 12:53:45.938459+00	2026-12-31 12:53:45.512541+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
23	completed	1	1	2026-12-31 12:53:47.337358+00	2026-12-31 12:53:47.299278+00	2026-12-31 12:53:47.358949+00	2026-12-31 12:53:47.299278+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
24	completed	1	1	2026-12-31 12:53:48.704274+00	2026-12-31 12:53:48.488089+00	2026-12-31 12:53:48.811756+00	2026-12-31 12:53:48.488089+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
27	completed	1	1	2026-12-31 12:53:49.060922+00	2026-12-31 12:53:49.038975+00	2026-12-31 12:53:49.087282+00	2026-12-31 12:53:49.038975+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
26	completed	1	1	2026-12-31 12:53:49.060922+00	2026-12-31 12:53:49.032624+00	2026-12-31 12:53:49.091416+00	2026-12-31 12:53:49.032624+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
13	completed	1	1	2026-12-31 12:53:45.069278+00	2026-12-31 12:53:44.966936+00	2026-12-31 12:53:45.233948+00	2026-12-31 12:53:44.966936+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
14	completed	1	1	2026-12-31 12:53:45.069278+00	2026-12-31 12:53:45.03234+00	2026-12-31 12:53:45.878386+00	2026-12-31 12:53:45.03234+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
18	completed	1	1	2026-12-31 12:53:46.384623+00	2026-12-31 12:53:46.317043+00	2026-12-31 12:53:46.386119+00	2026-12-31 12:53:46.317043+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
16	completed	1	1	2026-12-31 12:53:46.114984+00	2026-12-31 12:53:45.997338+00	2026-12-31 12:53:46.475774+00	2026-12-31 12:53:45.997338+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
17	completed	1	1	2026-12-31 12:53:46.114984+00	2026-12-31 12:53:46.05181+00	2026-12-31 12:53:46.693512+00	2026-12-31 12:53:46.05181+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
19	completed	1	1	2026-12-31 12:53:46.695217+00	2026-12-31 12:53:46.662424+00	2026-12-31 12:53:46.777942+00	2026-12-31 12:53:46.662424+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
21	completed	1	1	2026-12-31 12:53:47.129132+00	2026-12-31 12:53:47.098922+00	2026-12-31 12:53:47.196934+00	2026-12-31 12:53:47.098922+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
20	completed	1	1	2026-12-31 12:53:46.878808+00	2026-12-31 12:53:46.855918+00	2026-12-31 12:53:47.326814+00	2026-12-31 12:53:46.855918+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
29	completed	1	1	2026-12-31 12:53:49.114512+00	2026-12-31 12:53:49.106697+00	2026-12-31 12:53:49.418329+00	2026-12-31 12:53:49.106697+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
36	completed	1	1	2026-12-31 12:53:52.058915+00	2026-12-31 12:53:52.040964+00	2026-12-31 12:53:52.095172+00	2026-12-31 12:53:52.040964+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
35	completed	1	1	2026-12-31 12:53:52.048795+00	2026-12-31 12:53:52.038936+00	2026-12-31 12:53:52.302466+00	2026-12-31 12:53:52.038936+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
44	completed	1	1	2026-12-31 12:53:54.389452+00	2026-12-31 12:53:54.352841+00	2026-12-31 12:53:54.586563+00	2026-12-31 12:53:54.352841+00	1	{"task": "operate", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "ffcbfd7c-ae14-4659-b096-6563a0166aa0", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
53	completed	1	1	2026-12-31 12:53:59.139448+00	2026-12-31 12:53:59.121236+00	2026-12-31 12:53:59.146906+00	2026-12-31 12:53:59.121236+00	1	{"task": "sample-compliance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "ffcbfd7c-ae14-4659-b096-6563a0166aa0", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
52	completed	1	1	2026-12-31 12:53:59.139448+00	2026-12-31 12:53:59.069442+00	2026-12-31 12:53:59.216156+00	2026-12-31 12:53:59.069442+00	1	{"task": "sample-compliance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
50	completed	1	1	2026-12-31 12:53:59.139448+00	2026-12-31 12:53:58.9897+00	2026-12-31 12:53:59.277811+00	2026-12-31 12:53:58.9897+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
51	completed	1	1	2026-12-31 12:53:59.139448+00	2026-12-31 12:53:59.037296+00	2026-12-31 12:53:59.306014+00	2026-12-31 12:53:59.037296+00	1	{"task": "raise-alerts", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
56	completed	1	1	2026-12-31 12:54:03.030318+00	2026-12-31 12:54:02.919126+00	2026-12-31 12:54:03.266018+00	2026-12-31 12:54:02.919126+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
58	completed	1	1	2026-12-31 12:54:05.01898+00	2026-12-31 12:54:05.001284+00	2026-12-31 12:54:05.166434+00	2026-12-31 12:54:05.001284+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
22	completed	1	1	2026-12-31 12:53:47.129132+00	2026-12-31 12:53:47.10062+00	2026-12-31 12:53:47.146356+00	2026-12-31 12:53:47.10062+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
25	completed	1	1	2026-12-31 12:53:49.029806+00	2026-12-31 12:53:49.012325+00	2026-12-31 12:53:49.055431+00	2026-12-31 12:53:49.012325+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
31	completed	1	1	2026-12-31 12:53:50.923117+00	2026-12-31 12:53:50.915488+00	2026-12-31 12:53:50.966892+00	2026-12-31 12:53:50.915488+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
32	completed	1	1	2026-12-31 12:53:51.761957+00	2026-12-31 12:53:51.722066+00	2026-12-31 12:53:51.81259+00	2026-12-31 12:53:51.722066+00	1	{"task": "place-plugins", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
33	completed	1	1	2026-12-31 12:53:51.890249+00	2026-12-31 12:53:51.842838+00	2026-12-31 12:53:51.893956+00	2026-12-31 12:53:51.842838+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
34	completed	1	1	2026-12-31 12:53:51.890249+00	2026-12-31 12:53:51.861133+00	2026-12-31 12:53:52.055277+00	2026-12-31 12:53:51.861133+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
28	completed	1	1	2026-12-31 12:53:49.060922+00	2026-12-31 12:53:49.041183+00	2026-12-31 12:53:49.074846+00	2026-12-31 12:53:49.041183+00	1	{"task": "sample-compliance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
30	completed	1	1	2026-12-31 12:53:50.967529+00	2026-12-31 12:53:50.760024+00	2026-12-31 12:53:51.113376+00	2026-12-31 12:53:50.760024+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
38	completed	1	1	2026-12-31 12:53:52.544929+00	2026-12-31 12:53:52.479647+00	2026-12-31 12:53:52.62179+00	2026-12-31 12:53:52.479647+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
40	completed	1	1	2026-12-31 12:53:52.981356+00	2026-12-31 12:53:52.950401+00	2026-12-31 12:53:53.040408+00	2026-12-31 12:53:52.950401+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
39	completed	1	1	2026-12-31 12:53:53.040726+00	2026-12-31 12:53:52.915014+00	2026-12-31 12:53:53.049998+00	2026-12-31 12:53:52.915014+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
41	completed	1	1	2026-12-31 12:53:53.040726+00	2026-12-31 12:53:52.99442+00	2026-12-31 12:53:53.23002+00	2026-12-31 12:53:52.99442+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
42	completed	1	1	2026-12-31 12:53:53.230758+00	2026-12-31 12:53:53.212819+00	2026-12-31 12:53:53.27535+00	2026-12-31 12:53:53.212819+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
48	completed	1	1	2026-12-31 12:53:54.917054+00	2026-12-31 12:53:54.902945+00	2026-12-31 12:53:54.946847+00	2026-12-31 12:53:54.902945+00	1	{"task": "operate", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "ffcbfd7c-ae14-4659-b096-6563a0166aa0", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
47	completed	1	1	2026-12-31 12:53:54.917054+00	2026-12-31 12:53:54.891693+00	2026-12-31 12:53:55.004576+00	2026-12-31 12:53:54.891693+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
46	completed	1	1	2026-12-31 12:53:54.917054+00	2026-12-31 12:53:54.877745+00	2026-12-31 12:53:55.070829+00	2026-12-31 12:53:54.877745+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
49	completed	1	1	2026-12-31 12:53:57.1028+00	2026-12-31 12:53:57.034101+00	2026-12-31 12:53:57.278552+00	2026-12-31 12:53:57.034101+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
54	completed	1	1	2026-12-31 12:54:00.898693+00	2026-12-31 12:54:00.886109+00	2026-12-31 12:54:01.13081+00	2026-12-31 12:54:00.886109+00	1	{"task": "raise-alerts", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
37	completed	1	1	2026-12-31 12:53:52.302449+00	2026-12-31 12:53:52.142792+00	2026-12-31 12:53:52.443141+00	2026-12-31 12:53:52.142792+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
43	completed	1	1	2026-12-31 12:53:54.046208+00	2026-12-31 12:53:53.909048+00	2026-12-31 12:53:54.105622+00	2026-12-31 12:53:53.909048+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "ffcbfd7c-ae14-4659-b096-6563a0166aa0", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
45	completed	1	1	2026-12-31 12:53:54.845875+00	2026-12-31 12:53:54.830967+00	2026-12-31 12:53:54.904978+00	2026-12-31 12:53:54.830967+00	1	{"task": "operate", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "ffcbfd7c-ae14-4659-b096-6563a0166aa0", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
55	completed	1	1	2026-12-31 12:54:01.112036+00	2026-12-31 12:54:01.04915+00	2026-12-31 12:54:01.252541+00	2026-12-31 12:54:01.04915+00	1	{"task": "deliver-alerts", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
57	completed	1	1	2026-12-31 12:54:03.030318+00	2026-12-31 12:54:02.975442+00	2026-12-31 12:54:03.276693+00	2026-12-31 12:54:02.975442+00	1	{"task": "raise-alerts", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb", "permissions": ["system"]}}	{example_2026_12_31T12_53_37_213800}	\N	task	{}	default	{}	\N	\N
\.


--
-- Data for Name: river_leader; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_leader (elected_at, expires_at, leader_id, name) FROM stdin;
\.


--
-- Data for Name: river_migration; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_migration (line, version, created_at) FROM stdin;
main	1	2026-12-31 12:53:34.959906+00
main	2	2026-12-31 12:53:35.004685+00
main	3	2026-12-31 12:53:35.110798+00
main	4	2026-12-31 12:53:35.175057+00
main	5	2026-12-31 12:53:35.217026+00
main	6	2026-12-31 12:53:35.369137+00
main	7	2026-12-31 12:53:35.413317+00
main	8	2026-12-31 12:53:35.482982+00
\.


--
-- Data for Name: river_notification; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_notification (id, created_at, payload, topic) FROM stdin;
\.


--
-- Data for Name: river_queue; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_queue (name, created_at, metadata, paused_at, updated_at) FROM stdin;
default	2026-12-31 12:53:38.838058+00	{}	\N	2026-12-31 12:53:38.838058+00
\.


--
-- Data for Name: rollout_nodes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.rollout_nodes (configuration_id, node_id, node_name, batch, grouped_by, state, message, sent_at, compliant_at, request_id) FROM stdin;
0c4b3ab3-eaee-41d6-bb01-40005ada59f3	91460970-6fbc-4c32-be44-e48107b2798b	web-1	1		succeeded		2026-12-31 12:53:48.716263+00	2026-12-31 12:53:49.037061+00	a62c90aa-5c1c-459c-b701-a69f0551009a
\.


--
-- Data for Name: rollout_tallies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.rollout_tallies (configuration_id, state, nodes, folded) FROM stdin;
0c4b3ab3-eaee-41d6-bb01-40005ada59f3	succeeded	1	t
\.


--
-- Data for Name: rollouts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.rollouts (configuration_id, domain_id, revision, from_revision, state, rolled_back, reason, batch, start_at, due_at, created_at, updated_at) FROM stdin;
4741b4fb-b199-4f52-9087-0e6defe5da99	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	1	0	complete	f		0	\N	\N	2026-12-31 12:53:41.375832+00	2026-12-31 12:53:41.375832+00
07270501-0985-4e88-8156-9742aaeaa656	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	1	0	complete	f		0	\N	\N	2026-12-31 12:53:41.93236+00	2026-12-31 12:53:41.93236+00
69d06ed0-1898-4adc-8e1a-a903ef24930f	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2	1	complete	f		0	\N	\N	2026-12-31 12:53:47.518184+00	2026-12-31 12:53:47.518184+00
0c4b3ab3-eaee-41d6-bb01-40005ada59f3	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	2	1	complete	f		1	\N	\N	2026-12-31 12:53:48.470103+00	2026-12-31 12:53:49.147479+00
\.


--
-- Data for Name: rule_faults; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.rule_faults (node_id, rule_id, message) FROM stdin;
30ef4f13-7b75-43a5-a847-c5bc4ebb2326	8cfda45f-7405-4e2f-b812-7a4c0e5e65f2	there is no fact "cpus"
707b6e3b-dc22-4238-b7be-4bb0f6dfd175	8cfda45f-7405-4e2f-b812-7a4c0e5e65f2	there is no fact "cpus"
\.


--
-- Data for Name: runs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.runs (id, domain_id, kind, subject, author, targets, created_at, expires_at) FROM stdin;
e331fbe8-3103-4194-91ad-4e2c7330879e	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	run	greeting	admin	2	2026-12-31 12:53:49.530818+00	2026-12-31 13:13:49.60103+00
\.


--
-- Data for Name: secret_values; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secret_values (hash, secret_id, sealed) FROM stdin;
12e937a30a3e20ba322bded8c8d04f1dbeacba870d5c63b292e27240f57864a2	be2abe69-d078-4d8b-990e-ad921dec4158	\\x49abb1f0ac242ef1541d5730a03ebe18d6c1f7dc93ccbdc82bf5b29b8fe46c3156ab171dfad06f5e80fab6f39391aede86cac5b0a5ad138882ae78b251b2d11e9f16f778bf17b1a6cb93bce3ec8aabfa6eb8cb86ec048598d861ff36
b03315c7ad34a04c15aa1a823c206e65a70dba67df65d1eaf3a05356e011adba	be2abe69-d078-4d8b-990e-ad921dec4158	\\x54e9403b6e0972f19608e079d88dd9d0eb7f87883a4cdfa17b6fd09cac04dd116487945649eb0234fa52b14bf5a4bc4fe9abc19c6e480b17a91c516b5b5f19f6f1663274084c4b2072db4a133b0b6b740ebdf45837b3c35796a0
\.


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secrets (id, domain_id, name, description, version, hash, updated_by, created_at, updated_at) FROM stdin;
be2abe69-d078-4d8b-990e-ad921dec4158	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	db-password		2	b03315c7ad34a04c15aa1a823c206e65a70dba67df65d1eaf3a05356e011adba	admin	2026-12-31 12:53:40.068687+00	2026-12-31 12:53:47.290707+00
\.


--
-- Data for Name: servers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.servers (id, lease_until, key_file, key_ids) FROM stdin;
\.


--
-- Data for Name: sign_in_attempts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sign_in_attempts (key, attempts, ends_at) FROM stdin;
\\xa15c9f518da60f6e69e3d5c2f986dc42fec4073cccab1817934a5ca28f03753d	0	2026-12-31 13:08:56.094303+00
\.


--
-- Data for Name: strangers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.strangers (id, domain_id, name, credential_hash, vouched_at, address, seen_at, decided) FROM stdin;
\.


--
-- Data for Name: supervisors; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.supervisors (id, domain_id, name, hostname, state, state_at, approved, vouched, is_public, priority, labels, tags, secret_hash, runtime, node_id, fault, host_network, published_at, silent, section, secrets, version, created_at, updated_at) FROM stdin;
9cf14add-dc68-461b-96d4-72073fc02cd0	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	yard	yard.invalid	ENABLED	2026-12-31 12:53:51.482752+00	t	t	f	0	{}	{}	\\x896f10ea815956e7b18a6673104d5eb9170c2412e4c62c7f2ba3009bb1f0f96b		\N		f	2026-12-31 12:53:51.102827+00	f	\N	{}	2	2026-12-31 12:53:51.102827+00	2026-12-31 12:53:51.482752+00
\.


--
-- Data for Name: tag_rules; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tag_rules (id, domain_id, name, spec, version, created_at, updated_at) FROM stdin;
3105618e-d501-4b41-9b6b-470683860788	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	acme	{"rule":"has(facts.vendor) \\u0026\\u0026 facts.vendor == \\"Acme\\""}	1	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
8cfda45f-7405-4e2f-b812-7a4c0e5e65f2	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	linux	{"rule":"facts.cpus \\u003e 0"}	1	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
\.


--
-- Data for Name: template_versions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.template_versions (template_id, version, hash, source, author, created_at) FROM stdin;
b677b612-41e2-49ce-86b3-2a911c530b50	1	0bc35e10f193e75d393e3644b6f1ab6e4158752b96ec97f3dc121e5063f5035f		admin	2026-12-31 12:53:40.617143+00
865cd649-0868-4066-b3ff-049beaed260a	1	cb7ecad0bbee372a3df0c9beaa2021ecd58f5ffd97ea8226bfdee744dc60cb8c		admin	2026-12-31 12:53:40.617143+00
62cf1bb0-f1bc-4472-a095-b47bdfe9591f	1	206514e807350cca9e94370801c652110832fda1ab7015967c0c7a0d3b768c5e		admin	2026-12-31 12:53:40.617143+00
8c3fc6e8-22ac-41b6-9b0a-3e744495a4fe	1	bbfed67a9f9c89cd23bf167342bdbe40fa935a3db73ca4b690fe12fcba8fb145		admin	2026-12-31 12:53:40.617143+00
\.


--
-- Data for Name: templates; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.templates (id, domain_id, name, description, version, created_at, updated_at) FROM stdin;
b677b612-41e2-49ce-86b3-2a911c530b50	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	banner		1	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
865cd649-0868-4066-b3ff-049beaed260a	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	first-boot		1	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
62cf1bb0-f1bc-4472-a095-b47bdfe9591f	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	shop		1	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
8c3fc6e8-22ac-41b6-9b0a-3e744495a4fe	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	stock		1	2026-12-31 12:53:40.617143+00	2026-12-31 12:53:40.617143+00
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tokens (id, domain_id, parent_id, kind, name, hash, permissions, tags, allowed_tags, max_uses, uses, expires_at, last_used_at, created_by, created_at, node_id, user_id, address) FROM stdin;
3a24f584-e3be-47c7-a462-958e09522726	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	\N	api	admin	\\x3ada7bdbf6308f28a73925e3dba7cd53cdf4b8985dfa9945f6027ce4ebc048ad	{system}	{}	{}	0	0	\N	2026-12-31 12:53:38.910862+00	drover	2026-12-31 12:53:37.215409+00	\N	\N	
3ba68ac4-9af4-494a-a1b6-ccc261144855	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	3a24f584-e3be-47c7-a462-958e09522726	link	admin	\\x5de5cd9483bf2697e77a06b4c628a085a657c6355932229711cd42ec97001805	{system}	{}	{}	0	0	2026-12-31 13:53:38.919153+00	\N	admin	2026-12-31 12:53:38.919153+00	\N	\N	
6d015b52-c4cf-4f7a-b30a-5bf954f3d502	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	\N	join	join	\\x6415cfdc4594c60fa1678778e8e241a7ae81de3ca17b3ffbd49f9da04dff0e1f	{}	{}	{*}	0	1	\N	2026-12-31 12:53:43.586084+00	drover	2026-12-31 12:53:37.215409+00	\N	\N	
a2c6cffc-0c91-48a2-ae5c-79e185aac9c6	ffcbfd7c-ae14-4659-b096-6563a0166aa0	\N	join	bench	\\x3a4ea85eda2d75e1adc50aece932e79eae5958d281e1e1855757ba460ff3d956	{}	{}	{}	0	1	\N	2026-12-31 12:53:53.819369+00	admin	2026-12-31 12:53:53.223921+00	\N	\N	
6ef2d2f8-2977-48cd-bb30-8a08be868d4f	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	\N	api	on-call-laptop	\\xec89c6c9248c4acfcf06457af27f569a1d8496179cb9a7393432fe1b33a23ea9	{logs,operate}	{}	{}	0	0	\N	2026-12-31 12:53:56.088386+00	on-call	2026-12-31 12:53:55.940763+00	\N	b85156d8-116a-43f6-bc4c-eb5e966a72ba	127.0.0.1
\.


--
-- Data for Name: users; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.users (id, name, home_id, password_hash, issuer, subject, groups, disabled, signed_in_at, created_by, created_at) FROM stdin;
2aa502ee-145e-466d-94d8-4d283d1758f4	invited	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb				{}	f	\N	admin	2026-12-31 12:53:55.086588+00
b85156d8-116a-43f6-bc4c-eb5e966a72ba	on-call	fdbf3c0f-b1f7-4203-9225-50b9fe3d7dcb	argon2id m=19456 t=2 p=1 37374e4e56574e584432464350504a465056324b583358583646 f003e75646ad0cc806c7540cb6b499b3da23782f8eac05e2cb8a9dae42c8816b			{}	f	2026-12-31 12:53:55.756391+00	admin	2026-12-31 12:53:55.132022+00
\.


--
-- Name: active_model_log_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.active_model_log_id_seq', 8, true);


--
-- Name: assignment_serials; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.assignment_serials', 19, true);


--
-- Name: deliveries_seq_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.deliveries_seq_seq', 2, true);


--
-- Name: events_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.events_id_seq', 111, true);


--
-- Name: goose_db_version_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.goose_db_version_id_seq', 19, true);


--
-- Name: plugin_lines_cursor_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.plugin_lines_cursor_seq', 1, false);


--
-- Name: river_job_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.river_job_id_seq', 58, true);


--
-- Name: river_notification_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);


--
-- Name: actions actions_end_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.actions
    ADD CONSTRAINT actions_end_id_key UNIQUE (end_id);


--
-- Name: actions actions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (id);


--
-- Name: actions actions_start_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.actions
    ADD CONSTRAINT actions_start_id_key UNIQUE (start_id);


--
-- Name: active_model_log active_model_log_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.active_model_log
    ADD CONSTRAINT active_model_log_pkey PRIMARY KEY (active_model_id, seq);


--
-- Name: active_models active_models_node_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.active_models
    ADD CONSTRAINT active_models_node_id_key UNIQUE (node_id);


--
-- Name: active_models active_models_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.active_models
    ADD CONSTRAINT active_models_pkey PRIMARY KEY (id);


--
-- Name: active_models active_models_policy_id_number_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.active_models
    ADD CONSTRAINT active_models_policy_id_number_key UNIQUE (policy_id, number);


--
-- Name: assignments assignments_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT assignments_pkey PRIMARY KEY (node_id, configuration_id);


--
-- Name: clusters clusters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_pkey PRIMARY KEY (id);


--
-- Name: compliance_samples compliance_samples_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.compliance_samples
    ADD CONSTRAINT compliance_samples_pkey PRIMARY KEY (domain_id, "time");


--
-- Name: configurations configurations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.configurations
    ADD CONSTRAINT configurations_pkey PRIMARY KEY (id);


--
-- Name: connections connections_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.connections
    ADD CONSTRAINT connections_pkey PRIMARY KEY (id);


--
-- Name: contents contents_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.contents
    ADD CONSTRAINT contents_pkey PRIMARY KEY (domain_id, hash);


--
-- Name: deliveries deliveries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);


--
-- Name: departed departed_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.departed
    ADD CONSTRAINT departed_pkey PRIMARY KEY (id);


--
-- Name: domains domains_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.domains
    ADD CONSTRAINT domains_pkey PRIMARY KEY (id);


--
-- Name: goose_db_version goose_db_version_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);


--
-- Name: granted_roles granted_roles_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.granted_roles
    ADD CONSTRAINT granted_roles_pkey PRIMARY KEY (user_id, domain_id);


--
-- Name: group_roles group_roles_name_domain_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.group_roles
    ADD CONSTRAINT group_roles_name_domain_id_key UNIQUE (name, domain_id);


--
-- Name: group_roles group_roles_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.group_roles
    ADD CONSTRAINT group_roles_pkey PRIMARY KEY (id);


--
-- Name: holdings holdings_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.holdings
    ADD CONSTRAINT holdings_pkey PRIMARY KEY (node_id);


--
-- Name: holds holds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (node_id, configuration_id);


--
-- Name: identity_conflicts identity_conflicts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.identity_conflicts
    ADD CONSTRAINT identity_conflicts_pkey PRIMARY KEY (id);


--
-- Name: images images_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.images
    ADD CONSTRAINT images_pkey PRIMARY KEY (id);


--
-- Name: incidents incidents_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (receiver_id, kind, key);


--
-- Name: installation installation_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (only_row);


--
-- Name: installs installs_node_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.installs
    ADD CONSTRAINT installs_node_id_key UNIQUE (node_id);


--
-- Name: installs installs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.installs
    ADD CONSTRAINT installs_pkey PRIMARY KEY (id);


--
-- Name: installs installs_ticket_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.installs
    ADD CONSTRAINT installs_ticket_key UNIQUE (ticket);


--
-- Name: interruptions interruptions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.interruptions
    ADD CONSTRAINT interruptions_pkey PRIMARY KEY (noun, id);


--
-- Name: inventories inventories_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inventories
    ADD CONSTRAINT inventories_pkey PRIMARY KEY (node_id, kind);


--
-- Name: inventory_items inventory_items_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inventory_items
    ADD CONSTRAINT inventory_items_pkey PRIMARY KEY (id);


--
-- Name: last_backup last_backup_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.last_backup
    ADD CONSTRAINT last_backup_pkey PRIMARY KEY (only_row);


--
-- Name: machines machines_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_pkey PRIMARY KEY (node_id);


--
-- Name: member_health member_health_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.member_health
    ADD CONSTRAINT member_health_pkey PRIMARY KEY (node_id);


--
-- Name: models models_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.models
    ADD CONSTRAINT models_pkey PRIMARY KEY (id);


--
-- Name: node_copies node_copies_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_copies
    ADD CONSTRAINT node_copies_pkey PRIMARY KEY (node_id, instance);


--
-- Name: node_credentials node_credentials_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_credentials
    ADD CONSTRAINT node_credentials_pkey PRIMARY KEY (node_id);


--
-- Name: node_facts node_facts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_facts
    ADD CONSTRAINT node_facts_pkey PRIMARY KEY (node_id);


--
-- Name: node_items node_items_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_items
    ADD CONSTRAINT node_items_pkey PRIMARY KEY (node_id, item_id);


--
-- Name: node_states node_states_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_states
    ADD CONSTRAINT node_states_pkey PRIMARY KEY (node_id);


--
-- Name: node_tags node_tags_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_tags
    ADD CONSTRAINT node_tags_pkey PRIMARY KEY (node_id, tag, source);


--
-- Name: nodes nodes_credential_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_credential_hash_key UNIQUE (credential_hash);


--
-- Name: nodes nodes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);


--
-- Name: operation_nodes operation_nodes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.operation_nodes
    ADD CONSTRAINT operation_nodes_pkey PRIMARY KEY (operation_id, node_id);


--
-- Name: operations operations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_pkey PRIMARY KEY (id);


--
-- Name: owned owned_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.owned
    ADD CONSTRAINT owned_pkey PRIMARY KEY (id);


--
-- Name: password_links password_links_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_hash_key UNIQUE (hash);


--
-- Name: password_links password_links_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_pkey PRIMARY KEY (user_id);


--
-- Name: pauses pauses_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (node_id, id);


--
-- Name: plugin_demands plugin_demands_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugin_demands
    ADD CONSTRAINT plugin_demands_pkey PRIMARY KEY (plugin_id, version);


--
-- Name: plugin_instances plugin_instances_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugin_instances
    ADD CONSTRAINT plugin_instances_pkey PRIMARY KEY (id);


--
-- Name: plugin_instances plugin_instances_supervisor_id_plugin_id_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugin_instances
    ADD CONSTRAINT plugin_instances_supervisor_id_plugin_id_hash_key UNIQUE (supervisor_id, plugin_id, hash) DEFERRABLE INITIALLY DEFERRED;


--
-- Name: plugin_lines plugin_lines_instance_id_copy_unix_nano_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugin_lines
    ADD CONSTRAINT plugin_lines_instance_id_copy_unix_nano_key UNIQUE (instance_id, copy, unix_nano);


--
-- Name: plugin_lines plugin_lines_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugin_lines
    ADD CONSTRAINT plugin_lines_pkey PRIMARY KEY (cursor);


--
-- Name: plugins plugins_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugins
    ADD CONSTRAINT plugins_pkey PRIMARY KEY (id);


--
-- Name: policies policies_domain_id_excl; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_domain_id_excl EXCLUDE USING btree (domain_id WITH =) WHERE (((spec ->> 'default'::text) = 'true'::text)) DEFERRABLE INITIALLY DEFERRED;


--
-- Name: policies policies_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_pkey PRIMARY KEY (id);


--
-- Name: profiles profiles_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.profiles
    ADD CONSTRAINT profiles_pkey PRIMARY KEY (id);


--
-- Name: receivers receivers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.receivers
    ADD CONSTRAINT receivers_pkey PRIMARY KEY (id);


--
-- Name: requests requests_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);


--
-- Name: restores restores_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.restores
    ADD CONSTRAINT restores_pkey PRIMARY KEY (epoch);


--
-- Name: revisions revisions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (configuration_id, number);


--
-- Name: river_job river_job_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);


--
-- Name: river_leader river_leader_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);


--
-- Name: river_migration river_migration_pkey1; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);


--
-- Name: river_notification river_notification_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);


--
-- Name: river_queue river_queue_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);


--
-- Name: rollout_nodes rollout_nodes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rollout_nodes
    ADD CONSTRAINT rollout_nodes_pkey PRIMARY KEY (configuration_id, node_id);


--
-- Name: rollouts rollouts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rollouts
    ADD CONSTRAINT rollouts_pkey PRIMARY KEY (configuration_id);


--
-- Name: rule_faults rule_faults_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rule_faults
    ADD CONSTRAINT rule_faults_pkey PRIMARY KEY (node_id, rule_id);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);


--
-- Name: secret_values secret_values_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secret_values
    ADD CONSTRAINT secret_values_pkey PRIMARY KEY (hash);


--
-- Name: secrets secrets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (id);


--
-- Name: servers servers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.servers
    ADD CONSTRAINT servers_pkey PRIMARY KEY (id);


--
-- Name: sign_in_attempts sign_in_attempts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sign_in_attempts
    ADD CONSTRAINT sign_in_attempts_pkey PRIMARY KEY (key);


--
-- Name: strangers strangers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.strangers
    ADD CONSTRAINT strangers_pkey PRIMARY KEY (id);


--
-- Name: supervisors supervisors_node_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.supervisors
    ADD CONSTRAINT supervisors_node_id_key UNIQUE (node_id);


--
-- Name: supervisors supervisors_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.supervisors
    ADD CONSTRAINT supervisors_pkey PRIMARY KEY (id);


--
-- Name: tag_rules tag_rules_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tag_rules
    ADD CONSTRAINT tag_rules_pkey PRIMARY KEY (id);


--
-- Name: template_versions template_versions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.template_versions
    ADD CONSTRAINT template_versions_pkey PRIMARY KEY (template_id, version);


--
-- Name: templates templates_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.templates
    ADD CONSTRAINT templates_pkey PRIMARY KEY (id);


--
-- Name: tokens tokens_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);


--
-- Name: tokens tokens_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);


--
-- Name: users users_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_name_key UNIQUE (name);


--
-- Name: users users_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);


--
-- Name: actions_cluster; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX actions_cluster ON public.actions USING btree (cluster_id) WHERE (cluster_id IS NOT NULL);


--
-- Name: actions_domain; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX actions_domain ON public.actions USING btree (domain_id, created_at, id);


--
-- Name: actions_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX actions_due ON public.actions USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: actions_ended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX actions_ended ON public.actions USING btree (domain_id, ended_at, end_id);


--
-- Name: actions_open; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX actions_open ON public.actions USING btree (target_id, ((status = 'INIT'::text))) WHERE (ended_at IS NULL);


--
-- Name: actions_parent; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX actions_parent ON public.actions USING btree (parent_id) WHERE (parent_id IS NOT NULL);


--
-- Name: actions_started; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX actions_started ON public.actions USING btree (domain_id, started_at, start_id);


--
-- Name: actions_target; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX actions_target ON public.actions USING btree (target_id);


--
-- Name: active_model_log_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX active_model_log_time ON public.active_model_log USING btree (domain_id, "time", id);


--
-- Name: active_model_log_xid; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX active_model_log_xid ON public.active_model_log USING btree (xid);


--
-- Name: active_models_domain; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX active_models_domain ON public.active_models USING btree (domain_id);


--
-- Name: active_models_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX active_models_due ON public.active_models USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: active_models_stalled; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX active_models_stalled ON public.active_models USING btree (domain_id, COALESCE(array_position('{failed,waiting,running,complete}'::text[], state), 0), updated_at, id) WHERE (state = ANY (ARRAY['failed'::text, 'waiting'::text]));


--
-- Name: assignment_tallies_configuration; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX assignment_tallies_configuration ON public.assignment_tallies USING btree (configuration_id);


--
-- Name: assignments_configuration; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX assignments_configuration ON public.assignments USING btree (configuration_id);


--
-- Name: clusters_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX clusters_name ON public.clusters USING btree (domain_id, lower(name));


--
-- Name: configurations_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX configurations_name ON public.configurations USING btree (domain_id, lower(name));


--
-- Name: configurations_template; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX configurations_template ON public.configurations USING btree (template_id);


--
-- Name: connections_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX connections_name ON public.connections USING btree (domain_id, lower(name));


--
-- Name: deliveries_domain; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deliveries_domain ON public.deliveries USING btree (domain_id, created_at, id);


--
-- Name: deliveries_pending; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deliveries_pending ON public.deliveries USING btree (receiver_id, seq) WHERE (state = 'pending'::text);


--
-- Name: deliveries_receiver; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deliveries_receiver ON public.deliveries USING btree (receiver_id, seq);


--
-- Name: domains_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX domains_name ON public.domains USING btree (lower(name));


--
-- Name: events_domain; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_domain ON ONLY public.events USING btree (domain_id, "time", id);


--
-- Name: events_20261228_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20261228_domain_id_time_id_idx ON public.events_20261228 USING btree (domain_id, "time", id);


--
-- Name: events_audit; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_audit ON ONLY public.events USING btree (domain_id, "time", id) WHERE (via <> ''::text);


--
-- Name: events_20261228_domain_id_time_id_idx1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20261228_domain_id_time_id_idx1 ON public.events_20261228 USING btree (domain_id, "time", id) WHERE (via <> ''::text);


--
-- Name: events_node; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_node ON ONLY public.events USING btree (node_id, "time", id) WHERE (node_id IS NOT NULL);


--
-- Name: events_20261228_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20261228_node_id_time_id_idx ON public.events_20261228 USING btree (node_id, "time", id) WHERE (node_id IS NOT NULL);


--
-- Name: events_subject; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_subject ON ONLY public.events USING btree (subject_id, "time", id) WHERE (subject_id IS NOT NULL);


--
-- Name: events_20261228_subject_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20261228_subject_id_time_id_idx ON public.events_20261228 USING btree (subject_id, "time", id) WHERE (subject_id IS NOT NULL);


--
-- Name: events_xid; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_xid ON ONLY public.events USING btree (xid);


--
-- Name: events_20261228_xid_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20261228_xid_idx ON public.events_20261228 USING btree (xid);


--
-- Name: events_20270104_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270104_domain_id_time_id_idx ON public.events_20270104 USING btree (domain_id, "time", id);


--
-- Name: events_20270104_domain_id_time_id_idx1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270104_domain_id_time_id_idx1 ON public.events_20270104 USING btree (domain_id, "time", id) WHERE (via <> ''::text);


--
-- Name: events_20270104_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270104_node_id_time_id_idx ON public.events_20270104 USING btree (node_id, "time", id) WHERE (node_id IS NOT NULL);


--
-- Name: events_20270104_subject_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270104_subject_id_time_id_idx ON public.events_20270104 USING btree (subject_id, "time", id) WHERE (subject_id IS NOT NULL);


--
-- Name: events_20270104_xid_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270104_xid_idx ON public.events_20270104 USING btree (xid);


--
-- Name: events_20270111_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270111_domain_id_time_id_idx ON public.events_20270111 USING btree (domain_id, "time", id);


--
-- Name: events_20270111_domain_id_time_id_idx1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270111_domain_id_time_id_idx1 ON public.events_20270111 USING btree (domain_id, "time", id) WHERE (via <> ''::text);


--
-- Name: events_20270111_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270111_node_id_time_id_idx ON public.events_20270111 USING btree (node_id, "time", id) WHERE (node_id IS NOT NULL);


--
-- Name: events_20270111_subject_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270111_subject_id_time_id_idx ON public.events_20270111 USING btree (subject_id, "time", id) WHERE (subject_id IS NOT NULL);


--
-- Name: events_20270111_xid_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270111_xid_idx ON public.events_20270111 USING btree (xid);


--
-- Name: events_20270118_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270118_domain_id_time_id_idx ON public.events_20270118 USING btree (domain_id, "time", id);


--
-- Name: events_20270118_domain_id_time_id_idx1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270118_domain_id_time_id_idx1 ON public.events_20270118 USING btree (domain_id, "time", id) WHERE (via <> ''::text);


--
-- Name: events_20270118_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270118_node_id_time_id_idx ON public.events_20270118 USING btree (node_id, "time", id) WHERE (node_id IS NOT NULL);


--
-- Name: events_20270118_subject_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270118_subject_id_time_id_idx ON public.events_20270118 USING btree (subject_id, "time", id) WHERE (subject_id IS NOT NULL);


--
-- Name: events_20270118_xid_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270118_xid_idx ON public.events_20270118 USING btree (xid);


--
-- Name: events_20270125_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270125_domain_id_time_id_idx ON public.events_20270125 USING btree (domain_id, "time", id);


--
-- Name: events_20270125_domain_id_time_id_idx1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270125_domain_id_time_id_idx1 ON public.events_20270125 USING btree (domain_id, "time", id) WHERE (via <> ''::text);


--
-- Name: events_20270125_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270125_node_id_time_id_idx ON public.events_20270125 USING btree (node_id, "time", id) WHERE (node_id IS NOT NULL);


--
-- Name: events_20270125_subject_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270125_subject_id_time_id_idx ON public.events_20270125 USING btree (subject_id, "time", id) WHERE (subject_id IS NOT NULL);


--
-- Name: events_20270125_xid_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270125_xid_idx ON public.events_20270125 USING btree (xid);


--
-- Name: events_20270201_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270201_domain_id_time_id_idx ON public.events_20270201 USING btree (domain_id, "time", id);


--
-- Name: events_20270201_domain_id_time_id_idx1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270201_domain_id_time_id_idx1 ON public.events_20270201 USING btree (domain_id, "time", id) WHERE (via <> ''::text);


--
-- Name: events_20270201_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270201_node_id_time_id_idx ON public.events_20270201 USING btree (node_id, "time", id) WHERE (node_id IS NOT NULL);


--
-- Name: events_20270201_subject_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270201_subject_id_time_id_idx ON public.events_20270201 USING btree (subject_id, "time", id) WHERE (subject_id IS NOT NULL);


--
-- Name: events_20270201_xid_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_20270201_xid_idx ON public.events_20270201 USING btree (xid);


--
-- Name: holds_configuration; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX holds_configuration ON public.holds USING btree (configuration_id);


--
-- Name: images_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX images_name ON public.images USING btree (domain_id, lower(name));


--
-- Name: images_sha256; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX images_sha256 ON public.images USING btree (sha256);


--
-- Name: installs_model; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX installs_model ON public.installs USING btree (active_model_id);


--
-- Name: inventory_items_name; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX inventory_items_name ON public.inventory_items USING btree (domain_id, lower(name));


--
-- Name: machines_hostname; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX machines_hostname ON public.machines USING btree (domain_id, hostname) WHERE (hostname <> ''::text);


--
-- Name: machines_macs; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX machines_macs ON public.machines USING gin (macs);


--
-- Name: machines_power; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX machines_power ON public.machines USING btree (domain_id) WHERE (power_wanted <> '{}'::text[]);


--
-- Name: machines_serial; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX machines_serial ON public.machines USING btree (lower(serial)) WHERE (serial <> ''::text);


--
-- Name: machines_uuid; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX machines_uuid ON public.machines USING btree (uuid) WHERE (uuid <> ''::text);


--
-- Name: model_tallies_policy; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX model_tallies_policy ON public.model_tallies USING btree (policy_id);


--
-- Name: models_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX models_name ON public.models USING btree (domain_id, lower(name));


--
-- Name: node_credentials_asked; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_credentials_asked ON public.node_credentials USING btree (node_id) WHERE (asked_at IS NOT NULL);


--
-- Name: node_facts_hardware; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_facts_hardware ON public.node_facts USING gin (hardware public.gin_trgm_ops) WITH (gin_pending_list_limit='512');


--
-- Name: node_items_item; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_items_item ON public.node_items USING btree (item_id);


--
-- Name: node_notices_xid; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_notices_xid ON public.node_notices USING btree (xid);


--
-- Name: node_states_away; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_states_away ON public.node_states USING btree (domain_id, presence_at DESC NULLS LAST, node_id) WHERE (server_id IS NULL);


--
-- Name: node_states_compliance; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_states_compliance ON public.node_states USING btree (domain_id, COALESCE(array_position('{Failed,NotCompliant,Unknown,Compliant}'::text[], compliance), 0), node_id);


--
-- Name: node_states_connected; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_states_connected ON public.node_states USING btree (domain_id, ((server_id IS NOT NULL)), node_id);


--
-- Name: node_states_flagged; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_states_flagged ON public.node_states USING btree (domain_id, ((server_id IS NOT NULL)), node_id) WHERE (overdue OR restless);


--
-- Name: node_states_targets_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_states_targets_due ON public.node_states USING btree (domain_id, node_id) WHERE (targets_due_at IS NOT NULL);


--
-- Name: node_states_troubled; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_states_troubled ON public.node_states USING btree (domain_id, compliance) WHERE (compliance = ANY (ARRAY['Failed'::text, 'NotCompliant'::text]));


--
-- Name: node_states_unheard; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_states_unheard ON public.node_states USING btree (domain_id) WHERE (unheard AND (server_id IS NOT NULL));


--
-- Name: node_tallies_tag; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_tallies_tag ON public.node_tallies USING btree (domain_id, tag);


--
-- Name: node_tallies_unfolded; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX node_tallies_unfolded ON public.node_tallies USING btree (folded) WHERE (NOT folded);


--
-- Name: nodes_building; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_building ON public.nodes USING btree (build_key) WHERE building;


--
-- Name: nodes_created; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_created ON public.nodes USING btree (domain_id, created_at, id);


--
-- Name: nodes_machine; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX nodes_machine ON public.nodes USING btree (physical_id) WHERE (physical_id <> ''::text);


--
-- Name: nodes_member; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX nodes_member ON public.nodes USING btree (cluster_id, index) WHERE (cluster_id IS NOT NULL);


--
-- Name: nodes_name; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_name ON public.nodes USING btree (domain_id, lower(name), id);


--
-- Name: nodes_os; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_os ON public.nodes USING btree (domain_id, lower(os), id);


--
-- Name: nodes_profile; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_profile ON public.nodes USING btree (profile_id);


--
-- Name: nodes_role; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_role ON public.nodes USING btree (domain_id, lower(role), id);


--
-- Name: nodes_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_status ON public.nodes USING btree (domain_id, COALESCE(array_position('{ERROR,INIT,CREATING,UPDATING,RECOVERING,OPERATING,DELETING,ACTIVE}'::text[], status), 0), id);


--
-- Name: nodes_tags; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_tags ON public.nodes USING gin (tags);


--
-- Name: nodes_unwell; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_unwell ON public.nodes USING btree (domain_id, status, updated_at, id) WHERE (status <> 'ACTIVE'::text);


--
-- Name: nodes_updated; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_updated ON public.nodes USING btree (domain_id, updated_at, id);


--
-- Name: nodes_words; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX nodes_words ON public.nodes USING gin (words public.gin_trgm_ops) WITH (gin_pending_list_limit='512');


--
-- Name: operation_nodes_node; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX operation_nodes_node ON public.operation_nodes USING btree (node_id);


--
-- Name: operation_nodes_working; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX operation_nodes_working ON public.operation_nodes USING btree (operation_id, node_id) WHERE (state = 'working'::text);


--
-- Name: operations_domain; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX operations_domain ON public.operations USING btree (domain_id, created_at);


--
-- Name: operations_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX operations_open ON public.operations USING btree (domain_id) WHERE (ended_at IS NULL);


--
-- Name: owned_source; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX owned_source ON public.owned USING btree (domain_id, source);


--
-- Name: pauses_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX pauses_open ON public.pauses USING btree (ends_at) WHERE (NOT over);


--
-- Name: plugin_instances_followed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX plugin_instances_followed ON public.plugin_instances USING btree (follow_until) WHERE (follow_until IS NOT NULL);


--
-- Name: plugin_instances_plugin; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX plugin_instances_plugin ON public.plugin_instances USING btree (plugin_id);


--
-- Name: plugin_lines_plugin; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX plugin_lines_plugin ON public.plugin_lines USING btree (plugin_id, cursor);


--
-- Name: plugin_lines_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX plugin_lines_time ON public.plugin_lines USING btree (plugin_id, "time", cursor);


--
-- Name: plugins_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX plugins_name ON public.plugins USING btree (domain_id, lower(name));


--
-- Name: policies_model; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX policies_model ON public.policies USING btree (model_id);


--
-- Name: policies_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX policies_name ON public.policies USING btree (domain_id, lower(name));


--
-- Name: profiles_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX profiles_name ON public.profiles USING btree (domain_id, lower(name));


--
-- Name: receivers_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX receivers_name ON public.receivers USING btree (domain_id, lower(name));


--
-- Name: reports_domain; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_domain ON ONLY public.reports USING btree (domain_id, "time", id);


--
-- Name: reports_20261228_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20261228_domain_id_time_id_idx ON public.reports_20261228 USING btree (domain_id, "time", id);


--
-- Name: reports_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_id ON ONLY public.reports USING btree (id);


--
-- Name: reports_20261228_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20261228_id_idx ON public.reports_20261228 USING btree (id);


--
-- Name: reports_node; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_node ON ONLY public.reports USING btree (node_id, "time", id);


--
-- Name: reports_20261228_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20261228_node_id_time_id_idx ON public.reports_20261228 USING btree (node_id, "time", id);


--
-- Name: reports_20270104_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270104_domain_id_time_id_idx ON public.reports_20270104 USING btree (domain_id, "time", id);


--
-- Name: reports_20270104_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270104_id_idx ON public.reports_20270104 USING btree (id);


--
-- Name: reports_20270104_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270104_node_id_time_id_idx ON public.reports_20270104 USING btree (node_id, "time", id);


--
-- Name: reports_20270111_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270111_domain_id_time_id_idx ON public.reports_20270111 USING btree (domain_id, "time", id);


--
-- Name: reports_20270111_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270111_id_idx ON public.reports_20270111 USING btree (id);


--
-- Name: reports_20270111_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270111_node_id_time_id_idx ON public.reports_20270111 USING btree (node_id, "time", id);


--
-- Name: reports_20270118_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270118_domain_id_time_id_idx ON public.reports_20270118 USING btree (domain_id, "time", id);


--
-- Name: reports_20270118_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270118_id_idx ON public.reports_20270118 USING btree (id);


--
-- Name: reports_20270118_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270118_node_id_time_id_idx ON public.reports_20270118 USING btree (node_id, "time", id);


--
-- Name: reports_20270125_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270125_domain_id_time_id_idx ON public.reports_20270125 USING btree (domain_id, "time", id);


--
-- Name: reports_20270125_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270125_id_idx ON public.reports_20270125 USING btree (id);


--
-- Name: reports_20270125_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270125_node_id_time_id_idx ON public.reports_20270125 USING btree (node_id, "time", id);


--
-- Name: reports_20270201_domain_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270201_domain_id_time_id_idx ON public.reports_20270201 USING btree (domain_id, "time", id);


--
-- Name: reports_20270201_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270201_id_idx ON public.reports_20270201 USING btree (id);


--
-- Name: reports_20270201_node_id_time_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX reports_20270201_node_id_time_id_idx ON public.reports_20270201 USING btree (node_id, "time", id);


--
-- Name: requests_node; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX requests_node ON public.requests USING btree (node_id);


--
-- Name: requests_operation; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX requests_operation ON public.requests USING btree (operation_id, node_id) WHERE (operation_id IS NOT NULL);


--
-- Name: requests_run; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX requests_run ON public.requests USING btree (run_id) WHERE (run_id IS NOT NULL);


--
-- Name: restores_open; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX restores_open ON public.restores USING btree (open) WHERE open;


--
-- Name: river_job_args_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_args_index ON public.river_job USING gin (args);


--
-- Name: river_job_kind; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_kind ON public.river_job USING btree (kind);


--
-- Name: river_job_metadata_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);


--
-- Name: river_job_prioritized_fetching_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);


--
-- Name: river_job_state_and_finalized_at_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);


--
-- Name: river_job_unique_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));


--
-- Name: river_notification_created_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);


--
-- Name: river_notification_topic_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);


--
-- Name: rollout_tallies_configuration; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX rollout_tallies_configuration ON public.rollout_tallies USING btree (configuration_id);


--
-- Name: rollouts_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX rollouts_due ON public.rollouts USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: rule_faults_rule; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX rule_faults_rule ON public.rule_faults USING btree (rule_id);


--
-- Name: secret_values_secret; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX secret_values_secret ON public.secret_values USING btree (secret_id);


--
-- Name: secrets_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX secrets_name ON public.secrets USING btree (domain_id, lower(name));


--
-- Name: supervisors_hostname; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX supervisors_hostname ON public.supervisors USING btree (domain_id, lower(hostname));


--
-- Name: supervisors_section; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX supervisors_section ON public.supervisors USING btree (sha256(section));


--
-- Name: supervisors_short_id; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX supervisors_short_id ON public.supervisors USING btree ("left"(replace((id)::text, '-'::text, ''::text), 12));


--
-- Name: tag_rules_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX tag_rules_name ON public.tag_rules USING btree (domain_id, lower(name));


--
-- Name: templates_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX templates_name ON public.templates USING btree (domain_id, lower(name));


--
-- Name: tokens_domain; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tokens_domain ON public.tokens USING btree (domain_id, kind);


--
-- Name: tokens_node; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tokens_node ON public.tokens USING btree (node_id) WHERE (node_id IS NOT NULL);


--
-- Name: tokens_parent; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tokens_parent ON public.tokens USING btree (parent_id);


--
-- Name: tokens_user; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tokens_user ON public.tokens USING btree (user_id) WHERE (user_id IS NOT NULL);


--
-- Name: users_identity; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX users_identity ON public.users USING btree (issuer, subject) WHERE (issuer <> ''::text);


--
-- Name: events_20261228_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_domain ATTACH PARTITION public.events_20261228_domain_id_time_id_idx;


--
-- Name: events_20261228_domain_id_time_id_idx1; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_audit ATTACH PARTITION public.events_20261228_domain_id_time_id_idx1;


--
-- Name: events_20261228_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_node ATTACH PARTITION public.events_20261228_node_id_time_id_idx;


--
-- Name: events_20261228_subject_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_subject ATTACH PARTITION public.events_20261228_subject_id_time_id_idx;


--
-- Name: events_20261228_xid_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_xid ATTACH PARTITION public.events_20261228_xid_idx;


--
-- Name: events_20270104_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_domain ATTACH PARTITION public.events_20270104_domain_id_time_id_idx;


--
-- Name: events_20270104_domain_id_time_id_idx1; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_audit ATTACH PARTITION public.events_20270104_domain_id_time_id_idx1;


--
-- Name: events_20270104_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_node ATTACH PARTITION public.events_20270104_node_id_time_id_idx;


--
-- Name: events_20270104_subject_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_subject ATTACH PARTITION public.events_20270104_subject_id_time_id_idx;


--
-- Name: events_20270104_xid_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_xid ATTACH PARTITION public.events_20270104_xid_idx;


--
-- Name: events_20270111_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_domain ATTACH PARTITION public.events_20270111_domain_id_time_id_idx;


--
-- Name: events_20270111_domain_id_time_id_idx1; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_audit ATTACH PARTITION public.events_20270111_domain_id_time_id_idx1;


--
-- Name: events_20270111_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_node ATTACH PARTITION public.events_20270111_node_id_time_id_idx;


--
-- Name: events_20270111_subject_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_subject ATTACH PARTITION public.events_20270111_subject_id_time_id_idx;


--
-- Name: events_20270111_xid_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_xid ATTACH PARTITION public.events_20270111_xid_idx;


--
-- Name: events_20270118_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_domain ATTACH PARTITION public.events_20270118_domain_id_time_id_idx;


--
-- Name: events_20270118_domain_id_time_id_idx1; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_audit ATTACH PARTITION public.events_20270118_domain_id_time_id_idx1;


--
-- Name: events_20270118_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_node ATTACH PARTITION public.events_20270118_node_id_time_id_idx;


--
-- Name: events_20270118_subject_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_subject ATTACH PARTITION public.events_20270118_subject_id_time_id_idx;


--
-- Name: events_20270118_xid_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_xid ATTACH PARTITION public.events_20270118_xid_idx;


--
-- Name: events_20270125_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_domain ATTACH PARTITION public.events_20270125_domain_id_time_id_idx;


--
-- Name: events_20270125_domain_id_time_id_idx1; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_audit ATTACH PARTITION public.events_20270125_domain_id_time_id_idx1;


--
-- Name: events_20270125_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_node ATTACH PARTITION public.events_20270125_node_id_time_id_idx;


--
-- Name: events_20270125_subject_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_subject ATTACH PARTITION public.events_20270125_subject_id_time_id_idx;


--
-- Name: events_20270125_xid_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_xid ATTACH PARTITION public.events_20270125_xid_idx;


--
-- Name: events_20270201_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_domain ATTACH PARTITION public.events_20270201_domain_id_time_id_idx;


--
-- Name: events_20270201_domain_id_time_id_idx1; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_audit ATTACH PARTITION public.events_20270201_domain_id_time_id_idx1;


--
-- Name: events_20270201_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_node ATTACH PARTITION public.events_20270201_node_id_time_id_idx;


--
-- Name: events_20270201_subject_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_subject ATTACH PARTITION public.events_20270201_subject_id_time_id_idx;


--
-- Name: events_20270201_xid_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.events_xid ATTACH PARTITION public.events_20270201_xid_idx;


--
-- Name: reports_20261228_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_domain ATTACH PARTITION public.reports_20261228_domain_id_time_id_idx;


--
-- Name: reports_20261228_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_id ATTACH PARTITION public.reports_20261228_id_idx;


--
-- Name: reports_20261228_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_node ATTACH PARTITION public.reports_20261228_node_id_time_id_idx;


--
-- Name: reports_20270104_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_domain ATTACH PARTITION public.reports_20270104_domain_id_time_id_idx;


--
-- Name: reports_20270104_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_id ATTACH PARTITION public.reports_20270104_id_idx;


--
-- Name: reports_20270104_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_node ATTACH PARTITION public.reports_20270104_node_id_time_id_idx;


--
-- Name: reports_20270111_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_domain ATTACH PARTITION public.reports_20270111_domain_id_time_id_idx;


--
-- Name: reports_20270111_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_id ATTACH PARTITION public.reports_20270111_id_idx;


--
-- Name: reports_20270111_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_node ATTACH PARTITION public.reports_20270111_node_id_time_id_idx;


--
-- Name: reports_20270118_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_domain ATTACH PARTITION public.reports_20270118_domain_id_time_id_idx;


--
-- Name: reports_20270118_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_id ATTACH PARTITION public.reports_20270118_id_idx;


--
-- Name: reports_20270118_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_node ATTACH PARTITION public.reports_20270118_node_id_time_id_idx;


--
-- Name: reports_20270125_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_domain ATTACH PARTITION public.reports_20270125_domain_id_time_id_idx;


--
-- Name: reports_20270125_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_id ATTACH PARTITION public.reports_20270125_id_idx;


--
-- Name: reports_20270125_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_node ATTACH PARTITION public.reports_20270125_node_id_time_id_idx;


--
-- Name: reports_20270201_domain_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_domain ATTACH PARTITION public.reports_20270201_domain_id_time_id_idx;


--
-- Name: reports_20270201_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_id ATTACH PARTITION public.reports_20270201_id_idx;


--
-- Name: reports_20270201_node_id_time_id_idx; Type: INDEX ATTACH; Schema: public; Owner: -
--

ALTER INDEX public.reports_node ATTACH PARTITION public.reports_20270201_node_id_time_id_idx;


--
-- Name: domains add_host_profile; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER add_host_profile AFTER INSERT ON public.domains FOR EACH ROW EXECUTE FUNCTION public.keep_host_profile();


--
-- Name: domains drop_host_profile; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER drop_host_profile BEFORE DELETE ON public.domains FOR EACH ROW EXECUTE FUNCTION public.keep_host_profile();


--
-- Name: active_models tally_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_delete AFTER DELETE ON public.active_models REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('INSERT INTO model_tallies SELECT policy_id, state, domain_id, sum(sign) FROM (%s) changed GROUP BY 1, 2, 3 HAVING sum(sign) <> 0');


--
-- Name: assignments tally_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_delete AFTER DELETE ON public.assignments REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('INSERT INTO assignment_tallies SELECT configuration_id, status, revision, withheld, sum(sign) FROM (%s) changed GROUP BY 1, 2, 3, 4 HAVING sum(sign) <> 0');


--
-- Name: node_states tally_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_delete AFTER DELETE ON public.node_states REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('
            INSERT INTO node_tallies
            SELECT domain_id, tag, compliance, server_id, enrolled, overdue, restless, sum(nodes) FROM (
                SELECT domain_id, tags, compliance, server_id, enrolled, overdue, restless, sum(sign) AS nodes
                FROM (%s) changed GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(sign) <> 0
            ) net, unnest(COALESCE(NULLIF(tags, ''{}''), ''{""}'') || ''{*}'') tag GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(nodes) <> 0');


--
-- Name: rollout_nodes tally_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_delete AFTER DELETE ON public.rollout_nodes REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('INSERT INTO rollout_tallies SELECT configuration_id, state, sum(sign) FROM (%s) changed GROUP BY 1, 2 HAVING sum(sign) <> 0');


--
-- Name: active_models tally_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_insert AFTER INSERT ON public.active_models REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('INSERT INTO model_tallies SELECT policy_id, state, domain_id, sum(sign) FROM (%s) changed GROUP BY 1, 2, 3 HAVING sum(sign) <> 0');


--
-- Name: assignments tally_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_insert AFTER INSERT ON public.assignments REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('INSERT INTO assignment_tallies SELECT configuration_id, status, revision, withheld, sum(sign) FROM (%s) changed GROUP BY 1, 2, 3, 4 HAVING sum(sign) <> 0');


--
-- Name: node_states tally_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_insert AFTER INSERT ON public.node_states REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('
            INSERT INTO node_tallies
            SELECT domain_id, tag, compliance, server_id, enrolled, overdue, restless, sum(nodes) FROM (
                SELECT domain_id, tags, compliance, server_id, enrolled, overdue, restless, sum(sign) AS nodes
                FROM (%s) changed GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(sign) <> 0
            ) net, unnest(COALESCE(NULLIF(tags, ''{}''), ''{""}'') || ''{*}'') tag GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(nodes) <> 0');


--
-- Name: rollout_nodes tally_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_insert AFTER INSERT ON public.rollout_nodes REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('INSERT INTO rollout_tallies SELECT configuration_id, state, sum(sign) FROM (%s) changed GROUP BY 1, 2 HAVING sum(sign) <> 0');


--
-- Name: active_models tally_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_update AFTER UPDATE ON public.active_models REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('INSERT INTO model_tallies SELECT policy_id, state, domain_id, sum(sign) FROM (%s) changed GROUP BY 1, 2, 3 HAVING sum(sign) <> 0');


--
-- Name: assignments tally_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_update AFTER UPDATE ON public.assignments REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('INSERT INTO assignment_tallies SELECT configuration_id, status, revision, withheld, sum(sign) FROM (%s) changed GROUP BY 1, 2, 3, 4 HAVING sum(sign) <> 0');


--
-- Name: node_states tally_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_update AFTER UPDATE ON public.node_states REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('
            INSERT INTO node_tallies
            SELECT domain_id, tag, compliance, server_id, enrolled, overdue, restless, sum(nodes) FROM (
                SELECT domain_id, tags, compliance, server_id, enrolled, overdue, restless, sum(sign) AS nodes
                FROM (%s) changed GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(sign) <> 0
            ) net, unnest(COALESCE(NULLIF(tags, ''{}''), ''{""}'') || ''{*}'') tag GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(nodes) <> 0');


--
-- Name: rollout_nodes tally_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tally_update AFTER UPDATE ON public.rollout_nodes REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.keep_tally('INSERT INTO rollout_tallies SELECT configuration_id, state, sum(sign) FROM (%s) changed GROUP BY 1, 2 HAVING sum(sign) <> 0');


--
-- Name: actions actions_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.actions
    ADD CONSTRAINT actions_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: active_model_log active_model_log_active_model_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.active_model_log
    ADD CONSTRAINT active_model_log_active_model_id_fkey FOREIGN KEY (active_model_id) REFERENCES public.active_models(id) ON DELETE CASCADE;


--
-- Name: active_models active_models_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.active_models
    ADD CONSTRAINT active_models_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: assignments assignments_configuration_id_revision_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT assignments_configuration_id_revision_fkey FOREIGN KEY (configuration_id, revision) REFERENCES public.revisions(configuration_id, number);


--
-- Name: assignments assignments_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT assignments_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: clusters clusters_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: clusters clusters_profile_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_profile_id_fkey FOREIGN KEY (profile_id) REFERENCES public.profiles(id);


--
-- Name: clusters clusters_wanted_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.clusters
    ADD CONSTRAINT clusters_wanted_id_fkey FOREIGN KEY (wanted_id) REFERENCES public.profiles(id);


--
-- Name: compliance_samples compliance_samples_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.compliance_samples
    ADD CONSTRAINT compliance_samples_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: configurations configurations_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.configurations
    ADD CONSTRAINT configurations_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: configurations configurations_template_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.configurations
    ADD CONSTRAINT configurations_template_id_fkey FOREIGN KEY (template_id) REFERENCES public.templates(id);


--
-- Name: connections connections_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.connections
    ADD CONSTRAINT connections_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: contents contents_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.contents
    ADD CONSTRAINT contents_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: deliveries deliveries_receiver_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_receiver_id_fkey FOREIGN KEY (receiver_id) REFERENCES public.receivers(id) ON DELETE CASCADE;


--
-- Name: granted_roles granted_roles_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.granted_roles
    ADD CONSTRAINT granted_roles_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: granted_roles granted_roles_user_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.granted_roles
    ADD CONSTRAINT granted_roles_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;


--
-- Name: group_roles group_roles_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.group_roles
    ADD CONSTRAINT group_roles_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: holdings holdings_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.holdings
    ADD CONSTRAINT holdings_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: holds holds_configuration_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_configuration_id_fkey FOREIGN KEY (configuration_id) REFERENCES public.configurations(id);


--
-- Name: holds holds_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.active_models(node_id) ON DELETE CASCADE;


--
-- Name: identity_conflicts identity_conflicts_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.identity_conflicts
    ADD CONSTRAINT identity_conflicts_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: images images_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.images
    ADD CONSTRAINT images_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: incidents incidents_receiver_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_receiver_id_fkey FOREIGN KEY (receiver_id) REFERENCES public.receivers(id) ON DELETE CASCADE;


--
-- Name: installs installs_active_model_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.installs
    ADD CONSTRAINT installs_active_model_id_fkey FOREIGN KEY (active_model_id) REFERENCES public.active_models(id) ON DELETE CASCADE;


--
-- Name: installs installs_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.installs
    ADD CONSTRAINT installs_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: interruptions interruptions_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.interruptions
    ADD CONSTRAINT interruptions_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: inventories inventories_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inventories
    ADD CONSTRAINT inventories_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: inventory_items inventory_items_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inventory_items
    ADD CONSTRAINT inventory_items_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: machines machines_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: member_health member_health_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.member_health
    ADD CONSTRAINT member_health_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: models models_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.models
    ADD CONSTRAINT models_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: node_copies node_copies_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_copies
    ADD CONSTRAINT node_copies_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: node_credentials node_credentials_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_credentials
    ADD CONSTRAINT node_credentials_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: node_facts node_facts_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_facts
    ADD CONSTRAINT node_facts_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: node_items node_items_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_items
    ADD CONSTRAINT node_items_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: node_states node_states_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_states
    ADD CONSTRAINT node_states_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: node_tags node_tags_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node_tags
    ADD CONSTRAINT node_tags_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: nodes nodes_cluster_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_cluster_id_fkey FOREIGN KEY (cluster_id) REFERENCES public.clusters(id);


--
-- Name: nodes nodes_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: nodes nodes_profile_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_profile_id_fkey FOREIGN KEY (profile_id) REFERENCES public.profiles(id);


--
-- Name: operation_nodes operation_nodes_operation_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.operation_nodes
    ADD CONSTRAINT operation_nodes_operation_id_fkey FOREIGN KEY (operation_id) REFERENCES public.operations(id) ON DELETE CASCADE;


--
-- Name: operations operations_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: owned owned_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.owned
    ADD CONSTRAINT owned_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: password_links password_links_maker_token_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_maker_token_id_fkey FOREIGN KEY (maker_token_id) REFERENCES public.tokens(id) ON DELETE CASCADE;


--
-- Name: password_links password_links_maker_user_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_maker_user_id_fkey FOREIGN KEY (maker_user_id) REFERENCES public.users(id) ON DELETE CASCADE;


--
-- Name: password_links password_links_user_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;


--
-- Name: pauses pauses_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: plugin_demands plugin_demands_plugin_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugin_demands
    ADD CONSTRAINT plugin_demands_plugin_id_fkey FOREIGN KEY (plugin_id) REFERENCES public.plugins(id) ON DELETE CASCADE;


--
-- Name: plugin_instances plugin_instances_plugin_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugin_instances
    ADD CONSTRAINT plugin_instances_plugin_id_fkey FOREIGN KEY (plugin_id) REFERENCES public.plugins(id);


--
-- Name: plugin_instances plugin_instances_supervisor_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugin_instances
    ADD CONSTRAINT plugin_instances_supervisor_id_fkey FOREIGN KEY (supervisor_id) REFERENCES public.supervisors(id);


--
-- Name: plugins plugins_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.plugins
    ADD CONSTRAINT plugins_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: policies policies_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: policies policies_model_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_model_id_fkey FOREIGN KEY (model_id) REFERENCES public.models(id);


--
-- Name: profiles profiles_connection_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.profiles
    ADD CONSTRAINT profiles_connection_id_fkey FOREIGN KEY (connection_id) REFERENCES public.connections(id);


--
-- Name: profiles profiles_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.profiles
    ADD CONSTRAINT profiles_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: receivers receivers_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.receivers
    ADD CONSTRAINT receivers_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: requests requests_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: requests requests_operation_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_operation_id_fkey FOREIGN KEY (operation_id) REFERENCES public.operations(id) ON DELETE CASCADE;


--
-- Name: requests requests_run_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;


--
-- Name: revisions revisions_configuration_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_configuration_id_fkey FOREIGN KEY (configuration_id) REFERENCES public.configurations(id) ON DELETE CASCADE;


--
-- Name: rollout_nodes rollout_nodes_configuration_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rollout_nodes
    ADD CONSTRAINT rollout_nodes_configuration_id_fkey FOREIGN KEY (configuration_id) REFERENCES public.rollouts(configuration_id) ON DELETE CASCADE;


--
-- Name: rollouts rollouts_configuration_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rollouts
    ADD CONSTRAINT rollouts_configuration_id_fkey FOREIGN KEY (configuration_id) REFERENCES public.configurations(id) ON DELETE CASCADE;


--
-- Name: rule_faults rule_faults_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rule_faults
    ADD CONSTRAINT rule_faults_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: rule_faults rule_faults_rule_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rule_faults
    ADD CONSTRAINT rule_faults_rule_id_fkey FOREIGN KEY (rule_id) REFERENCES public.tag_rules(id) ON DELETE CASCADE;


--
-- Name: runs runs_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: secret_values secret_values_secret_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secret_values
    ADD CONSTRAINT secret_values_secret_id_fkey FOREIGN KEY (secret_id) REFERENCES public.secrets(id) ON DELETE CASCADE;


--
-- Name: secrets secrets_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: supervisors supervisors_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.supervisors
    ADD CONSTRAINT supervisors_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: supervisors supervisors_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.supervisors
    ADD CONSTRAINT supervisors_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE SET NULL;


--
-- Name: tag_rules tag_rules_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tag_rules
    ADD CONSTRAINT tag_rules_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: template_versions template_versions_template_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.template_versions
    ADD CONSTRAINT template_versions_template_id_fkey FOREIGN KEY (template_id) REFERENCES public.templates(id) ON DELETE CASCADE;


--
-- Name: templates templates_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.templates
    ADD CONSTRAINT templates_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id);


--
-- Name: tokens tokens_domain_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES public.domains(id) ON DELETE CASCADE;


--
-- Name: tokens tokens_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.nodes(id) ON DELETE CASCADE;


--
-- Name: tokens tokens_parent_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES public.tokens(id) ON DELETE CASCADE;


--
-- Name: tokens tokens_user_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;


--
-- Name: users users_home_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_home_id_fkey FOREIGN KEY (home_id) REFERENCES public.domains(id) ON DELETE SET NULL;


--
-- PostgreSQL database dump complete
--


