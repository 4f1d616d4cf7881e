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
    bound boolean DEFAULT false NOT NULL,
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
e9dc35f6-9934-4125-9dfd-3dc3be33be81	69e71310-ad08-475a-ac01-e316dc615dd8	cluster_create_f895e74c	CLUSTER_CREATE	f895e74c-d0c5-4dfc-a23b-53d9755d7640	pool	f895e74c-d0c5-4dfc-a23b-53d9755d7640	pool	\N	SUCCEEDED	0 of 0 members active	0	0	f	{"desired_capacity":0,"profile":"box"}	{}	"1 hour"	{}	admin	\N	\N	2026-12-31 20:06:28.461515+00	2026-12-31 20:06:28.461515+00	2026-12-31 20:06:28.461515+00	62d894a1-001c-4652-94e3-c3fefba0d999	cc972131-5c40-47ff-8dc7-edb4d6ac0759	2026-12-31 20:06:28.480883+00	\N
5ea18886-fd58-4c8d-bc3f-10ddd0724b9f	69e71310-ad08-475a-ac01-e316dc615dd8	cluster_create_5526cbd4	CLUSTER_CREATE	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	\N	SUCCEEDED	0 of 0 members active	0	0	f	{"desired_capacity":0,"profile":"host"}	{}	"1 hour"	{}	admin	\N	\N	2026-12-31 20:06:28.499888+00	2026-12-31 20:06:28.499888+00	2026-12-31 20:06:28.499888+00	3b7274aa-2acd-4fdc-8790-7a920bfad3be	87b6d666-0a41-40aa-8cb5-1bad217c5e77	2026-12-31 20:06:28.50823+00	\N
f01099dd-d4a4-4124-80e4-c25e20eda9e1	69e71310-ad08-475a-ac01-e316dc615dd8	cluster_add_nodes_5526cbd4	CLUSTER_ADD_NODES	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	\N	SUCCEEDED	1 of 1 members active	0	0	f	{"nodes":["web-1"]}	{"nodes_added":[{"id":"4940e7b8-2d63-4b52-a2a2-537b4bbe50a7","name":"web-1"}]}	"1 hour"	{}	admin	\N	\N	2026-12-31 20:06:28.518947+00	2026-12-31 20:06:28.518947+00	2026-12-31 20:06:28.518947+00	2089ea8b-60cb-4e7a-87e3-9efac35bffa6	d5e3fbc9-8db2-43a6-a27a-e46848fea135	2026-12-31 20:06:28.536381+00	\N
\.


--
-- Data for Name: active_model_log; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.active_model_log (active_model_id, seq, domain_id, "time", old_state, state, step_number, step, action, result, actor, since_last_ms, since_first_ms, id, xid) FROM stdin;
c64e3d92-bb4e-4840-a357-3ec1c0e6f715	1	69e71310-ad08-475a-ac01-e316dc615dd8	2026-12-31 20:06:27.740768+00	unbound	running	1	approve	bind	tagged frontend	drover	0	0	1	782
c64e3d92-bb4e-4840-a357-3ec1c0e6f715	2	69e71310-ad08-475a-ac01-e316dc615dd8	2026-12-31 20:06:27.759478+00	running	waiting	1	approve	start	attempt 1 of 1	drover	18	18	2	785
c64e3d92-bb4e-4840-a357-3ec1c0e6f715	3	69e71310-ad08-475a-ac01-e316dc615dd8	2026-12-31 20:06:27.852887+00	waiting	running	1	approve	approve	approved by admin	admin	93	112	3	792
c64e3d92-bb4e-4840-a357-3ec1c0e6f715	4	69e71310-ad08-475a-ac01-e316dc615dd8	2026-12-31 20:06:27.867376+00	running	running	2	apply first-boot	start	attempt 1 of 3	drover	14	126	4	797
c64e3d92-bb4e-4840-a357-3ec1c0e6f715	5	69e71310-ad08-475a-ac01-e316dc615dd8	2026-12-31 20:06:27.942063+00	running	complete	2	apply first-boot	succeed	Compliant	drover	74	201	5	802
b0097565-17f4-45f1-a355-869a53ac8ea8	1	69e71310-ad08-475a-ac01-e316dc615dd8	2026-12-31 20:06:28.768282+00	unbound	running	1	install debian	bind	tagged acme	drover	0	0	6	858
b0097565-17f4-45f1-a355-869a53ac8ea8	2	69e71310-ad08-475a-ac01-e316dc615dd8	2026-12-31 20:06:28.788186+00	running	running	1	install debian	start	attempt 1 of 1	drover	19	19	7	862
b0097565-17f4-45f1-a355-869a53ac8ea8	3	69e71310-ad08-475a-ac01-e316dc615dd8	2026-12-31 20:06:31.125508+00	running	failed	1	install debian	fail	attempt 1 of 1 failed: the disk has failed	drover	2337	2357	8	939
\.


--
-- Data for Name: active_models; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.active_models (id, domain_id, node_id, policy_id, policy, policy_spec, number, model, state, step_number, attempt, reason, began_at, deadline, awaited_id, awaited, due_at, lines, created_at, updated_at, passed) FROM stdin;
c64e3d92-bb4e-4840-a357-3ec1c0e6f715	69e71310-ad08-475a-ac01-e316dc615dd8	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	2361c4cc-12a4-425b-a288-b8c680b1f9c2	web	{"order":20,"tags":["frontend"],"match":"all","model":"web-server","enabled":true}	1	{"id": "0e4ab5fc-8c02-47a9-b2dd-8c1f268b03ff", "name": "web-server", "steps": [{"kind": "approve", "name": "approve", "note": "Is it ours?", "attempts": 1}, {"kind": "apply", "name": "apply first-boot", "timeout": "10 minutes", "attempts": 3, "configuration_id": "9b5e1d57-be77-4a66-999b-73f684ba7b07"}], "version": 1, "description": ""}	complete	2	1		\N	\N	\N		\N	5	2026-12-31 20:06:27.740768+00	2026-12-31 20:06:27.942063+00	0
b0097565-17f4-45f1-a355-869a53ac8ea8	69e71310-ad08-475a-ac01-e316dc615dd8	191a0046-7741-4bd5-875b-b39f73c1ce43	30d68f40-e901-4af4-923c-225f1038b598	metal	{"order":10,"tags":["acme"],"match":"all","model":"metal","enabled":true}	1	{"id": "cada183a-17ed-4585-9d80-59be989e2711", "name": "metal", "steps": [{"kind": "install", "name": "install debian", "install": {"image": "debian", "image_bytes": 512, "image_sha256": "b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6"}, "timeout": "1 hour", "attempts": 1, "image_ids": ["40893548-ad57-44f8-a1c8-91f408f0f47d"]}], "version": 1, "description": ""}	failed	1	1	attempt 1 of 1 failed: the disk has failed	\N	\N	\N		\N	3	2026-12-31 20:06:28.768282+00	2026-12-31 20:06:31.125508+00	0
\.


--
-- Data for Name: assignment_tallies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.assignment_tallies (configuration_id, status, revision, withheld, nodes, folded) FROM stdin;
044e45a8-1617-4f45-bb5c-a47f696aa542	Unknown	1	f	3	t
917b0a72-08d2-470f-b782-b2f390b9fff6	Compliant	2	f	1	t
774e506d-3330-4ff2-8e58-7f065eb9e6f0	Compliant	2	f	1	t
774e506d-3330-4ff2-8e58-7f065eb9e6f0	Unknown	2	f	3	t
9b5e1d57-be77-4a66-999b-73f684ba7b07	Compliant	1	f	1	t
917b0a72-08d2-470f-b782-b2f390b9fff6	Unknown	2	f	3	t
044e45a8-1617-4f45-bb5c-a47f696aa542	Compliant	1	f	1	t
\.


--
-- Data for Name: assignments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.assignments (node_id, configuration_id, revision, hash, serial, reason, status, message, held, outcome, report_id, checked_at, restless, clash, overdue_at) FROM stdin;
24d7c0d5-9d8e-41f4-ac63-1218d3147aac	044e45a8-1617-4f45-bb5c-a47f696aa542	1	2f0acaa6aaac6bd379496d20dd174a76a1415a082efb5aa28c2189b4306bd76c	3	all nodes are targets	Unknown				\N	\N	{}		\N
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	9b5e1d57-be77-4a66-999b-73f684ba7b07	1	ae787107a4f74c99b7970fa9cb18b98189c6728b662a1e736800902195c62945	7	step 2 of model web-server, by policy web	Compliant			b805701e27b5f2563d050e94	01a2cdb6-0555-75c9-8a9f-1eb2b0fdcd4c	2026-12-31 20:06:27.921603+00	{}		\N
24d7c0d5-9d8e-41f4-ac63-1218d3147aac	774e506d-3330-4ff2-8e58-7f065eb9e6f0	2	6dea4c08015ca584f979973e623102aeedbfc7e5fc0f15632495a947b0a1d9e9	2	all nodes are targets	Unknown				\N	\N	{}		\N
191a0046-7741-4bd5-875b-b39f73c1ce43	917b0a72-08d2-470f-b782-b2f390b9fff6	2	d620585336847a414bb49603bee196e5ae58fe32267af6015cedb76a825186ef	12	all nodes are targets	Unknown				\N	\N	{}		\N
191a0046-7741-4bd5-875b-b39f73c1ce43	774e506d-3330-4ff2-8e58-7f065eb9e6f0	2	6dea4c08015ca584f979973e623102aeedbfc7e5fc0f15632495a947b0a1d9e9	13	all nodes are targets	Unknown				\N	\N	{}		\N
191a0046-7741-4bd5-875b-b39f73c1ce43	044e45a8-1617-4f45-bb5c-a47f696aa542	1	2f0acaa6aaac6bd379496d20dd174a76a1415a082efb5aa28c2189b4306bd76c	14	all nodes are targets	Unknown				\N	\N	{}		\N
24d7c0d5-9d8e-41f4-ac63-1218d3147aac	917b0a72-08d2-470f-b782-b2f390b9fff6	2	d620585336847a414bb49603bee196e5ae58fe32267af6015cedb76a825186ef	11	all nodes are targets	Unknown				\N	\N	{}		\N
3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	917b0a72-08d2-470f-b782-b2f390b9fff6	2	d620585336847a414bb49603bee196e5ae58fe32267af6015cedb76a825186ef	15	all nodes are targets	Unknown				\N	\N	{}		\N
3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	774e506d-3330-4ff2-8e58-7f065eb9e6f0	2	6dea4c08015ca584f979973e623102aeedbfc7e5fc0f15632495a947b0a1d9e9	16	all nodes are targets	Unknown				\N	\N	{}		\N
3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	044e45a8-1617-4f45-bb5c-a47f696aa542	1	2f0acaa6aaac6bd379496d20dd174a76a1415a082efb5aa28c2189b4306bd76c	17	all nodes are targets	Unknown				\N	\N	{}		\N
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	774e506d-3330-4ff2-8e58-7f065eb9e6f0	2	6dea4c08015ca584f979973e623102aeedbfc7e5fc0f15632495a947b0a1d9e9	5	all nodes are targets	Compliant			5ac0b787cb3ca0db62dd4f62	01a2cdb6-05fc-78a6-a0a8-4028aae310a4	2026-12-31 20:06:37.340614+00	{}		2026-12-31 20:39:40.290614+00
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	044e45a8-1617-4f45-bb5c-a47f696aa542	1	2f0acaa6aaac6bd379496d20dd174a76a1415a082efb5aa28c2189b4306bd76c	6	all nodes are targets	Compliant			a0e18f1081c8eda724586817	01a2cdb6-04e1-7f40-89bf-00ccdde895c2	2026-12-31 20:06:37.343838+00	{}		2026-12-31 21:05:45.545838+00
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	917b0a72-08d2-470f-b782-b2f390b9fff6	2	d620585336847a414bb49603bee196e5ae58fe32267af6015cedb76a825186ef	10	all nodes are targets	Compliant			b500c43e0c5b711ac88f5e3e	01a2cdb6-071d-71fd-a65b-c9390d0e7d92	2026-12-31 20:06:37.344779+00	{}		2026-12-31 20:38:10.910779+00
\.


--
-- Data for Name: clusters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.clusters (id, domain_id, name, spec, wanted_id, profile_id, last_index, held, crowded_at, doomed, check_due_at, version, created_by, created_at, built_at, updated_at, restored) FROM stdin;
f895e74c-d0c5-4dfc-a23b-53d9755d7640	69e71310-ad08-475a-ac01-e316dc615dd8	pool	{"profile":"box","desired_capacity":0,"max_size":5,"rollout":"none","config":{"node.name.format":"pool-$I"}}	828a1e5b-d437-4663-8b02-34b1e1d820c3	828a1e5b-d437-4663-8b02-34b1e1d820c3	0		\N	f	2026-12-31 20:06:43.461515+00	1	admin	2026-12-31 20:06:28.460988+00	2026-12-31 20:06:28.461515+00	2026-12-31 20:06:28.460988+00	f
5526cbd4-fdf8-4caa-afe3-2727431bf97e	69e71310-ad08-475a-ac01-e316dc615dd8	front	{"profile":"host","desired_capacity":1}	69e71310-ad08-475a-ac01-e316dc615dd8	69e71310-ad08-475a-ac01-e316dc615dd8	1		\N	f	2026-12-31 20:06:43.518947+00	2	admin	2026-12-31 20:06:28.499336+00	2026-12-31 20:06:28.499888+00	2026-12-31 20:06:28.518678+00	f
\.


--
-- Data for Name: compliance_samples; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.compliance_samples (domain_id, "time", compliant, not_compliant, failed, unknown) FROM stdin;
8b94725d-c861-4107-a4e5-7e121ad90afa	2026-12-31 20:06:37.163806+00	0	0	0	1
69e71310-ad08-475a-ac01-e316dc615dd8	2026-12-31 20:06:37.165336+00	1	0	0	3
\.


--
-- Data for Name: configurations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.configurations (id, domain_id, name, spec, template_id, template_version, revision, stable, created_at, updated_at) FROM stdin;
9b5e1d57-be77-4a66-999b-73f684ba7b07	69e71310-ad08-475a-ac01-e316dc615dd8	first-boot	{"template":"first-boot","mode":"ApplyOnly","schedule":{"rate":"30 minutes"}}	519c4030-1348-428b-8602-38676c0cc58d	1	1	1	2026-12-31 20:06:27.410736+00	2026-12-31 20:06:27.300897+00
044e45a8-1617-4f45-bb5c-a47f696aa542	69e71310-ad08-475a-ac01-e316dc615dd8	stock	{"template":"stock","mode":"MonitorOnly","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	1d60b2c4-619b-45b0-b4ab-5e1cd713089e	1	1	1	2026-12-31 20:06:27.457752+00	2026-12-31 20:06:27.300897+00
774e506d-3330-4ff2-8e58-7f065eb9e6f0	69e71310-ad08-475a-ac01-e316dc615dd8	shop	{"template":"shop","mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	2658fea5-9992-4064-aa86-7221f584e0f7	1	2	2	2026-12-31 20:06:27.443088+00	2026-12-31 20:06:28.035893+00
917b0a72-08d2-470f-b782-b2f390b9fff6	69e71310-ad08-475a-ac01-e316dc615dd8	greeting	{"template":"banner","parameters":{"text":"welcome"},"mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":{"pause":"0 seconds"}}	087a91d1-683f-4d36-9989-073c8c1d15ae	1	2	2	2026-12-31 20:06:27.425001+00	2026-12-31 20:06:28.174546+00
\.


--
-- Data for Name: connections; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.connections (id, domain_id, name, spec, sealed, version, created_at, updated_at) FROM stdin;
59980610-ea8b-414d-a494-c3d6612f95be	69e71310-ad08-475a-ac01-e316dc615dd8	cloud	{"kind":"openstack","endpoint":"https://keystone.invalid/v3","secret":"(hidden)","user":"drover","project":"shop"}	\\x1421d68c29d8b9200fd4121c70232f5890c235bc3b0193fd78a44f9ef31876dbf24fa89b5f	1	2026-12-31 20:06:28.440986+00	2026-12-31 20:06:28.440986+00
\.


--
-- Data for Name: contents; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.contents (domain_id, hash, body) FROM stdin;
69e71310-ad08-475a-ac01-e316dc615dd8	0bc35e10f193e75d393e3644b6f1ab6e4158752b96ec97f3dc121e5063f5035f	\\x7b22466f726d617456657273696f6e223a224f4f532d323031392d30362d30312d5374617465222c22506172616d6574657273223a7b2274657874223a7b2254797065223a22537472696e67222c2244656661756c74223a2268656c6c6f227d7d2c22537461746573223a5b7b225265736f7572636554797065223a2246696c65222c2250726f70657274696573223a7b22436f6e74656e7473223a227b7b2074657874207d7d2066726f6d207b7b206e6f64652e6e616d65207d7d5c6e222c2244657374696e6174696f6e50617468223a222f6574632f62616e6e6572227d7d5d7d
69e71310-ad08-475a-ac01-e316dc615dd8	cb7ecad0bbee372a3df0c9beaa2021ecd58f5ffd97ea8226bfdee744dc60cb8c	\\x7b22466f726d617456657273696f6e223a224f4f532d323031392d30362d30312d5374617465222c22537461746573223a5b7b225265736f7572636554797065223a2246696c65222c2250726f70657274696573223a7b22436f6e74656e7473223a226f6e63655c6e222c2244657374696e6174696f6e50617468223a222f6574632f66697273742d626f6f74227d7d5d7d
69e71310-ad08-475a-ac01-e316dc615dd8	206514e807350cca9e94370801c652110832fda1ab7015967c0c7a0d3b768c5e	\\x7b22466f726d617456657273696f6e223a224f4f532d323031392d30362d30312d5374617465222c22537461746573223a5b7b225265736f7572636554797065223a2246696c65222c2250726f70657274696573223a7b22436f6e74656e7473223a2270617373776f72643d7b7b207365637265742e64622d70617373776f7264207d7d5c6e222c2244657374696e6174696f6e50617468223a222f6574632f73686f702f64622e636f6e66222c224d6f6465223a22363030227d7d5d7d
69e71310-ad08-475a-ac01-e316dc615dd8	bbfed67a9f9c89cd23bf167342bdbe40fa935a3db73ca4b690fe12fcba8fb145	\\x7b22466f726d617456657273696f6e223a224f4f532d323031392d30362d30312d5374617465222c22537461746573223a5b7b225265736f7572636554797065223a224143533a496e76656e746f7279222c2250726f70657274696573223a7b22506f6c696379223a5b226170706c69636174696f6e73225d7d7d5d7d
69e71310-ad08-475a-ac01-e316dc615dd8	160381baffc6f081c8b53c1135623ab2f0c64516bc969f7f74262d31acecdd6e	\\x7b226964223a2237373465353036642d333333302d346666322d386535382d376630363565623965366630222c226e616d65223a2273686f70222c227265766973696f6e223a312c2274656d706c617465223a2232303635313465383037333530636361396539343337303830316336353231313038333266646131616237303135393637633063376130643362373638633565222c226d6f6465223a224170706c79416e644175746f436f7272656374222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d2c2273656372657473223a7b2264622d70617373776f7264223a2230303437396461643361303462323563663930343532653261343266396536383134663433333436656430346337656634383234343061316162633862353636227d7d
69e71310-ad08-475a-ac01-e316dc615dd8	2f0acaa6aaac6bd379496d20dd174a76a1415a082efb5aa28c2189b4306bd76c	\\x7b226964223a2230343465343561382d313631372d346634352d626235632d613437663639366161353432222c226e616d65223a2273746f636b222c227265766973696f6e223a312c2274656d706c617465223a2262626665643637613966396338396364323362663136373334326264626534306661393335613364623733636134623639306665313266636261386662313435222c226d6f6465223a224d6f6e69746f724f6e6c79222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d7d
69e71310-ad08-475a-ac01-e316dc615dd8	ae787107a4f74c99b7970fa9cb18b98189c6728b662a1e736800902195c62945	\\x7b226964223a2239623565316435372d626537372d346136362d393939622d373366363834626137623037222c226e616d65223a2266697273742d626f6f74222c227265766973696f6e223a312c2274656d706c617465223a2263623765636164306262656533373261336466306339626561613230323165636435386635666664393765613832323662666465653734346463363063623863222c226d6f6465223a224170706c794f6e6c79222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d7d
69e71310-ad08-475a-ac01-e316dc615dd8	6dea4c08015ca584f979973e623102aeedbfc7e5fc0f15632495a947b0a1d9e9	\\x7b226964223a2237373465353036642d333333302d346666322d386535382d376630363565623965366630222c226e616d65223a2273686f70222c227265766973696f6e223a322c2274656d706c617465223a2232303635313465383037333530636361396539343337303830316336353231313038333266646131616237303135393637633063376130643362373638633565222c226d6f6465223a224170706c79416e644175746f436f7272656374222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d2c2273656372657473223a7b2264622d70617373776f7264223a2233323138646639626137616532653764666134386664383838613231306539316264333461663338346534326266643934373162336234356333633932613637227d7d
69e71310-ad08-475a-ac01-e316dc615dd8	d620585336847a414bb49603bee196e5ae58fe32267af6015cedb76a825186ef	\\x7b226964223a2239313762306137322d303864322d343730662d623738322d623266333930623966666636222c226e616d65223a226772656574696e67222c227265766973696f6e223a322c2274656d706c617465223a2230626333356531306631393365373564333933653336343462366631616236653431353837353262393665633937663364633132316535303633663530333566222c22706172616d6574657273223a7b2274657874223a2277656c636f6d65227d2c226d6f6465223a224170706c79416e644175746f436f7272656374222c227363686564756c65223a7b2272617465223a223330206d696e75746573227d7d
\.


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deliveries (id, seq, domain_id, receiver_id, kind, summary, alert, state, attempts, result, sending, due_at, queued_at, created_at, updated_at) FROM stdin;
c32df3be-bf59-46b4-b1ca-889e943bc592	1	69e71310-ad08-475a-ac01-e316dc615dd8	86c4e78d-5ea4-41fb-b870-9f963847164b	model_failed	Model failed: 1 node (metal-1)	{"id":"c32df3be-bf59-46b4-b1ca-889e943bc592","time":"2026-12-31T20:06:33Z","domain":"default","receiver":"pager","kind":"model_failed","status":"firing","summary":"Model failed: 1 node (metal-1)","url":"http://127.0.0.1:44729/active-models/b0097565-17f4-45f1-a355-869a53ac8ea8","total":1,"items":[{"key":"191a0046-7741-4bd5-875b-b39f73c1ce43","name":"metal-1","detail":"metal: attempt 1 of 1 failed: the disk has failed","since":"2026-12-31T20:06:31Z","url":"http://127.0.0.1:44729/active-models/b0097565-17f4-45f1-a355-869a53ac8ea8"}]}	delivered	1	answered 200 OK	f	\N	2026-12-31 20:06:33.090142+00	2026-12-31 20:06:33.106772+00	2026-12-31 20:06:33.117066+00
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
69e71310-ad08-475a-ac01-e316dc615dd8	default	2026-12-31 20:06:26.101816+00
8b94725d-c861-4107-a4e5-7e121ad90afa	lab	2026-12-31 20:06:28.977484+00
\.


--
-- Data for Name: events_20261228; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events_20261228 (id, "time", xid, domain_id, level, kind, actor, actor_kind, subject_id, subject_name, node_id, node_name, message, diff, via, address, credential) FROM stdin;
1	2026-12-31 20:06:26.892207+00	755	69e71310-ad08-475a-ac01-e316dc615dd8	info	token.created	drover	system	cff934bd-0fba-4c8f-a8f0-927a0096892f	admin	\N		Made API token admin, allowing system				
2	2026-12-31 20:06:27.006783+00	755	69e71310-ad08-475a-ac01-e316dc615dd8	info	token.created	drover	system	0814906e-6241-49bc-b0a9-6c7eadb5e688	join	\N		Made join token join				
3	2026-12-31 20:06:27.101762+00	761	69e71310-ad08-475a-ac01-e316dc615dd8	info	token.created	admin	token	1cb312a2-cc9e-4122-91af-e236e8423fc2	admin	\N		Made a sign-in link		api		admin
4	2026-12-31 20:06:27.220014+00	765	69e71310-ad08-475a-ac01-e316dc615dd8	info	image.added	admin	token	40893548-ad57-44f8-a1c8-91f408f0f47d	debian	\N		Added image debian, with the SHA-256 b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6		api	127.0.0.1	admin
5	2026-12-31 20:06:27.234001+00	767	69e71310-ad08-475a-ac01-e316dc615dd8	info	secret.created	admin	token	490c5ad1-7460-46e2-b53f-4fa4ad5e3504	db-password	\N		Created secret db-password, version 1		api	127.0.0.1	admin
6	2026-12-31 20:06:27.310416+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	tag.created	admin	token	13b0e2a8-2729-4a13-8a7b-45107e0730c7	acme	\N		Created tag acme	--- a/acme\n+++ b/acme\n@@ -0,0 +1 @@\n+rule: has(facts.vendor) && facts.vendor == "Acme"\n	cli	127.0.0.1	admin
7	2026-12-31 20:06:27.321512+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	tag.created	admin	token	8e0af0df-0628-43dd-84f0-67411cb19cc0	linux	\N		Created tag linux	--- a/linux\n+++ b/linux\n@@ -0,0 +1 @@\n+rule: facts.cpus > 0\n	cli	127.0.0.1	admin
8	2026-12-31 20:06:27.390285+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	machine.declared	admin	token	\N		24d7c0d5-9d8e-41f4-ac63-1218d3147aac	spare	Declared, with serial SN1	--- a/spare\n+++ b/spare\n@@ -0,0 +1 @@\n+serial: SN1\n	cli	127.0.0.1	admin
9	2026-12-31 20:06:27.397477+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	template.created	admin	token	087a91d1-683f-4d36-9989-073c8c1d15ae	banner	\N		Created template banner, version 1	--- a/banner\n+++ b/banner\n@@ -0,0 +1,11 @@\n+FormatVersion: OOS-2019-06-01-State\n+Parameters:\n+  text:\n+    Type: String\n+    Default: hello\n+States:\n+  - ResourceType: File\n+    Properties:\n+      Contents: |\n+        {{ text }} from {{ node.name }}\n+      DestinationPath: /etc/banner\n	cli	127.0.0.1	admin
10	2026-12-31 20:06:27.403406+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	template.created	admin	token	519c4030-1348-428b-8602-38676c0cc58d	first-boot	\N		Created template first-boot, version 1	--- a/first-boot\n+++ b/first-boot\n@@ -0,0 +1,7 @@\n+FormatVersion: OOS-2019-06-01-State\n+States:\n+  - ResourceType: File\n+    Properties:\n+      Contents: |\n+        once\n+      DestinationPath: /etc/first-boot\n	cli	127.0.0.1	admin
11	2026-12-31 20:06:27.405433+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	template.created	admin	token	2658fea5-9992-4064-aa86-7221f584e0f7	shop	\N		Created template shop, version 1	--- a/shop\n+++ b/shop\n@@ -0,0 +1,8 @@\n+FormatVersion: OOS-2019-06-01-State\n+States:\n+  - ResourceType: File\n+    Properties:\n+      Contents: |\n+        password={{ secret.db-password }}\n+      DestinationPath: /etc/shop/db.conf\n+      Mode: "600"\n	cli	127.0.0.1	admin
12	2026-12-31 20:06:27.407161+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	template.created	admin	token	1d60b2c4-619b-45b0-b4ab-5e1cd713089e	stock	\N		Created template stock, version 1	--- a/stock\n+++ b/stock\n@@ -0,0 +1,6 @@\n+FormatVersion: OOS-2019-06-01-State\n+States:\n+  - ResourceType: ACS:Inventory\n+    Properties:\n+      Policy:\n+        - applications\n	cli	127.0.0.1	admin
13	2026-12-31 20:06:27.412112+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.created	admin	token	9b5e1d57-be77-4a66-999b-73f684ba7b07	first-boot	\N		Created configuration first-boot, revision 1, with first-boot@1	--- a/first-boot\n+++ b/first-boot\n@@ -0,0 +1,4 @@\n+template: first-boot\n+mode: ApplyOnly\n+schedule:\n+  rate: 30 minutes\n	cli	127.0.0.1	admin
14	2026-12-31 20:06:27.425678+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.created	admin	token	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	\N		Created configuration greeting, revision 1, with banner@1	--- a/greeting\n+++ b/greeting\n@@ -0,0 +1,10 @@\n+template: banner\n+parameters:\n+  text: hello\n+mode: ApplyAndAutoCorrect\n+schedule:\n+  rate: 30 minutes\n+targets:\n+  all: true\n+rollout:\n+  pause: 0 seconds\n	cli	127.0.0.1	admin
15	2026-12-31 20:06:27.44372+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.created	admin	token	774e506d-3330-4ff2-8e58-7f065eb9e6f0	shop	\N		Created configuration shop, revision 1, with shop@1	--- a/shop\n+++ b/shop\n@@ -0,0 +1,7 @@\n+template: shop\n+mode: ApplyAndAutoCorrect\n+schedule:\n+  rate: 30 minutes\n+targets:\n+  all: true\n+rollout: none\n	cli	127.0.0.1	admin
16	2026-12-31 20:06:27.454455+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	admin	token	774e506d-3330-4ff2-8e58-7f065eb9e6f0	shop	24d7c0d5-9d8e-41f4-ac63-1218d3147aac	spare	Gets shop: all nodes are targets		cli	127.0.0.1	admin
17	2026-12-31 20:06:27.458455+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.created	admin	token	044e45a8-1617-4f45-bb5c-a47f696aa542	stock	\N		Created configuration stock, revision 1, with stock@1	--- a/stock\n+++ b/stock\n@@ -0,0 +1,7 @@\n+template: stock\n+mode: MonitorOnly\n+schedule:\n+  rate: 30 minutes\n+targets:\n+  all: true\n+rollout: none\n	cli	127.0.0.1	admin
18	2026-12-31 20:06:27.467841+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	admin	token	044e45a8-1617-4f45-bb5c-a47f696aa542	stock	24d7c0d5-9d8e-41f4-ac63-1218d3147aac	spare	Gets stock: all nodes are targets		cli	127.0.0.1	admin
19	2026-12-31 20:06:27.470715+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	model.created	admin	token	cada183a-17ed-4585-9d80-59be989e2711	metal	\N		Created model metal	--- a/metal\n+++ b/metal\n@@ -0,0 +1,4 @@\n+steps:\n+  - install:\n+      image: debian\n+    attempts: 1\n	cli	127.0.0.1	admin
20	2026-12-31 20:06:27.472564+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	model.created	admin	token	0e4ab5fc-8c02-47a9-b2dd-8c1f268b03ff	web-server	\N		Created model web-server	--- a/web-server\n+++ b/web-server\n@@ -0,0 +1,3 @@\n+steps:\n+  - approve: Is it ours?\n+  - apply: first-boot\n	cli	127.0.0.1	admin
21	2026-12-31 20:06:27.479654+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	policy.created	admin	token	30d68f40-e901-4af4-923c-225f1038b598	metal	\N		Created policy metal	--- a/metal\n+++ b/metal\n@@ -0,0 +1,6 @@\n+order: 10\n+tags:\n+  - acme\n+match: all\n+model: metal\n+enabled: true\n	cli	127.0.0.1	admin
22	2026-12-31 20:06:27.485344+00	769	69e71310-ad08-475a-ac01-e316dc615dd8	info	policy.created	admin	token	2361c4cc-12a4-425b-a288-b8c680b1f9c2	web	\N		Created policy web	--- a/web\n+++ b/web\n@@ -0,0 +1,6 @@\n+order: 20\n+tags:\n+  - frontend\n+match: all\n+model: web-server\n+enabled: true\n	cli	127.0.0.1	admin
23	2026-12-31 20:06:27.673583+00	779	69e71310-ad08-475a-ac01-e316dc615dd8	info	node.joined	web-1	node	\N		4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Joined with token join, tagged frontend				
24	2026-12-31 20:06:27.713522+00	782	69e71310-ad08-475a-ac01-e316dc615dd8	info	node.tagged	drover	system	\N		4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Tagged linux, by rule				
25	2026-12-31 20:06:27.736911+00	782	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	774e506d-3330-4ff2-8e58-7f065eb9e6f0	shop	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Gets shop: all nodes are targets				
26	2026-12-31 20:06:27.736987+00	782	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	044e45a8-1617-4f45-bb5c-a47f696aa542	stock	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Gets stock: all nodes are targets				
27	2026-12-31 20:06:27.740768+00	782	69e71310-ad08-475a-ac01-e316dc615dd8	info	active_model.bind	drover	system	c64e3d92-bb4e-4840-a357-3ec1c0e6f715	web #1	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Bound as web #1, to model web-server: tagged frontend				
28	2026-12-31 20:06:27.759478+00	785	69e71310-ad08-475a-ac01-e316dc615dd8	info	active_model.waiting	drover	system	c64e3d92-bb4e-4840-a357-3ec1c0e6f715	web #1	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	web-server waits for approval at step 1 of 2				
29	2026-12-31 20:06:27.774657+00	787	69e71310-ad08-475a-ac01-e316dc615dd8	info	node.online	web-1	node	\N		4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Online				
30	2026-12-31 20:06:27.818552+00	789	69e71310-ad08-475a-ac01-e316dc615dd8	info	report.applied	web-1	node	01a2cdb6-04e1-7f18-8cd7-b0351e31feb1	shop	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	shop: changed /etc/shop/db.conf				
31	2026-12-31 20:06:27.818848+00	789	69e71310-ad08-475a-ac01-e316dc615dd8	info	report.compliant	web-1	node	01a2cdb6-04e1-7f40-89bf-00ccdde895c2	stock	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	stock: nothing to change				
32	2026-12-31 20:06:27.852887+00	792	69e71310-ad08-475a-ac01-e316dc615dd8	info	active_model.approve	admin	token	c64e3d92-bb4e-4840-a357-3ec1c0e6f715	web #1	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	web-server, step 1 of 2, approve: approved by admin		api	127.0.0.1	admin
33	2026-12-31 20:06:27.886286+00	797	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	9b5e1d57-be77-4a66-999b-73f684ba7b07	first-boot	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Gets first-boot: step 2 of model web-server, by policy web				
34	2026-12-31 20:06:27.867376+00	797	69e71310-ad08-475a-ac01-e316dc615dd8	info	active_model.start	drover	system	c64e3d92-bb4e-4840-a357-3ec1c0e6f715	web #1	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	web-server, step 2 of 2, apply first-boot: attempt 1 of 3				
36	2026-12-31 20:06:27.942063+00	802	69e71310-ad08-475a-ac01-e316dc615dd8	info	active_model.complete	drover	system	c64e3d92-bb4e-4840-a357-3ec1c0e6f715	web #1	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	web-server, step 2 of 2, apply first-boot: Compliant; the model is complete				
37	2026-12-31 20:06:28.040438+00	804	69e71310-ad08-475a-ac01-e316dc615dd8	info	secret.updated	admin	token	490c5ad1-7460-46e2-b53f-4fa4ad5e3504	db-password	\N		Updated secret db-password, version 2		cli	127.0.0.1	admin
38	2026-12-31 20:06:28.053274+00	804	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.updated	admin	token	774e506d-3330-4ff2-8e58-7f065eb9e6f0	shop	\N		Updated configuration shop, revision 2, with shop@1		cli	127.0.0.1	admin
41	2026-12-31 20:06:28.24394+00	812	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Gets greeting: all nodes are targets				
42	2026-12-31 20:06:28.245216+00	812	69e71310-ad08-475a-ac01-e316dc615dd8	info	rollout.batch	drover	system	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	\N		greeting, revision 2: batch 1, of canaries, goes to 1 node				
60	2026-12-31 20:06:28.561134+00	844	69e71310-ad08-475a-ac01-e316dc615dd8	info	supervisor.published	admin	token	2734a2b2-a034-4ac5-a0b5-7fb93b229fdb	yard	\N		Supervisor yard asks to be registered		api	127.0.0.1	admin
72	2026-12-31 20:06:28.805752+00	862	69e71310-ad08-475a-ac01-e316dc615dd8	info	node.edited	drover	system	\N		191a0046-7741-4bd5-875b-b39f73c1ce43	metal-1	Renamed from machine-52-54-00-00-00-01	--- a/node\n+++ b/node\n@@ -1 +1 @@\n-name: machine-52-54-00-00-00-01\n+name: metal-1\n			
73	2026-12-31 20:06:28.788186+00	862	69e71310-ad08-475a-ac01-e316dc615dd8	info	active_model.start	drover	system	b0097565-17f4-45f1-a355-869a53ac8ea8	metal #1	191a0046-7741-4bd5-875b-b39f73c1ce43	machine-52-54-00-00-00-01	metal, step 1 of 1, install debian: attempt 1 of 1				
74	2026-12-31 20:06:28.897987+00	873	69e71310-ad08-475a-ac01-e316dc615dd8	warning	install.began	drover	system	\N		191a0046-7741-4bd5-875b-b39f73c1ce43	metal-1	Writing the image debian to disk D1; all its disks are blank				
75	2026-12-31 20:06:28.929245+00	877	69e71310-ad08-475a-ac01-e316dc615dd8	info	machine.discovered	drover	system	\N		3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	machine-sn2	Discovered, with serial SN2; UUID 8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f7; MAC 52:54:00:00:00:02; it is blank				
76	2026-12-31 20:06:28.955082+00	880	69e71310-ad08-475a-ac01-e316dc615dd8	warning	tag.failed	drover	system	8e0af0df-0628-43dd-84f0-67411cb19cc0	linux	3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	machine-sn2	Not tagged linux, because its rule fails: there is no fact "cpus"				
78	2026-12-31 20:06:28.970194+00	880	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	machine-sn2	Gets greeting: all nodes are targets				
79	2026-12-31 20:06:28.970286+00	880	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	774e506d-3330-4ff2-8e58-7f065eb9e6f0	shop	3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	machine-sn2	Gets shop: all nodes are targets				
80	2026-12-31 20:06:28.970295+00	880	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	044e45a8-1617-4f45-bb5c-a47f696aa542	stock	3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	machine-sn2	Gets stock: all nodes are targets				
35	2026-12-31 20:06:27.928699+00	799	69e71310-ad08-475a-ac01-e316dc615dd8	info	report.applied	web-1	node	01a2cdb6-0555-75c9-8a9f-1eb2b0fdcd4c	first-boot	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	first-boot: changed /etc/first-boot	new file\n--- /dev/null\n+++ /etc/first-boot\n@@ -0,0 +1 @@\n+once\n			
39	2026-12-31 20:06:28.096526+00	806	69e71310-ad08-475a-ac01-e316dc615dd8	info	report.applied	web-1	node	01a2cdb6-05fc-78a6-a0a8-4028aae310a4	shop	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	shop: changed /etc/shop/db.conf				
40	2026-12-31 20:06:28.19502+00	809	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.updated	admin	token	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	\N		Updated configuration greeting, revision 2, with banner@1	--- a/greeting\n+++ b/greeting\n@@ -1,6 +1,6 @@\n template: banner\n parameters:\n-  text: hello\n+  text: welcome\n mode: ApplyAndAutoCorrect\n schedule:\n   rate: 30 minutes\n	cli	127.0.0.1	admin
43	2026-12-31 20:06:28.262917+00	814	69e71310-ad08-475a-ac01-e316dc615dd8	info	report.applied	web-1	node	01a2cdb6-06a1-79ed-b803-93ba774a09c1	greeting	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	greeting: changed /etc/banner	new file\n--- /dev/null\n+++ /etc/banner\n@@ -0,0 +1 @@\n+welcome from web-1\n			
44	2026-12-31 20:06:28.301911+00	822	69e71310-ad08-475a-ac01-e316dc615dd8	info	rollout.complete	drover	system	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	\N		greeting, revision 2: the roll-out is complete				
45	2026-12-31 20:06:28.320198+00	822	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	24d7c0d5-9d8e-41f4-ac63-1218d3147aac	spare	Gets greeting: all nodes are targets				
46	2026-12-31 20:06:28.383086+00	825	69e71310-ad08-475a-ac01-e316dc615dd8	info	report.repaired	web-1	node	01a2cdb6-071d-71fd-a65b-c9390d0e7d92	greeting	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	greeting: repaired drift in /etc/banner	--- /etc/banner\n+++ /etc/banner\n@@ -1 +1 @@\n-drift\n+welcome from web-1\n			
47	2026-12-31 20:06:28.391154+00	827	69e71310-ad08-475a-ac01-e316dc615dd8	info	run.started	admin	token	36094b6a-0196-470a-9e8a-f2232059e223	greeting	\N		Asked for a run of greeting on 1 node		api	127.0.0.1	admin
48	2026-12-31 20:06:28.444594+00	832	69e71310-ad08-475a-ac01-e316dc615dd8	info	connection.created	admin	token	59980610-ea8b-414d-a494-c3d6612f95be	cloud	\N		Created connection cloud	--- a/cloud\n+++ b/cloud\n@@ -0,0 +1,5 @@\n+kind: openstack\n+endpoint: https://keystone.invalid/v3\n+secret: (hidden)\n+user: drover\n+project: shop\n	api	127.0.0.1	admin
49	2026-12-31 20:06:28.454906+00	834	69e71310-ad08-475a-ac01-e316dc615dd8	info	profile.created	admin	token	828a1e5b-d437-4663-8b02-34b1e1d820c3	box	\N		Created profile box	--- a/box\n+++ b/box\n@@ -0,0 +1 @@\n+type: drover.sandbox-1.0\n	api	127.0.0.1	admin
50	2026-12-31 20:06:28.467208+00	836	69e71310-ad08-475a-ac01-e316dc615dd8	info	cluster.created	admin	token	f895e74c-d0c5-4dfc-a23b-53d9755d7640	pool	\N		Created cluster pool	--- a/pool\n+++ b/pool\n@@ -0,0 +1,6 @@\n+profile: box\n+desired_capacity: 0\n+max_size: 5\n+rollout: none\n+config:\n+  node.name.format: pool-$I\n	api	127.0.0.1	admin
51	2026-12-31 20:06:28.467462+00	836	69e71310-ad08-475a-ac01-e316dc615dd8	info	action.started	admin	token	f895e74c-d0c5-4dfc-a23b-53d9755d7640	pool	\N		Cluster pool: create started		api	127.0.0.1	admin
52	2026-12-31 20:06:28.481706+00	836	69e71310-ad08-475a-ac01-e316dc615dd8	info	action.succeeded	admin	token	f895e74c-d0c5-4dfc-a23b-53d9755d7640	pool	\N		Cluster pool: create succeeded: 0 of 0 members active		api	127.0.0.1	admin
53	2026-12-31 20:06:28.502907+00	838	69e71310-ad08-475a-ac01-e316dc615dd8	info	cluster.created	admin	token	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	\N		Created cluster front	--- a/front\n+++ b/front\n@@ -0,0 +1,2 @@\n+profile: host\n+desired_capacity: 0\n	api	127.0.0.1	admin
54	2026-12-31 20:06:28.503151+00	838	69e71310-ad08-475a-ac01-e316dc615dd8	info	action.started	admin	token	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	\N		Cluster front: create started		api	127.0.0.1	admin
55	2026-12-31 20:06:28.509071+00	838	69e71310-ad08-475a-ac01-e316dc615dd8	info	action.succeeded	admin	token	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	\N		Cluster front: create succeeded: 0 of 0 members active		api	127.0.0.1	admin
56	2026-12-31 20:06:28.531084+00	840	69e71310-ad08-475a-ac01-e316dc615dd8	info	cluster.joined	admin	token	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Joined cluster front, with index 1		api	127.0.0.1	admin
57	2026-12-31 20:06:28.532624+00	840	69e71310-ad08-475a-ac01-e316dc615dd8	info	cluster.updated	admin	token	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	\N		Updated cluster front	--- a/front\n+++ b/front\n@@ -1,2 +1,2 @@\n profile: host\n-desired_capacity: 0\n+desired_capacity: 1\n	api	127.0.0.1	admin
58	2026-12-31 20:06:28.532836+00	840	69e71310-ad08-475a-ac01-e316dc615dd8	info	action.started	admin	token	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	\N		Cluster front: add members started		api	127.0.0.1	admin
59	2026-12-31 20:06:28.537089+00	840	69e71310-ad08-475a-ac01-e316dc615dd8	info	action.succeeded	admin	token	5526cbd4-fdf8-4caa-afe3-2727431bf97e	front	\N		Cluster front: add members succeeded: 1 of 1 members active		api	127.0.0.1	admin
61	2026-12-31 20:06:28.638557+00	847	69e71310-ad08-475a-ac01-e316dc615dd8	info	supervisor.registered	admin	token	2734a2b2-a034-4ac5-a0b5-7fb93b229fdb	yard	\N		Registered supervisor yard		api	127.0.0.1	admin
62	2026-12-31 20:06:28.659774+00	849	69e71310-ad08-475a-ac01-e316dc615dd8	info	plugin.created	admin	token	a2081b45-d4f1-4dce-a0d2-3a72c955c2d6	tool	\N		Created plugin tool	--- a/tool\n+++ b/tool\n@@ -0,0 +1,10 @@\n+version: "1"\n+rollout:\n+  pause: 0 seconds\n+limits:\n+  memory: 64MiB\n+versions:\n+  - version: "1"\n+    image: a\n+  - version: "2"\n+    image: b\n	api	127.0.0.1	admin
63	2026-12-31 20:06:28.668522+00	849	69e71310-ad08-475a-ac01-e316dc615dd8	info	plugin.placed	admin	token	a2081b45-d4f1-4dce-a0d2-3a72c955c2d6	tool	\N		Placed tool 1 on yard		api	127.0.0.1	admin
64	2026-12-31 20:06:28.677471+00	851	69e71310-ad08-475a-ac01-e316dc615dd8	info	plugin.active	admin	token	a2081b45-d4f1-4dce-a0d2-3a72c955c2d6	tool	\N		tool 1 on yard is ACTIVE at grpc://127.0.0.1:1		api	127.0.0.1	admin
65	2026-12-31 20:06:28.729428+00	855	69e71310-ad08-475a-ac01-e316dc615dd8	info	machine.discovered	drover	system	\N		191a0046-7741-4bd5-875b-b39f73c1ce43	machine-52-54-00-00-00-01	Discovered, with MAC 52:54:00:00:00:01; it is blank				
66	2026-12-31 20:06:28.752206+00	858	69e71310-ad08-475a-ac01-e316dc615dd8	warning	tag.failed	drover	system	8e0af0df-0628-43dd-84f0-67411cb19cc0	linux	191a0046-7741-4bd5-875b-b39f73c1ce43	machine-52-54-00-00-00-01	Not tagged linux, because its rule fails: there is no fact "cpus"				
67	2026-12-31 20:06:28.752267+00	858	69e71310-ad08-475a-ac01-e316dc615dd8	info	node.tagged	drover	system	\N		191a0046-7741-4bd5-875b-b39f73c1ce43	machine-52-54-00-00-00-01	Tagged acme, by rule				
68	2026-12-31 20:06:28.761863+00	858	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	191a0046-7741-4bd5-875b-b39f73c1ce43	machine-52-54-00-00-00-01	Gets greeting: all nodes are targets				
69	2026-12-31 20:06:28.761924+00	858	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	774e506d-3330-4ff2-8e58-7f065eb9e6f0	shop	191a0046-7741-4bd5-875b-b39f73c1ce43	machine-52-54-00-00-00-01	Gets shop: all nodes are targets				
70	2026-12-31 20:06:28.761933+00	858	69e71310-ad08-475a-ac01-e316dc615dd8	info	configuration.assigned	drover	system	044e45a8-1617-4f45-bb5c-a47f696aa542	stock	191a0046-7741-4bd5-875b-b39f73c1ce43	machine-52-54-00-00-00-01	Gets stock: all nodes are targets				
71	2026-12-31 20:06:28.768282+00	858	69e71310-ad08-475a-ac01-e316dc615dd8	info	active_model.bind	drover	system	b0097565-17f4-45f1-a355-869a53ac8ea8	metal #1	191a0046-7741-4bd5-875b-b39f73c1ce43	machine-52-54-00-00-00-01	Bound as metal #1, to model metal: tagged acme				
82	2026-12-31 20:06:29.005682+00	888	8b94725d-c861-4107-a4e5-7e121ad90afa	info	token.created	admin	token	5b3c8265-38a8-4128-aed2-41cf59c9101c	bench	\N		Made join token bench		api	127.0.0.1	admin
83	2026-12-31 20:06:29.100168+00	890	8b94725d-c861-4107-a4e5-7e121ad90afa	info	node.joined	bench-1	node	\N		69237e37-2c2a-42e3-b0c8-e84f76cf1eac	bench-1	Joined with token bench				
84	2026-12-31 20:06:29.145454+00	898	8b94725d-c861-4107-a4e5-7e121ad90afa	info	node.online	bench-1	node	\N		69237e37-2c2a-42e3-b0c8-e84f76cf1eac	bench-1	Online				
85	2026-12-31 20:06:29.192317+00	900	8b94725d-c861-4107-a4e5-7e121ad90afa	info	operation.started	admin	token	381c7c8d-563d-4a35-bd17-0ca90d42d46e	Run echo hello	\N		Operation 381c7c8d (Run echo hello): started on 1 node	echo hello	api	127.0.0.1	admin
86	2026-12-31 20:06:29.226135+00	903	8b94725d-c861-4107-a4e5-7e121ad90afa	info	operation.batch	drover	system	381c7c8d-563d-4a35-bd17-0ca90d42d46e	Run echo hello	\N		Operation 381c7c8d (Run echo hello): batch 1, of canaries, goes to 1 node				
77	2026-12-31 20:06:28.955022+00	881	69e71310-ad08-475a-ac01-e316dc615dd8	warning	machine.conflict	drover	system	\N		3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	machine-sn2	A machine (UUID 8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f7; MAC 52:54:00:00:00:03) has the same UUID, but other MACs. It boots from its disk until a person says whether it is this node				
81	2026-12-31 20:06:28.986085+00	883	69e71310-ad08-475a-ac01-e316dc615dd8	info	domain.created	admin	token	8b94725d-c861-4107-a4e5-7e121ad90afa	lab	\N		Made domain lab		api	127.0.0.1	admin
104	2026-12-31 20:06:37.204123+00	967	69e71310-ad08-475a-ac01-e316dc615dd8	warning	node.paused	admin	token	\N		4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Paused /opt for 2 hours: an audit		api	127.0.0.1	admin
105	2026-12-31 20:06:37.313709+00	969	69e71310-ad08-475a-ac01-e316dc615dd8	info	node.online	web-1	node	\N		4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Online				
87	2026-12-31 20:06:29.230012+00	903	8b94725d-c861-4107-a4e5-7e121ad90afa	info	operation.node_started	drover	system	381c7c8d-563d-4a35-bd17-0ca90d42d46e	Run echo hello	69237e37-2c2a-42e3-b0c8-e84f76cf1eac	bench-1	Operation 381c7c8d (Run echo hello): its turn has come, as admin asked				
88	2026-12-31 20:06:29.362883+00	909	8b94725d-c861-4107-a4e5-7e121ad90afa	info	operation.node_succeeded	drover	system	381c7c8d-563d-4a35-bd17-0ca90d42d46e	Run echo hello	69237e37-2c2a-42e3-b0c8-e84f76cf1eac	bench-1	Operation 381c7c8d (Run echo hello): succeeded				
89	2026-12-31 20:06:29.367114+00	909	8b94725d-c861-4107-a4e5-7e121ad90afa	info	operation.complete	drover	system	381c7c8d-563d-4a35-bd17-0ca90d42d46e	Run echo hello	\N		Operation 381c7c8d (Run echo hello): complete: 1 succeeded				
90	2026-12-31 20:06:29.380106+00	911	8b94725d-c861-4107-a4e5-7e121ad90afa	warning	node.offline	drover	system	\N		69237e37-2c2a-42e3-b0c8-e84f76cf1eac	bench-1	Offline				
91	2026-12-31 20:06:29.392324+00	913	69e71310-ad08-475a-ac01-e316dc615dd8	info	role.granted	admin	token	20d5dd4b-d34c-4808-9e4f-2bc9c8347555	platform	\N		Gave the group platform the role author	--- a/platform\n+++ b/platform\n@@ -0,0 +1 @@\n+role: author\n	api	127.0.0.1	admin
92	2026-12-31 20:06:29.410804+00	915	69e71310-ad08-475a-ac01-e316dc615dd8	info	user.invited	admin	token	19511658-3b3f-41d3-8fa8-173be1571b98	invited	\N		Invited user invited		api	127.0.0.1	admin
93	2026-12-31 20:06:29.412475+00	915	69e71310-ad08-475a-ac01-e316dc615dd8	info	role.granted	admin	token	19511658-3b3f-41d3-8fa8-173be1571b98	invited	\N		Gave invited the role viewer	--- a/invited\n+++ b/invited\n@@ -0,0 +1 @@\n+role: viewer\n	api	127.0.0.1	admin
94	2026-12-31 20:06:29.425896+00	917	69e71310-ad08-475a-ac01-e316dc615dd8	info	user.invited	admin	token	ddc76600-2acb-43bd-9a37-7f7dd7622431	on-call	\N		Invited user on-call		api	127.0.0.1	admin
95	2026-12-31 20:06:29.427287+00	917	69e71310-ad08-475a-ac01-e316dc615dd8	info	role.granted	admin	token	ddc76600-2acb-43bd-9a37-7f7dd7622431	on-call	\N		Gave on-call the role operator	--- a/on-call\n+++ b/on-call\n@@ -0,0 +1 @@\n+role: operator\n	api	127.0.0.1	admin
96	2026-12-31 20:06:29.499664+00	919	69e71310-ad08-475a-ac01-e316dc615dd8	info	user.password_set	on-call	user	ddc76600-2acb-43bd-9a37-7f7dd7622431	on-call	\N		Set their password by a link		console	127.0.0.1	
97	2026-12-31 20:06:29.506422+00	919	69e71310-ad08-475a-ac01-e316dc615dd8	info	session.started	on-call	user	ddc76600-2acb-43bd-9a37-7f7dd7622431	on-call	\N		Signed in with a new password		console	127.0.0.1	
98	2026-12-31 20:06:29.519982+00	922	69e71310-ad08-475a-ac01-e316dc615dd8	info	token.created	on-call	user	61473964-7c03-4b2f-a2b1-72d269f78c79	on-call-laptop	\N		Made API token on-call-laptop, allowing logs, operate		console	127.0.0.1	
99	2026-12-31 20:06:29.695585+00	930	69e71310-ad08-475a-ac01-e316dc615dd8	info	user.password_set	on-call	user	ddc76600-2acb-43bd-9a37-7f7dd7622431	on-call	\N		Changed their password		api	127.0.0.1	on-call-laptop
100	2026-12-31 20:06:29.703658+00	932	69e71310-ad08-475a-ac01-e316dc615dd8	info	receiver.created	admin	token	86c4e78d-5ea4-41fb-b870-9f963847164b	pager	\N		Created receiver pager	--- a/pager\n+++ b/pager\n@@ -0,0 +1,10 @@\n+type: webhook\n+kinds:\n+  - node_offline\n+  - drift\n+  - model_failed\n+  - rollout_halted\n+  - plugin_crashing\n+wait: 1 second\n+url: (hidden)\n+secret: (hidden)\n	api	127.0.0.1	admin
101	2026-12-31 20:06:29.709697+00	933	69e71310-ad08-475a-ac01-e316dc615dd8	warning	node.offline	drover	system	\N		4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Offline				
102	2026-12-31 20:06:31.125508+00	939	69e71310-ad08-475a-ac01-e316dc615dd8	error	active_model.failed	drover	system	b0097565-17f4-45f1-a355-869a53ac8ea8	metal #1	191a0046-7741-4bd5-875b-b39f73c1ce43	metal-1	metal, step 1 of 1, install debian: attempt 1 of 1 failed: the disk has failed				
103	2026-12-31 20:06:33.144519+00	954	69e71310-ad08-475a-ac01-e316dc615dd8	info	receiver.updated	admin	token	86c4e78d-5ea4-41fb-b870-9f963847164b	pager	\N		Updated receiver pager	--- a/pager\n+++ b/pager\n@@ -1,10 +1,11 @@\n type: webhook\n+disabled: true\n kinds:\n   - node_offline\n   - drift\n   - model_failed\n   - rollout_halted\n   - plugin_crashing\n-wait: 1 second\n+wait: 30 seconds\n url: (hidden)\n secret: (hidden)\n	api	127.0.0.1	admin
106	2026-12-31 20:06:37.378402+00	976	69e71310-ad08-475a-ac01-e316dc615dd8	warning	node.offline	drover	system	\N		4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	Offline				
107	2026-12-31 20:06:38.419511+00	980	69e71310-ad08-475a-ac01-e316dc615dd8	info	drover.backed_up	drover	system	\N		\N		Backed Drover up, in 288 KiB				
108	2026-12-31 20:06:38.419989+00	980	8b94725d-c861-4107-a4e5-7e121ad90afa	info	drover.backed_up	drover	system	\N		\N		Backed Drover up, in 288 KiB				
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
1	0	t	2026-12-31 20:06:26.094292
2	1	t	2026-12-31 20:06:26.101816
3	2	t	2026-12-31 20:06:26.123163
4	3	t	2026-12-31 20:06:26.142837
5	4	t	2026-12-31 20:06:26.175187
6	5	t	2026-12-31 20:06:26.213019
7	6	t	2026-12-31 20:06:26.226416
8	7	t	2026-12-31 20:06:26.246954
9	8	t	2026-12-31 20:06:26.254271
10	9	t	2026-12-31 20:06:26.305306
11	10	t	2026-12-31 20:06:26.333609
12	11	t	2026-12-31 20:06:26.337996
13	12	t	2026-12-31 20:06:26.353467
14	13	t	2026-12-31 20:06:26.371627
15	15	t	2026-12-31 20:06:26.393034
16	16	t	2026-12-31 20:06:26.411623
17	17	t	2026-12-31 20:06:26.436139
18	18	t	2026-12-31 20:06:26.493019
19	19	t	2026-12-31 20:06:26.513001
\.


--
-- Data for Name: granted_roles; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.granted_roles (user_id, domain_id, role) FROM stdin;
19511658-3b3f-41d3-8fa8-173be1571b98	69e71310-ad08-475a-ac01-e316dc615dd8	viewer
ddc76600-2acb-43bd-9a37-7f7dd7622431	69e71310-ad08-475a-ac01-e316dc615dd8	operator
\.


--
-- Data for Name: group_roles; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.group_roles (id, domain_id, name, role, created_at) FROM stdin;
20d5dd4b-d34c-4808-9e4f-2bc9c8347555	69e71310-ad08-475a-ac01-e316dc615dd8	platform	author	2026-12-31 20:06:29.388997+00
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
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	9b5e1d57-be77-4a66-999b-73f684ba7b07	step 2 of model web-server, by policy web	t	{frontend}	f
\.


--
-- Data for Name: identity_conflicts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.identity_conflicts (id, domain_id, uuid, serial, macs, candidates, created_at) FROM stdin;
6e5f0f16-a724-52e2-a255-aa1b1affc876	69e71310-ad08-475a-ac01-e316dc615dd8	8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f7		{52:54:00:00:00:03}	[{"id":"3e2d492a-ea79-4a10-8aa7-d4edcd04d73a","name":"machine-sn2","why":"the same UUID, but other MACs"}]	2026-12-31 20:06:28.936997+00
\.


--
-- Data for Name: images; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.images (id, domain_id, name, kind, state, reason, sha256, bytes, total_bytes, heard_at, url, created_by, created_at) FROM stdin;
40893548-ad57-44f8-a1c8-91f408f0f47d	69e71310-ad08-475a-ac01-e316dc615dd8	debian	disk	ready		b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6	512	512	2026-12-31 20:06:27.210436+00		admin	2026-12-31 20:06:27.210436+00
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
t	1	2026-12-31 20:06:26.886651+00	\\x3082019130820137a00302010202145000075aae8ac62a87d39d3c287dc81e57337528300a06082a8648ce3d0403023024312230200603550403131944726f76657220617574686f726974792051524b445448504f3020170d3235313233313230303632365a180f32303536313233313230303632365a3024312230200603550403131944726f76657220617574686f726974792051524b445448504f3059301306072a8648ce3d020106082a8648ce3d03010703420004d9b1c4dc2be830916065227b4ef922fd2682f053cb66234f6a66dce7d2f693445194886a31e0c04b2f7d55b99a24a71a2c3ba02a8c4d34720e7e913c30262252a3453043300e0603551d0f0101ff04040302020430120603551d130101ff040830060101ff020100301d0603551d0e04160414a6104eae645383bdb74063c92e3beed95c30b778300a06082a8648ce3d040302034800304502204c10a27233c2e024956e3f40dda62ee3523f4ee20f0badbbbef116f3aa153b32022100cb574dd9b1729bcb27456c603e2d7ce1efb7403b214e7f5274eb6ca892219901	\\x847e97bc0b3f33dde61af7e53133a3efbab7ffec2df613bd669eee1ab59fcc669944ef806f706cb05100e3709ee5db9d52d2b8a7a605faa2d52a609ac5a239a596916931a7ef1036028cd48b83f5cf214096c7573839f7ca0ca9688b477ba328ab9dbd2f02f84797945b15d36b15317789dd4cf9e512a6badd49ae14031e614f6ba20e8979b1cd70948b8851366dcaa247cfa3f884	\N			\N	\\xc218cd90301b4714b7edb58881c4f1e9ded33f16e4b74bc3a0207db56cdcb2fd	439386971f438a85	\N	\N	\N		{}
\.


--
-- Data for Name: installs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.installs (id, node_id, active_model_id, step_number, kind, plan, hostname, state, state_at, reason, ticket, disks, owned_until, named, invited, credential, served, tried_disk, done, total, lines) FROM stdin;
5b5b2d3d-5968-4f95-8b83-d918a3f38580	191a0046-7741-4bd5-875b-b39f73c1ce43	b0097565-17f4-45f1-a355-869a53ac8ea8	1	image	{"image":"debian","image_sha256":"b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6","image_bytes":512}	metal-1	failed	2026-12-31 20:06:28.903475+00	the disk has failed	\N	{D1}	2027-01-01 20:06:28.895552+00	{}	t	\N	f	f	0	0	0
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
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	applications	cb936ca2e569e7f14d032d850d917d2586188683a4a157ab09be2db257bf825d		1	2026-12-31 20:06:27.827556+00
\.


--
-- Data for Name: inventory_items; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.inventory_items (id, domain_id, kind, name, version, manager, details) FROM stdin;
8f921a3d-be1b-870a-ba35-905f90b6416a	69e71310-ad08-475a-ac01-e316dc615dd8	applications	openssl	3.0.11-1	dpkg	{"architecture": "amd64"}
\.


--
-- Data for Name: last_backup; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.last_backup (only_row, made_at, host, file, bytes) FROM stdin;
t	2026-12-31 20:06:38.067813+00	example	/var/tmp/TestMakeBaseline3772532882/001/drover.backup	294542
\.


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.machines (node_id, domain_id, uuid, serial, macs, declared, disks, stage, boot_mac, registered, seen_at, boot_mode, command, hostname, installed_at, installed_on, locked, granted, pinned, granted_by, granted_until, power_wanted, power, version) FROM stdin;
24d7c0d5-9d8e-41f4-ac63-1218d3147aac	69e71310-ad08-475a-ac01-e316dc615dd8		SN1	{}	{"serial":"SN1"}	\N	unseen		f	\N				\N	{}	f	{}	\N		\N	{}		1
191a0046-7741-4bd5-875b-b39f73c1ce43	69e71310-ad08-475a-ac01-e316dc615dd8			{52:54:00:00:00:01}	\N	[{"id":"D1","name":"sda","model":"","bytes":8000000000,"rotational":false,"signature":"an install that has not finished","fault":""}]	discovery		f	2026-12-31 20:06:28.845479+00			metal-1	\N	{}	f	{}	[{"id":"D1","name":"sda","model":"","bytes":8000000000,"rotational":false,"signature":"","fault":""}]		\N	{}		0
3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	69e71310-ad08-475a-ac01-e316dc615dd8	8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f7	SN2	{52:54:00:00:00:02}	\N	[{"id":"D1","name":"sda","model":"","bytes":8000000000,"rotational":false,"signature":"","fault":""}]	discovery		t	2026-12-31 20:06:28.921704+00				\N	{}	f	{}	\N		\N	{}		0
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
2361c4cc-12a4-425b-a288-b8c680b1f9c2	complete	69e71310-ad08-475a-ac01-e316dc615dd8	1	t
30d68f40-e901-4af4-923c-225f1038b598	failed	69e71310-ad08-475a-ac01-e316dc615dd8	1	t
\.


--
-- Data for Name: models; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.models (id, domain_id, name, spec, steps, version, created_at, updated_at) FROM stdin;
cada183a-17ed-4585-9d80-59be989e2711	69e71310-ad08-475a-ac01-e316dc615dd8	metal	{"steps":[{"install":{"image":"debian"},"attempts":1}]}	[{"kind": "install", "name": "install debian", "install": {"image": "debian", "image_bytes": 512, "image_sha256": "b140168e270a194660d4ecb93bbd23892cfa96a2ccd38cfb9959fd0f0da91db6"}, "timeout": "1 hour", "attempts": 1, "image_ids": ["40893548-ad57-44f8-a1c8-91f408f0f47d"]}]	1	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
0e4ab5fc-8c02-47a9-b2dd-8c1f268b03ff	69e71310-ad08-475a-ac01-e316dc615dd8	web-server	{"steps":[{"approve":"Is it ours?"},{"apply":"first-boot"}]}	[{"kind": "approve", "name": "approve", "note": "Is it ours?", "attempts": 1}, {"kind": "apply", "name": "apply first-boot", "timeout": "10 minutes", "attempts": 3, "configuration_id": "9b5e1d57-be77-4a66-999b-73f684ba7b07"}]	1	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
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
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	1a3d88d8ed1fcb1d721ac748b2ea8d8789d32ef9ef6955e4744098ff8e3bf356	{"ip": "", "os": "debian", "arch": "amd64", "cpus": 2, "fqdn": "example", "nics": [], "disks": [], "kernel": "7.3.0-fc-v793", "serial": "", "vendor": "", "boot_id": "4c2c0b91-585e-430d-bef1-b87c6652c19c", "product": "", "virtual": "docker", "hostname": "example", "os_family": "debian", "os_version": "12.11", "smbios_uuid": "", "memory_bytes": 25273536512, "agent_version": "0.1.0", "reboot_required": false}
191a0046-7741-4bd5-875b-b39f73c1ce43	44015a8644fb73fa0d8ce246071c386cd447089667fa20ff5dd038d4d7529307	{"vendor": "Acme"}
3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	5b4500de7224c3c7cac00b9b70af55842a1cc21b9c6115ef5f1db72396ae5c80	{"vendor": "Other"}
69237e37-2c2a-42e3-b0c8-e84f76cf1eac	1a3d88d8ed1fcb1d721ac748b2ea8d8789d32ef9ef6955e4744098ff8e3bf356	{"ip": "", "os": "debian", "arch": "amd64", "cpus": 2, "fqdn": "example", "nics": [], "disks": [], "kernel": "7.3.0-fc-v793", "serial": "", "vendor": "", "boot_id": "4c2c0b91-585e-430d-bef1-b87c6652c19c", "product": "", "virtual": "docker", "hostname": "example", "os_family": "debian", "os_version": "12.11", "smbios_uuid": "", "memory_bytes": 25273536512, "agent_version": "0.1.0", "reboot_required": false}
\.


--
-- Data for Name: node_items; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_items (node_id, item_id) FROM stdin;
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	8f921a3d-be1b-870a-ba35-905f90b6416a
\.


--
-- Data for Name: node_notices; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_notices (xid, node_ids, created_at) FROM stdin;
769	{24d7c0d5-9d8e-41f4-ac63-1218d3147aac}	2026-12-31 20:06:27.300897+00
769	{24d7c0d5-9d8e-41f4-ac63-1218d3147aac}	2026-12-31 20:06:27.300897+00
769	{24d7c0d5-9d8e-41f4-ac63-1218d3147aac}	2026-12-31 20:06:27.300897+00
769	{24d7c0d5-9d8e-41f4-ac63-1218d3147aac}	2026-12-31 20:06:27.300897+00
782	{4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:27.681495+00
782	{4940e7b8-2d63-4b52-a2a2-537b4bbe50a7,4940e7b8-2d63-4b52-a2a2-537b4bbe50a7,4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:27.681495+00
797	{4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:27.864726+00
797	{4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:27.864726+00
804	{24d7c0d5-9d8e-41f4-ac63-1218d3147aac,4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:28.035893+00
812	{4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:28.225541+00
817	{4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:28.266076+00
822	{24d7c0d5-9d8e-41f4-ac63-1218d3147aac}	2026-12-31 20:06:28.282187+00
827	{4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:28.385294+00
840	{4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:28.518678+00
855	{191a0046-7741-4bd5-875b-b39f73c1ce43}	2026-12-31 20:06:28.695332+00
858	{191a0046-7741-4bd5-875b-b39f73c1ce43}	2026-12-31 20:06:28.741217+00
858	{191a0046-7741-4bd5-875b-b39f73c1ce43,191a0046-7741-4bd5-875b-b39f73c1ce43,191a0046-7741-4bd5-875b-b39f73c1ce43}	2026-12-31 20:06:28.741217+00
862	{191a0046-7741-4bd5-875b-b39f73c1ce43}	2026-12-31 20:06:28.783322+00
877	{3e2d492a-ea79-4a10-8aa7-d4edcd04d73a}	2026-12-31 20:06:28.907473+00
880	{3e2d492a-ea79-4a10-8aa7-d4edcd04d73a,3e2d492a-ea79-4a10-8aa7-d4edcd04d73a,3e2d492a-ea79-4a10-8aa7-d4edcd04d73a}	2026-12-31 20:06:28.934166+00
903	{69237e37-2c2a-42e3-b0c8-e84f76cf1eac}	2026-12-31 20:06:29.201203+00
967	{4940e7b8-2d63-4b52-a2a2-537b4bbe50a7}	2026-12-31 20:06:37.194901+00
\.


--
-- Data for Name: node_states; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_states (node_id, domain_id, session, server_id, presence_at, observe, compliance, report_stream, report_seq, targets_due_at, abilities, tags, enrolled, overdue, restless, unheard, authorities, instance, contested) FROM stdin;
24d7c0d5-9d8e-41f4-ac63-1218d3147aac	69e71310-ad08-475a-ac01-e316dc615dd8	0	\N	\N	f	Unknown	\N	0	\N	\N	{}	f	f	f	t	\N	\N	f
191a0046-7741-4bd5-875b-b39f73c1ce43	69e71310-ad08-475a-ac01-e316dc615dd8	0	\N	\N	f	Unknown	\N	0	\N	\N	{acme}	f	f	f	t	\N	\N	f
3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	69e71310-ad08-475a-ac01-e316dc615dd8	0	\N	\N	f	Unknown	\N	0	\N	\N	{}	f	f	f	t	\N	\N	f
69237e37-2c2a-42e3-b0c8-e84f76cf1eac	8b94725d-c861-4107-a4e5-7e121ad90afa	1	\N	2026-12-31 20:06:29.3761+00	f	Unknown	377b928d-cb2f-4e42-a0e4-030cff703946	0	\N	{"platform": "linux-amd64", "refusals": {"reboot": "", "command": "", "upgrade": ""}}	{}	t	f	f	f	{a837039722cfbc80c6c46cbe3ac3e077fe7d9731e93bdb1e7bb51067d0a0368f}	751abbb0-bd59-4f27-bc11-851a854ce616	f
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	69e71310-ad08-475a-ac01-e316dc615dd8	2	\N	2026-12-31 20:06:37.369365+00	f	Compliant	d1fe20b3-fce2-4b5d-a096-a3bf76ba4dbb	10	\N	{"platform": "linux-amd64", "refusals": {"reboot": "an agent with --root does not reboot its machine", "command": "a program cannot be confined to --root", "upgrade": "a program cannot be confined to --root"}}	{frontend,linux}	t	f	f	f	{a837039722cfbc80c6c46cbe3ac3e077fe7d9731e93bdb1e7bb51067d0a0368f}	926e3d2a-fdd4-4c60-8c23-a6de2c139889	f
\.


--
-- Data for Name: node_tags; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_tags (node_id, tag, source, given_by, created_at) FROM stdin;
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	frontend	agent		2026-12-31 20:06:27.648087+00
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	linux	rule	linux	2026-12-31 20:06:27.681495+00
191a0046-7741-4bd5-875b-b39f73c1ce43	acme	rule	acme	2026-12-31 20:06:28.741217+00
\.


--
-- Data for Name: node_tallies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node_tallies (domain_id, tag, compliance, server_id, enrolled, overdue, restless, nodes, folded) FROM stdin;
69e71310-ad08-475a-ac01-e316dc615dd8	acme	Unknown	\N	f	f	f	1	t
69e71310-ad08-475a-ac01-e316dc615dd8		Unknown	\N	f	f	f	2	t
69e71310-ad08-475a-ac01-e316dc615dd8	linux	Compliant	\N	t	f	f	1	t
8b94725d-c861-4107-a4e5-7e121ad90afa	*	Unknown	\N	t	f	f	1	t
69e71310-ad08-475a-ac01-e316dc615dd8	*	Unknown	\N	f	f	f	3	t
69e71310-ad08-475a-ac01-e316dc615dd8	frontend	Compliant	\N	t	f	f	1	t
8b94725d-c861-4107-a4e5-7e121ad90afa		Unknown	\N	t	f	f	1	t
69e71310-ad08-475a-ac01-e316dc615dd8	*	Compliant	\N	t	f	f	1	t
69e71310-ad08-475a-ac01-e316dc615dd8	linux	Compliant	\N	t	f	f	-1	f
69e71310-ad08-475a-ac01-e316dc615dd8	frontend	Compliant	db0bccf3-663a-43df-868a-78611a0343eb	t	f	f	1	f
69e71310-ad08-475a-ac01-e316dc615dd8	*	Compliant	\N	t	f	f	-1	f
69e71310-ad08-475a-ac01-e316dc615dd8	*	Compliant	db0bccf3-663a-43df-868a-78611a0343eb	t	f	f	1	f
69e71310-ad08-475a-ac01-e316dc615dd8	frontend	Compliant	\N	t	f	f	-1	f
69e71310-ad08-475a-ac01-e316dc615dd8	linux	Compliant	db0bccf3-663a-43df-868a-78611a0343eb	t	f	f	1	f
69e71310-ad08-475a-ac01-e316dc615dd8	linux	Compliant	\N	t	f	f	1	f
69e71310-ad08-475a-ac01-e316dc615dd8	frontend	Compliant	db0bccf3-663a-43df-868a-78611a0343eb	t	f	f	-1	f
69e71310-ad08-475a-ac01-e316dc615dd8	*	Compliant	\N	t	f	f	1	f
69e71310-ad08-475a-ac01-e316dc615dd8	*	Compliant	db0bccf3-663a-43df-868a-78611a0343eb	t	f	f	-1	f
69e71310-ad08-475a-ac01-e316dc615dd8	frontend	Compliant	\N	t	f	f	1	f
69e71310-ad08-475a-ac01-e316dc615dd8	linux	Compliant	db0bccf3-663a-43df-868a-78611a0343eb	t	f	f	-1	f
\.


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.nodes (id, domain_id, name, status, status_reason, cluster_id, index, role, physical_id, metadata, credential_hash, tags, address, os, version, created_at, updated_at, profile_id, build_key, building, built_at, status_at, adopted_id, tainted, recovery, cluster_vouched) FROM stdin;
24d7c0d5-9d8e-41f4-ac63-1218d3147aac	69e71310-ad08-475a-ac01-e316dc615dd8	spare	ACTIVE	Declared	\N	-1		24d7c0d5-9d8e-41f4-ac63-1218d3147aac	{}	\N	{}			1	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00	69e71310-ad08-475a-ac01-e316dc615dd8		f	\N	2026-12-31 20:06:27.300897+00	\N	f		f
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	69e71310-ad08-475a-ac01-e316dc615dd8	web-1	ACTIVE	Joined by itself	5526cbd4-fdf8-4caa-afe3-2727431bf97e	1		4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	{}	\\x4d7420c2a23344e8b18a54b78bc89d205dca99ed0b8c567aa60becc1d0670d53	{frontend,linux}		debian 12.11	1	2026-12-31 20:06:27.648087+00	2026-12-31 20:06:28.518678+00	69e71310-ad08-475a-ac01-e316dc615dd8		f	2026-12-31 20:06:27.648087+00	2026-12-31 20:06:27.648087+00	\N	f		t
191a0046-7741-4bd5-875b-b39f73c1ce43	69e71310-ad08-475a-ac01-e316dc615dd8	metal-1	ACTIVE	Discovered	\N	-1		191a0046-7741-4bd5-875b-b39f73c1ce43	{}	\N	{acme}			2	2026-12-31 20:06:28.695332+00	2026-12-31 20:06:28.783322+00	69e71310-ad08-475a-ac01-e316dc615dd8		f	\N	2026-12-31 20:06:28.695332+00	\N	f		f
3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	69e71310-ad08-475a-ac01-e316dc615dd8	machine-sn2	ACTIVE	Discovered	\N	-1		3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	{}	\N	{}			1	2026-12-31 20:06:28.907473+00	2026-12-31 20:06:28.907473+00	69e71310-ad08-475a-ac01-e316dc615dd8		f	\N	2026-12-31 20:06:28.907473+00	\N	f		f
69237e37-2c2a-42e3-b0c8-e84f76cf1eac	8b94725d-c861-4107-a4e5-7e121ad90afa	bench-1	ACTIVE	Joined by itself	\N	-1		69237e37-2c2a-42e3-b0c8-e84f76cf1eac	{}	\\x2855ecb227ea7fed36f6486ae96a4d07123cb5e13422637f998a6f8edb1f930e	{}		debian 12.11	1	2026-12-31 20:06:29.063966+00	2026-12-31 20:06:29.063966+00	8b94725d-c861-4107-a4e5-7e121ad90afa		f	2026-12-31 20:06:29.063966+00	2026-12-31 20:06:29.063966+00	\N	f		f
\.


--
-- Data for Name: operation_nodes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.operation_nodes (operation_id, node_id, node_name, grouped_by, state, batch, message, started_at, well_at, ended_at, boot_id, drifted, ending, said, exit_status, output, digest) FROM stdin;
381c7c8d-563d-4a35-bd17-0ca90d42d46e	69237e37-2c2a-42e3-b0c8-e84f76cf1eac	bench-1		succeeded	1		2026-12-31 20:06:29.201678+00	\N	2026-12-31 20:06:29.355031+00		{}	succeeded		0	hello\n	5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03
\.


--
-- Data for Name: operations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.operations (id, domain_id, kind, name, spec, chore, image_id, platform, state, reason, author, batch, created_at, ended_at) FROM stdin;
381c7c8d-563d-4a35-bd17-0ca90d42d46e	8b94725d-c861-4107-a4e5-7e121ad90afa	command	Run echo hello	{"kind":"command","targets":{},"command":"echo hello","timeout":"10 minutes","rollout":{"pause":"0 seconds"}}	{"id":"381c7c8d-563d-4a35-bd17-0ca90d42d46e","timeout_ms":600000,"script":"echo hello"}	\N		complete		admin	1	2026-12-31 20:06:29.173852+00	2026-12-31 20:06:29.355374+00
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
19511658-3b3f-41d3-8fa8-173be1571b98	\\x3d500c0ef18f25db72701ac5181a4fe085b9420b8da6e5ccb3a629bce6abf797	\N	\N	cff934bd-0fba-4c8f-a8f0-927a0096892f	2027-01-03 20:06:29.408128+00
\.


--
-- Data for Name: pauses; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.pauses (node_id, id, domain_id, path, reason, author, origin, delivered, created_at, ends_at, over) FROM stdin;
4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	54603391-f5a5-4938-bdbb-cbb82915ff43	69e71310-ad08-475a-ac01-e316dc615dd8	/opt	an audit	admin	server	t	2026-12-31 20:06:37.194901+00	2026-12-31 22:06:37.194901+00	f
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
5cf18960-1204-4308-8c00-c61eb6232514	69e71310-ad08-475a-ac01-e316dc615dd8	a2081b45-d4f1-4dce-a0d2-3a72c955c2d6	2734a2b2-a034-4ac5-a0b5-7fb93b229fdb	{"version":"1","image":"a","port":50051,"protocol":"grpc","limits":{"memory":"64MiB"},"health":{"check":"grpc","path":"/","interval":"5 seconds","timeout":"2 seconds","failures":3,"start":"1 minute"}}	2d01138b7e98196c66b7467d086fb9aad70769ee6fd5dbf5c97d900505cdae12	standing	\N	1	1	0	0	\N	ACTIVE	2026-12-31 20:06:28.675097+00		f	{grpc://127.0.0.1:1}	1	2026-12-31 20:06:28.675097+00	t	0	\N		2026-12-31 20:06:28.657178+00	2026-12-31 20:06:28.657178+00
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
a2081b45-d4f1-4dce-a0d2-3a72c955c2d6	69e71310-ad08-475a-ac01-e316dc615dd8	tool	{"version":"1","rollout":{"pause":"0 seconds"},"limits":{"memory":"64MiB"},"versions":[{"version":"1","image":"a"},{"version":"2","image":"b"}]}	{}	0	{"version":"1","image":"a","port":50051,"protocol":"grpc","limits":{"memory":"64MiB"},"health":{"check":"grpc","path":"/","interval":"5 seconds","timeout":"2 seconds","failures":3,"start":"1 minute"}}	2d01138b7e98196c66b7467d086fb9aad70769ee6fd5dbf5c97d900505cdae12	complete			1	\N	1	2026-12-31 20:06:28.651658+00	2026-12-31 20:06:28.651658+00
\.


--
-- Data for Name: policies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.policies (id, domain_id, name, spec, model_id, version, counter, due_at, turned_away, created_at, updated_at) FROM stdin;
2361c4cc-12a4-425b-a288-b8c680b1f9c2	69e71310-ad08-475a-ac01-e316dc615dd8	web	{"order":20,"tags":["frontend"],"match":"all","model":"web-server","enabled":true}	0e4ab5fc-8c02-47a9-b2dd-8c1f268b03ff	1	1	\N	f	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
30d68f40-e901-4af4-923c-225f1038b598	69e71310-ad08-475a-ac01-e316dc615dd8	metal	{"order":10,"tags":["acme"],"match":"all","model":"metal","enabled":true}	cada183a-17ed-4585-9d80-59be989e2711	1	1	\N	f	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
\.


--
-- Data for Name: profiles; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.profiles (id, domain_id, name, spec, sealed, type, connection_id, version, created_by, created_at, updated_at) FROM stdin;
69e71310-ad08-475a-ac01-e316dc615dd8	69e71310-ad08-475a-ac01-e316dc615dd8	host	{"description": "A machine that joined by itself", "type": "drover.host-1.0"}	\N	drover.host-1.0	\N	1	drover	2026-12-31 20:06:26.254271+00	2026-12-31 20:06:26.254271+00
828a1e5b-d437-4663-8b02-34b1e1d820c3	69e71310-ad08-475a-ac01-e316dc615dd8	box	{"type":"drover.sandbox-1.0"}	\\xc2eb7c2a29a35d63f78bedfdf564b453ec50ec5e04230047eca0022e61d7	drover.sandbox-1.0	\N	1	admin	2026-12-31 20:06:28.449941+00	2026-12-31 20:06:28.449941+00
8b94725d-c861-4107-a4e5-7e121ad90afa	8b94725d-c861-4107-a4e5-7e121ad90afa	host	{"description": "A machine that joined by itself", "type": "drover.host-1.0"}	\N	drover.host-1.0	\N	1	drover	2026-12-31 20:06:28.977484+00	2026-12-31 20:06:28.977484+00
\.


--
-- Data for Name: receivers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.receivers (id, domain_id, name, spec, sealed, target, kinds, tags, due_at, version, created_at, updated_at) FROM stdin;
86c4e78d-5ea4-41fb-b870-9f963847164b	69e71310-ad08-475a-ac01-e316dc615dd8	pager	{"type":"webhook","disabled":true,"kinds":["node_offline","drift","model_failed","rollout_halted","plugin_crashing"],"wait":"30 seconds","url":"(hidden)","secret":"(hidden)"}	\\x5474717d05f839ac55029a7361444a1cf81ede45000b01f22ce3af2298f3f9d66281fb14e4f5e51748d199698cdae41f56716b4e92bfb9d544e606b63239a6ff4df0a212dbf26d9d498513a81cf70533e6ed144050bcacf9976222fa30	127.0.0.1:46623	{}	{}	\N	2	2026-12-31 20:06:29.701349+00	2026-12-31 20:06:33.142476+00
\.


--
-- Data for Name: reports_20261228; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reports_20261228 (id, received_at, "time", domain_id, node_id, node_name, configuration_id, configuration, revision, mode, status, message, duration_ms, resources, held, restless, clash) FROM stdin;
01a2cdb6-04e1-7f18-8cd7-b0351e31feb1	2026-12-31 20:06:27.800091+00	2026-12-31 20:06:27.798383+00	69e71310-ad08-475a-ac01-e316dc615dd8	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	774e506d-3330-4ff2-8e58-7f065eb9e6f0	shop	1	Apply	Compliant	changed /etc/shop/db.conf	4	[{"name":"/etc/shop/db.conf","result":"repaired","diff":"","message":"created, details withheld as sensitive"}]		{}	
01a2cdb6-04e1-7f40-89bf-00ccdde895c2	2026-12-31 20:06:27.800091+00	2026-12-31 20:06:27.80299+00	69e71310-ad08-475a-ac01-e316dc615dd8	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	044e45a8-1617-4f45-bb5c-a47f696aa542	stock	1	Monitor	Compliant	nothing to change	0	[{"name":"inventory","result":"unchanged","diff":"","message":"applications: 1"}]		{}	
01a2cdb6-0555-75c9-8a9f-1eb2b0fdcd4c	2026-12-31 20:06:27.918132+00	2026-12-31 20:06:27.921603+00	69e71310-ad08-475a-ac01-e316dc615dd8	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	9b5e1d57-be77-4a66-999b-73f684ba7b07	first-boot	1	Apply	Compliant	changed /etc/first-boot	0	[{"name":"/etc/first-boot","result":"repaired","diff":"new file\\n--- /dev/null\\n+++ /etc/first-boot\\n@@ -0,0 +1 @@\\n+once\\n","message":"created"}]		{}	
01a2cdb6-05fc-78a6-a0a8-4028aae310a4	2026-12-31 20:06:28.091261+00	2026-12-31 20:06:28.090738+00	69e71310-ad08-475a-ac01-e316dc615dd8	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	774e506d-3330-4ff2-8e58-7f065eb9e6f0	shop	2	Apply	Compliant	changed /etc/shop/db.conf	0	[{"name":"/etc/shop/db.conf","result":"repaired","diff":"","message":"contents, details withheld as sensitive; kept as /srv/web-1/agent/state/kept/20261231T200628.089966Z+etc+shop+db.conf"}]		{}	
01a2cdb6-06a1-79ed-b803-93ba774a09c1	2026-12-31 20:06:28.255782+00	2026-12-31 20:06:28.25595+00	69e71310-ad08-475a-ac01-e316dc615dd8	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	2	Apply	Compliant	changed /etc/banner	0	[{"name":"/etc/banner","result":"repaired","diff":"new file\\n--- /dev/null\\n+++ /etc/banner\\n@@ -0,0 +1 @@\\n+welcome from web-1\\n","message":"created"}]		{}	
01a2cdb6-071d-71fd-a65b-c9390d0e7d92	2026-12-31 20:06:28.377314+00	2026-12-31 20:06:28.379248+00	69e71310-ad08-475a-ac01-e316dc615dd8	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	2	Apply	Compliant	repaired drift in /etc/banner	0	[{"name":"/etc/banner","result":"repaired","diff":"--- /etc/banner\\n+++ /etc/banner\\n@@ -1 +1 @@\\n-drift\\n+welcome from web-1\\n","message":"contents; kept as /srv/web-1/agent/state/kept/20261231T200628.375914Z+etc+banner"}]		{}	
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
118c5ec2-54a3-4cb5-8b8e-cb2fbe6ebb73	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	\N	check	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	f	{}	2026-12-31 20:06:28.266076+00	2026-12-31 20:26:28.267577+00	{"id":"118c5ec2-54a3-4cb5-8b8e-cb2fbe6ebb73","revision":2,"status":"Compliant","message":"nothing to change","resources":[]}	3307feee0353292e317f9ee8a5220f9fab9519fd05db9a2d4467196798b05ecb		2026-12-31 20:06:28.277735+00	\N
9090a573-f1af-436f-a949-1e9df4d81a7d	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	36094b6a-0196-470a-9e8a-f2232059e223	run	917b0a72-08d2-470f-b782-b2f390b9fff6	greeting	f	{}	2026-12-31 20:06:28.385294+00	2026-12-31 20:26:28.389371+00	{"id":"9090a573-f1af-436f-a949-1e9df4d81a7d","revision":2,"status":"Compliant","message":"nothing to change","resources":[]}	3307feee0353292e317f9ee8a5220f9fab9519fd05db9a2d4467196798b05ecb		2026-12-31 20:06:28.402982+00	\N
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
9b5e1d57-be77-4a66-999b-73f684ba7b07	1	{"template":"first-boot","mode":"ApplyOnly","schedule":{"rate":"30 minutes"}}	519c4030-1348-428b-8602-38676c0cc58d	first-boot	1	cb7ecad0bbee372a3df0c9beaa2021ecd58f5ffd97ea8226bfdee744dc60cb8c	{}	{}	admin	2026-12-31 20:06:27.300897+00
917b0a72-08d2-470f-b782-b2f390b9fff6	1	{"template":"banner","parameters":{"text":"hello"},"mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":{"pause":"0 seconds"}}	087a91d1-683f-4d36-9989-073c8c1d15ae	banner	1	0bc35e10f193e75d393e3644b6f1ab6e4158752b96ec97f3dc121e5063f5035f	{}	{}	admin	2026-12-31 20:06:27.300897+00
774e506d-3330-4ff2-8e58-7f065eb9e6f0	1	{"template":"shop","mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	2658fea5-9992-4064-aa86-7221f584e0f7	shop	1	206514e807350cca9e94370801c652110832fda1ab7015967c0c7a0d3b768c5e	{"db-password": "00479dad3a04b25cf90452e2a42f9e6814f43346ed04c7ef482440a1abc8b566"}	{}	admin	2026-12-31 20:06:27.300897+00
044e45a8-1617-4f45-bb5c-a47f696aa542	1	{"template":"stock","mode":"MonitorOnly","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	1d60b2c4-619b-45b0-b4ab-5e1cd713089e	stock	1	bbfed67a9f9c89cd23bf167342bdbe40fa935a3db73ca4b690fe12fcba8fb145	{}	{}	admin	2026-12-31 20:06:27.300897+00
774e506d-3330-4ff2-8e58-7f065eb9e6f0	2	{"template":"shop","mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":"none"}	2658fea5-9992-4064-aa86-7221f584e0f7	shop	1	206514e807350cca9e94370801c652110832fda1ab7015967c0c7a0d3b768c5e	{"db-password": "3218df9ba7ae2e7dfa48fd888a210e91bd34af384e42bfd9471b3b45c3c92a67"}	{}	admin	2026-12-31 20:06:28.035893+00
917b0a72-08d2-470f-b782-b2f390b9fff6	2	{"template":"banner","parameters":{"text":"welcome"},"mode":"ApplyAndAutoCorrect","schedule":{"rate":"30 minutes"},"targets":{"all":true},"rollout":{"pause":"0 seconds"}}	087a91d1-683f-4d36-9989-073c8c1d15ae	banner	1	0bc35e10f193e75d393e3644b6f1ab6e4158752b96ec97f3dc121e5063f5035f	{}	{}	admin	2026-12-31 20:06:28.174546+00
\.


--
-- Data for Name: river_job; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) FROM stdin;
1	completed	1	1	2026-12-31 20:06:27.149028+00	2026-12-31 20:06:27.14086+00	2026-12-31 20:06:27.18655+00	2026-12-31 20:06:27.14086+00	1	{"task": "tidy", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
3	completed	1	1	2026-12-31 20:06:27.491318+00	2026-12-31 20:06:27.438133+00	2026-12-31 20:06:27.568307+00	2026-12-31 20:06:27.438133+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
4	completed	1	1	2026-12-31 20:06:27.491318+00	2026-12-31 20:06:27.480281+00	2026-12-31 20:06:27.492539+00	2026-12-31 20:06:27.480281+00	1	{"task": "bind", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
5	completed	1	1	2026-12-31 20:06:27.491318+00	2026-12-31 20:06:27.485745+00	2026-12-31 20:06:27.517791+00	2026-12-31 20:06:27.485745+00	1	{"task": "bind", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
2	completed	1	1	2026-12-31 20:06:27.491318+00	2026-12-31 20:06:27.351393+00	2026-12-31 20:06:27.541183+00	2026-12-31 20:06:27.351393+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
6	completed	1	1	2026-12-31 20:06:27.517965+00	2026-12-31 20:06:27.512238+00	2026-12-31 20:06:27.568256+00	2026-12-31 20:06:27.512238+00	1	{"task": "bind", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
7	completed	1	1	2026-12-31 20:06:27.676405+00	2026-12-31 20:06:27.66345+00	2026-12-31 20:06:27.753132+00	2026-12-31 20:06:27.66345+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
8	completed	1	1	2026-12-31 20:06:27.752239+00	2026-12-31 20:06:27.750014+00	2026-12-31 20:06:27.766009+00	2026-12-31 20:06:27.750014+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
10	completed	1	1	2026-12-31 20:06:27.932376+00	2026-12-31 20:06:27.930506+00	2026-12-31 20:06:27.944762+00	2026-12-31 20:06:27.930506+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
9	completed	1	1	2026-12-31 20:06:27.863613+00	2026-12-31 20:06:27.855284+00	2026-12-31 20:06:27.894622+00	2026-12-31 20:06:27.855284+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
11	completed	1	1	2026-12-31 20:06:28.220248+00	2026-12-31 20:06:28.198606+00	2026-12-31 20:06:28.245784+00	2026-12-31 20:06:28.198606+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
12	completed	1	1	2026-12-31 20:06:28.265368+00	2026-12-31 20:06:28.263837+00	2026-12-31 20:06:28.272508+00	2026-12-31 20:06:28.263837+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
13	completed	1	1	2026-12-31 20:06:28.280732+00	2026-12-31 20:06:28.27893+00	2026-12-31 20:06:28.323455+00	2026-12-31 20:06:28.27893+00	1	{"task": "roll-out", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
14	completed	1	1	2026-12-31 20:06:28.53811+00	2026-12-31 20:06:28.529867+00	2026-12-31 20:06:28.555967+00	2026-12-31 20:06:28.529867+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
15	completed	1	1	2026-12-31 20:06:28.685544+00	2026-12-31 20:06:28.679408+00	2026-12-31 20:06:28.6941+00	2026-12-31 20:06:28.679408+00	1	{"task": "place-plugins", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
18	completed	1	1	2026-12-31 20:06:28.737494+00	2026-12-31 20:06:28.727201+00	2026-12-31 20:06:28.779443+00	2026-12-31 20:06:28.727201+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
29	completed	1	1	2026-12-31 20:06:29.199956+00	2026-12-31 20:06:29.192842+00	2026-12-31 20:06:29.233523+00	2026-12-31 20:06:29.192842+00	1	{"task": "operate", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "8b94725d-c861-4107-a4e5-7e121ad90afa", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
36	completed	1	1	2026-12-31 20:06:33.109692+00	2026-12-31 20:06:33.107649+00	2026-12-31 20:06:33.118557+00	2026-12-31 20:06:33.107649+00	1	{"task": "deliver-alerts", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
20	completed	1	1	2026-12-31 20:06:28.781146+00	2026-12-31 20:06:28.778525+00	2026-12-31 20:06:28.783665+00	2026-12-31 20:06:28.778525+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
27	completed	1	1	2026-12-31 20:06:29.101227+00	2026-12-31 20:06:29.088587+00	2026-12-31 20:06:29.105599+00	2026-12-31 20:06:29.088587+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "8b94725d-c861-4107-a4e5-7e121ad90afa", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
30	completed	1	1	2026-12-31 20:06:29.354109+00	2026-12-31 20:06:29.350572+00	2026-12-31 20:06:29.368155+00	2026-12-31 20:06:29.350572+00	1	{"task": "operate", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "8b94725d-c861-4107-a4e5-7e121ad90afa", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
32	completed	1	1	2026-12-31 20:06:31.117276+00	2026-12-31 20:06:31.115178+00	2026-12-31 20:06:31.122975+00	2026-12-31 20:06:31.115178+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
31	completed	1	1	2026-12-31 20:06:31.117276+00	2026-12-31 20:06:31.113828+00	2026-12-31 20:06:31.133671+00	2026-12-31 20:06:31.113828+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
33	completed	1	1	2026-12-31 20:06:31.117276+00	2026-12-31 20:06:31.115824+00	2026-12-31 20:06:31.154296+00	2026-12-31 20:06:31.115824+00	1	{"task": "raise-alerts", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
34	completed	1	1	2026-12-31 20:06:33.089296+00	2026-12-31 20:06:33.087112+00	2026-12-31 20:06:33.095911+00	2026-12-31 20:06:33.087112+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
35	completed	1	1	2026-12-31 20:06:33.089296+00	2026-12-31 20:06:33.088096+00	2026-12-31 20:06:33.110347+00	2026-12-31 20:06:33.088096+00	1	{"task": "raise-alerts", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
37	completed	1	1	2026-12-31 20:06:35.090789+00	2026-12-31 20:06:35.087603+00	2026-12-31 20:06:35.102571+00	2026-12-31 20:06:35.087603+00	1	{"task": "raise-alerts", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
16	completed	1	1	2026-12-31 20:06:28.737494+00	2026-12-31 20:06:28.708828+00	2026-12-31 20:06:28.741315+00	2026-12-31 20:06:28.708828+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
17	completed	1	1	2026-12-31 20:06:28.737494+00	2026-12-31 20:06:28.723972+00	2026-12-31 20:06:28.741349+00	2026-12-31 20:06:28.723972+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
19	completed	1	1	2026-12-31 20:06:28.781146+00	2026-12-31 20:06:28.775832+00	2026-12-31 20:06:28.819464+00	2026-12-31 20:06:28.775832+00	1	{"task": "advance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
21	completed	1	1	2026-12-31 20:06:28.823119+00	2026-12-31 20:06:28.799924+00	2026-12-31 20:06:28.839454+00	2026-12-31 20:06:28.799924+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
22	completed	1	1	2026-12-31 20:06:28.851929+00	2026-12-31 20:06:28.848716+00	2026-12-31 20:06:28.859263+00	2026-12-31 20:06:28.848716+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
23	completed	1	1	2026-12-31 20:06:28.932352+00	2026-12-31 20:06:28.91891+00	2026-12-31 20:06:28.934227+00	2026-12-31 20:06:28.91891+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
24	completed	1	1	2026-12-31 20:06:28.932352+00	2026-12-31 20:06:28.925572+00	2026-12-31 20:06:28.934255+00	2026-12-31 20:06:28.925572+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
25	completed	1	1	2026-12-31 20:06:28.932352+00	2026-12-31 20:06:28.927083+00	2026-12-31 20:06:28.989897+00	2026-12-31 20:06:28.927083+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
26	completed	1	1	2026-12-31 20:06:28.990274+00	2026-12-31 20:06:28.987509+00	2026-12-31 20:06:28.998393+00	2026-12-31 20:06:28.987509+00	1	{"task": "retarget", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
28	completed	1	1	2026-12-31 20:06:29.124352+00	2026-12-31 20:06:29.121078+00	2026-12-31 20:06:29.13272+00	2026-12-31 20:06:29.121078+00	1	{"task": "fold-tallies", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "00000000-0000-0000-0000-000000000000", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
38	completed	1	1	2026-12-31 20:06:37.160602+00	2026-12-31 20:06:37.151001+00	2026-12-31 20:06:37.166363+00	2026-12-31 20:06:37.151001+00	1	{"task": "sample-compliance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "69e71310-ad08-475a-ac01-e316dc615dd8", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
39	completed	1	1	2026-12-31 20:06:37.160602+00	2026-12-31 20:06:37.157798+00	2026-12-31 20:06:37.166668+00	2026-12-31 20:06:37.157798+00	1	{"task": "sample-compliance", "actor": {"id": "00000000-0000-0000-0000-000000000000", "kind": "system", "name": "drover", "domain": "", "domain_id": "8b94725d-c861-4107-a4e5-7e121ad90afa", "permissions": ["system"]}}	{example_2026_12_31T20_06_26_884985}	\N	task	{}	default	{}	\N	\N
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
main	1	2026-12-31 20:06:26.526317+00
main	2	2026-12-31 20:06:26.528373+00
main	3	2026-12-31 20:06:26.539154+00
main	4	2026-12-31 20:06:26.540289+00
main	5	2026-12-31 20:06:26.54331+00
main	6	2026-12-31 20:06:26.550509+00
main	7	2026-12-31 20:06:26.552266+00
main	8	2026-12-31 20:06:26.556501+00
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
default	2026-12-31 20:06:27.070917+00	{}	\N	2026-12-31 20:06:27.070917+00
\.


--
-- Data for Name: rollout_nodes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.rollout_nodes (configuration_id, node_id, node_name, batch, grouped_by, state, message, sent_at, compliant_at, request_id) FROM stdin;
917b0a72-08d2-470f-b782-b2f390b9fff6	4940e7b8-2d63-4b52-a2a2-537b4bbe50a7	web-1	1		succeeded		2026-12-31 20:06:28.227735+00	2026-12-31 20:06:28.267577+00	118c5ec2-54a3-4cb5-8b8e-cb2fbe6ebb73
\.


--
-- Data for Name: rollout_tallies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.rollout_tallies (configuration_id, state, nodes, folded) FROM stdin;
917b0a72-08d2-470f-b782-b2f390b9fff6	succeeded	1	t
\.


--
-- Data for Name: rollouts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.rollouts (configuration_id, domain_id, revision, from_revision, state, rolled_back, reason, batch, start_at, due_at, created_at, updated_at) FROM stdin;
9b5e1d57-be77-4a66-999b-73f684ba7b07	69e71310-ad08-475a-ac01-e316dc615dd8	1	0	complete	f		0	\N	\N	2026-12-31 20:06:27.412645+00	2026-12-31 20:06:27.412645+00
044e45a8-1617-4f45-bb5c-a47f696aa542	69e71310-ad08-475a-ac01-e316dc615dd8	1	0	complete	f		0	\N	\N	2026-12-31 20:06:27.458825+00	2026-12-31 20:06:27.458825+00
774e506d-3330-4ff2-8e58-7f065eb9e6f0	69e71310-ad08-475a-ac01-e316dc615dd8	2	1	complete	f		0	\N	\N	2026-12-31 20:06:28.054185+00	2026-12-31 20:06:28.054185+00
917b0a72-08d2-470f-b782-b2f390b9fff6	69e71310-ad08-475a-ac01-e316dc615dd8	2	0	complete	f		1	\N	\N	2026-12-31 20:06:28.195409+00	2026-12-31 20:06:28.288178+00
\.


--
-- Data for Name: rule_faults; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.rule_faults (node_id, rule_id, message) FROM stdin;
191a0046-7741-4bd5-875b-b39f73c1ce43	8e0af0df-0628-43dd-84f0-67411cb19cc0	there is no fact "cpus"
3e2d492a-ea79-4a10-8aa7-d4edcd04d73a	8e0af0df-0628-43dd-84f0-67411cb19cc0	there is no fact "cpus"
\.


--
-- Data for Name: runs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.runs (id, domain_id, kind, subject, author, targets, created_at, expires_at) FROM stdin;
36094b6a-0196-470a-9e8a-f2232059e223	69e71310-ad08-475a-ac01-e316dc615dd8	run	greeting	admin	2	2026-12-31 20:06:28.385294+00	2026-12-31 20:26:28.389371+00
\.


--
-- Data for Name: secret_values; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secret_values (hash, secret_id, sealed) FROM stdin;
00479dad3a04b25cf90452e2a42f9e6814f43346ed04c7ef482440a1abc8b566	490c5ad1-7460-46e2-b53f-4fa4ad5e3504	\\xcb7ea0ba9a74dce720f73fba946bd3db21bd096572164a9ab5827ef757610fee057e1245d9ae2e4e70656ad8055b828b38e6b8f11997feed781cdab4ce26d0fd8bf3820f45f1ef6450ed4391c858a7ec575a48e5daefbc4e19bf798f
3218df9ba7ae2e7dfa48fd888a210e91bd34af384e42bfd9471b3b45c3c92a67	490c5ad1-7460-46e2-b53f-4fa4ad5e3504	\\x807781d6b98ef2313f4a1e3f2189bfbdb46a52c6cdb5b09267bea1eef639225611d31f2ad6d6f20bfcefaff46d5fee5a46c181da433189fa7196b7a61f509c59bbb763062e1f3e98e5b713687d3f813b9117e7f62e7c8fe7da5c
\.


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secrets (id, domain_id, name, description, version, hash, updated_by, created_at, updated_at) FROM stdin;
490c5ad1-7460-46e2-b53f-4fa4ad5e3504	69e71310-ad08-475a-ac01-e316dc615dd8	db-password		2	3218df9ba7ae2e7dfa48fd888a210e91bd34af384e42bfd9471b3b45c3c92a67	admin	2026-12-31 20:06:27.230419+00	2026-12-31 20:06:28.035893+00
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
\\xa15c9f518da60f6e69e3d5c2f986dc42fec4073cccab1817934a5ca28f03753d	0	2026-12-31 20:21:29.528964+00
\.


--
-- Data for Name: strangers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.strangers (id, domain_id, name, credential_hash, vouched_at, address, seen_at, bound, decided) FROM stdin;
\.


--
-- Data for Name: supervisors; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.supervisors (id, domain_id, name, hostname, state, state_at, approved, vouched, is_public, priority, labels, tags, secret_hash, runtime, node_id, fault, host_network, published_at, silent, section, secrets, version, created_at, updated_at) FROM stdin;
2734a2b2-a034-4ac5-a0b5-7fb93b229fdb	69e71310-ad08-475a-ac01-e316dc615dd8	yard	yard.invalid	ENABLED	2026-12-31 20:06:28.634372+00	t	t	f	0	{}	{}	\\x71c3ecb332422bb59b902f0998817618dc3fa95156853de410e89858b866044b		\N		f	2026-12-31 20:06:28.554857+00	f	\N	{}	2	2026-12-31 20:06:28.554857+00	2026-12-31 20:06:28.634372+00
\.


--
-- Data for Name: tag_rules; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tag_rules (id, domain_id, name, spec, version, created_at, updated_at) FROM stdin;
13b0e2a8-2729-4a13-8a7b-45107e0730c7	69e71310-ad08-475a-ac01-e316dc615dd8	acme	{"rule":"has(facts.vendor) \\u0026\\u0026 facts.vendor == \\"Acme\\""}	1	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
8e0af0df-0628-43dd-84f0-67411cb19cc0	69e71310-ad08-475a-ac01-e316dc615dd8	linux	{"rule":"facts.cpus \\u003e 0"}	1	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
\.


--
-- Data for Name: template_versions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.template_versions (template_id, version, hash, source, author, created_at) FROM stdin;
087a91d1-683f-4d36-9989-073c8c1d15ae	1	0bc35e10f193e75d393e3644b6f1ab6e4158752b96ec97f3dc121e5063f5035f		admin	2026-12-31 20:06:27.300897+00
519c4030-1348-428b-8602-38676c0cc58d	1	cb7ecad0bbee372a3df0c9beaa2021ecd58f5ffd97ea8226bfdee744dc60cb8c		admin	2026-12-31 20:06:27.300897+00
2658fea5-9992-4064-aa86-7221f584e0f7	1	206514e807350cca9e94370801c652110832fda1ab7015967c0c7a0d3b768c5e		admin	2026-12-31 20:06:27.300897+00
1d60b2c4-619b-45b0-b4ab-5e1cd713089e	1	bbfed67a9f9c89cd23bf167342bdbe40fa935a3db73ca4b690fe12fcba8fb145		admin	2026-12-31 20:06:27.300897+00
\.


--
-- Data for Name: templates; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.templates (id, domain_id, name, description, version, created_at, updated_at) FROM stdin;
087a91d1-683f-4d36-9989-073c8c1d15ae	69e71310-ad08-475a-ac01-e316dc615dd8	banner		1	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
519c4030-1348-428b-8602-38676c0cc58d	69e71310-ad08-475a-ac01-e316dc615dd8	first-boot		1	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
2658fea5-9992-4064-aa86-7221f584e0f7	69e71310-ad08-475a-ac01-e316dc615dd8	shop		1	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
1d60b2c4-619b-45b0-b4ab-5e1cd713089e	69e71310-ad08-475a-ac01-e316dc615dd8	stock		1	2026-12-31 20:06:27.300897+00	2026-12-31 20:06:27.300897+00
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tokens (id, domain_id, parent_id, kind, name, hash, permissions, tags, allowed_tags, max_uses, uses, expires_at, last_used_at, created_by, created_at, node_id, user_id, address) FROM stdin;
cff934bd-0fba-4c8f-a8f0-927a0096892f	69e71310-ad08-475a-ac01-e316dc615dd8	\N	api	admin	\\x961eeca12cdbf7464be3f64bbfaa6de0daf8f2866b40d82f0e46b69069afca33	{system}	{}	{}	0	0	\N	2026-12-31 20:06:27.096999+00	drover	2026-12-31 20:06:26.886651+00	\N	\N	
1cb312a2-cc9e-4122-91af-e236e8423fc2	69e71310-ad08-475a-ac01-e316dc615dd8	cff934bd-0fba-4c8f-a8f0-927a0096892f	link	admin	\\x61ef748bff516c29d567b6f7009052202d5df3329ef45c55b949a6ba9de63c82	{system}	{}	{}	0	0	2026-12-31 21:06:27.09758+00	\N	admin	2026-12-31 20:06:27.09758+00	\N	\N	
0814906e-6241-49bc-b0a9-6c7eadb5e688	69e71310-ad08-475a-ac01-e316dc615dd8	\N	join	join	\\x27def2272e39a79e54b290ab9d92ce954d1a0c55d1e2a49e395faeff3d95742d	{}	{}	{*}	0	1	\N	2026-12-31 20:06:27.648087+00	drover	2026-12-31 20:06:26.886651+00	\N	\N	
5b3c8265-38a8-4128-aed2-41cf59c9101c	8b94725d-c861-4107-a4e5-7e121ad90afa	\N	join	bench	\\x03a57a2b2b1252bf539e132ef56d0c943ab4b8f355e847976a3bf24e51249cd2	{}	{}	{}	0	1	\N	2026-12-31 20:06:29.063966+00	admin	2026-12-31 20:06:28.99887+00	\N	\N	
61473964-7c03-4b2f-a2b1-72d269f78c79	69e71310-ad08-475a-ac01-e316dc615dd8	\N	api	on-call-laptop	\\xf8a6d2a42f2f135c6b45773dce12ebf65790b78de409c451f5eaf155d40ec0f9	{logs,operate}	{}	{}	0	0	\N	2026-12-31 20:06:29.524991+00	on-call	2026-12-31 20:06:29.513554+00	\N	ddc76600-2acb-43bd-9a37-7f7dd7622431	127.0.0.1
\.


--
-- Data for Name: users; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.users (id, name, home_id, password_hash, issuer, subject, groups, disabled, signed_in_at, created_by, created_at) FROM stdin;
19511658-3b3f-41d3-8fa8-173be1571b98	invited	69e71310-ad08-475a-ac01-e316dc615dd8				{}	f	\N	admin	2026-12-31 20:06:29.408128+00
ddc76600-2acb-43bd-9a37-7f7dd7622431	on-call	69e71310-ad08-475a-ac01-e316dc615dd8	argon2id m=19456 t=2 p=1 4937374e3659514f4156555344433747515151364147334e3446 b36b35bdd02f31229a0734ac282731b5e9585bb2a3a64515e368df04065d14d7			{}	f	2026-12-31 20:06:29.494914+00	admin	2026-12-31 20:06:29.424995+00
\.


--
-- Name: active_model_log_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.active_model_log_id_seq', 8, true);


--
-- Name: assignment_serials; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.assignment_serials', 17, true);


--
-- Name: deliveries_seq_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.deliveries_seq_seq', 1, true);


--
-- Name: events_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.events_id_seq', 108, true);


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

SELECT pg_catalog.setval('public.river_job_id_seq', 39, true);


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


