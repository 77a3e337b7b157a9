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
