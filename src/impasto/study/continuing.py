"""Whether a file's votes and the results that are given now belong to one study."""

from collections.abc import Collection

from impasto.errors import InputError
from impasto.study.entries import Hashes, Result
from impasto.study.votes import Votes, turnout

MAX_NAMED = 3


def _listed(results: Collection[Result]) -> str:
    names = [f"{picture} by {method}" for picture, method in sorted(results)]
    more = len(names) - MAX_NAMED
    return ", ".join(names[:MAX_NAMED]) + f" and {more:,} more" * (more > 0)


def continue_with(votes: Votes, given: Hashes) -> list[str]:
    """Enter the given results in the file, and say what is continued. Raise if votes would be mixed."""
    cast, stored = votes.cast(), votes.hashes()
    voted = {result for vote in cast for result in vote.results} & stored.keys()
    added, missing = given.keys() - stored.keys(), voted - given.keys()

    def refusal(reason: str) -> InputError:
        return InputError(f"{votes.path}: {reason}; give the same results as before, or a new --votes FILE")

    if changed := [result for result in voted - missing if stored[result] != given[result]]:
        raise refusal(f"its votes were on another {_listed(changed)}")
    missing_by_hash = {stored[result]: result for result in sorted(missing)}
    for result in sorted(added):
        if old := missing_by_hash.get(given[result]):
            raise refusal(f"{_listed([result])} was named {_listed([old])} when its votes were cast")
    if added and cast and all(vote.results & missing for vote in cast):
        raise refusal(f"its votes were on {_listed(missing)}, not on {_listed(added)}")

    votes.register(given)
    if not cast:
        return []
    notices = [f"continuing {votes.path}, which has {turnout(cast)}"]
    if added:
        notices.append(f"new to the study: {_listed(added)}")
    if missing:
        notices.append(f"no longer shown: {_listed(missing)}; the report still counts their votes")
    return notices
