import pytest
from django.utils import timezone

from accounts.models import Credential, Person
from database.prepared import prepared


@prepared
def people_named(tenant, names):
    return (
        tenant.people.filter(external_id__in=names).select_related("tenant").order_by("external_id")
    )


def test_each_call_gets_its_own_values(acme, globex, django_assert_num_queries):
    ana, ben, other_ana = acme.person("ana"), acme.person("ben"), globex.person("ana")
    assert people_named(acme.tenant, ("ana", "ben")) == [ana, ben]
    assert people_named(acme.tenant, ("ben", "' OR 1=1 --")) == [ben]
    with django_assert_num_queries(1):
        [found] = people_named(globex.tenant, ("ana",))
        assert (found, found.tenant.slug, found.created_at) == (
            other_ana,
            "globex",
            other_ana.created_at,
        )


def test_query_that_reads_the_clock_by_itself_is_refused(db):
    with pytest.raises(TypeError, match="not one of its arguments"):
        prepared(lambda: Person.across_tenants.filter(created_at__lt=timezone.now()))()


def test_a_constant_in_the_query_stays_text(acme):
    odd = acme.person("100%s o'clock")
    acme.person("ana")
    found = prepared(lambda tenant: tenant.people.filter(external_id__startswith="100%s o'"))
    assert found(acme.tenant) == [odd]


def test_values_read_as_the_orm_reads_them(acme):
    acme.token("ana", scopes=["répo:日本"])
    columns = [field.attname for field in Credential._meta.concrete_fields]

    def credentials(tenant):
        return tenant.credentials.order_by("created_at").values_list(*columns)

    assert prepared(credentials)(acme.tenant) == list(credentials(acme.tenant))


MISUSES = {
    "a string's method": lambda people, name, now: people.filter(external_id=name.strip()),
    "a branch on a string": lambda people, name, now: people.all() if name == "ana" else people,
    "a string's length": lambda people, name, now: people.all()[: len(name)],
    "a longer string": lambda people, name, now: people.filter(external_id=f"{name}!"),
    "a time's day": lambda people, name, now: people.filter(created_at__date=now.date()),
    "a rounded time": lambda people, name, now: people.filter(
        created_at=now.replace(microsecond=0)
    ),
    "a branch on a time": lambda people, name, now: people.all()[: int(now < timezone.now())],
    "a model's field": lambda people, name, now: people.filter(external_id=people.instance.slug),
}


@pytest.mark.parametrize("misuse", MISUSES.values(), ids=MISUSES)
def test_anything_but_passing_an_argument_on_is_refused(acme, misuse):
    query = prepared(lambda tenant, name, now: misuse(tenant.people, name, now).all())
    with pytest.raises(TypeError, match="argument"):
        query(acme.tenant, "ana", timezone.now())


def test_an_argument_given_by_name_is_refused(acme):
    with pytest.raises(TypeError, match="by position"):
        people_named(acme.tenant, names=("ana",))


def test_an_empty_string_takes_its_own_branch(acme):
    ana, ben = acme.person("ana"), acme.person("ben")

    @prepared
    def named_or_all(tenant, name):
        return tenant.people.filter(external_id=name) if name else tenant.people.all()

    assert named_or_all(acme.tenant, "ben") == [ben]
    assert {ana, ben} <= set(named_or_all(acme.tenant, ""))
