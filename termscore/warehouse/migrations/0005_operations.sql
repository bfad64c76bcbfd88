-- What scheduled runs add to the ledger: a named term, and approvals.

alter table ledger.runs
add column named_term text,
add column approval_expires_at timestamptz;

-- A request that nobody answered leaves no row.
create table ledger.approvals (
    run_id integer primary key references ledger.runs,
    approver text not null,
    decided_at timestamptz not null,
    is_approved boolean not null
);
