from dataclasses import replace
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import members
from facts.access.consents import consents
from facts.actions.consents import facts_resting_on, withdraw
from facts.categories import CONSENT_CODES
from facts.erasure import selections
from facts.models import Erasure
from memoryadmin.api.base import AppView, PageQuery, page_of
from memoryadmin.api.credentials import UserSerializer
from memoryadmin.api.erasures import ReceiptSerializer, erased_once
from memoryadmin.api.parsing import name_field


class ConsentQuery(PageQuery):
    user = name_field(255)


class WithdrawalSerializer(UserSerializer):
    category = serializers.ChoiceField(list(CONSENT_CODES))


class ConsentSerializer(serializers.Serializer[Any]):
    category = serializers.ChoiceField(list(CONSENT_CODES))
    fact_id = serializers.UUIDField()
    via = serializers.CharField(help_text="`portal`, or `app` if you passed it on.")
    created_at = serializers.DateTimeField()


class Consents(AppView):
    query = ConsentQuery

    @extend_schema(summary="List what a person has agreed to", responses=page_of(ConsentSerializer))
    def get(self, request: Request) -> Response:
        given = self.actor.tenant.consents.none()
        for person in members.people(self.actor).filter(external_id=self.filters["user"]):
            given = consents(replace(self.actor, person=person))
        return self.page(ConsentSerializer, given)


class Withdrawal(AppView):
    @extend_schema(
        summary="Pass on a withdrawal of consent, which erases its facts",
        request=WithdrawalSerializer,
        responses={201: ReceiptSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.body(WithdrawalSerializer)
        on_their_word = replace(self.actor, person=members.person_named(self.actor, body["user"]))
        category = body["category"]

        def save_key(receipt: Erasure) -> None:
            """With the last batch, so a retry finishes what is left or else gets this receipt."""
            erased_once(self, lambda: receipt)

        is_long = len(facts_resting_on(on_their_word, category)) > selections.FACTS_AT_ONCE
        receipt = erased_once(
            self, lambda: withdraw(on_their_word, category, at_the_end=save_key), in_batches=is_long
        )
        return Response(self.show(ReceiptSerializer, receipt), 201)


urlpatterns = [
    path("consents", Consents.as_view(), name="consents"),
    path("consents/withdraw", Withdrawal.as_view(), name="withdraw-consent"),
]
