create table harness_tasks (
    task    text collate "C" primary key,
    seq     bigint not null,
    summary bytea not null,
    -- Whether the summary is waiting on the agent.
    ready   boolean not null,
    -- The number of the latest lease, who holds it (if anyone), and when it runs out.
    lease   bigint not null default 0,
    owner   text,
    free_at timestamptz not null default clock_timestamp()
);

create index harness_queue on harness_tasks (free_at) where ready;

-- Entries are JSON, kept as bytes: jsonb refuses NUL, and text depends on the server's encoding.
create table harness_entries (
    task  text collate "C" not null references harness_tasks,
    seq   bigint not null,
    key   text not null,
    entry bytea not null,
    primary key (task, seq),
    unique (task, key)
);

create table harness_blobs (
    digest text primary key,
    bytes  bytea not null
);

-- One statement, so that a runner which freezes half way holds no lock. A claim locks the same
-- row, so it comes wholly before an append or wholly after it.
create function harness_append(
    _task text, _seq bigint, _key text, _entry bytea, _summary bytea, _ready boolean, _lease bigint,
    out outcome text, out at_seq bigint
) language plpgsql as $$
declare
    known harness_tasks;
begin
    if _seq = 1 and _lease is null then
        insert into harness_tasks (task, seq, summary, ready) values (_task, 0, _summary, _ready)
            on conflict do nothing;
    end if;
    select * into known from harness_tasks where task = _task for no key update;
    select seq into at_seq from harness_entries where task = _task and key = _key;

    if at_seq is not null then
        outcome := 'repeated';
    elsif _lease is not null and (known.owner is null or known.lease <> _lease) then
        outcome := 'not_owner';
    elsif known.seq is distinct from _seq - 1 then
        outcome := 'conflict';
    else
        insert into harness_entries values (_task, _seq, _key, _entry);
        update harness_tasks set seq = _seq, summary = _summary, ready = _ready where task = _task;
        outcome := 'stored';
    end if;
    at_seq := coalesce(at_seq, known.seq, 0);
end
$$;
