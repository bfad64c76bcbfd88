"""The comments step: freezes each published term's comments, then releases their sentiment and themes."""

from functools import cache
from typing import TYPE_CHECKING

from termscore.campus.names import fold
from termscore.comments.analysis import Analyser, ModelUnavailable, is_installed
from termscore.comments.settings import CommentSettings
from termscore.ledger.releases import DECIMALS, discard_drafts, publish_drafts, seal, start_draft
from termscore.ledger.runs import Run
from termscore.warehouse.connection import scalar

if TYPE_CHECKING:
    from collections.abc import Callable

KIND = "comments"
SAVED_EVERY = 500
GROUP = "section, teacher, rater, stage"

# A group is left as it was where few students' comments came or went, since the difference would show whose they are.
FREEZE = f"""
    with changes as (
        select {GROUP}, comment, abs(sum(sign)) as size from (
            select {GROUP}, comment, 1 as sign from comments.loaded where term = %(term)s
            union all
            select {GROUP}, comment, -1 from comments.frozen where term = %(term)s
        ) as both_sides
        group by {GROUP}, comment
    ),
    replaced as (
        select {GROUP} from changes
        group by {GROUP}
        having sum(size) > 0 and (
            sum(size) >= %(least_change)s or rater <> 'student' or not exists (
                select from release.class_scores as earlier inner join ledger.releases using (release_id)
                where releases.term = %(term)s and releases.run_id < %(run)s
                    and (earlier.teacher, earlier.section) = (changes.teacher, changes.section)
            )
        )
    ),
    removed as (
        delete from comments.frozen where term = %(term)s and ({GROUP}) in (select * from replaced)
    )
    insert into comments.frozen
    select * from comments.loaded where term = %(term)s and ({GROUP}) in (select * from replaced)
"""
MARK_ENOUGH = f"""
    update comments.frozen
    set is_enough = rater <> 'student' or ({GROUP}) in (
        select {GROUP} from comments.frozen where term = %(term)s group by {GROUP} having count(*) >= %(least)s
    )
    where term = %(term)s
"""
COUNT = f"""
    insert into release.comment_counts
    select
        %s, {GROUP}, theme, count(*),
        count(*) filter (where sentiment = 1),
        count(*) filter (where sentiment = 0),
        count(*) filter (where sentiment = -1),
        round(3 + 2 * avg(sentiment), {DECIMALS})
    from comments.frozen where term = %s and is_enough
    group by {GROUP}, rollup (theme)
"""


def comments(run: Run) -> None:
    discard_drafts(run.db, [KIND])
    given = run.field("settings")
    _freeze(run, given["hold_back_small_changes"])
    waiting = [
        row.term
        for row in run.db.execute(
            "select term from comments.terms where needs_release and purged_at is null order by term"
        )
    ]
    settings = CommentSettings.model_validate(given["comments"])
    analyser = cache(lambda: Analyser(settings))
    skipped = []
    for term in waiting:
        texts = [
            row.comment
            for row in run.db.execute(
                "select distinct comment from comments.frozen where term = %s and is_enough and sentiment is null",
                [term],
            )
        ]
        if texts and not (settings.analyse and is_installed()):
            skipped.append(term)
            continue
        try:
            _analyse(run, term, texts, analyser)
        except ModelUnavailable as error:
            run.notify(f"Sentiment and themes were skipped, and the next run tries again: {error}")
            break
        _release(run, term, settings)
    if skipped and settings.analyse:
        run.notify(
            f"Sentiment and themes of the comments in {', '.join(skipped)} were skipped: "
            "they need the extra, pip install '.[comments]' in a clone."
        )


def _freeze(run: Run, holds_back: bool) -> None:
    db = run.db
    frozen = {row.term for row in db.execute("select term from comments.terms where is_frozen")}
    restated = fold(run.field("restated_term") or "")
    blocked = {row.term for row in run.terms("blocked")}
    for row in run.terms("published"):
        is_restated = fold(row.term) == restated and row.term not in blocked
        if row.term in frozen and not is_restated:
            continue
        least = row.policy["min_responses"]
        values = {"term": row.term, "run": run.run_id, "least": least}
        with db.transaction():
            run.hold_lease()
            db.execute(FREEZE, values | {"least_change": least if holds_back and row.term in frozen else 0})
            has_comments = db.execute(MARK_ENOUGH, values).rowcount > 0
            db.execute(
                "insert into comments.terms (term, is_frozen, needs_release) values (%s, true, %s) "
                "on conflict (term) do update set is_frozen = true, needs_release = true",
                [row.term, has_comments],
            )


def _analyse(run: Run, term: str, texts: list[str], analyser: "Callable[[], Analyser]") -> None:
    texts.sort(key=len)
    # Saved as it goes, so that a long analysis that is cut short resumes where it stopped.
    for start in range(0, len(texts), SAVED_EVERY):
        batch = texts[start : start + SAVED_EVERY]
        sentiments, themes = map(list, zip(*analyser()(batch), strict=True))
        run.db.execute(
            """
            update comments.frozen set sentiment = found.sentiment, theme = found.theme
            from unnest(%s::text[], %s::smallint[], %s::text[]) as found (comment, sentiment, theme)
            where term = %s and is_enough and frozen.sentiment is null and frozen.comment = found.comment
            """,
            [batch, sentiments, themes, term],
        )


def _release(run: Run, term: str, settings: CommentSettings) -> None:
    db = run.db
    details = settings.model_dump(include={"sentiment_model", "theme_model", "themes"})
    with db.transaction():
        run.hold_lease()
        release_id = start_draft(db, run.run_id, term, KIND, None, details)
        has_rows = db.execute(COUNT, [release_id, term]).rowcount > 0
        seal(db, release_id)
        shown = scalar(
            db,
            "select content_hash from ledger.current_releases inner join ledger.releases using (release_id) "
            "where releases.term = %s and releases.kind = %s",
            [term, KIND],
        )
        drafted = scalar(db, "select content_hash from ledger.releases where release_id = %s", [release_id])
        if shown != drafted and (has_rows or shown):
            publish_drafts(db, run.run_id, [KIND])
            run.notify(f"Published the sentiment and themes of the comments in {term}.")
        discard_drafts(db, [KIND])
        db.execute("update comments.terms set needs_release = false where term = %s", [term])
