from collections.abc import Callable
from typing import Any

from rest_framework.response import Response

from facts import unlocked
from facts.access import outcomes
from facts.drafts import Outcome, Result
from memoryadmin.api.base import ApiView
from memoryadmin.api.serializers.facts import OutcomeSerializer

STATUSES = {
    Result.STORED: 201,
    Result.UPDATED: 200,
    Result.UNCHANGED: 200,
    Result.HELD: 202,
    Result.REFUSED: 422,
}
OUTCOMES = dict.fromkeys(STATUSES.values(), OutcomeSerializer)


def outcome_once(view: ApiView, perform: Callable[[], Outcome]) -> Outcome:
    def again(ids: Any) -> Outcome:
        return outcomes.rebuilt(view.actor, ids)

    return unlocked.retrying(lambda: view.once(perform, ids=outcomes.ids_of, again=again))


def reply(view: ApiView, outcome: Outcome) -> Response:
    headers = {"ETag": f'"{outcome.fact.version}"'} if outcome.fact else None
    return Response(
        view.show(OutcomeSerializer, outcome), STATUSES[outcome.result], headers=headers
    )
