from collections.abc import Callable

from rest_framework.response import Response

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
    return view.once(
        perform, ids=outcomes.ids_of, again=lambda ids: outcomes.rebuilt(view.actor, ids)
    )


def reply(view: ApiView, outcome: Outcome) -> Response:
    headers = {"ETag": f'"{outcome.fact.version}"'} if outcome.fact else None
    return Response(
        view.show(OutcomeSerializer, outcome), STATUSES[outcome.result], headers=headers
    )
