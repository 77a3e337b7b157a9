import pytest
from django.utils import timezone

from accounts.models import Person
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
