from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import members, scopes
from accounts.actions.people import DEPARTURES_AT_ONCE
from accounts.actions.scopes import change_members, put_scope
from accounts.errors import Invalid
from accounts.models import PERSONAL, Agent, Role, ScopeKind
from facts.erasure.erase import erase_scope
from memoryadmin.api.base import AgentView, AppView, SettingsView, page_of
from memoryadmin.api.erasures import ReceiptSerializer, erased_once
from memoryadmin.api.parsing import Strict, name_field

# In one request. A scope's own size has no limit.
MAX_MEMBERS = 5000
MAX_MEMBER_CHANGES = 500


class MemberSerializer(Strict):
    user = name_field(255)
    role = serializers.ChoiceField(Role.values)


class GrantedAgentSerializer(Strict):
    agent = name_field(100)
    role = serializers.ChoiceField(Role.values)


class ScopeSettingsSerializer(Strict):
    kind = serializers.ChoiceField([kind.value for kind in scopes.SHARED_KINDS])
    members = serializers.ListField(
        child=MemberSerializer(), required=False, max_length=MAX_MEMBERS
    )
    agents = serializers.ListField(child=GrantedAgentSerializer(), required=False, max_length=500)
    trusts_agents = serializers.BooleanField(
        required=False, help_text="In a project, store facts on the agent's word alone."
    )
    allows_self_approval = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for field, key in (("members", "user"), ("agents", "agent")):
            pairs = {(entry[key], entry["role"]) for entry in attrs.get(field, ())}
            if len(pairs) > len(dict(pairs)):
                raise serializers.ValidationError({field: f"One {key} is given two roles."})
        return attrs


class ScopeSerializer(ScopeSettingsSerializer):
    name = serializers.CharField()


class MemberChangesSerializer(Strict):
    add = serializers.ListField(
        child=MemberSerializer(),
        required=False,
        max_length=MAX_MEMBER_CHANGES,
        help_text="Someone who is already a member gets the new role.",
    )
    remove = serializers.ListField(
        child=name_field(255), required=False, max_length=MAX_MEMBER_CHANGES
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        pairs = {(entry["user"], Role(entry["role"])) for entry in attrs.get("add", ())}
        add, remove = dict(sorted(pairs)), attrs.get("remove", [])
        if len(pairs) > len(add):
            raise serializers.ValidationError({"add": "One user is given two roles."})
        if add.keys() & remove:
            raise serializers.ValidationError({"remove": "One user is also in `add`."})
        return {"add": add, "remove": remove}


class MemberCountsSerializer(serializers.Serializer[Any]):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    removed = serializers.IntegerField()


class OpenScopeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    kind = serializers.ChoiceField(ScopeKind.values)
    writable = serializers.BooleanField()


class OpenScopes(AgentView):
    @extend_schema(summary="List the scopes open to you", responses=page_of(OpenScopeSerializer))
    def get(self, request: Request) -> Response:
        writable = set(scopes.shared(self.actor, Role.WRITER))
        found = [
            {"name": scope.name, "kind": scope.kind, "writable": scope in writable}
            for scope in scopes.shared(self.actor).order_by("name")
        ]
        if self.actor.person:
            found.insert(0, {"name": PERSONAL, "kind": ScopeKind.PERSONAL, "writable": True})
        return Response({"results": found, "next": None})


class ScopeSettings(SettingsView):
    def read(self, **path: str) -> Any:
        scope = scopes.administered_named(self.actor, path["name"])
        granted = scopes.with_role(members.people(self.actor), scope).order_by("external_id")
        agents = scopes.with_role(members.agents(self.actor), scope)
        lists = {
            "members": [{"user": person.external_id, "role": person.role} for person in granted],
            "agents": [{"agent": agent.name, "role": agent.role} for agent in agents],
        }
        return self.show(ScopeSerializer, vars(scope) | lists)

    @extend_schema(summary="Read a shared scope", responses=ScopeSerializer)
    def get(self, request: Request, name: str) -> Response:
        return self.shown()

    @extend_schema(
        summary="Create or change a shared scope",
        description="A list that is sent replaces the scope's list. One left out is kept.",
        request=ScopeSettingsSerializer,
        responses={200: ScopeSerializer, 201: ScopeSerializer},
    )
    def put(self, request: Request, name: str) -> Response:
        body = self.body(ScopeSettingsSerializer)

        def write() -> bool:
            if "agents" in body:
                body["agents"] = {self._agent(a["agent"]): Role(a["role"]) for a in body["agents"]}
            if "members" in body:
                body["members"] = {m["user"]: Role(m["role"]) for m in body["members"]}
            return put_scope(self.actor, name, **body, precondition=self.require_match)[1]

        return self.shown(201 if self.once(write, ids=bool, again=bool, in_batches=True) else 200)

    @extend_schema(summary="Erase a shared scope and its facts", responses={200: ReceiptSerializer})
    def delete(self, request: Request, name: str) -> Response:
        receipt = erased_once(
            self, lambda: erase_scope(self.actor, scopes.administered_named(self.actor, name))
        )
        return Response(self.show(ReceiptSerializer, receipt))

    def _agent(self, name: str) -> Agent:
        if agent := members.agents(self.actor).filter(name=name).first():
            return agent
        raise Invalid("agents", f"There is no agent “{name}”. Create it first.")


class ScopeMembers(AppView):
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method != "PATCH":  # A scope's own name may end in "/members".
            return ScopeSettings.as_view()(request, name=f"{kwargs['name']}/members")
        return super().dispatch(request, *args, **kwargs)

    @extend_schema(
        summary="Add and remove some of a scope's members",
        request=MemberChangesSerializer,
        responses=MemberCountsSerializer,
    )
    def patch(self, request: Request, name: str) -> Response:
        body = self.body(MemberChangesSerializer)
        change = partial(change_members, self.actor, name, **body)
        is_long = len(body["add"]) + len(body["remove"]) > DEPARTURES_AT_ONCE
        counts = self.once(change, ids=lambda counts: counts, again=dict, in_batches=is_long)
        return Response(counts)


urlpatterns = [
    path("scopes", OpenScopes.as_view(), name="scopes"),
    path("scopes/<path:name>/members", ScopeMembers.as_view(), name="scope-members"),
    path("scopes/<path:name>", ScopeSettings.as_view(), name="scope"),
]
